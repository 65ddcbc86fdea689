/* Multi-head self-attention, with WavLM's gated position bias as an option. It takes a block of
 * queries at a time, so memory grows only in step with the frames. */
#ifndef NN_LAYERS_ATTENTION_H
#define NN_LAYERS_ATTENTION_H

#include "nn/layers/linear.h"

struct attention {
    const char *name;
    size_t heads;
    struct linear projections; /* queries, keys and values side by side */
    struct linear output;

    struct linear gate;          /* a head's input to the two gate logits */
    const float *gate_constants; /* [heads] */
};

struct relative_positions {
    size_t buckets, max_distance; /* no buckets: no bias */
    const float *embedding;       /* [buckets][heads] */
};

/* A new [heads][2 frames - 1]: the bias for each offset of key from query, from 1 - frames up. */
struct matrix position_biases(struct pass *pass, const struct relative_positions *positions,
                              size_t heads, size_t frames);

/* h += attention(x). x may be h. Without biases.data there is no position bias. */
void add_attention(struct pass *pass, const struct attention *layer, struct matrix x,
                   struct matrix biases, struct matrix h);

#endif
