/* Picking one speaker out of many: ranks, and the linkability and singling out of Vauquier et al.
 * (Interspeech 2025). */
#ifndef METRICS_IDENTIFICATION_H
#define METRICS_IDENTIFICATION_H

#include "metrics/trials.h"

/* Every test against every enrolled speaker. No test is part of an enrolment. */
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

/* The probability that a test scores strictly highest with its own speaker, among `population`
 * speakers drawn at random that include them. Exact. Chance is 1 / population. */
double linkability(const struct lineup *lineup, size_t population);

/* The probability that a threshold, set to pass one speaker in `population`, passes exactly one.
 * It uses speakers with at least 2 tests, and is NaN if they are too few. Chance is about 0.37. */
vl_status singling_out(const struct lineup *lineup, size_t population, uint64_t seed,
                       double *probability);

#endif
