/* The metrics of the public API. */
#include "metrics/calibration.h"
#include "metrics/detection.h"

static vl_status add_scores(const double *scores, size_t count, bool target, struct trial *items)
{
    const char *kind = target ? "target" : "non-target";
    if (count == 0)
        return FAIL(VL_ERROR_ARGUMENT, "there are no %s scores", kind);
    for (size_t i = 0; i < count; i++) {
        if (!isfinite(scores[i]))
            return FAIL(VL_ERROR_ARGUMENT, "%s score %zu is not finite", kind, i);
        items[i] = (struct trial){.score = scores[i], .weight = 1, .target = target};
    }
    return VL_OK;
}

static vl_status measure(vl_metric metric, struct trials trials, double *value)
{
    struct disclosure disclosure;
    switch (metric) {
    case VL_EER:
        return equal_error_rate(&trials, EER_INTERPOLATED, value);
    case VL_EER_ROCCH:
        return equal_error_rate(&trials, EER_ROCCH, value);
    case VL_MIN_DCF:
        *value = detection_cost(DEFAULT_COSTS, min_cost_point(&trials, DEFAULT_COSTS));
        return VL_OK;
    case VL_CLLR:
        *value = cllr(&trials);
        return VL_OK;
    case VL_MIN_CLLR:
        TRY(measure_disclosure(&trials, TIES_POOLED, &disclosure));
        *value = disclosure.min_cllr;
        return VL_OK;
    }
    return FAIL(VL_ERROR_ARGUMENT, "%d is not a vl_metric", (int)metric);
}

vl_status vl_measure(vl_metric metric, const double *targets, size_t target_count,
                     const double *nontargets, size_t nontarget_count, double *value)
{
    struct pool pool = {0};
    size_t count = target_count + nontarget_count;
    struct trial *items = POOL_NEW(&pool, struct trial, count);
    *value = NAN;
    vl_status status = items ? add_scores(targets, target_count, true, items) : VL_ERROR_MEMORY;
    if (status == VL_OK)
        status = add_scores(nontargets, nontarget_count, false, items + target_count);
    if (status == VL_OK)
        status = measure(metric, sort_trials(items, count), value);
    pool_free(&pool);
    return status;
}
