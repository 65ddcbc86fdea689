/* Verification results with speaker-level uncertainty. In a replicate a trial counts as much as
 * its speaker does, or as the product of its two speakers. */
#ifndef METRICS_RESAMPLE_H
#define METRICS_RESAMPLE_H

#include "metrics/bootstrap.h"
#include "metrics/detection.h"

/* The value is of the given variant. Each replicate finds its own threshold and interpolates. */
vl_status estimate_eer(struct pool *pool, const struct bootstrap *bootstrap,
                       const struct trials *trials, enum eer_variant variant,
                       struct estimate *estimate);

/* Each speaker's part in their own group's EER, [speakers], for test_gaps: a jackknife
 * pseudo-value. They average to the group's EER. NaN for a speaker with no trial in a group. */
vl_status eer_contributions(const struct split *split, double *contributions);

#endif
