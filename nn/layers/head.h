/* The two products of one attention head, on the calling thread. Its keys and values become their
 * weights, in fp32 or int16. */
#ifndef NN_LAYERS_HEAD_H
#define NN_LAYERS_HEAD_H

#include "nn/layers/pass.h"

enum { QUERY_BLOCK = 60 }; /* the most queries at once: a multiple of most tiles' rows */

struct head {
    const struct kernels *kernels;
    vl_precision precision;
    size_t frames, width;
    char *keys, *values;              /* panels */
    float *key_scales, *value_scales; /* in int16 */
    char *rows;                       /* of quantised queries or shares */
    struct matrix scores, mixed;      /* [QUERY_BLOCK][frames] and [QUERY_BLOCK][width] */
};

/* With scratch memory. It works in int16 if `precision` is not fp32 and the width allows. */
struct head new_head(struct pass *pass, vl_precision precision, size_t frames, size_t width);

void pack_head(const struct head *head, struct matrix keys, struct matrix values);

/* Fills head->scores with queries . keys / sqrt(width), but for head->key_scales if there are any.
 */
void score_queries(const struct head *head, struct matrix queries);

/* y = the values, weighted by each row of head->scores over its total. */
void mix_values(const struct head *head, const float *totals, struct matrix y);

#endif
