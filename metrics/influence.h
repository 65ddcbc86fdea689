/* The bootstrap of error rates at fixed thresholds, to first order: a replicate moves a rate by
 * the sum over speakers of (weight - 1) x influence. That costs no pass over the trials. */
#ifndef METRICS_INFLUENCE_H
#define METRICS_INFLUENCE_H

#include "metrics/bootstrap.h"

struct speaker_sums {
    size_t speaker;
    double rejected[2], total[2]; /* the weight of their non-target and target trials */
    double influence;             /* scratch for add_influences */
};

/* A sweep that keeps each speaker's part. */
struct influences {
    struct sweep sweep;
    struct speaker_sums *sums; /* of the speakers in the trials */
    size_t count, with_targets;
    uint32_t *place; /* [speakers]: the index in `sums`, plus 1 */
};

vl_status influences_start(struct pool *pool, const struct trials *trials, size_t speakers,
                           struct influences *influences);

/* Raises the threshold, which never falls. */
void influences_advance(struct influences *influences, double threshold);

/* Adds to each replicate the change that its draw makes in of_fpr x FPR + of_fnr x FNR. */
void add_influences(struct influences *influences, const struct bootstrap *bootstrap, double of_fpr,
                    double of_fnr, double *replicates);

#endif
