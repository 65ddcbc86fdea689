#include "metrics/bootstrap.h"

#include "base/elementary.h"
#include "base/random.h"
#include "base/sizes.h"
#include "metrics/statistics.h"

#include <stdlib.h>

static const double HARD_SPEAKER_RATE = 0.23; /* chosen with bench/simulate.c */
static const double NO_SPREAD = 1e-9;         /* a margin below it is rounding error */

enum { MOST_SPEAKERS_NEEDED = 10000 };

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
    if (estimate->value > 0 && estimate->value < 1 && estimate->cases > 0)
        estimate->least_error =
            sqrt(estimate->value * (1 - estimate->value) / (double)estimate->cases);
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
    double squares = 0;
    for (size_t i = 0; i < count; i++) {
        squares += estimates[i].least_error * estimates[i].least_error;
        mean->value += estimates[i].value / (double)count;
        mean->speakers += estimates[i].speakers;
        mean->cases += estimates[i].cases;
        for (size_t r = 0; r < mean->count; r++)
            mean->replicates[r] += estimates[i].replicates[r] / (double)count;
    }
    mean->least_error = sqrt(squares) / (double)count;
    return VL_OK;
}

/* ---- Intervals ---- */

/* A difference of two rates lies between -1 and 1. */
static struct interval within_one(struct interval interval)
{
    return (struct interval){fmax(interval.low, -1), fmin(interval.high, 1), interval.undefined};
}

static size_t count_undefined(const struct estimate *estimate)
{
    size_t undefined = 0;
    for (size_t r = 0; r < estimate->count; r++)
        undefined += isnan(estimate->replicates[r]) != 0;
    return undefined;
}

double standard_error(const struct estimate *estimate)
{
    if (isnan(estimate->value) || estimate->speakers < VERDICT_SPEAKERS ||
        2 * count_undefined(estimate) > estimate->count)
        return NAN;
    return deviation_of(estimate->replicates, estimate->count);
}

/* The share of cases that could differ although none was seen to: Wilson's bound on a rate of 0.
 * Nothing then shows how far a speaker's cases go together. They are worth between one each and
 * one for each speaker, so take the geometric mean. */
static double unseen_share(size_t speakers, size_t cases, double critical)
{
    double size = sqrt((double)speakers * fmax((double)cases, (double)speakers));
    return critical * critical / (size + critical * critical);
}

/* What a margin on the log or logit scale multiplies by. Where one speaker holds nearly all the
 * errors, the exponential runs far past any exact bound; the line stays just beyond Poisson's. */
static double rise(double margin)
{
    return fmin(fixed_exp(margin), 1 + 2 * margin);
}

/* For a rate of at most a half. One near 0 comes from a few hard speakers. A sample that has none
 * of them shows a small rate and a small deviation too, so the upper end allows for one. */
static struct interval logit_interval(double rate, double margin, size_t speakers)
{
    double on_logits = margin / (rate * (1 - rate));
    double above = rate / (rate + (1 - rate) / rise(on_logits)) - rate;
    double hard = HARD_SPEAKER_RATE * (1 - 2 * rate) * (1 - 2 * rate) / (double)speakers;
    return (struct interval){.low = rate / (rate + (1 - rate) * fixed_exp(on_logits)),
                             .high = fmin(rate + sqrt(above * above + hard * hard), 1)};
}

/* Percentiles of the replicates are too narrow with few speakers, and lean the wrong way. So only
 * their deviation is used, with Student's t, on a scale where the error is nearly symmetric. */
struct interval interval_with_tails(const struct estimate *estimate, double tails)
{
    double value = estimate->value, error = standard_error(estimate);
    if (isnan(error))
        return (struct interval){NAN, NAN, count_undefined(estimate)};
    double critical = student_critical(tails, estimate->speakers - 1);
    double unseen = unseen_share(estimate->speakers, estimate->cases, critical);
    double margin = fmax(critical * error, -probit(tails / 2) * estimate->least_error);
    margin = margin > NO_SPREAD ? margin : unseen;

    struct interval interval = {.low = value - margin, .high = value + margin};
    bool is_high_rate = estimate->range == RANGE_RATE && value > 0.5;
    value = is_high_rate ? 1 - value : value;
    if (estimate->range == RANGE_CHANGE) {
        interval = within_one(interval);
    } else if (value <= 0) {
        interval = (struct interval){.low = 0, .high = unseen};
    } else {
        interval = estimate->range == RANGE_RATE
                       ? logit_interval(value, margin, estimate->speakers)
                       : (struct interval){.low = value / fixed_exp(margin / value),
                                           .high = value * rise(margin / value)};
        interval.high = fmax(interval.high, unseen); /* one error proves no more than none does */
    }
    interval.undefined = count_undefined(estimate);
    return is_high_rate ? mirror_interval(interval) : interval;
}

struct interval interval_of(const struct estimate *estimate)
{
    return interval_with_tails(estimate, TAILS);
}

/* A margin falls with Student's t and the root of the number of speakers. */
static double margin_for(size_t speakers)
{
    return student_critical(TAILS, speakers - 1) / sqrt((double)speakers);
}

size_t speakers_needed(double value, struct interval interval, size_t speakers, double least,
                       double most)
{
    if (!(least < value && value < most) || isnan(interval.low) || speakers < 2)
        return 0;
    double excess =
        fmax((value - interval.low) / (value - least), (interval.high - value) / (most - value));
    double wanted = margin_for(speakers) / excess;
    size_t needed = speakers;
    for (size_t step = 1; margin_for(needed) > wanted; needed += step - needed % step) {
        if (needed >= MOST_SPEAKERS_NEEDED)
            return 0;
        while (needed >= 20 * step)
            step *= 10;
    }
    return needed;
}

struct paired_difference paired_difference(const struct estimate *a, const struct estimate *b)
{
    struct paired_difference result = {a->value - b->value, {NAN, NAN, 0}, NAN};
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
    if (isnan(result.value) || speakers < VERDICT_SPEAKERS || used < 2 ||
        2 * result.interval.undefined > a->count)
        return result;
    double error = sqrt(squares / (used - 1)), critical = student_critical(TAILS, speakers - 1);
    if (critical * error <= NO_SPREAD)
        error = unseen_share(speakers, min_size(a->cases, b->cases), critical) / critical;
    result.interval.low = result.value - critical * error;
    result.interval.high = result.value + critical * error;
    if (a->range == RANGE_RATE && b->range == RANGE_RATE)
        result.interval = within_one(result.interval);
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
