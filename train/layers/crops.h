/* A batch of crops. Its activations are one matrix, [crops * frames][channels], and what belongs to
 * a whole crop is a row of a [crops][channels].
 *
 * Each layer in this folder has a forward function, which keeps in the pass's memory what its
 * backward function will need. `dx` is the loss's gradient with respect to x. */
#ifndef TRAIN_LAYERS_CROPS_H
#define TRAIN_LAYERS_CROPS_H

#include "nn/layers/linear.h"

struct step {
    struct pass *pass;
    size_t crops;

    /* 0 in training. Else the number, from 1, of a batch that is only surveyed: batch norms act as
     * they do at inference, and measure their input. */
    size_t survey;
};

/* What a backward function does with the gradient that is already in its dx. */
enum arrival { REPLACE, ACCUMULATE };

static inline struct matrix crop_of(const struct step *step, struct matrix x, size_t crop)
{
    return share_of_rows(x, crop, step->crops);
}

static inline struct matrix new_like(const struct step *step, struct matrix x)
{
    return new_matrix(step->pass, x.rows, x.columns);
}

/* A new [crops][channels]: the sum over each crop of weights * x. Without weights.data, of x. */
struct matrix sum_crops(const struct step *step, struct matrix x, struct matrix weights);

/* An epilogue with a scale and a bias for each crop. Any part may be left zero. */
struct crop_epilogue {
    struct matrix scale, bias;
    enum function function;
    struct matrix residual;
};

/* y = function(x * scale + bias) + residual. y may be x. */
void finish_crops(const struct step *step, struct matrix x, struct crop_epilogue epilogue,
                  struct matrix y);

/* The gradient at y = function(x) becomes that at x. */
void function_backward(const struct step *step, enum function function, struct matrix y,
                       struct matrix gradient);

/* y += x, or y = x. */
void deliver(const struct step *step, struct matrix x, enum arrival arrival, struct matrix y);

#endif
