#include "metrics/detection.h"

#include "metrics/calibration.h"

#include <strings.h>

const char *const eer_variant_names[EER_VARIANTS] = {"interpolated", "rocch", "speechbrain",
                                                     "bt4vt",        "kaldi", "pyannote"};

static const struct operating_point NO_POINT = {NAN, NAN, NAN};

vl_status find_eer_variant(const char *name, enum eer_variant *variant)
{
    for (*variant = 0; *variant < EER_VARIANTS; (*variant)++)
        if (strcasecmp(name, eer_variant_names[*variant]) == 0)
            return VL_OK;
    return FAIL(VL_ERROR_ARGUMENT,
                "'%s' is not an EER variant; choose interpolated, rocch, speechbrain, bt4vt, kaldi "
                "or pyannote",
                name);
}

/* FPR - FNR, scaled so that whole weights give an exact result and ties are seen as ties. */
static double excess_fpr(const struct sweep *sweep)
{
    const struct trials *trials = sweep->trials;
    return (trials->nontarget_weight - sweep->nontargets) * trials->target_weight -
           sweep->targets * trials->nontarget_weight;
}

/* The last position at which FPR > FNR. */
static struct sweep sweep_before_eer(const struct trials *trials)
{
    struct sweep before = sweep_start(trials);
    for (struct sweep ahead = before; sweep_next(&ahead) && excess_fpr(&ahead) > 0;)
        before = ahead;
    return before;
}

struct sweep sweep_to_eer(const struct trials *trials)
{
    struct sweep sweep = sweep_before_eer(trials);
    sweep_next(&sweep);
    return sweep;
}

static double interpolated_eer(const struct trials *trials)
{
    struct sweep before = sweep_before_eer(trials), after = before;
    sweep_next(&after);
    return interpolate_eer(sweep_point(&before), sweep_point(&after));
}

struct operating_point eer_point(const struct trials *trials)
{
    if (!has_both_classes(trials))
        return NO_POINT;
    struct sweep before = sweep_before_eer(trials), after = before;
    sweep_next(&after);
    return sweep_point(excess_fpr(&before) <= -excess_fpr(&after) ? &before : &after);
}

/* The first target that lies above the non-target at the same share from the top. */
static double kaldi_eer(const struct trials *trials)
{
    const struct trial *target = trials->items, *nontarget = trials->items + trials->count;
    size_t rank = 0;
    for (size_t passed = 0; rank + 1 < trials->targets; rank++, target++) {
        while (!target->target)
            target++;
        while (passed <= trials->nontargets * rank / trials->targets)
            passed += !(--nontarget)->target;
        if (nontarget->score < target->score)
            break;
    }
    return (double)rank / (double)trials->targets;
}

/* pyannote reads scikit-learn's ROC, which leaves out a point between two equal steps. */
static bool is_corner(const struct sweep *previous, const struct sweep *here)
{
    struct sweep next = *here, last;
    if (!sweep_next(&next))
        return true;
    last = next;
    return !sweep_next(&last) ||
           next.targets - here->targets != here->targets - previous->targets ||
           next.nontargets - here->nontargets != here->nontargets - previous->nontargets;
}

static double pyannote_eer(const struct trials *trials)
{
    struct sweep here = sweep_start(trials), previous = here, corner = here;
    for (; sweep_next(&here); previous = here) {
        if (!is_corner(&previous, &here))
            continue;
        if (excess_fpr(&here) <= 0)
            break;
        corner = here;
    }
    struct operating_point before = sweep_point(&corner), after = sweep_point(&here);
    return (before.fpr + before.fnr + after.fpr + after.fnr) / 4;
}

vl_status equal_error_rate(const struct trials *trials, enum eer_variant variant, double *eer)
{
    if (!has_both_classes(trials)) {
        *eer = NAN;
    } else if (variant == EER_INTERPOLATED) {
        *eer = interpolated_eer(trials);
    } else if (variant == EER_ROCCH) {
        struct disclosure disclosure;
        TRY(measure_disclosure(trials, TIES_POOLED, &disclosure));
        *eer = disclosure.eer_rocch;
    } else if (variant == EER_KALDI) {
        *eer = kaldi_eer(trials);
    } else if (variant == EER_PYANNOTE) {
        *eer = pyannote_eer(trials);
    } else {
        struct operating_point point = eer_point(trials);
        *eer = variant == EER_BT4VT ? fmax(point.fpr, point.fnr) : (point.fpr + point.fnr) / 2;
    }
    return VL_OK;
}

double detection_cost(struct costs costs, struct operating_point point)
{
    return point.fnr * costs.false_negative * costs.target_prior +
           point.fpr * costs.false_positive * (1 - costs.target_prior);
}

double trivial_cost(struct costs costs)
{
    return fmin(costs.false_negative * costs.target_prior,
                costs.false_positive * (1 - costs.target_prior));
}

struct operating_point min_cost_point(const struct trials *trials, struct costs costs)
{
    if (!has_both_classes(trials))
        return NO_POINT;
    struct sweep sweep = sweep_start(trials);
    struct operating_point best = sweep_point(&sweep);
    double least = detection_cost(costs, best);
    while (sweep_next(&sweep)) {
        struct operating_point point = sweep_point(&sweep);
        double cost = detection_cost(costs, point);
        if (cost < least) {
            least = cost;
            best = point;
        }
    }
    return best;
}
