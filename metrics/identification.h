/* Picking one speaker out of many: ranks, and the linkability and singling out of Vauquier et al.
 * (Interspeech 2025). */
#ifndef METRICS_IDENTIFICATION_H
#define METRICS_IDENTIFICATION_H

#include "metrics/trials.h"

/* Some tests against every enrolled speaker. No test is part of an enrolment. */
struct lineup {
    size_t tests, speakers;
    const double *scores;  /* [tests][speakers] */
    const uint32_t *truth; /* [tests]: who spoke */
};

/* A tie is spread evenly over the tied ranks. The means are NaN for a speaker with no test. */
struct exposure {
    double tests, firsts;  /* rank-1 rate = firsts / tests; these suit estimate_ratio */
    double mean_rank;      /* 1 is the most exposed; chance is (speakers + 1) / 2 */
    double target_score;   /* means: of their tests against their own enrolment, */
    double enrolled_score; /* of others' tests against their enrolment, */
    double impostor_score; /* and of their tests against others' enrolments */
};

struct ranks {
    struct exposure *speakers;
    double rank1;                           /* the share of tests at rank 1 */
    double median_rank, worst_rank;         /* 50th and 1st percentile of speakers' mean ranks */
    double mean_disclosure, max_disclosure; /* bits, from the histogram of ranks */
    double disclosure_floor;                /* the mean disclosure of scores that say nothing */
};

vl_status measure_ranks(struct pool *pool, const struct lineup *lineup, struct ranks *ranks);

enum { MAX_POPULATIONS = 32 };

/* A probability among 2, 5, 10, 20, 50 speakers and so on, and at last among all that can serve. */
struct populations {
    size_t count;
    struct population_point {
        size_t speakers;
        double value, chance;
    } points[MAX_POPULATIONS];
};

/* The probability that a test scores strictly highest with its own speaker, among so many speakers
 * drawn at random that include them. Exact. */
struct populations linkability(const struct lineup *lineup);

/* The tests of one speaker that singling out uses: all have as many as the one with fewest. */
enum { LEAST_SINGLING_TESTS = 2, MOST_SINGLING_TESTS = 10 };

struct singling {
    struct populations populations; /* none if under two speakers have enough tests */
    double *successes, *tries;      /* [speakers]: each enrolment's, in the largest population */
};

/* The probability that a threshold, set to pass one in so many speakers, passes exactly one. Here
 * `truth` may go on past the enrolled speakers, to `people`: the rest are only tested. */
vl_status singling_out(struct pool *pool, const struct lineup *lineup, size_t people, uint64_t seed,
                       struct singling *singling);

#endif
