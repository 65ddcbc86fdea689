/* Batch norm in training: each channel is standardised over all the frames of all the crops. */
#ifndef TRAIN_LAYERS_NORM_H
#define TRAIN_LAYERS_NORM_H

#include "nn/layers/norm.h"
#include "train/layers/crops.h"
#include "train/layers/parameters.h"

struct live_norm {
    size_t channels;
    double epsilon;
    float *scale, *shift; /* the model's own: all that a converted file has of the next four */
    float *weight, *bias, *running_mean, *running_var;
    float *dweight, *dbias;

    struct matrix x; /* kept, with the batch's statistics */
    float *mean, *inverse_deviation;
};

/* The folded norm's memory must be writable. Starts as a new PyTorch layer does. */
void norm_init(struct live_norm *norm, struct parameters *all, struct batch_norm folded,
               const char *name, size_t channels, double epsilon);

/* After a survey: the weight and bias with which the measured statistics give the model's scale
 * and shift. They are not the published ones, but the network's function is the same. */
void norm_unfold(const struct live_norm *norm);

/* Brings the model's scale and shift up to date. */
void norm_fold(const struct live_norm *norm);

/* y = function(norm(x)). x must last until the backward pass, and have at least two rows. */
void norm_forward(const struct step *step, struct live_norm *norm, struct matrix x,
                  enum function function, struct matrix y);

/* The gradient before the function becomes that at x; with `is_rectified`, that before the ReLU
 * which gave x. */
void norm_backward(const struct step *step, const struct live_norm *norm, bool is_rectified,
                   struct matrix gradient);

#endif
