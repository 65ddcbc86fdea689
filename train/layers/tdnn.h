/* ECAPA's TDNN layer and SE-Res2Net block in training. */
#ifndef TRAIN_LAYERS_TDNN_H
#define TRAIN_LAYERS_TDNN_H

#include "train/layers/dense.h"
#include "train/layers/norm.h"

struct live_tdnn {
    struct dense conv;
    struct live_norm norm;
    size_t taps, dilation;
    bool is_leaky; /* its ReLU */
    bool unfolds;  /* it keeps a copy of its input, with each frame's taps side by side */
};

struct live_block {
    struct live_tdnn tdnn1, tdnn2;
    struct live_tdnn *branches; /* scale - 1 of them */
    size_t scale;
    struct dense squeeze, excite;
    struct dense shortcut; /* has weights only where the block changes the width */

    struct matrix ungated, gates; /* kept */
};

/* In a layer that unfolds, y may be x. In any other, x must last until the backward pass. */
void tdnn_forward(const struct step *step, struct live_tdnn *layer, struct matrix x,
                  struct matrix y);

/* Overwrites dy. In a layer that unfolds, dx may be dy. Without dx.data, the gradient ends here. */
void tdnn_backward(const struct step *step, const struct live_tdnn *layer, struct matrix dy,
                   enum arrival arrival, struct matrix dx);

void block_forward(const struct step *step, struct live_block *block, struct matrix x,
                   struct matrix y);

/* Overwrites dy. */
void block_backward(const struct step *step, const struct live_block *block, struct matrix dy,
                    enum arrival arrival, struct matrix dx);

#endif
