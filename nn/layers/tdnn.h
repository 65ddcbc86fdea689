/* The blocks of ECAPA-TDNN, as SpeechBrain builds them. */
#ifndef NN_LAYERS_TDNN_H
#define NN_LAYERS_TDNN_H

#include "nn/layers/norm.h"

/* A convolution with reflected ends, ReLU, and only then batch norm. */
struct tdnn {
    const char *name;
    struct linear conv;
    struct batch_norm norm;
    size_t dilation;
    bool is_leaky; /* its ReLU */
};

struct se_res2net {
    const char *name;
    struct tdnn tdnn1, tdnn2;
    struct tdnn *branches; /* scale - 1 of them */
    size_t scale;
    struct linear squeeze, excite;
    struct linear shortcut; /* has outputs only where the block changes the width */
};

#define LEAST_POOLED_VARIANCE 1e-12F

struct attentive_pooling {
    struct tdnn tdnn;      /* its weights for the frames */
    struct linear context; /* its weights for the utterance's mean and deviation, and its bias */
    struct linear conv;
};

/* The frames that a layer reads on either side; its input must have more. */
size_t tdnn_margin(const struct tdnn *layer);

void tdnn(struct pass *pass, const struct tdnn *layer, struct matrix x, struct matrix y);
void se_res2net(struct pass *pass, const struct se_res2net *block, struct matrix x,
                struct matrix y);

/* A new row: each channel's weighted mean, then its weighted deviation. */
struct matrix attentive_pooling(struct pass *pass, const struct attentive_pooling *layer,
                                struct matrix x);

#endif
