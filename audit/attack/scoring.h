/* The cosine of every pair of some designs. */
#ifndef AUDIT_ATTACK_SCORING_H
#define AUDIT_ATTACK_SCORING_H

#include "audit/attack/vectors.h"
#include "audit/trials/design.h"

/* A row for each utterance of the cohort. Where one set of audio serves both, they are equal. */
struct sides {
    struct vectors enrol, test;
    struct vectors impostors; /* other speakers' utterances to normalise the scores by, if any */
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
 * `filter` may be NULL.
 *
 * With impostors it is adaptive symmetric normalisation (AS-norm): each side standardises the
 * cosine by those of its own nearest impostors, and the score is the mean of the two. */
vl_status score_cosine(const struct sides *sides, pair_filter *filter, const void *user,
                       int threads, const struct scorecard *card);

#endif
