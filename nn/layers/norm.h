/* Normalisation layers. */
#ifndef NN_LAYERS_NORM_H
#define NN_LAYERS_NORM_H

#include "nn/layers/linear.h"

struct layer_norm {
    const char *name;
    const float *weight, *bias;
    float epsilon;
};

/* At inference, x * scale + shift for each channel: a part of an epilogue. */
struct batch_norm {
    const float *scale, *shift;
};

/* Over the channels of each frame, then the activation. y may be x. */
void layer_norm(struct pass *pass, const struct layer_norm *norm, struct matrix x,
                enum function activation, struct matrix y);

/* What normalises each output channel of a convolution of one input channel over all time (a group
 * norm with a group for each channel), found without running the convolution. */
struct batch_norm time_norm(struct pass *pass, const struct layer_norm *norm,
                            const struct linear *conv, struct matrix samples, size_t stride);

/* In place, on one row. */
void softmax(struct pass *pass, struct matrix x);
void scale_to_unit_length(struct pass *pass, struct matrix x);

#endif
