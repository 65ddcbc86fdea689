#include "metrics/gaps.h"

#include "base/random.h"
#include "metrics/statistics.h"

struct tally {
    double sum, count;
};

/* The speakers who have a group, and the labels being tried on them. */
struct labelling {
    uint32_t *speakers, *labels;
    size_t count, groups;
    struct tally *tallies; /* [groups], scratch */
};

/* Each group's gap in units of its standard error under shuffling, or NaN where it is not tested.
 * `gaps`, if not NULL, gets the gaps themselves. */
static void standardise_gaps(const struct labelling *labelling, const double *contributions,
                             double *statistics, struct gap *gaps)
{
    struct tally all = {0, 0}, *tallies = labelling->tallies;
    double squares = 0;
    for (size_t g = 0; g < labelling->groups; g++)
        tallies[g] = all;
    for (size_t i = 0; i < labelling->count; i++) {
        double value = contributions[labelling->speakers[i]];
        if (isnan(value))
            continue;
        tallies[labelling->labels[i]].sum += value;
        tallies[labelling->labels[i]].count++;
        all.sum += value;
        all.count++;
        squares += value * value;
    }
    double variance = (squares - all.sum * all.sum / all.count) / (all.count - 1);
    for (size_t g = 0; g < labelling->groups; g++) {
        double inside = tallies[g].count, outside = all.count - inside;
        double gap = NAN;
        if (inside > 0 && outside > 0)
            gap = tallies[g].sum / inside - (all.sum - tallies[g].sum) / outside;
        if (inside < VERDICT_SPEAKERS || outside < VERDICT_SPEAKERS)
            statistics[g] = NAN;
        else if (variance < 1e-12) /* all are alike but for rounding */
            statistics[g] = 0;
        else
            statistics[g] = fabs(gap) / sqrt(variance * (1 / inside + 1 / outside));
        if (gaps)
            gaps[g].value = gap;
    }
}

static vl_status shuffle_labels(struct pool *pool, const struct grouping *grouping,
                                const double *contributions, size_t conditions, uint64_t seed,
                                struct gap *gaps)
{
    size_t speakers = grouping->speakers, groups = grouping->groups, tests = conditions * groups;
    struct labelling labelling = {.speakers = POOL_NEW(pool, uint32_t, speakers),
                                  .labels = POOL_NEW(pool, uint32_t, speakers),
                                  .groups = groups,
                                  .tallies = POOL_NEW(pool, struct tally, groups)};
    double *observed = POOL_NEW(pool, double, tests), *shuffled = POOL_NEW(pool, double, groups);
    if (!labelling.speakers || !labelling.labels || !labelling.tallies || !observed || !shuffled)
        return VL_ERROR_MEMORY;
    for (uint32_t s = 0; s < speakers; s++)
        if (grouping->group_of[s] != NO_GROUP) {
            labelling.speakers[labelling.count] = s;
            labelling.labels[labelling.count++] = grouping->group_of[s];
        }
    for (size_t c = 0; c < conditions; c++)
        standardise_gaps(&labelling, contributions + c * speakers, observed + c * groups,
                         gaps + c * groups);
    for (size_t i = 0; i < tests; i++)
        gaps[i].p = isnan(observed[i]) ? NAN : 1; /* the true labels are one of the shuffles */

    for (size_t round = 0; round < PERMUTATIONS; round++) {
        shuffle(labelling.labels, labelling.count, random_bits(seed, round));
        double largest = 0;
        for (size_t c = 0; c < conditions; c++) {
            standardise_gaps(&labelling, contributions + c * speakers, shuffled, NULL);
            for (size_t g = 0; g < groups; g++)
                largest = shuffled[g] > largest ? shuffled[g] : largest;
        }
        for (size_t i = 0; i < tests; i++)
            gaps[i].p += largest >= observed[i] - 1e-9;
    }
    for (size_t i = 0; i < tests; i++)
        gaps[i].p /= PERMUTATIONS + 1;
    return VL_OK;
}

vl_status test_gaps(const struct grouping *grouping, const double *contributions, size_t conditions,
                    uint64_t seed, struct gap *gaps)
{
    struct pool pool = {0};
    vl_status status = shuffle_labels(&pool, grouping, contributions, conditions, seed, gaps);
    pool_free(&pool);
    return status;
}

vl_status ratio_contributions(const struct grouping *grouping, const double *parts,
                              const double *wholes, double *contributions)
{
    struct pool pool = {0};
    struct {
        double part, whole, members;
    } *sums = pool_alloc(&pool, grouping->groups, sizeof *sums);
    if (!sums)
        return VL_ERROR_MEMORY;
    for (size_t s = 0; s < grouping->speakers; s++) {
        uint32_t g = grouping->group_of[s];
        if (g != NO_GROUP && wholes[s] > 0) {
            sums[g].part += parts[s];
            sums[g].whole += wholes[s];
            sums[g].members++;
        }
    }
    for (size_t s = 0; s < grouping->speakers; s++) {
        uint32_t g = grouping->group_of[s];
        contributions[s] = NAN;
        if (g != NO_GROUP && wholes[s] > 0) {
            double ratio = sums[g].part / sums[g].whole;
            contributions[s] =
                ratio + (parts[s] - ratio * wholes[s]) * sums[g].members / sums[g].whole;
        }
    }
    pool_free(&pool);
    return VL_OK;
}
