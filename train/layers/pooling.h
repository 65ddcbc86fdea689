/* Attentive statistics pooling in training. */
#ifndef TRAIN_LAYERS_POOLING_H
#define TRAIN_LAYERS_POOLING_H

#include "train/layers/dense.h"
#include "train/layers/norm.h"

struct live_pooling {
    struct dense frames, context; /* the two parts of upstream's first layer */
    struct live_norm norm;
    struct dense conv;

    struct matrix weights, pooled; /* kept */
};

/* A new [crops][2 * channels]: each channel's weighted mean, then its weighted deviation. Both it
 * and x must last until the backward pass. */
struct matrix pooling_forward(const struct step *step, struct live_pooling *layer, struct matrix x);

/* Overwrites dpooled. */
void pooling_backward(const struct step *step, const struct live_pooling *layer,
                      struct matrix dpooled, struct matrix dx);

#endif
