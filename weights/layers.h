/* Binding the layers of nn from PyTorch's tensors. `name` is the module's. */
#ifndef WEIGHTS_LAYERS_H
#define WEIGHTS_LAYERS_H

#include "nn/layers/attention.h"
#include "nn/layers/norm.h"
#include "weights/binder.h"

/* `shape` is the weight's: [outputs, inputs], or [outputs, inputs, taps]. `narrowest` is the least
 * precision that the layer bears. The layer must stay where it is. */
void bind_linear(struct binder *binder, struct linear *layer, const char *name, struct shape shape,
                 bool has_bias, vl_precision narrowest);

/* The same from weights that the caller has rearranged. It leaves the bias and the name empty. */
void keep_linear(struct binder *binder, struct linear *layer, const char *name,
                 const float *weights, struct shape shape, vl_precision narrowest);

struct layer_norm bind_layer_norm(struct binder *binder, const char *name, size_t channels,
                                  double epsilon);

/* Without `is_affine` it has running statistics only. */
struct batch_norm bind_batch_norm(struct binder *binder, const char *name, size_t channels,
                                  double epsilon, bool is_affine);

/* WavLM's has a gate for the position bias, and Whisper's keys have no bias. */
enum attention_kind { PLAIN_ATTENTION, WITH_GATE, WITHOUT_KEY_BIAS };
void bind_attention(struct binder *binder, struct attention *layer, const char *name,
                    size_t channels, size_t heads, enum attention_kind kind);

/* A convolution with as many outputs as inputs, perhaps weight-normalised: a layer for each group.
 * Groups are narrow, so a layer's input may be several frames end to end, under as many times fewer
 * taps. */
struct linear *bind_grouped_conv(struct binder *binder, const char *name, size_t channels,
                                 size_t groups, size_t taps, vl_precision narrowest);

#endif
