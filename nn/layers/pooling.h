/* Statistics over time. Each result is a new matrix of one row. */
#ifndef NN_LAYERS_POOLING_H
#define NN_LAYERS_POOLING_H

#include "nn/layers/pass.h"

struct matrix pool_means(struct pass *pass, struct matrix x);

/* Each channel's mean, then each channel's sqrt(max(sum of squared deviations / divisor, floor)).
 */
struct matrix pool_statistics(struct pass *pass, struct matrix x, size_t divisor, float floor);

/* The same, weighing the frames by each channel's softmax of `logits`, which it overwrites. */
struct matrix pool_attentively(struct pass *pass, struct matrix x, struct matrix logits,
                               float floor);

#endif
