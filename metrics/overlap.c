#include "metrics/overlap.h"

#include "base/elementary.h"

enum { MAX_BINS = 100, TARGETS_PER_BIN = 10 };

/* What a bin with this share of all trials adds by chance. Its two shares then differ by a normal
 * error, and it adds the positive part of d / 2 + d^2 / (4 share). */
static double chance_part(const struct trials *trials, double share)
{
    double variance =
        share * (1 - share) * (1 / (double)trials->targets + 1 / (double)trials->nontargets);
    return share > 0 ? fmin(sqrt(fmax(variance, 0) / (8 * PI)) + variance / (8 * share), share) : 0;
}

struct d_sys measure_d_sys(const struct trials *trials)
{
    if (trials->targets < D_SYS_MIN_TARGETS || trials->nontargets == 0)
        return (struct d_sys){NAN, NAN, NAN};
    size_t bins = trials->targets / TARGETS_PER_BIN;
    bins = bins < MAX_BINS ? bins : MAX_BINS;
    double lowest = trials->items[0].score;
    double width = (trials->items[trials->count - 1].score - lowest) / (double)bins;

    struct d_sys result = {0, 0, 0};
    struct sweep sweep = sweep_start(trials);
    for (size_t bin = 1; bin <= bins; bin++) {
        double edge = bin < bins ? lowest + (double)bin * width : INFINITY;
        size_t start = sweep.rejected;
        sweep.targets = sweep.nontargets = 0;
        sweep_to(&sweep, edge);
        double p = sweep.targets / trials->target_weight;
        double q = sweep.nontargets / trials->nontarget_weight;
        double part = p > q ? p * (p - q) / (p + q) : 0;
        result.sum += part;
        result.trapezoid += bin == 1 || bin == bins ? part / 2 : part;
        result.floor +=
            chance_part(trials, (double)(sweep.rejected - start) / (double)trials->count);
    }
    return result;
}
