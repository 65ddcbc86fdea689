#include "corpus/extract/contour.h"

#include "base/elementary.h"

#include <math.h>
#include <stdlib.h>

enum { BANDS = 4, STAGES = 2, STEPS_PER_DB = 4 };

static const double CENTRES[BANDS] = {250, 600, 1400, 3200}; /* Hz */
static const double QUALITY = 2;                             /* centre over bandwidth */

/* In dB below the loud level. */
static const double LOUD_RANGE = 20, KEPT_RANGE = 35;

/* Keeps the filters out of subnormal numbers, and the logarithm finite, in digital silence. */
static const double OFFSET = 1e-10, LEAST_POWER = 1e-14;

/* For each band, the same two-pole band-pass filter twice over, in direct form II. */
struct filters {
    double gain[BANDS], a1[BANDS], a2[BANDS];
    double last[STAGES][BANDS], before[STAGES][BANDS];
};

/* In dB. */
struct frame {
    double level;          /* the mean of the bands', so that no one resonance rules it */
    double balance[BANDS]; /* each band's, less that mean */
};

static struct filters make_filters(int rate)
{
    struct filters filters = {0};
    for (int b = 0; b < BANDS; b++) {
        double half_turns = fmin(2 * CENTRES[b] / rate, 0.85);
        double width = fixed_sinpi(half_turns) / (2 * QUALITY);
        filters.gain[b] = width / (1 + width);
        filters.a1[b] = -2 * fixed_cospi(half_turns) / (1 + width);
        filters.a2[b] = (1 - width) / (1 + width);
    }
    return filters;
}

static double decibels(double power)
{
    return 10 / LN_10 * fixed_log(power + LEAST_POWER);
}

static inline double filter(struct filters *f, int stage, int b, double input)
{
    double *last = &f->last[stage][b], *before = &f->before[stage][b];
    double state = input + OFFSET - f->a2[b] * *before - f->a1[b] * *last;
    double output = f->gain[b] * (state - *before);
    *before = *last;
    *last = state;
    return output;
}

static struct frame analyse(struct filters *filters, const float *samples, size_t count)
{
    struct filters f = *filters; /* a copy can stay in registers */
    double energy[BANDS] = {0};
    for (size_t n = 0; n < count; n++) {
        for (int b = 0; b < BANDS; b++) {
            double output = filter(&f, 1, b, filter(&f, 0, b, samples[n]));
            energy[b] += output * output;
        }
    }
    *filters = f;

    struct frame frame = {0};
    for (int b = 0; b < BANDS; b++) {
        frame.balance[b] = decibels(energy[b] / (double)count);
        frame.level += frame.balance[b] / BANDS;
    }
    for (int b = 0; b < BANDS; b++)
        frame.balance[b] -= frame.level;
    return frame;
}

/* The root of the covariance of neighbouring loud frames. A sound of speech lasts longer than one,
 * and the chance differences between frames of noise do not. */
static double movement_of(const struct frame *frames, size_t count, double least)
{
    double early[BANDS] = {0}, late[BANDS] = {0}, products = 0, pairs = 0;
    for (size_t t = 0; t + 1 < count; t++) {
        if (frames[t].level < least || frames[t + 1].level < least)
            continue;
        pairs++;
        for (int b = 0; b < BANDS; b++) {
            early[b] += frames[t].balance[b];
            late[b] += frames[t + 1].balance[b];
            products += frames[t].balance[b] * frames[t + 1].balance[b];
        }
    }
    if (pairs == 0)
        return 0;
    for (int b = 0; b < BANDS; b++)
        products -= early[b] * late[b] / pairs;
    return sqrt(fmax(products / (pairs * BANDS), 0));
}

static int compare_levels(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static void summarise(const struct frame *frames, double *sorted, struct contour *contour)
{
    size_t count = contour->frames;
    for (size_t t = 0; t < count; t++)
        sorted[t] = frames[t].level;
    qsort(sorted, count, sizeof *sorted, compare_levels);
    double loud = sorted[count - 1 - count / 20];
    double background = fmax(sorted[count / 20], loud - KEPT_RANGE);
    double least = fmax(loud - LOUD_RANGE, background + (loud - background) / 3);
    for (size_t t = 0; t < count; t++) {
        double steps = STEPS_PER_DB * (frames[t].level - background);
        contour->levels[t] = (uint8_t)fmin(fmax(steps, 0), UINT8_MAX);
        if (frames[t].level < least)
            continue;
        contour->start = contour->loud_frames++ ? contour->start : t;
        contour->end = t + 1;
    }
    contour->movement = movement_of(frames, count, least);
}

vl_status contour_of(const struct audio *audio, struct contour *contour)
{
    size_t rate = (size_t)audio->rate, count = audio->count * CONTOUR_RATE / rate;
    *contour = (struct contour){.levels = malloc(count + 1), .frames = count};
    struct frame *frames = malloc((count + 1) * sizeof *frames);
    double *sorted = malloc((count + 1) * sizeof *sorted);
    vl_status status = contour->levels && frames && sorted ? VL_OK : FAIL_MEMORY();
    if (status == VL_OK && count > 0) {
        struct filters filters = make_filters(audio->rate);
        for (size_t t = 0; t < count; t++) {
            size_t first = t * rate / CONTOUR_RATE, end = (t + 1) * rate / CONTOUR_RATE;
            frames[t] = analyse(&filters, audio->samples + first, end - first);
        }
        summarise(frames, sorted, contour);
    }
    free(frames);
    free(sorted);
    return status;
}

void contour_free(struct contour *contour)
{
    free(contour->levels);
    *contour = (struct contour){0};
}
