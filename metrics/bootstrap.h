/* Uncertainty. Speakers are the samples, since one speaker's utterances are not independent.
 * Make one bootstrap for a whole audit: estimates that share it can be compared in pairs. */
#ifndef METRICS_BOOTSTRAP_H
#define METRICS_BOOTSTRAP_H

#include "metrics/trials.h"

enum {
    DEFAULT_REPLICATES = 1000,
    FEW_SPEAKERS = 10,   /* a group with fewer is flagged */
    VERDICT_SPEAKERS = 5 /* a group with fewer gets no verdict */
};

struct bootstrap {
    size_t speakers, replicates;
    int threads;
    const float *weights; /* [replicates][speakers]: how much each speaker counts; 1 on average */
};

/* Draws speakers with replacement within each stratum. `strata` is the finest grouping that will
 * be reported, or NULL. With 0 replicates, estimates have values and no intervals. */
vl_status draw_bootstrap(struct pool *pool, size_t speakers, const struct grouping *strata,
                         size_t replicates, uint64_t seed, int threads,
                         struct bootstrap *bootstrap);

enum range { RANGE_RATE /* 0 to 1 */, RANGE_POSITIVE, RANGE_ANY };

struct estimate {
    double value; /* on all the data */
    enum range range;
    size_t speakers;    /* that it rests on */
    size_t count;       /* of replicates */
    double *replicates; /* NaN where a draw left the value undefined */
    size_t cases;       /* the targets, utterances or words behind it */
};

/* An estimate with room for its replicates. */
vl_status new_estimate(struct pool *pool, const struct bootstrap *bootstrap, enum range range,
                       struct estimate *estimate);

/* The sum of the parts over the sum of the wholes, both [speakers]: word errors over words
 * (RANGE_POSITIVE), or hits over utterances (RANGE_RATE). A whole of 0 leaves a speaker out. */
vl_status estimate_ratio(struct pool *pool, const struct bootstrap *bootstrap, const double *parts,
                         const double *wholes, enum range range, struct estimate *estimate);

/* The mean of several, replicate by replicate, such as of the female and the male EER. Its
 * `speakers` is their sum, which suits disjoint sets of speakers. */
vl_status estimate_mean(struct pool *pool, const struct estimate *estimates, size_t count,
                        struct estimate *mean);

struct interval {
    double low, high; /* 95%; NaN with under 2 speakers, or when most replicates are undefined */
    size_t undefined; /* replicates left out */
};

struct interval interval_of(const struct estimate *estimate);

/* The interval of estimates[picked], widened so that it holds however that one was picked. */
struct interval interval_of_pick(const struct estimate *estimates, size_t count, size_t picked);

/* The strongest attacker: the EER furthest from 0.5, on either side. `count` if none has one. */
size_t strongest_eer(const struct estimate *estimates, size_t count);

struct difference {
    double value; /* a - b */
    struct interval interval;
    double p; /* two-sided, not corrected */
};

struct difference paired_difference(const struct estimate *a, const struct estimate *b);

/* Holm's correction of a family of p-values, in place. A NaN is not counted, and stays. */
vl_status correct_p_values(double *p, size_t count);

#endif
