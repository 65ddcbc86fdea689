#include "audit/soundness/likeness.h"

#include "audit/attack/vectors.h"
#include "base/sizes.h"

#include <math.h>

/* In frames. */
enum { MEAN_REACH = 12, MAX_DELAY = 25, MAX_SLIP = 5 };

vl_status rhythm_of(struct pool *pool, const struct contour *contour, struct rhythm *rhythm)
{
    size_t frames = contour->frames;
    *rhythm = (struct rhythm){POOL_NEW(pool, double, frames), frames, contour->start, contour->end};
    if (!rhythm->values)
        return VL_ERROR_MEMORY;
    for (size_t t = 0; t < frames; t++) {
        size_t first = t - min_size(t, MEAN_REACH), end = min_size(t + MEAN_REACH + 1, frames);
        unsigned sum = 0;
        for (size_t near = first; near < end; near++)
            sum += contour->levels[near];
        rhythm->values[t] = contour->levels[t] - sum / (double)(end - first);
    }
    return VL_OK;
}

void rhythm_reverse(struct rhythm *rhythm)
{
    size_t frames = rhythm->frames, start = rhythm->start;
    for (size_t t = 0; t < frames / 2; t++) {
        double value = rhythm->values[t];
        rhythm->values[t] = rhythm->values[frames - 1 - t];
        rhythm->values[frames - 1 - t] = value;
    }
    rhythm->start = frames - rhythm->end;
    rhythm->end = frames - start;
}

/* Frame t of the original is set against frame `offset + pace * t` of the copy, or against zero. */
static double overlap(const struct rhythm *original, const struct rhythm *copy, double pace,
                      double offset)
{
    double sum = 0;
    for (size_t t = 0; t < original->frames; t++) {
        double place = offset + pace * ((double)t + 0.5);
        if (place >= 0 && place < (double)copy->frames)
            sum += original->values[t] * copy->values[(ptrdiff_t)place];
    }
    return sum;
}

static double best_correlation(const struct rhythm *original, const struct rhythm *copy,
                               double pace, double offset, int reach)
{
    double best = 0;
    for (int delay = -reach; delay <= reach; delay++)
        best = fmax(best, overlap(original, copy, pace, offset + delay));
    double energies = dot(original->values, original->values, original->frames) *
                      dot(copy->values, copy->values, copy->frames) / pace;
    return energies > 0 ? best / sqrt(energies) : 0;
}

double likeness(const struct rhythm *original, const struct rhythm *copy)
{
    if (original->frames == 0 || copy->frames == 0)
        return 0;
    double whole = (double)copy->frames / (double)original->frames;
    double loud = (double)(copy->end - copy->start) / (double)(original->end - original->start);
    double delayed = best_correlation(original, copy, 1, 0, MAX_DELAY);
    double stretched = best_correlation(original, copy, whole, 0, MAX_SLIP);
    double trimmed = best_correlation(
        original, copy, loud, (double)copy->start - loud * (double)original->start, MAX_SLIP);
    return fmax(delayed, fmax(stretched, trimmed));
}

double likeness_of_opening(const struct rhythm *original, const struct rhythm *copy)
{
    struct rhythm opening = *original, kept = *copy;
    kept.frames = copy->end - min_size(copy->end, MEAN_REACH / 2); /* a cut disturbs the mean */
    opening.frames = min_size(kept.frames, original->frames);
    return best_correlation(&opening, &kept, 1, 0, 1);
}
