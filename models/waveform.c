#include "models/waveform.h"

#include "nn/audio/resample.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Room for unscaled 32-bit PCM, and far from overflowing a squared sum. */
static const float LARGEST_SAMPLE = 0x1p31F;

static vl_status (*const resamplers[])(struct audio from, int rate, struct audio *to) = {
    [RESAMPLER_SOXR] = resample_soxr,
    [RESAMPLER_SOXR_HQ] = resample_soxr_hq,
    [RESAMPLER_SINC] = resample_sinc,
};

static vl_status find_peak(const float *samples, size_t count, float *peak)
{
    float largest = 0;
    for (size_t i = 0; i < count; i++) {
        float size = fabsf(samples[i]);
        if (size <= largest)
            continue;
        if (!(size <= LARGEST_SAMPLE))
            return FAIL(VL_ERROR_AUDIO, "sample %zu is %g: the audio is damaged", i, samples[i]);
        largest = size;
    }
    *peak = largest;
    return VL_OK;
}

static vl_status require_sound(const float *samples, size_t count)
{
    for (size_t i = 1; i < count; i++)
        if (samples[i] != samples[0])
            return VL_OK;
    return FAIL(VL_ERROR_AUDIO,
                "the audio is silent: all %zu samples that the model reads are equal", count);
}

static vl_status too_short(double seconds, size_t min_samples)
{
    return FAIL(VL_ERROR_AUDIO,
                "the audio is too short: %.4f s of sound, where this model needs %.4f s", seconds,
                (double)min_samples / MODEL_RATE);
}

static void trim_zeros(struct audio *audio)
{
    while (audio->count > 0 && audio->samples[audio->count - 1] == 0)
        audio->count--;
    size_t first = 0;
    while (first < audio->count && audio->samples[first] == 0)
        first++;
    audio->count -= first;
    memmove(audio->samples, audio->samples + first, audio->count * sizeof(float));
}

static void standardise(const struct waveform_steps *steps, struct audio audio)
{
    double sum = 0, squares = 0;
    for (size_t i = 0; i < audio.count; i++)
        sum += audio.samples[i];
    double mean = sum / (double)audio.count;
    for (size_t i = 0; i < audio.count; i++)
        squares += (audio.samples[i] - mean) * (audio.samples[i] - mean);
    double factor =
        1 / sqrt(squares / (double)(audio.count - steps->lost_degrees) + steps->epsilon);
    for (size_t i = 0; i < audio.count; i++)
        audio.samples[i] = (float)((audio.samples[i] - mean) * factor);
}

static vl_status apply_steps(const struct waveform_steps *steps, size_t min_samples,
                             struct audio *audio)
{
    if (audio->rate != MODEL_RATE) {
        struct audio resampled;
        TRY(resamplers[steps->resampler](*audio, MODEL_RATE, &resampled));
        audio_free(audio);
        *audio = resampled;
    }
    if (steps->trim_zeros)
        trim_zeros(audio);
    if (steps->max_seconds > 0 && steps->max_seconds * MODEL_RATE < (double)audio->count)
        audio->count = (size_t)lrint(steps->max_seconds * MODEL_RATE);
    if (audio->count < min_samples)
        return too_short((double)audio->count / MODEL_RATE, min_samples);
    TRY(require_sound(audio->samples, audio->count));
    if (steps->standardise)
        standardise(steps, *audio);
    return VL_OK;
}

vl_status prepare_waveform(const struct waveform_steps *steps, size_t min_samples,
                           const float *samples, size_t count, int rate, struct audio *prepared)
{
    if (rate < MIN_SAMPLE_RATE || rate > MAX_SAMPLE_RATE)
        return FAIL(VL_ERROR_LIMIT, "the sample rate is %d Hz; it must be from %d to %d", rate,
                    MIN_SAMPLE_RATE, MAX_SAMPLE_RATE);
    if (count > (size_t)MAX_AUDIO_SECONDS * (size_t)rate)
        return FAIL(VL_ERROR_LIMIT, "the audio is longer than the limit of %d s; split it",
                    MAX_AUDIO_SECONDS);
    if (count < 2)
        return too_short((double)count / rate, min_samples);
    float peak;
    TRY(find_peak(samples, count, &peak));
    TRY(require_sound(samples, count));

    *prepared =
        (struct audio){.samples = malloc(count * sizeof(float)), .count = count, .rate = rate};
    if (!prepared->samples)
        return FAIL_MEMORY();
    memcpy(prepared->samples, samples, count * sizeof(float));
    for (size_t i = 0; steps->scale_to_peak && i < count; i++)
        prepared->samples[i] /= peak;
    vl_status status = apply_steps(steps, min_samples, prepared);
    if (status != VL_OK)
        audio_free(prepared);
    return status;
}
