/* The attackers: each turns embeddings into a score for every pair of some designs. */
#ifndef AUDIT_ATTACK_SCORING_H
#define AUDIT_ATTACK_SCORING_H

#include "audit/attack/backend.h"
#include "audit/trials/design.h"

/* A row for each utterance of the cohort. Where one set of audio serves both, they are equal. */
struct sides {
    struct vectors enrol, test;
};

static inline bool has_two_sides(const struct sides *sides)
{
    return sides->enrol.values != sides->test.values;
}

/* One attacker's scores. */
struct scorecard {
    const struct design *designs;
    size_t count;
    double **scores; /* [count][designs[i].count] */
};

vl_status scorecard_new(struct pool *pool, const struct design *designs, size_t count,
                        struct scorecard *card);

/* Whether to score this speaker's enrolment against this utterance. */
typedef bool pair_filter(const void *user, uint32_t speaker, uint32_t test);

/* The cosine of each test with the mean of an enrolment's vectors as they are, not normalised.
 * `filter` may be NULL. */
vl_status score_cosine(const struct sides *sides, pair_filter *filter, const void *user,
                       int threads, const struct scorecard *card);

/* The mean of the cards' scores, each standardised over its first design. It needs no labels. */
void score_fusion(const struct scorecard *cards, size_t count, const struct scorecard *fused);

/* ---- The cosine after a back end (fitted.c) ---- */

struct fitting {
    enum backend backend;
    enum trait trait; /* the classes that it learns to tell apart */
    size_t folds;     /* at least 3 */
    uint64_t seed;
    int threads;

    /* Other speakers to fit on. Without them, it is cross-fitted on the cohort. */
    const struct cohort *others;
    struct vectors other_vectors;
};

/* Cross-fitting deals the speakers into folds. The pairs between two folds are scored by a back
 * end fitted on all the other folds, so every pair gets a score and neither of its speakers was
 * in the fit. *fitted is false if the data cannot support every fit. */
vl_status score_fitted(const struct cohort *cohort, const struct sides *sides,
                       const struct fitting *fitting, const struct scorecard *card, bool *fitted);

#endif
