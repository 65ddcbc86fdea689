/* One condition's figures for each group of speakers, on the main trials and on each variation. */
#include "audit/tasks/condition.h"

#include "metrics/fairness.h"
#include "metrics/resample.h"
#include "metrics/statistics.h"

static struct bias_settings settings_for(const struct dossier *dossier)
{
    return (struct bias_settings){DEFAULT_COSTS, .nearest = dossier->settings->nearest_threshold};
}

static struct figure flagged(struct figure basis, const struct bias *bias)
{
    if (bias->degenerate && basis.speakers >= VERDICT_SPEAKERS)
        basis.status = STATUS_NEAR_CHANCE;
    return basis;
}

static void add_disparities(struct results *results, struct figure basis,
                            const struct bias biases[THRESHOLDS])
{
    const struct bias *bias = &biases[AT_LEAST_COST];
    add_value(results, basis, METRIC_MIN_DCF_NORMALISED,
              detection_cost(DEFAULT_COSTS, bias->pooled) / trivial_cost(DEFAULT_COSTS));
    add_value(results, flagged(basis, bias), METRIC_GARBE, bias->disparity.garbe);
    add_value(results, flagged(basis, bias), METRIC_FAIRNESS_DISCREPANCY,
              bias->disparity.discrepancy);
    add_value(results, flagged(basis, bias), METRIC_INEQUITY, bias->disparity.inequity);
    add_value(results, basis, METRIC_GARBE_EER, biases[AT_EER].disparity.garbe);
}

static void add_group_figures(struct results *results, struct figure basis,
                              const struct bias biases[THRESHOLDS], size_t group)
{
    static const enum metric names[THRESHOLDS] = {METRIC_SUBGROUP_BIAS, METRIC_SUBGROUP_BIAS_EVEN,
                                                  METRIC_SUBGROUP_BIAS_EER};
    for (enum threshold t = 0; t < THRESHOLDS; t++)
        add_estimate(results, t == AT_LEAST_COST ? flagged(basis, &biases[t]) : basis, names[t],
                     &biases[t].groups[group].subgroup_bias);
    const struct group_bias *own = &biases[AT_LEAST_COST].groups[group];
    basis = flagged(basis, &biases[AT_LEAST_COST]);
    add_value(results, basis, METRIC_FPR, own->fpr);
    add_value(results, basis, METRIC_FNR, own->fnr);
    add_value(results, basis, METRIC_FPR_RATIO, own->fpr_ratio);
    add_value(results, basis, METRIC_FNR_RATIO, own->fnr_ratio);
    add_value(results, basis, METRIC_THRESHOLD_RATIO, own->threshold_ratio);
}

static vl_status measure_division(struct measuring *measuring, struct pool *scratch,
                                  const struct trials *trials, const struct division *division,
                                  const struct group_findings *findings)
{
    const struct dossier *dossier = measuring->dossier;
    struct condition *condition = measuring->condition;
    struct split split;
    TRY(split_trials(scratch, trials, &division->grouping,
                     condition->card.designs[DESIGN_MAIN].membership, &split));
    TRY(eer_contributions(&split, findings->contributions));

    struct figure subject = condition->subject;
    struct figure basis;
    struct estimate pooled;
    subject.group = division->whole;
    TRY(add_detection(measuring, subject, &split.pooled, &basis, &pooled));
    struct bias biases[THRESHOLDS];
    const bool has_bias = has_both_classes(&split.pooled);
    if (has_bias) {
        TRY(measure_biases(scratch, &dossier->bootstrap, &split, settings_for(dossier), biases));
        add_disparities(&condition->results, basis, biases);
    }

    for (size_t g = 0; g < division->labels.count; g++) {
        subject.group = division->groups[g];
        TRY(add_detection(measuring, subject, &split.groups[g], &findings->bases[g],
                          &findings->eers[g]));
        if (!has_bias || !has_both_classes(&split.groups[g]))
            continue;
        add_value(&condition->results, findings->bases[g], METRIC_EER_RATIO,
                  findings->eers[g].value / pooled.value);
        add_group_figures(&condition->results, findings->bases[g], biases, g);
    }
    return VL_OK;
}

