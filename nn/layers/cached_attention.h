/* Attention over keys and values that are kept from step to step, for a decoder. */
#ifndef NN_LAYERS_CACHED_ATTENTION_H
#define NN_LAYERS_CACHED_ATTENTION_H

#include "nn/layers/linear.h"

enum { MAX_CACHED_QUERIES = 16 };

/* Each head's keys and values lie as the weights of a product, so that no step repacks them. */
struct attention_cache {
    size_t heads, width; /* of a head */
    size_t capacity;     /* in frames */
    float *data;
};

struct attention_cache new_attention_cache(struct pass *pass, size_t heads, size_t width,
                                           size_t capacity);

/* One of `count` equal parts of the heads: a layer's, or a hypothesis's. */
struct attention_cache share_of_heads(struct attention_cache cache, size_t index, size_t count);

/* The rows become frames `first` onward. Those that were after them are lost. */
void cache_frames(struct pass *pass, struct attention_cache cache, size_t first, struct matrix keys,
                  struct matrix values);

void copy_frames(struct pass *pass, struct attention_cache from, size_t frames,
                 struct attention_cache to);

/* Each row of queries becomes its mix of the values of the first `frames`. */
void attend_to_cache(struct pass *pass, struct attention_cache cache, size_t frames,
                     struct matrix queries);

#endif
