/* The convolutions that turn a waveform into frames: transformers' Wav2Vec2FeatureEncoder.
 * Each is followed by its norm, if it has one, and GELU. Either every layer has a layer norm, or
 * the first alone normalises each channel over time. */
#ifndef MODELS_STEM_H
#define MODELS_STEM_H

#include "nn/layers/norm.h"
#include "weights/binder.h"

enum { MAX_STEM_LAYERS = 16 };

struct stem {
    struct stem_layer {
        const char *name;
        struct linear conv;
        size_t stride;
        struct layer_norm norm;
    } layers[MAX_STEM_LAYERS];
    size_t count;
    bool has_layer_norms;
    size_t hop, span; /* samples from one frame to the next, and under one frame */
};

/* `prefix` is that of the layers' numbers. */
void bind_stem(struct binder *binder, struct stem *stem, const char *prefix);

size_t stem_frames(const struct stem *stem, size_t samples);

/* A new [frames][channels]. */
struct matrix run_stem(struct pass *pass, const struct stem *stem, struct matrix samples);

#endif
