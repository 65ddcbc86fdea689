#include "nn/audio/resample.h"

#include "base/elementary.h"
#include "nn/matrix.h"

#include <math.h>
#include <pthread.h>
#include <soxr.h>
#include <stdlib.h>

static const double ZERO_CROSSINGS = 6, ROLL_OFF = 0.99;

static vl_status allocate(struct audio from, int rate, struct audio *to)
{
    size_t count = divide_up(from.count * (size_t)rate, (size_t)from.rate);
    *to = (struct audio){.samples = calloc(count, sizeof(float)), .count = count, .rate = rate};
    return to->samples ? VL_OK : FAIL_MEMORY();
}

static size_t common_divisor(size_t a, size_t b)
{
    while (b) {
        size_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* u counts zero crossings from the centre. */
static double windowed_sinc(double u)
{
    if (fabs(u) >= ZERO_CROSSINGS)
        return 0;
    double window = fixed_cospi(u / (2 * ZERO_CROSSINGS));
    return (u == 0 ? 1 : fixed_sinpi(u) / (PI * u)) * window * window;
}

vl_status resample_sinc(struct audio from, int rate, struct audio *to)
{
    /* Every `phases` outputs take `period` inputs, and the filters repeat. */
    size_t divisor = common_divisor((size_t)from.rate, (size_t)rate);
    size_t period = (size_t)from.rate / divisor, phases = (size_t)rate / divisor;
    double cutoff = ROLL_OFF * (double)min_size(period, phases) / (double)period;
    size_t reach = (size_t)(ZERO_CROSSINGS / cutoff) + 1, taps = 2 * reach + 1;

    TRY(allocate(from, rate, to));
    double *filter = malloc(taps * sizeof *filter);
    if (!filter) {
        audio_free(to);
        return FAIL_MEMORY();
    }
    for (size_t phase = 0; phase < min_size(phases, to->count); phase++) {
        double centre = (double)reach + (double)(phase * period % phases) / (double)phases;
        for (size_t j = 0; j < taps; j++)
            filter[j] = cutoff * windowed_sinc(cutoff * ((double)j - centre));
        for (size_t m = phase; m < to->count; m += phases) {
            size_t start = m * period / phases - reach; /* may wrap below zero */
            double sum = 0;
            for (size_t j = 0; j < taps; j++)
                if (start + j < from.count)
                    sum += from.samples[start + j] * filter[j];
            to->samples[m] = (float)sum;
        }
    }
    free(filter);
    return VL_OK;
}

static vl_status run_soxr(unsigned long recipe, struct audio from, int rate, struct audio *to)
{
    TRY(allocate(from, rate, to));
    /* In single precision, which is HQ's default, most samples change with soxr's SIMD code. */
    soxr_quality_spec_t quality = soxr_quality_spec(recipe, SOXR_DOUBLE_PRECISION);
    /* soxr keeps its FFT tables in globals, which it does not reliably lock. */
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    soxr_error_t error = soxr_oneshot(from.rate, rate, 1, from.samples, from.count, NULL,
                                      to->samples, to->count, NULL, NULL, &quality, NULL);
    pthread_mutex_unlock(&lock);
    if (!error)
        return VL_OK;
    audio_free(to);
    return FAIL(VL_ERROR_MEMORY, "cannot resample from %d Hz: %s", from.rate, error);
}

vl_status resample_soxr(struct audio from, int rate, struct audio *to)
{
    return run_soxr(SOXR_VHQ, from, rate, to);
}

vl_status resample_soxr_hq(struct audio from, int rate, struct audio *to)
{
    return run_soxr(SOXR_HQ, from, rate, to);
}
