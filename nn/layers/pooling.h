/* Statistics over time. Each pooling gives a new matrix, with a row for each sequence. */
#ifndef NN_LAYERS_POOLING_H
#define NN_LAYERS_POOLING_H

#include "nn/layers/linear.h"

struct matrix pool_means(struct pass *pass, struct matrix x);

/* Each channel's mean, then each channel's sqrt(max(sum of squared deviations / divisor, floor)).
 */
struct matrix pool_statistics(struct pass *pass, struct matrix x, size_t divisor, float floor);

/* The same, weighing the frames by each channel's softmax of `logits`, which it overwrites. */
struct matrix pool_attentively(struct pass *pass, struct matrix x, struct matrix logits,
                               float floor);

/* For several sequences of one length, which lie one after another in x. Without logits.data, the
 * frames weigh the same. */
struct matrix pool_each_mean(struct pass *pass, struct matrix x, size_t sequences);
struct matrix pool_each(struct pass *pass, struct matrix x, size_t sequences, struct matrix logits,
                        float floor);

/* x becomes (x - mean) / sqrt(variance + epsilon), by those of a whole matrix: the one whose
 * channels have these `statistics`, with its frames for the divisor. */
void standardise_by(struct pass *pass, struct matrix statistics, double epsilon, struct matrix x);

void subtract_means(struct pass *pass, struct matrix x); /* each channel's own, over time */
void centre_row(struct pass *pass, struct matrix x);     /* less the mean of its channels */

#endif
