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

/* Here a lower rate is a stronger attacker, so one above a half stands for 1 less itself. */
static double oriented(const struct estimate *estimate, double rate)
{
    return estimate->value > 0.5 ? 1 - rate : rate;
}

static struct interval oriented_interval(const struct estimate *estimate, struct interval interval)
{
    return estimate->value > 0.5 ? mirror_interval(interval) : interval;
}

/* `scratch` has room for the replicates. */
static bool contends(const struct estimate *rival, const struct estimate *best, double *scratch)
{
    for (size_t r = 0; r < best->count; r++)
        scratch[r] = oriented(rival, rival->replicates[r]) - oriented(best, best->replicates[r]);
    return oriented(rival, rival->value) - oriented(best, best->value) <=
           student_critical(SCREENING_TAILS, best->speakers - 1) *
               deviation_of(scratch, best->count);
}

/* The tails at which the intervals of all the contenders hold together 95% of the time. It lies
 * between one estimate's and Bonferroni's, as the replicates move together or apart. */
static double joint_tails(const struct estimate *estimates, size_t count, size_t picked)
{
    size_t replicates = estimates[picked].count, contenders = 0;
    double *largest = calloc(2 * replicates, sizeof *largest);
    if (!largest)
        return TAILS / (double)count;
    for (size_t i = 0; i < count; i++) {
        double error = standard_error(&estimates[i]);
        if (error == 0 || !contends(&estimates[i], &estimates[picked], largest + replicates))
            continue;
        contenders++;
        double mean = mean_of(estimates[i].replicates, replicates);
        for (size_t r = 0; r < replicates; r++)
            largest[r] = fmax(largest[r], fabs(estimates[i].replicates[r] - mean) / error);
    }
    double tails = 2 * normal_cdf(-quantile_of(largest, replicates, 1 - TAILS));
    free(largest);
    return contenders > 1 ? fmax(fmin(tails, TAILS), TAILS / (double)contenders) : TAILS;
}

/* However alike the speakers who were heard, a share of all speakers may be recognised every time,
 * and have been missed. This is the EER with the largest such share: under 40% up to 9 speakers. */
static double eer_with_missed_speakers(size_t speakers)
{
    double hidden = fixed_exp(fixed_log(TAILS / 2) / (double)speakers); /* the share of the rest */
    return hidden / (1 + hidden);
}

struct interval interval_of_pick(const struct estimate *estimates, size_t count, size_t picked)
{
    struct interval result = interval_of(&estimates[picked]);
    result.low = eer_with_missed_speakers(estimates[picked].speakers);
    for (size_t i = 0; i < count; i++) {
        struct interval own = interval_of(&estimates[i]);
        if (isnan(own.low))
            return (struct interval){NAN, NAN, result.undefined};
        result.low = fmin(result.low, fmin(own.low, 1 - own.high));
    }
    result.high = 1 - result.low;
    double tails = joint_tails(estimates, count, picked);
    for (const struct estimate *rival = estimates; rival < estimates + count; rival++)
        result.high =
            fmin(result.high, oriented_interval(rival, interval_with_tails(rival, tails)).high);
    return oriented_interval(&estimates[picked], result);
}
