#include "metrics/fairness.h"

#include "metrics/influence.h"

static double ratio(double part, double whole)
{
    return whole > 0 ? part / whole : NAN;
}

/* The nearest threshold on scikit-learn's DET curve, which runs from the lowest target to the
 * first score above every non-target. */
static double nearest_threshold(const struct trials *trials, double threshold)
{
    double nearest = NAN;
    struct sweep sweep = sweep_start(trials);
    for (struct sweep here = sweep; sweep_next(&sweep); here = sweep) {
        double score = trials->items[here.rejected].score;
        bool closer = fabs(score - threshold) < fabs(nearest - threshold);
        if (sweep.targets > 0 && (isnan(nearest) || closer))
            nearest = score;
        if (here.nontargets == trials->nontarget_weight)
            break;
    }
    return nearest;
}

/* The detection cost at a threshold that every replicate keeps. */
static vl_status estimate_cost(struct pool *pool, const struct bootstrap *bootstrap,
                               const struct trials *trials, struct costs costs, double threshold,
                               struct operating_point *point, struct estimate *cost)
{
    struct influences influences;
    TRY(influences_start(pool, trials, bootstrap->speakers, &influences));
    influences_advance(&influences, threshold);
    *point = sweep_point(&influences.sweep);
    cost->value = detection_cost(costs, *point);
    cost->speakers = influences.with_targets;
    cost->cases = trials->targets;
    for (size_t r = 0; r < cost->count; r++)
        cost->replicates[r] = cost->value;
    add_influences(&influences, bootstrap, costs.false_positive * (1 - costs.target_prior),
                   costs.false_negative * costs.target_prior, cost->replicates);
    return VL_OK;
}

/* part /= whole. Replicates are linearised, so their ratio is too. */
static void divide(struct estimate *part, const struct estimate *whole)
{
    double quotient = ratio(part->value, whole->value);
    for (size_t r = 0; r < part->count; r++)
        part->replicates[r] =
            quotient + ratio(part->replicates[r] - quotient * whole->replicates[r], whole->value);
    part->value = quotient;
    if (quotient == 0) /* without an error, the draws say nothing of a ratio's spread */
        part->count = 0;
}

static vl_status measure_groups(struct pool *scratch, const struct bootstrap *bootstrap,
                                const struct split *split, struct bias_settings settings,
                                struct bias *bias)
{
    struct costs costs = settings.costs;
    struct estimate pooled_cost;
    struct operating_point point;
    double shared = bias->pooled.threshold;
    TRY(new_estimate(scratch, bootstrap, RANGE_POSITIVE, &pooled_cost));
    TRY(estimate_cost(scratch, bootstrap, &split->pooled, costs, shared, &point, &pooled_cost));
    bias->degenerate =
        !settings.at_eer && pooled_cost.value > DEGENERATE_COST * trivial_cost(costs);

    for (size_t g = 0; g < split->grouping->groups; g++) {
        const struct trials *trials = &split->groups[g];
        struct group_bias *group = &bias->groups[g];
        if (!has_both_classes(trials))
            continue;
        double threshold =
            settings.nearest && isfinite(shared) ? nearest_threshold(trials, shared) : shared;
        TRY(estimate_cost(scratch, bootstrap, trials, costs, threshold, &point,
                          &group->subgroup_bias));
        group->fpr = point.fpr;
        group->fnr = point.fnr;
        group->fpr_ratio = ratio(point.fpr, bias->pooled.fpr);
        group->fnr_ratio = ratio(point.fnr, bias->pooled.fnr);
        group->threshold_ratio =
            ratio(detection_cost(costs, min_cost_point(trials, costs)), group->subgroup_bias.value);
        divide(&group->subgroup_bias, &pooled_cost);
    }
    return VL_OK;
}

vl_status measure_bias(struct pool *pool, const struct bootstrap *bootstrap,
                       const struct split *split, struct bias_settings settings, struct bias *bias)
{
    size_t count = split->grouping->groups;
    *bias =
        (struct bias){.pooled = settings.at_eer ? eer_point(&split->pooled)
                                                : min_cost_point(&split->pooled, settings.costs),
                      .groups = POOL_NEW(pool, struct group_bias, count)};
    if (!bias->groups)
        return VL_ERROR_MEMORY;
    for (size_t g = 0; g < count; g++) {
        bias->groups[g] = (struct group_bias){
            .fpr = NAN, .fnr = NAN, .fpr_ratio = NAN, .fnr_ratio = NAN, .threshold_ratio = NAN};
        TRY(new_estimate(pool, bootstrap, RANGE_POSITIVE, &bias->groups[g].subgroup_bias));
    }
    struct pool scratch = {0};
    vl_status status = measure_groups(&scratch, bootstrap, split, settings, bias);
    pool_free(&scratch);
    bias->disparity = measure_disparity(bias->groups, count);
    return status;
}

struct spread {
    double least, most, gini;
};

static double rate_of(const struct group_bias *group, bool fnr)
{
    return isnan(group->fpr + group->fnr) ? NAN : fnr ? group->fnr : group->fpr;
}

static struct spread spread_of(const struct group_bias *groups, size_t count, bool fnr)
{
    double used = 0, sum = 0, distances = 0, least = INFINITY, most = 0;
    for (size_t i = 0; i < count; i++) {
        double rate = rate_of(&groups[i], fnr);
        if (isnan(rate))
            continue;
        used++;
        sum += rate;
        least = fmin(least, rate);
        most = fmax(most, rate);
        for (size_t j = 0; j < i; j++)
            distances += fmax(fabs(rate - rate_of(&groups[j], fnr)), 0); /* fmax drops a NaN */
    }
    if (used < 2)
        return (struct spread){NAN, NAN, NAN};
    return (struct spread){least, most, sum > 0 ? distances / ((used - 1) * sum) : 0};
}

struct disparity measure_disparity(const struct group_bias *groups, size_t count)
{
    struct spread fpr = spread_of(groups, count, false), fnr = spread_of(groups, count, true);
    return (struct disparity){
        .discrepancy = 1 - ((fpr.most - fpr.least) + (fnr.most - fnr.least)) / 2,
        .garbe = (fpr.gini + fnr.gini) / 2,
        .inequity = sqrt(ratio(fpr.most, fpr.least) * ratio(fnr.most, fnr.least))};
}

vl_status measure_biases(struct pool *pool, const struct bootstrap *bootstrap,
                         const struct split *split, struct bias_settings settings,
                         struct bias biases[THRESHOLDS])
{
    for (enum threshold t = 0; t < THRESHOLDS; t++, settings.costs = BALANCED_COSTS) {
        settings.at_eer = t == AT_EER;
        TRY(measure_bias(pool, bootstrap, split, settings, &biases[t]));
    }
    return VL_OK;
}
