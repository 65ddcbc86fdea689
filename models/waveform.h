/* What each model's authors do to a waveform before their network sees it. */
#ifndef MODELS_WAVEFORM_H
#define MODELS_WAVEFORM_H

#include "nn/audio/decode.h"

#include <stdbool.h>

enum { MODEL_RATE = 16000 };

enum resampler { RESAMPLER_SOXR, RESAMPLER_SOXR_HQ, RESAMPLER_SINC };

/* In the order in which they are applied. */
struct waveform_steps {
    bool scale_to_peak;
    enum resampler resampler;
    bool trim_zeros;    /* samples that are exactly 0, at both ends */
    double max_seconds; /* 0 for no cut */

    /* (x - mean) / sqrt(sum of squared deviations / (count - lost_degrees) + epsilon) */
    bool standardise;
    size_t lost_degrees;
    double epsilon;
};

/* New samples at MODEL_RATE. Refuses audio that is silent, not finite, or too short. */
vl_status prepare_waveform(const struct waveform_steps *steps, size_t min_samples,
                           const float *samples, size_t count, int rate, struct audio *prepared);

#endif