vl_status measure_groups(struct measuring *measuring, const struct trials *trials)
{
    const struct dossier *dossier = measuring->dossier;
    struct condition *condition = measuring->condition;
    condition->divisions =
        POOL_NEW(&condition->pool, struct group_findings, dossier->division_count);
    if (!condition->divisions)
        return FAIL_MEMORY();
    for (size_t d = 0; d < dossier->division_count; d++) {
        const struct grouping *grouping = &dossier->divisions[d].grouping;
        struct group_findings *findings = &condition->divisions[d];
        *findings =
            (struct group_findings){POOL_NEW(&condition->pool, struct figure, grouping->groups),
                                    POOL_NEW(&condition->pool, struct estimate, grouping->groups),
                                    POOL_NEW(&condition->pool, double, grouping->speakers)};
        if (!findings->bases || !findings->eers || !findings->contributions)
            return FAIL_MEMORY();
        struct pool scratch = {0};
        vl_status status =
            measure_division(measuring, &scratch, trials, &dossier->divisions[d], findings);
        pool_free(&scratch);
        TRY(status);
    }
    return VL_OK;
}

/* ---- Variations ---- */

static void add_variation(struct measuring *measuring, const struct group *group,
                          enum metric metric, size_t variation, double value)
{
    struct condition *condition = measuring->condition;
    if (isfinite(value))
        add_row(&condition->results, SHEET_VARIATIONS,
                (struct figure){SAME_CONDITION(&condition->subject), group, metric,
                                .at = variation + 1, .value = value});
}

/* Fills biases[groups]. A variation has no interval: the spread among them is the finding. */
static vl_status vary_groups(struct measuring *measuring, const struct division *division,
                             const struct trials *trials, size_t variation, double *biases)
{
    const struct dossier *dossier = measuring->dossier;
    struct bootstrap none = dossier->bootstrap;
    none.replicates = 0;
    struct split split;
    struct bias bias;
    TRY(split_trials(&measuring->scratch, trials, &division->grouping, BOTH_SPEAKERS, &split));
    TRY(measure_bias(&measuring->scratch, &none, &split, settings_for(dossier), &bias));
    for (size_t g = 0; g < division->labels.count; g++) {
        double eer;
        TRY(equal_error_rate(&split.groups[g], eer_variant_of(dossier), &eer));
        biases[g] = bias.groups[g].subgroup_bias.value;
        add_variation(measuring, division->groups[g], METRIC_EER, variation, eer);
        add_variation(measuring, division->groups[g], METRIC_SUBGROUP_BIAS, variation, biases[g]);
    }
    return VL_OK;
}

/* Pearson's correlation of the groups' biases, averaged over all pairs of variations. */
static vl_status correlate_variations(struct measuring *measuring, const struct division *division,
                                      const struct trials *variations, size_t count,
                                      struct figure basis)
{
    size_t groups = division->labels.count, pairs = 0;
    double *biases = POOL_NEW(&measuring->scratch, double, count *groups);
    double *correlations = POOL_NEW(&measuring->scratch, double, count *count);
    if (!biases || !correlations)
        return FAIL_MEMORY();
    for (size_t v = 0; v < count; v++) {
        TRY(vary_groups(measuring, division, &variations[v], v, biases + v * groups));
        for (size_t earlier = 0; earlier < v && groups > 2; earlier++)
            correlations[pairs++] =
                correlation_of(biases + v * groups, biases + earlier * groups, groups);
    }
    basis.group = division->whole;
    if (groups <= 2)
        basis.reason = "a correlation needs three groups";
    add_value(&measuring->condition->results, basis, METRIC_VARIATION_CORRELATION,
              mean_of(correlations, pairs));
    return VL_OK;
}

vl_status measure_variations(struct measuring *measuring)
{
    const struct dossier *dossier = measuring->dossier;
    struct condition *condition = measuring->condition;
    size_t count = condition->card.count - DESIGN_VARIATIONS;
    if (count == 0)
        return VL_OK;
    const struct design *designs = &condition->card.designs[DESIGN_VARIATIONS];
    struct trials *variations = POOL_NEW(&measuring->scratch, struct trials, count);
    double *eers = POOL_NEW(&measuring->scratch, double, count);
    if (!variations || !eers)
        return FAIL_MEMORY();
    for (size_t v = 0; v < count; v++) {
        TRY(collect_trials(measuring, DESIGN_VARIATIONS + v, 0, designs[v].count, &variations[v]));
        TRY(equal_error_rate(&variations[v], eer_variant_of(dossier), &eers[v]));
        add_variation(measuring, &everyone, METRIC_EER, v, eers[v]);
    }

    size_t speakers =
        designs->names_speakers ? designs->enrolment_count : condition->basis.speakers;
    struct figure basis = basis_of(condition->subject, speakers, designs->count);
    add_value(&condition->results, basis, METRIC_EER_VARIATION_MEAN, mean_of(eers, count));
    add_value(&condition->results, basis, METRIC_EER_VARIATION_SD, deviation_of(eers, count));
    for (size_t d = 0; d < dossier->division_count; d++)
        TRY(correlate_variations(measuring, &dossier->divisions[d], variations, count, basis));
    return VL_OK;
}
