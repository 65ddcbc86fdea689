#include "metrics/bootstrap.h"

#include "base/elementary.h"
#include "base/random.h"
#include "metrics/statistics.h"

#include <stdlib.h>

static const double TAILS = 0.05;
static const double HARD_SPEAKER_RATE = 0.23; /* chosen with bench/simulate.c */

/* ---- Draws ---- */

/* Draws one fewer than there are members and scales the counts up (Rao and Wu), because drawing
 * all n understates a variance by (n - 1) / n. */
static void draw_stratum(const uint32_t *members, size_t count, uint64_t seed, float *weights)
{
    if (count == 1)
        weights[members[0]] = 1;
    for (size_t i = 1; i < count; i++)
        weights[members[random_below(seed, i, count)]] += (float)count / (float)(count - 1);
}

/* Speakers of small strata or of none share one last stratum: alone, they would hardly vary. */
static size_t stratum_of(const struct grouping *strata, const size_t *sizes, size_t speaker)
{
    if (!strata)
        return 0;
    uint32_t group = strata->group_of[speaker];
    return group != NO_GROUP && sizes[group] >= VERDICT_SPEAKERS ? group : strata->groups;
}

vl_status draw_bootstrap(struct pool *pool, size_t speakers, const struct grouping *strata,
                         size_t replicates, uint64_t seed, int threads, struct bootstrap *bootstrap)
{
    size_t groups = strata ? strata->groups : 0;
    float *weights = pool_alloc(pool, replicates, speakers * sizeof *weights);
    uint32_t *members = POOL_NEW(pool, uint32_t, speakers);
    size_t *sizes = POOL_NEW(pool, size_t, groups);
    if (!weights || !members || !sizes)
        return VL_ERROR_MEMORY;
    for (size_t speaker = 0; strata && speaker < speakers; speaker++)
        if (strata->group_of[speaker] != NO_GROUP)
            sizes[strata->group_of[speaker]]++;

    for (size_t stratum = 0; stratum <= groups; stratum++) {
        size_t count = 0;
        for (uint32_t speaker = 0; speaker < speakers; speaker++)
            if (stratum_of(strata, sizes, speaker) == stratum)
                members[count++] = speaker;
        for (size_t r = 0; count > 0 && r < replicates; r++)
            draw_stratum(members, count, random_bits(random_bits(seed, members[0]), r),
                         weights + r * speakers);
    }
    *bootstrap = (struct bootstrap){speakers, replicates, threads, weights};
    return VL_OK;
}

/* ---- Estimates ---- */

vl_status new_estimate(struct pool *pool, const struct bootstrap *bootstrap, enum range range,
                       struct estimate *estimate)
{
    *estimate = (struct estimate){.value = NAN,
                                  .range = range,
                                  .count = bootstrap->replicates,
                                  .replicates = POOL_NEW(pool, double, bootstrap->replicates)};
    if (!estimate->replicates)
        return VL_ERROR_MEMORY;
    for (size_t r = 0; r < estimate->count; r++)
        estimate->replicates[r] = NAN;
    return VL_OK;
}

/* NULL weights count every speaker once. */
static double weighted_ratio(const double *parts, const double *wholes, const float *weights,
                             size_t speakers)
{
    double part = 0, whole = 0;
    for (size_t s = 0; s < speakers; s++) {
        double weight = wholes[s] == 0 ? 0 : weights ? weights[s] : 1;
        part += weight * parts[s];
        whole += weight * wholes[s];
    }
    return whole > 0 ? part / whole : NAN;
}

vl_status estimate_ratio(struct pool *pool, const struct bootstrap *bootstrap, const double *parts,
                         const double *wholes, enum range range, struct estimate *estimate)
{
    size_t speakers = bootstrap->speakers;
    TRY(new_estimate(pool, bootstrap, range, estimate));
    for (size_t s = 0; s < speakers; s++) {
        estimate->speakers += wholes[s] != 0;
        estimate->cases += (size_t)wholes[s];
    }
    estimate->value = weighted_ratio(parts, wholes, NULL, speakers);
    for (size_t r = 0; r < estimate->count; r++)
        estimate->replicates[r] =
            weighted_ratio(parts, wholes, bootstrap->weights + r * speakers, speakers);
    return VL_OK;
}

vl_status estimate_mean(struct pool *pool, const struct estimate *estimates, size_t count,
                        struct estimate *mean)
{
    *mean = (struct estimate){.range = estimates[0].range,
                              .count = estimates[0].count,
                              .replicates = POOL_NEW(pool, double, estimates[0].count)};
    if (!mean->replicates)
        return VL_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++) {
        mean->value += estimates[i].value / (double)count;
        mean->speakers += estimates[i].speakers;
        mean->cases += estimates[i].cases;
        for (size_t r = 0; r < mean->count; r++)
            mean->replicates[r] += estimates[i].replicates[r] / (double)count;
    }
    return VL_OK;
}

/* ---- Intervals ---- */

static size_t count_undefined(const struct estimate *estimate)
{
    size_t undefined = 0;
    for (size_t r = 0; r < estimate->count; r++)
        undefined += isnan(estimate->replicates[r]) != 0;
    return undefined;
}

static double standard_error(const struct estimate *estimate)
{
    if (isnan(estimate->value) || estimate->speakers < 2 ||
        2 * count_undefined(estimate) > estimate->count)
        return NAN;
    return deviation_of(estimate->replicates, estimate->count);
}

