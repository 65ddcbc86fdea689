/* Trial designs: which enrolment meets which test, and how much each pair counts. A design holds
 * no scores, so every system, model and attacker is judged on the same trials. */
#ifndef AUDIT_TRIALS_DESIGN_H
#define AUDIT_TRIALS_DESIGN_H

#include "audit/trials/cohort.h"

enum { MAX_PAIRS = 10000000 }; /* in a design that we make */

/* What a target pair shares. */
enum trait { TRAIT_SPEAKER, TRAIT_ACCENT, TRAIT_COUNT };

/* What the attacker holds of one speaker: the mean of these utterances. */
struct enrolment {
    const uint32_t *utterances;
    uint32_t count, speaker;
};

struct pair {
    uint32_t enrolment, test; /* the test is an utterance */
    float weight;
    bool target;
};

struct design {
    struct enrolment *enrolments;
    struct pair *pairs;
    size_t enrolment_count, count, targets;
    bool unordered;      /* enrolment i is utterance i, and a pair also stands for its reverse */
    bool names_speakers; /* a list of it names speakers, not utterances, on the enrolment side */
    bool sampled;        /* the whole would have had too many pairs */
    enum membership membership;
};

enum impostors { IMPOSTORS_ANY, IMPOSTORS_SAME_SEX, IMPOSTORS_SAME_SEX_AND_ACCENT };

struct trial_rules {
    enum impostors impostors;
    bool exclude_recording, exclude_text; /* leave out pairs that share one */
    bool same_speaker_accents;            /* let one speaker's own pairs count as accent targets */
};

/* ---- Pairs of utterances (pairs.c) ---- */

/* Every eligible pair. If `weighted`, each speaker counts equally, and for TRAIT_ACCENT each
 * accent; otherwise each pair counts once. */
vl_status design_all_pairs(struct pool *pool, const struct cohort *cohort, enum trait trait,
                           const struct trial_rules *rules, bool weighted, struct design *design);

/* `quota` targets and as many non-targets for each speaker or accent, or all that it has. */
vl_status design_sample(struct pool *pool, const struct cohort *cohort, enum trait trait,
                        const struct trial_rules *rules, size_t quota, uint64_t seed,
                        struct design *design);

/* 0 if all pairs are few enough, and else a quota that gives about a million. */
size_t default_quota(const struct cohort *cohort, enum trait trait);

/* An unordered design in both directions, for when the two sides are different audio. */
vl_status design_mirror(struct pool *pool, const struct design *design, struct design *mirrored);

/* An unordered design's non-targets, and as targets each utterance with its own copy. */
vl_status design_own_copies(struct pool *pool, const struct design *design, struct design *copies);

/* ---- Speakers enrolled with several utterances (enrolled.c) ---- */

struct benchmark_size {
    size_t speakers; /* from each cell; a cell with fewer is left out */
    size_t trials;   /* each speaker's enrolment utterances, and targets, and non-targets */
};

/* The largest size that the corpus allows, up to 5 trials. `speakers` overrides its own choice
 * unless it is 0. The result has 0 speakers if no cell is large enough. */
struct benchmark_size size_benchmark(const struct cohort *cohort, const struct labels *cells,
                                     size_t speakers);

/* The bias paper's balanced benchmark: equally many speakers from each cell, equally many trials
 * for each, and impostors from the speaker's own cell. `cells` are labels of speakers. */
vl_status design_benchmark(struct pool *pool, const struct cohort *cohort,
                           const struct labels *cells, const struct trial_rules *rules,
                           struct benchmark_size size, uint64_t seed, struct design *design);

/* ---- The line-up (lineup.c) ---- */

/* Enrols the first half of each speaker's utterances, and tries each of the others against every
 * enrolment: the pairs are [tests][enrolments], and `crowd` is empty.
 *
 * Where that would pass `most` pairs, each design gets half of them. The line-up then has a sample
 * of the tests, and the crowd a sample of the enrolments, which meet every speaker's first tests as
 * singling out needs. A design whose sample would be too small has no pairs. */
vl_status design_lineup(struct pool *pool, const struct cohort *cohort,
                        const struct trial_rules *rules, size_t most, uint64_t seed,
                        struct design *lineup, struct design *crowd);

/* ---- For those who build designs ---- */

/* Whether the rules keep these two utterances from meeting, whoever spoke them. */
bool kept_apart(const struct cohort *cohort, const struct trial_rules *rules, size_t a, size_t b);

/* Whether they let a test meet every utterance of an enrolment. */
bool may_meet(const struct cohort *cohort, const struct trial_rules *rules,
              const struct enrolment *enrolment, size_t test);

/* There must be room. */
static inline void design_add(struct design *design, struct pair pair)
{
    design->pairs[design->count++] = pair;
    design->targets += pair.target;
}

static inline bool design_is_usable(const struct design *design)
{
    return design->targets > 0 && design->targets < design->count;
}

#endif
