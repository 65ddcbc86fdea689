/* A linear layer in training. A convolution is one too, over frames laid side by side. */
#ifndef TRAIN_LAYERS_DENSE_H
#define TRAIN_LAYERS_DENSE_H

#include "train/layers/crops.h"
#include "train/layers/parameters.h"

struct dense {
    struct linear linear;  /* with one tap, and the model's own weights */
    float *weights, *bias; /* the same memory, to write to; there may be no bias */
    float *dweights;       /* in panels, as the weights are; NULL if they are frozen */
    float *dbias;
    struct matrix x; /* kept */
};

enum learning { LEARNED, FROZEN };

/* The layer's memory must be writable. A bias is always learned. */
void dense_init(struct dense *dense, struct parameters *all, const struct linear *layer,
                const char *name, enum learning learning);

/* Draws weights and bias uniformly from within `reach` of zero. */
void dense_draw(const struct dense *dense, double reach, uint64_t seed);

static inline float *dense_weight(const struct dense *dense, size_t output, size_t input)
{
    return dense->weights + panel_index(VL_FP32, dense->linear.inputs, output, input);
}

/* A new function(x W' + bias). x must last until the backward pass. */
struct matrix dense_forward(const struct step *step, struct dense *dense, struct matrix x,
                            enum function function);

/* dy is the gradient before the function. Without dx.data, finds only the layer's own gradients. */
void dense_backward(const struct step *step, const struct dense *dense, struct matrix dy,
                    enum arrival arrival, struct matrix dx);

#endif
