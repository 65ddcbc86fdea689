/* All that an audit has gathered and settled. audit/run fills it; attackers and tasks only read it.
 */
#ifndef AUDIT_INPUTS_DOSSIER_H
#define AUDIT_INPUTS_DOSSIER_H

#include "audit/inputs/settings.h"
#include "audit/trials/challenge.h"
#include "audit/trials/lists.h"
#include "corpus/extract/extract.h"
#include "metrics/intonation.h"

/* What one model made of one part of one system, by row of that part's corpus. Each array is NULL
 * if there is no such output. */
struct evidence {
    const float **embeddings;
    size_t size; /* of an embedding */
    const char **predictions, **transcripts;
};

/* The inverses that help one model against one system, and its embeddings of the tests after each.
 * `items` is NULL if none was tried. */
struct undoing {
    struct undone {
        const struct transform *inverse;
        const float **embeddings;
    } * items;
    size_t count;
};

/* A plan's designs; the variations run from the last of these to its count. */
enum { DESIGN_MAIN, DESIGN_LINEUP, DESIGN_CROWD, DESIGN_OWN_COPIES, DESIGN_VARIATIONS };

/* The trials of one verification task. A design that is not used has no pairs. */
struct trial_plan {
    struct design *designs;
    size_t count;
    size_t quota;        /* if the main design is a sample that was not asked for, else 0 */
    const char *missing; /* why there are no trials, else NULL */
};

struct dossier {
    const struct settings *settings;
    const struct extract_options *running; /* its threads and its watcher serve every step */

    vl_model **models;                    /* NULL where the outputs are imported */
    struct corpus (*corpora)[PART_COUNT]; /* [systems]; test and enrol match the original's rows */
    struct evidence *evidence;            /* see evidence_of */
    struct undoing *undoings;             /* see undoing_of */
    struct challenge challenge;
    double *validation_eers;         /* [systems]; NaN where none was given */
    struct intonation **intonations; /* [systems][rows]; NULL for the original, or with no audio */

    struct pool plan_pool; /* holds the rest, which is settled anew if utterances drop out */
    struct cohort cohort;
    struct division *divisions;
    size_t division_count;
    const char **inferred; /* the attributes to infer, as the corpus names them */
    size_t inferred_count;
    struct trial_plan plans[TRAIT_COUNT];
    struct bootstrap bootstrap;
    struct list_losses losses;
    struct benchmark_size benchmark; /* zero if none was drawn */
    size_t cells_left_out;           /* of the benchmark */
};

static inline struct evidence *evidence_of(const struct dossier *dossier, size_t model,
                                           size_t system, enum part part)
{
    return &dossier
                ->evidence[(model * dossier->settings->system_count + system) * PART_COUNT + part];
}

static inline struct undoing *undoing_of(const struct dossier *dossier, size_t model, size_t system)
{
    return &dossier->undoings[model * dossier->settings->system_count + system];
}

/* Whether a model is to be tried on a system at all. */
static inline bool model_applies(const struct audit_model *model, size_t system)
{
    return model->retrained_for == ORIGINAL || model->retrained_for == system;
}

/* Whether a model gives this kind of output, for any system. */
bool model_gives(const struct dossier *dossier, size_t model, enum output_kind kind);

/* What a classifier's labels are of, such as "accent". */
const char *predicted_attribute(const struct dossier *dossier, size_t model);

/* Such a classifier measures utility, and its embeddings attack no one. */
bool names_emotions(const struct dossier *dossier, size_t model);
int emotion_column(const struct corpus *corpus); /* or NO_ATTRIBUTE */

enum eer_variant eer_variant_of(const struct dossier *dossier);
bool is_standardised(const struct dossier *dossier, size_t model);
bool has_separate_enrolment(const struct dossier *dossier, size_t system);

/* Streams of random draws under the audit's seed. */
enum stream {
    STREAM_TRIALS,
    STREAM_BOOTSTRAP,
    STREAM_FOLDS,
    STREAM_TESTS,
    STREAM_LINEUP,
    STREAM_SCREENING
};

uint64_t seed_of(const struct dossier *dossier, enum stream stream);

#endif
