/* The encoder of wav2vec 2.0 and WavLM, as in transformers' Wav2Vec2Model and WavLMModel.
 *
 *     stem: 7 strided convolutions       [T][512]    T = (samples - 400) / 320 + 1
 *     layer norm, projection             [T][D]      D = 768 (base) or 1024 (large)
 *     + a grouped convolution over 128 frames, for position
 *     12 or 24 transformer layers        [T][D]
 *
 * WavLM differs only in the position bias of its attention. */
#ifndef MODELS_ENCODER_H
#define MODELS_ENCODER_H

#include "models/stem.h"
#include "nn/layers/attention.h"

struct encoder_layer {
    const char *name;
    struct attention attention;
    struct layer_norm attention_norm, feed_forward_norm;
    struct linear expand, contract;
};

struct encoder {
    const char *prefix; /* of upstream's names, such as "wavlm." */
    size_t width, heads, layer_count;
    bool norm_first; /* upstream's do_stable_layer_norm */

    struct stem stem;
    struct layer_norm projection_norm;
    struct linear projection;
    struct linear *position_convs; /* one for each group */
    size_t position_groups;
    struct relative_positions positions;
    struct layer_norm norm;
    struct encoder_layer *layers;
};

void bind_encoder(struct binder *binder, struct encoder *encoder, const char *prefix);

/* A new [T][D]: hidden state `state`, which is the input of that layer, or for `layer_count` the
 * encoder's output. */
struct matrix encode(struct pass *pass, const struct encoder *encoder, struct matrix samples,
                     size_t state);

#endif
