/* Weights in int16 and int8: made from the float ones on first use, stored, and then mapped. */
#ifndef WEIGHTS_QUANTISED_H
#define WEIGHTS_QUANTISED_H

#include "base/file.h"
#include "weights/binder.h"

static const struct {
    const char *name;
    enum dtype dtype; /* of the weights */
    float weight_limit;
} precisions[] = {[VL_FP32] = {"fp32", DTYPE_F32, 0},
                  [VL_INT16] = {"int16", DTYPE_I16, INT16_WEIGHT_LIMIT},
                  [VL_INT8] = {"int8", DTYPE_U8, INT8_WEIGHT_LIMIT}};

/* Points the binder's reducible layers at integer weights. They are kept in the models folder
 * under `key`, and mapped into *file. With no key, or a folder that cannot be written, they stay
 * in the binder's pool. A stored copy that has changed is compared with a new one. */
vl_status quantise_layers(struct binder *binder, vl_precision precision, const char *key,
                          struct mapping *file);

/* One layer's panels, and a scale for each output; both have room for whole panels. */
void quantise_weights(const struct linear *layer, vl_precision precision, void *panels,
                      float *scales);

#endif
