/* An audit, step by step:
 *
 *     audit_read     opens the models, and reads and checks everything that was given
 *     audit_plan     settles who is in, the groups and the trials, so that faults show early
 *     audit_extract  the slow step: runs the models, through the cache
 *     audit_measure  plays each attacker, and fills the results
 *     audit_write    the result files, the trial lists and the report
 *
 * Reading and extracting may add to the problems, and the caller decides whether to go on. An
 * utterance that is bad in any system is then left out of all, so that their trials stay paired. */
#ifndef AUDIT_RUN_AUDIT_H
#define AUDIT_RUN_AUDIT_H

#include "audit/attack/scoring.h"
#include "audit/tasks/settings.h"
#include "audit/trials/challenge.h"
#include "audit/trials/lists.h"
#include "corpus/extract/extract.h"
#include "results/results.h"

#include <jansson.h>

/* What one model made of one part of one system, by row of that part's corpus. Each array is NULL
 * if there is no such output. */
struct evidence {
    const float **embeddings;
    size_t size; /* of an embedding */
    const char **predictions, **transcripts;
};

/* Speakers divided by one attribute, or by all of them. */
struct division {
    const char *pool;     /* such as "sex=*" */
    struct labels groups; /* named such as "sex=f" */
    struct grouping grouping;
};

/* A plan's designs; the variations run from the last of these to its count. */
enum { DESIGN_MAIN, DESIGN_LINEUP, DESIGN_OWN_COPIES, DESIGN_VARIATIONS };

/* The trials of one verification task. A design that is not used has no pairs. */
struct trial_plan {
    struct design *designs;
    size_t count;
    const char *missing; /* the status if there are no trials, else NULL */
};

/* An entry in the record of what went in. */
struct input {
    const char *role, *path;
    struct digest digest;
};

/* A speaker attacker's scores on VoicePrivacy's lists, for the challenge's own files. */
struct challenge_scores {
    size_t system, model;
    bool anonymised_enrolment;
    const double *scores; /* of the main design */
    const double *eers;   /* [challenge.count] */
};

/* The label that a classifier was expected to give an accent; NULL if it has none. */
struct accent_mapping {
    const char *model, *accent, *label;
};

/* Streams of random draws under the audit's seed. */
enum stream { STREAM_TRIALS, STREAM_BOOTSTRAP, STREAM_FOLDS, STREAM_TESTS };

/* The caller sets the first group of fields and zeroes the rest. */
struct audit {
    const struct settings *settings;
    const struct corpus_options *reading;
    const struct extract_options *running; /* its threads and its watcher serve every step */
    struct problems *problems;
    void (*announce)(void *user, const char *step);
    void *user;

    struct pool pool;
    vl_model **models;                    /* NULL where the outputs are imported */
    struct corpus (*corpora)[PART_COUNT]; /* [systems]; test and enrol match the original's rows */
    struct evidence *evidence;            /* see evidence_of */
    struct challenge challenge;
    double *validation_eers; /* [systems]; NaN where none was given */
    struct input *inputs;
    size_t input_count;

    struct pool plan_pool;
    struct cohort cohort;
    struct division *divisions;
    size_t division_count;
    struct trial_plan plans[TRAIT_COUNT];
    struct list_losses losses;
    struct benchmark_size benchmark; /* zero if none was drawn */
    size_t cells_left_out;           /* of the benchmark */

    struct bootstrap bootstrap;
    struct results results;
    struct challenge_scores *challenge_scores;
    size_t challenge_score_count;
    struct accent_mapping *mappings;
    size_t mapping_count;
    struct verdicts verdicts;
    size_t own_warnings; /* the warnings after these repeat problems, which the caller has seen */
};

vl_status audit_read(struct audit *audit);
vl_status audit_plan(struct audit *audit);
vl_status audit_extract(struct audit *audit);
vl_status audit_measure(struct audit *audit);
vl_status audit_write(struct audit *audit, const char *folder);
void audit_free(struct audit *audit);

/* The content of run.json, as a new object; NULL if memory runs out. */
json_t *audit_record(const struct audit *audit);

/* That as "run", and the rows of results.csv as "results". */
json_t *audit_json(const struct audit *audit);

/* ---- For the steps themselves ---- */

static inline struct evidence *evidence_of(const struct audit *audit, size_t model, size_t system,
                                           enum part part)
{
    return &audit->evidence[(model * audit->settings->system_count + system) * PART_COUNT + part];
}

/* Whether a model is to be tried on a system at all. */
static inline bool model_applies(const struct audit_model *model, size_t system)
{
    return model->retrained_for == ORIGINAL || model->retrained_for == system;
}

/* Whether a model gives this kind of output, for any system. */
bool model_gives(const struct audit *audit, size_t model, enum output_kind kind);

enum eer_variant eer_variant_of(const struct audit *audit);
bool is_standardised(const struct audit *audit, size_t model);
bool has_separate_enrolment(const struct audit *audit, size_t system);

/* Such as "mcadams" or "mcadams/enrol"; NULL if memory runs out. */
const char *part_name(struct audit *audit, size_t system, enum part part);

uint64_t seed_of(const struct audit *audit, enum stream stream);
PRINTF_LIKE(2) vl_status announce(struct audit *audit, const char *format, ...);
vl_status record_input(struct audit *audit, const char *role, const char *path,
                       struct digest digest);
vl_status record_file(struct audit *audit, const char *role, const char *path);

vl_status import_outputs(struct audit *audit, const struct import *import);

/* Adds the exclusions, the warnings about the set-up, and what was not tested. */
void add_caveats(struct audit *audit);

/* The challenge's results table and score files, under folder/voiceprivacy. */
vl_status write_challenge_files(const struct audit *audit, const char *folder);

#endif
