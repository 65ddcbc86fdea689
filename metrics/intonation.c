#include "metrics/intonation.h"

#include "base/sizes.h"
#include "metrics/statistics.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

enum {
    LEAST_VOICED = 20, /* frames of the original */
    LEAST_SHARED = 10, /* frames voiced in both, which must also be */
    SHARED_PART = 4,   /* one in so many of the original's */
    MOST_LAG = 1000    /* frames; it keeps the cost in step with the duration */
};

static const double QUARTER_TONE = 1.03;

/* One track at the common length, in two forms. */
struct stretched {
    double *all;    /* 0 where it is unvoiced; that is interpolated like any other value */
    double *voiced; /* NaN there; at the edge of a voiced run it takes the nearer frame */
};

static void stretch(const float *track, size_t count, double lowest, size_t length,
                    struct stretched to)
{
    for (size_t t = 0; t < length; t++) {
        double at = length > 1 ? (double)t * (double)(count - 1) / (double)(length - 1) : 0;
        size_t i = (size_t)at;
        double left = track[i], right = track[min_size(i + 1, count - 1)], share = at - (double)i;
        double between = left + share * (right - left), nearer = share < 0.5 ? left : right;
        to.all[t] = between < lowest ? 0 : between;
        to.voiced[t] = left > 0 && right > 0 ? between : nearer > 0 ? nearer : NAN;
    }
}

/* By how many frames the copy must be delayed. Of equals, the least. */
static ptrdiff_t best_lag(const double *original, const double *copy, size_t length)
{
    const size_t reach = min_size(length - 1, MOST_LAG);
    double sums[2 * MOST_LAG + 1] = {0}; /* from a lag of -reach */
    for (size_t t = 0; t < length; t++) {
        size_t end = copy[t] > 0 ? min_size(t + reach + 1, length) : 0;
        for (size_t u = t > reach ? t - reach : 0; u < end; u++)
            sums[reach + u - t] += original[u] * copy[t];
    }
    size_t best = 0;
    for (size_t i = 1; i <= 2 * reach; i++)
        best = sums[i] > sums[best] ? i : best;
    return (ptrdiff_t)best - (ptrdiff_t)reach;
}

/* What is pushed off one end comes in at the other, as the challenge has it; but not as voiced. */
static void delay(struct stretched from, size_t length, ptrdiff_t lag, struct stretched to)
{
    for (size_t t = 0; t < length; t++) {
        ptrdiff_t source = (ptrdiff_t)t - lag;
        size_t wrapped = (size_t)(source + (ptrdiff_t)length) % length;
        to.all[t] = from.all[wrapped];
        to.voiced[t] = source == (ptrdiff_t)wrapped ? from.voiced[wrapped] : NAN;
    }
}

static size_t count_voiced(const double *voiced, size_t length)
{
    size_t count = 0;
    for (size_t t = 0; t < length; t++)
        count += !isnan(voiced[t]);
    return count;
}

/* By the middle 80% of the frames. In a monotone, a few stray ones would set the correlation. */
static bool moves(const double *voiced, size_t length, double *scratch)
{
    size_t count = 0;
    for (size_t t = 0; t < length; t++)
        if (!isnan(voiced[t]))
            scratch[count++] = voiced[t];
    double low = quantile_of(scratch, count, 0.1);
    return quantile_of(scratch, count, 0.9) >= QUARTER_TONE * low;
}

/* Leaves the copy voiced only where the original is. */
static struct intonation correlate(struct stretched original, struct stretched copy, size_t length,
                                   double *scratch)
{
    for (size_t t = 0; t < length; t++)
        copy.voiced[t] = isnan(original.voiced[t]) ? NAN : copy.voiced[t];
    double voiced = correlation_of(original.voiced, copy.voiced, length);
    double all_frames = correlation_of(original.all, copy.all, length);
    struct intonation found = {.all_frames = isnan(all_frames) ? 0 : all_frames,
                               .frames = count_voiced(copy.voiced, length)};
    if (found.frames < LEAST_SHARED ||
        SHARED_PART * found.frames < count_voiced(original.voiced, length))
        found.outcome = INTONATION_DEVOICED;
    else if (isnan(voiced) || !moves(copy.voiced, length, scratch))
        found.outcome = INTONATION_FLATTENED;
    else
        found.voiced = voiced;
    return found;
}

vl_status compare_intonation(const float *original, size_t original_count, const float *copy,
                             size_t copy_count, double lowest, struct intonation *intonation)
{
    static const float unvoiced = 0;
    *intonation = (struct intonation){INTONATION_UNVOICED, NAN, NAN, 0};
    if (original_count == 0)
        return VL_OK;
    const size_t length = max_size(original_count, copy_count);
    double *room = calloc(length, 6 * sizeof *room);
    if (!room)
        return FAIL_MEMORY();
    struct stretched first = {room, room + length}, second = {room + 2 * length, room + 3 * length},
                     delayed = {room + 4 * length, room + 5 * length};

    /* The original is judged at its own length, so that every system has the same utterances. */
    stretch(original, original_count, lowest, original_count, first);
    bool is_voiced = count_voiced(first.voiced, original_count) >= LEAST_VOICED;
    if (is_voiced && moves(first.voiced, original_count, second.all)) {
        stretch(original, original_count, lowest, length, first);
        stretch(copy_count ? copy : &unvoiced, max_size(copy_count, 1), lowest, length, second);
        delay(second, length, best_lag(first.all, second.all, length), delayed);
        *intonation = correlate(first, delayed, length, second.all);
    } else if (is_voiced) {
        intonation->outcome = INTONATION_MONOTONE;
    }
    free(room);
    return VL_OK;
}
