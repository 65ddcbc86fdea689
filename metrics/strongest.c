/* The strongest of several attackers. The two ends of its interval make different claims.
 *
 * "No attacker is stronger than this" needs every attacker's own interval to end there, and is
 * then wrong no more often than the truly strongest one's interval is. So that end is not widened
 * (an intersection-union test), but the weaker and noisier attackers count too.
 *
 * "Some attacker is at least this strong" gets a try with each attacker, so that end is widened.
 * Those that are clearly weaker than the best have no real try, and are set aside first. */
#include "metrics/bootstrap.h"

#include "base/elementary.h"
#include "metrics/statistics.h"

#include <stdlib.h>

/* How often an attacker that is as strong as the best may be set aside, on either side. */
static const double SCREENING_TAILS = 0.002;

size_t strongest_eer(const struct estimate *estimates, size_t count)
{
    size_t strongest = count;
    double furthest = -1;
    for (size_t i = 0; i < count; i++)
        if (fabs(estimates[i].value - 0.5) > furthest) {
            furthest = fabs(estimates[i].value - 0.5);
            strongest = i;
        }
    return strongest;
}

/* The attackers, of whom `best` looks the strongest. */
struct rivals {
    const struct estimate *items, *best;
    size_t count;
    bool are_eers;
};

/* Here a lower rate is a stronger attacker. So a rate of hits stands for 1 less itself, and so does
 * an EER above a half. */
static bool is_mirrored(struct rivals rivals, const struct estimate *estimate)
{
    return !rivals.are_eers || estimate->value > 0.5;
}

/* How far a rate of `rival` falls behind one of the best. */
static double lag(struct rivals rivals, const struct estimate *rival, double own, double of_best)
{
    return (is_mirrored(rivals, rival) ? 1 - own : own) -
           (is_mirrored(rivals, rivals.best) ? 1 - of_best : of_best);
}

/* `scratch` has room for the replicates. */
static bool contends(struct rivals rivals, const struct estimate *rival, double *scratch)
{
    const struct estimate *best = rivals.best;
    for (size_t r = 0; r < best->count; r++)
        scratch[r] = lag(rivals, rival, rival->replicates[r], best->replicates[r]);
    return lag(rivals, rival, rival->value, best->value) <=
           student_critical(SCREENING_TAILS, best->speakers - 1) *
               deviation_of(scratch, best->count);
}

/* The tails at which the intervals of all the contenders hold together 95% of the time. It lies
 * between one estimate's and Bonferroni's, as the replicates move together or apart. */
static double joint_tails(struct rivals rivals)
{
    size_t replicates = rivals.best->count, contenders = 0;
    double *largest = calloc(2 * replicates, sizeof *largest);
    if (!largest)
        return TAILS / (double)rivals.count;
    for (const struct estimate *own = rivals.items; own < rivals.items + rivals.count; own++) {
        double error = standard_error(own), mean = mean_of(own->replicates, replicates);
        if (error == 0 || !contends(rivals, own, largest + replicates))
            continue;
        contenders++;
        for (size_t r = 0; r < replicates; r++)
            largest[r] = fmax(largest[r], fabs(own->replicates[r] - mean) / error);
    }
    double tails = 2 * normal_cdf(-quantile_of(largest, replicates, 1 - TAILS));
    free(largest);
    return contenders > 1 ? fmax(fmin(tails, TAILS), TAILS / (double)contenders) : TAILS;
}

/* The rate that some attacker is at or below, after mirroring. */
static double near_end(struct rivals rivals)
{
    double tails = joint_tails(rivals), end = 1;
    for (const struct estimate *own = rivals.items; own < rivals.items + rivals.count; own++) {
        struct interval widened = interval_with_tails(own, tails);
        end = fmin(end, is_mirrored(rivals, own) ? 1 - widened.low : widened.high);
    }
    return end;
}

/* However alike the speakers who were heard, a share of all speakers may be recognised every time,
 * and have been missed. This is the least share that the rest can then be. */
static double least_hidden_share(size_t speakers)
{
    return fixed_exp(fixed_log(TAILS / 2) / (double)speakers);
}

struct interval interval_of_pick(const struct estimate *estimates, size_t count, size_t picked)
{
    struct rivals rivals = {estimates, &estimates[picked], count, .are_eers = true};
    struct interval result = interval_of(rivals.best);
    double hidden = least_hidden_share(rivals.best->speakers);
    result.low = hidden / (1 + hidden); /* under 40% up to 9 speakers */
    for (size_t i = 0; i < count; i++) {
        struct interval own = interval_of(&estimates[i]);
        if (isnan(own.low))
            return (struct interval){NAN, NAN, result.undefined};
        result.low = fmin(result.low, fmin(own.low, 1 - own.high));
    }
    result.high = fmin(1 - result.low, near_end(rivals));
    return is_mirrored(rivals, rivals.best) ? mirror_interval(result) : result;
}

struct interval interval_of_highest(const struct estimate *estimates, size_t count, size_t picked,
                                    double chance)
{
    struct rivals rivals = {estimates, &estimates[picked], count, .are_eers = false};
    struct interval result = interval_of(rivals.best);
    result.high = 1 - (1 - chance) * least_hidden_share(rivals.best->speakers);
    for (size_t i = 0; i < count; i++) {
        double high = interval_of(&estimates[i]).high + fmax(chance - estimates[i].value, 0);
        if (isnan(high))
            return (struct interval){NAN, NAN, result.undefined};
        result.high = fmax(result.high, fmin(high, 1));
    }
    result.low = 1 - near_end(rivals);
    return result;
}
