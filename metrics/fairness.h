/* How groups fare at one shared threshold. For privacy, a ratio below 1 marks a group that is
 * recognised better than the pool, and so is less protected. */
#ifndef METRICS_FAIRNESS_H
#define METRICS_FAIRNESS_H

#include "metrics/bootstrap.h"
#include "metrics/detection.h"

/* Above this normalised cost the threshold rejects nearly everything, and all groups look alike. */
#define DEGENERATE_COST 0.95

struct bias_settings {
    struct costs costs;
    bool at_eer;  /* share the pool's EER threshold, not that of its least cost */
    bool nearest; /* as bt4vt does, read a group at its own score nearest to the threshold */
};

struct group_bias {
    double fpr, fnr;
    struct estimate subgroup_bias; /* the group's cost over the pool's; the threshold is held */
    double fpr_ratio, fnr_ratio;   /* the group's rate over the pool's */
    double threshold_ratio;        /* the group's own least cost over its cost here */
};

/* Across groups, with FPR and FNR weighted equally. NaN with fewer than two groups. */
struct disparity {
    double discrepancy; /* fairness discrepancy rate: 1 is fair */
    double garbe;       /* 0 is fair */
    double inequity;    /* 1 is fair; NaN if a rate is 0 */
};

struct bias {
    struct operating_point pooled;
    bool degenerate;           /* see DEGENERATE_COST */
    struct group_bias *groups; /* NaN for a group that lacks a class */
    struct disparity disparity;
};

vl_status measure_bias(struct pool *pool, const struct bootstrap *bootstrap,
                       const struct split *split, struct bias_settings settings, struct bias *bias);

/* The shared thresholds. bt4vt's rejects nearly everything near chance; the others do not. */
enum threshold { AT_LEAST_COST, AT_EVEN_COST, AT_EER, THRESHOLDS };

/* The settings' costs are those of the first. */
vl_status measure_biases(struct pool *pool, const struct bootstrap *bootstrap,
                         const struct split *split, struct bias_settings settings,
                         struct bias biases[THRESHOLDS]);

/* Groups with a NaN rate are left out. */
struct disparity measure_disparity(const struct group_bias *groups, size_t count);

#endif
