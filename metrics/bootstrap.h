/* Uncertainty. Speakers are the samples, since one speaker's utterances are not independent.
 * Make one bootstrap for a whole audit: estimates that share it can be compared in pairs. */
#ifndef METRICS_BOOTSTRAP_H
#define METRICS_BOOTSTRAP_H

#include "metrics/trials.h"

enum {
    DEFAULT_REPLICATES = 1000,
    REPLICATE_BLOCK = 8, /* are worked on together: their weights stay in cache */
    FEW_SPEAKERS = 10,   /* a group with fewer is flagged */
    VERDICT_SPEAKERS = 5 /* a group with fewer gets no interval and no verdict */
};

#define TAILS 0.05 /* how often an interval may miss */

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

enum range { RANGE_RATE /* 0 to 1 */, RANGE_POSITIVE, RANGE_CHANGE /* -1 to 1 */ };

struct estimate {
    double value; /* on all the data */
    enum range range;
    size_t speakers;    /* that it rests on */
    size_t count;       /* of replicates */
    double *replicates; /* NaN where a draw left the value undefined */
    size_t cases;       /* the targets, utterances or words behind it */
    double least_error; /* the standard error if they were independent; speakers only add to it */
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
    double low, high; /* 95%; NaN with under 5 speakers, or when most replicates are undefined */
    size_t undefined; /* replicates left out */
};

struct interval interval_of(const struct estimate *estimate);
struct interval interval_with_tails(const struct estimate *estimate, double tails);

/* NaN where there is no interval. */
double standard_error(const struct estimate *estimate);

/* Of 1 - x, from that of x. */
static inline struct interval mirror_interval(struct interval interval)
{
    return (struct interval){1 - interval.high, 1 - interval.low, interval.undefined};
}

/* About how many speakers would bring an interval, which rests on `speakers`, within [least, most]
 * if the value stayed where it is. A round number; either bound may be infinite. 0 if there is no
 * interval, or if the value lies outside or so near a bound that 10,000 would not do. */
size_t speakers_needed(double value, struct interval interval, size_t speakers, double least,
                       double most);

/* ---- The strongest of several attackers (strongest.c) ---- */

/* The EER furthest from 0.5, on either side. `count` if none has a value. */
size_t strongest_eer(const struct estimate *estimates, size_t count);

/* The interval for the true EER of whichever attacker is truly the strongest, on the side of 0.5
 * where the one that strongest_eer `picked` lies. It excludes 0.5 only if some attacker beats
 * chance by more than picking explains, and lies within 0.5 +- d only if every attacker's own
 * interval does. */
struct interval interval_of_pick(const struct estimate *estimates, size_t count, size_t picked);

/* The same for the highest of some rates, such as UARs, which no attacker can turn round. To fall
 * below `chance` is bad luck, so it brings the upper end no lower. */
struct interval interval_of_highest(const struct estimate *estimates, size_t count, size_t picked,
                                    double chance);

/* ---- Differences ---- */

struct paired_difference {
    double value; /* a - b */
    struct interval interval;
    double p; /* two-sided, not corrected */
};

struct paired_difference paired_difference(const struct estimate *a, const struct estimate *b);

/* Holm's correction of a family of p-values, in place. A NaN is not counted, and stays. */
vl_status correct_p_values(double *p, size_t count);

#endif
