/* The encoder of wav2vec 2.0, WavLM and HuBERT, as in transformers' Wav2Vec2Model and its twins.
 *
 *     stem: 7 strided convolutions       [T][512]    T = (samples - 400) / 320 + 1
 *     layer norm, projection             [T][D]      D = 768 (base) or 1024 (large)
 *     + a grouped convolution over 128 frames, for position
 *     12 or 24 transformer layers        [T][D]
 *
 * WavLM differs only in the position bias of its attention. HuBERT may lack the first layer norm,
 * and may have a batch norm before the grouped convolution. */
#ifndef MODELS_ENCODER_H
#define MODELS_ENCODER_H

#include "models/network.h"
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
    struct layer_norm projection_norm; /* has no weights if there is none */
    struct linear projection;
    struct batch_norm position_norm; /* likewise */
    struct linear *position_convs;   /* one for each group */
    size_t position_groups;
    struct relative_positions positions;
    struct layer_norm norm;
    struct encoder_layer *layers;

    const float *state_weights; /* [layer_count + 1][width], if a head takes their weighted sum */
    bool sums_before_norm;      /* the last term of that sum is taken before `norm` */
};

void bind_encoder(struct binder *binder, struct encoder *encoder, const char *prefix);

/* The encoder of a model that transformers saved, with the network's parts that follow from it. */
struct network bind_transformers_encoder(struct binder *binder, struct encoder *encoder,
                                         bool has_prefix);

/* For a head that obeys use_weighted_layer_sum. */
void bind_state_weights(struct binder *binder, struct encoder *encoder);

/* Refuses what binding would, as far as a published model's settings show it without weights. */
vl_status check_encoder_settings(const json_t *settings);

/* A new [T][D]: hidden state `state`, which is the input of that layer, or for `layer_count` the
 * encoder's output. */
struct matrix encode(struct pass *pass, const struct encoder *encoder, struct matrix samples,
                     size_t state);

/* A new [T][D]: the weighted sum of the hidden states if there are weights, else the output. */
struct matrix encode_for_head(struct pass *pass, const struct encoder *encoder,
                              struct matrix samples);

#endif