/* Wilson's interval for a share of `size` independent cases, where reach = critical^2 / size. */
static void wilson_interval(double share, double reach, struct interval *interval)
{
    double centre = share + reach / 2;
    double half = sqrt(reach * share * (1 - share) + reach * reach / 4);
    interval->low = fmin(fmax((centre - half) / (1 + reach), 0), share);
    interval->high = fmax(fmin((centre + half) / (1 + reach), 1), share);
}

/* A rate near 0 comes from a few hard speakers. A sample that has none of them shows a small rate
 * and a small deviation too, so the far end also allows for one such speaker. Likewise near 1. */
static void logit_interval(double rate, double margin, size_t speakers, struct interval *interval)
{
    double factor = fixed_exp(margin / (rate * (1 - rate)));
    double below = rate - rate / (rate + (1 - rate) * factor);
    double above = rate / (rate + (1 - rate) / factor) - rate;
    double unseen = HARD_SPEAKER_RATE * (1 - 2 * rate) * (1 - 2 * rate) / (double)speakers;
    double *far = rate < 0.5 ? &above : &below;
    *far = sqrt(*far * *far + unseen * unseen);
    interval->low = fmax(rate - below, 0);
    interval->high = fmin(rate + above, 1);
}

/* Percentiles of the replicates are too narrow with few speakers, and lean the wrong way. So only
 * their deviation is used, with Student's t, on a scale where the error is nearly symmetric. */
static struct interval interval_with_tails(const struct estimate *estimate, double tails)
{
    struct interval interval = {NAN, NAN, count_undefined(estimate)};
    double value = estimate->value, error = standard_error(estimate);
    if (isnan(error))
        return interval;
    double critical = student_critical(tails, estimate->speakers - 1), margin = critical * error;

    if (estimate->range == RANGE_ANY || (estimate->range == RANGE_POSITIVE && value > 0)) {
        bool linear = estimate->range == RANGE_ANY;
        interval.low = linear ? value - margin : value / fixed_exp(margin / value);
        interval.high = linear ? value + margin : value * fixed_exp(margin / value);
    } else if (value <= 0 || value >= 1) {
        /* Without one error, nothing shows how far a speaker's cases go together. They are worth
         * between one each and one for each speaker, so take the geometric mean. */
        double speakers = (double)estimate->speakers;
        double size = sqrt(speakers * fmax((double)estimate->cases, speakers));
        wilson_interval(value, critical * critical / size, &interval);
    } else {
        logit_interval(value, margin, estimate->speakers, &interval);
    }
    return interval;
}

struct interval interval_of(const struct estimate *estimate)
{
    return interval_with_tails(estimate, TAILS);
}

/* The tails at which the intervals of all the estimates hold together 95% of the time. It lies
 * between one estimate's and Bonferroni's, as the replicates move together or apart. */
static double joint_tails(const struct estimate *estimates, size_t count)
{
    size_t replicates = estimates[0].count, varying = 0;
    double *largest = calloc(replicates + 1, sizeof *largest);
    if (!largest)
        return TAILS / (double)count;
    for (size_t i = 0; i < count; i++) {
        double error = standard_error(&estimates[i]);
        double mean = mean_of(estimates[i].replicates, replicates);
        varying += error > 0;
        for (size_t r = 0; error > 0 && r < replicates; r++)
            largest[r] = fmax(largest[r], fabs(estimates[i].replicates[r] - mean) / error);
    }
    double tails = 2 * normal_cdf(-quantile_of(largest, replicates, 1 - TAILS));
    free(largest);
    return varying > 1 ? fmax(fmin(tails, TAILS), TAILS / (double)varying) : TAILS;
}

struct interval interval_of_pick(const struct estimate *estimates, size_t count, size_t picked)
{
    return interval_with_tails(&estimates[picked], joint_tails(estimates, count));
}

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

struct difference paired_difference(const struct estimate *a, const struct estimate *b)
{
    struct difference result = {a->value - b->value, {NAN, NAN, 0}, NAN};
    double used = 0, mean = 0, squares = 0;
    for (size_t r = 0; r < a->count; r++) { /* Welford's updates */
        double difference = a->replicates[r] - b->replicates[r], step = difference - mean;
        if (isnan(difference)) {
            result.interval.undefined++;
            continue;
        }
        mean += step / ++used;
        squares += step * (difference - mean);
    }
    size_t speakers = a->speakers < b->speakers ? a->speakers : b->speakers;
    if (isnan(result.value) || speakers < 2 || used < 2 || 2 * result.interval.undefined > a->count)
        return result;
    double error = sqrt(squares / (used - 1));
    double margin = student_critical(TAILS, speakers - 1) * error;
    result.interval.low = result.value - margin;
    result.interval.high = result.value + margin;
    result.p = result.value == 0 ? 1 : student_tails(result.value / error, speakers - 1);
    return result;
}

static int compare_pointed(const void *a, const void *b)
{
    double x = **(double *const *)a, y = **(double *const *)b;
    return (x > y) - (x < y);
}

vl_status correct_p_values(double *p, size_t count)
{
    double **order = (double **)calloc(count + 1, sizeof *order);
    if (!order)
        return FAIL_MEMORY();
    size_t tests = 0;
    for (size_t i = 0; i < count; i++)
        if (!isnan(p[i]))
            order[tests++] = &p[i];
    qsort((void *)order, tests, sizeof *order, compare_pointed);
    double corrected = 0;
    for (size_t i = 0; i < tests; i++) {
        corrected = fmax(corrected, fmin(*order[i] * (double)(tests - i), 1));
        *order[i] = corrected;
    }
    free((void *)order);
    return VL_OK;
}
