/* ECAPA-TDNN's weights, for training. ecapa.c describes the network. */
#ifndef MODELS_ECAPA_H
#define MODELS_ECAPA_H

#include "models/network.h"
#include "nn/audio/fbank.h"
#include "nn/layers/tdnn.h"

#define ECAPA_NORM_EPSILON 1e-5

struct ecapa {
    struct fbank fbank;
    struct tdnn first;
    struct se_res2net *blocks;
    size_t block_count;
    struct tdnn mfa;
    struct attentive_pooling asp;
    struct batch_norm asp_bn;
    struct linear fc;
};

/* NULL for a network of another kind. */
const struct ecapa *ecapa_of(const struct network *network);

/* A new [frames][bands]: the log-mel bands, less their means over time. */
struct matrix ecapa_features(struct pass *pass, const struct fbank *fbank, struct matrix samples);

#endif
