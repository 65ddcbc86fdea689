#include "metrics/det.h"

#include "metrics/influence.h"
#include "metrics/statistics.h"

static const double LAST_PROBIT = 3.090232306167813; /* of 99.9% */

/* Reads the FNR at each FPR of the grid off the ROC, and the threshold that gives it. */
static void trace_curve(const struct trials *trials, struct det_point *curve, double *thresholds)
{
    struct sweep sweep = sweep_start(trials), previous = sweep;
    for (int k = DET_POINTS - 1; k >= 0; k--) {
        double rejected = (1 - curve[k].fpr) * trials->nontarget_weight;
        while (sweep.nontargets < rejected) {
            previous = sweep;
            sweep_next(&sweep);
        }
        struct operating_point a = sweep_point(&previous), b = sweep_point(&sweep);
        curve[k].fnr = a.fnr + (b.fnr - a.fnr) * (a.fpr - curve[k].fpr) / (a.fpr - b.fpr);
        thresholds[k] = b.threshold;
    }
}

/* A draw that raises the FPR at a threshold makes the threshold rise to restore it, and the FNR
 * then follows the curve's slope. */
static vl_status add_bands(struct pool *pool, const struct bootstrap *bootstrap,
                           const struct trials *trials, const double *thresholds,
                           struct det_point *curve)
{
    struct influences influences;
    struct estimate fnr;
    TRY(influences_start(pool, trials, bootstrap->speakers, &influences));
    TRY(new_estimate(pool, bootstrap, RANGE_RATE, &fnr));
    fnr.speakers = influences.with_targets;
    fnr.cases = trials->targets;
    for (int k = DET_POINTS - 1; k >= 0; k--) {
        const struct det_point *left = &curve[k > 1 ? k - 2 : 0];
        const struct det_point *right = &curve[k + 2 < DET_POINTS ? k + 2 : DET_POINTS - 1];
        double slope = (left->fnr - right->fnr) / (right->fpr - left->fpr);
        fnr.value = curve[k].fnr;
        for (size_t r = 0; r < fnr.count; r++)
            fnr.replicates[r] = fnr.value;
        influences_advance(&influences, thresholds[k]);
        add_influences(&influences, bootstrap, slope, 1, fnr.replicates);
        struct interval band = interval_of(&fnr);
        curve[k].low = band.low;
        curve[k].high = band.high;
    }
    /* The true curve never rises, which trims the spikes where few trials decide a point. */
    for (int k = 1, back = DET_POINTS - 2; k < DET_POINTS; k++, back--) {
        if (curve[k].high > curve[k - 1].high)
            curve[k].high = curve[k - 1].high;
        if (curve[back].low < curve[back + 1].low)
            curve[back].low = curve[back + 1].low;
    }
    return VL_OK;
}

vl_status det_curve(const struct bootstrap *bootstrap, const struct trials *trials,
                    struct det_point curve[DET_POINTS])
{
    for (int k = 0; k < DET_POINTS; k++) {
        double position = 2.0 * k / (DET_POINTS - 1) - 1;
        curve[k] = (struct det_point){normal_cdf(position * LAST_PROBIT), NAN, NAN, NAN};
    }
    if (!has_both_classes(trials))
        return VL_OK;
    double thresholds[DET_POINTS];
    trace_curve(trials, curve, thresholds);

    struct pool pool = {0};
    vl_status status = add_bands(&pool, bootstrap, trials, thresholds, curve);
    pool_free(&pool);
    return status;
}
