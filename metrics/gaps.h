/* Whether a group differs from the other speakers by more than chance: a permutation test. */
#ifndef METRICS_GAPS_H
#define METRICS_GAPS_H

#include "metrics/bootstrap.h"

enum { PERMUTATIONS = 1999 };

#define SIGNIFICANCE 0.05 /* a corrected p below it is a finding */

struct gap {
    double value; /* the mean contribution in the group, less that in all other groups */
    double p;     /* NaN if either side has fewer than VERDICT_SPEAKERS */
};

/* Shuffles the speakers' group labels. `contributions` is [conditions][speakers], NaN where a
 * speaker has none, and `gaps` is [conditions][groups]. A condition is any one result, such as one
 * attacker's EER. Each p is corrected for all the groups and conditions of the call, by the
 * largest statistic of each shuffle (Westfall and Young). */
vl_status test_gaps(const struct grouping *grouping, const double *contributions, size_t conditions,
                    uint64_t seed, struct gap *gaps);

/* Each speaker's part in their own group's ratio (see estimate_ratio). For an EER, see
 * eer_contributions. */
vl_status ratio_contributions(const struct grouping *grouping, const double *parts,
                              const double *wholes, double *contributions);

#endif
