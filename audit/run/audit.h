/* An audit, from reading its inputs to writing its report. */
#ifndef AUDIT_RUN_AUDIT_H
#define AUDIT_RUN_AUDIT_H

#include "audit/tasks/tasks.h"
#include "base/folder.h"
#include "report/report.h"
#include "train/train.h"

/* An entry in the record of what went in. */
struct input {
    const char *role, *path;
    struct digest digest;
};

/* The caller sets the first group of fields, and the dossier's first two; the rest starts as zero.
 */
struct audit {
    const struct corpus_options *reading;
    struct problems *problems;
    const char *folder; /* for the results; not used with a shard, which only fills the cache */
    void (*announce)(void *user, const char *step);
    vl_status (*review)(void *user); /* is shown the problems so far; a failure stops the audit */
    void *user;
    struct training_watcher training_watcher;

    struct dossier dossier;
    struct pool pool;
    struct input *inputs;
    size_t input_count;
    struct corpus *training_corpora; /* [models]; empty for one that is not trained here */
    struct audit *emotion_sets;      /* or NULL */
    struct output_folder output; /* its notes are for the user, whether or not the audit fails */

    struct findings findings;
    struct rulings rulings;
    struct report report; /* what was written, read back */
    size_t own_warnings;  /* the warnings after these repeat problems, which the caller has seen */
};

/* Call audit_free either way. An utterance that is bad in any system, and that the review lets
 * pass, is left out of all, so that their trials stay paired. */
vl_status audit_run(struct audit *audit);
void audit_free(struct audit *audit);

/* A new object: run.json as "run", the rows of results.csv as "results", and what report_json
 * gives. NULL if memory runs out. */
json_t *audit_json(struct audit *audit);

/* Replaces the report in the folder at `path` by one of the audit in `results`, as report_open
 * chooses its systems. The caller frees the folder's notes and closes the report, either way. */
vl_status audit_report_again(const char *results, const char *const *systems, size_t count,
                             const char *path, struct output_folder *folder, struct report *report);

/* ---- The steps, and what they share ---- */

vl_status
audit_read(struct audit *audit); /* opens the models; reads and checks all that was given */
vl_status audit_plan(struct dossier *dossier); /* settles who is in, the groups and the trials */
vl_status
audit_extract(struct audit *audit); /* the slow step: runs the models, through the cache */

/* Once every input is open: locks the folder, and refuses to overwrite what is not an audit's. */
vl_status audit_open_folder(struct audit *audit);

/* Finds the inverses that help against each system, and runs the models on the undone speech. */
vl_status audit_undo(struct audit *audit);

/* The content of run.json, as a new object; NULL if memory runs out. */
json_t *audit_record(struct audit *audit);

/* Such as "mcadams" or "mcadams/enrol". */
const char *part_name(struct audit *audit, size_t system, enum part part);

/* Formats text that lasts as long as the audit. A lack of memory fails the audit at its end. */
#define SAY(audit, ...) say(&(audit)->findings.results.store, __VA_ARGS__)
#define ANNOUNCE(audit, ...) (audit)->announce((audit)->user, SAY(audit, __VA_ARGS__))

vl_status record_input(struct audit *audit, const char *role, const char *path,
                       struct digest digest);
vl_status record_file(struct audit *audit, const char *role, const char *path);

vl_status require_speakers(struct audit *audit, struct corpus *corpus);

bool runs_on(const struct dossier *dossier, size_t model, size_t system, enum part part);
bool is_set_aside(const struct audit *audit, size_t model); /* for the emotion sets */

/* The models' numbers, each before those of the probes that it carries. */
vl_status order_by_depth(struct audit *audit, size_t **order);

/* Marks an utterance bad in every matched corpus if it is in any. */
void share_exclusions(struct dossier *dossier);

/* Fails if a speaker is also the original's. `rule` is such as "a back end must be fitted". */
vl_status require_strangers(struct audit *audit, const struct corpus *corpus, const char *rule);

/* The last part of audit_read, and the step before audit_extract. */
vl_status read_training(struct audit *audit);
vl_status audit_train(struct audit *audit);

/* Finding comes before the imports, and reading after all else; running includes the models. */
vl_status find_emotion_sets(struct audit *audit);
vl_status read_emotion_sets(struct audit *audit);
vl_status run_emotion_sets(struct audit *audit);

/* A source with "{fold}" in it names a model for each fold. The first stands for all until they
 * run. */
bool has_folds(const char *source);
vl_status open_first_fold(const char *source, vl_precision precision, vl_model **model);
vl_status run_folds(struct audit *audit, size_t model, size_t system);

const char *likeliest_label(const vl_model *model, const float *probabilities);

vl_status import_outputs(struct audit *audit, const struct import *import);

/* Each raises a doubt about a system whose output is broken. Contours are by row of their corpus,
 * and those of the originals may be NULL for PART_FIT. */
vl_status check_output_audio(struct audit *audit, size_t system, enum part part,
                             const struct contour *originals, const struct contour *contours);
vl_status check_output_embeddings(struct audit *audit);

/* Whether a part's pitch is to be tracked. The tracks are by row of their corpus. */
bool needs_pitch(const struct audit *audit, size_t system, enum part part);
vl_status compare_pitch(struct audit *audit, size_t system, const struct pitch *originals,
                        const struct pitch *copies);

/* Adds the exclusions, the warnings about the set-up, and what was not tested. */
void add_caveats(struct audit *audit);

/* Adds what bars a reassuring verdict, then the verdicts, then the rulings on --require. */
vl_status audit_judge(struct audit *audit);

/* The challenge's results table and score files, under folder/voiceprivacy. */
vl_status write_challenge_files(struct audit *audit, const char *folder);
vl_status write_rank_file(struct audit *audit, size_t system, const char *folder);

#endif
