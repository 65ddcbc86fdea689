/* Linear layers and convolutions: one matrix product with its epilogue. */
#ifndef NN_LAYERS_LINEAR_H
#define NN_LAYERS_LINEAR_H

#include "nn/layers/pass.h"

struct linear {
    const char *name; /* the observer sees the output with its bias under it; NULL hides it */
    size_t outputs, inputs, taps;
    vl_precision precision;
    const void *panels; /* in the order of struct product */
    const float *scale; /* for each output, or NULL */
    const float *bias;  /* for each output, or NULL */
};

/* y = epilogue(x W' + bias). The layer supplies the epilogue's scale and bias. y is not x, and for
 * project() it is a new matrix. */
void linear(struct pass *pass, const struct linear *layer, struct matrix x,
            struct epilogue epilogue, struct matrix y);
struct matrix project(struct pass *pass, const struct linear *layer, struct matrix x,
                      struct epilogue epilogue);

/* Without padding: row t of y reads rows t * stride + j * dilation of x, for each tap j. */
void convolve(struct pass *pass, const struct linear *layer, struct matrix x, size_t stride,
              size_t dilation, struct epilogue epilogue, struct matrix y);

/* One product on the calling thread, for use inside a task. y's rows have room for whole panels,
 * and `epilogue` may be NULL. */
void multiply_floats(const struct kernels *kernels, struct matrix x, struct panels panels,
                     const struct epilogue *epilogue, struct matrix y);

/* y = epilogue(x), with no product. y may be x. */
void elementwise(struct pass *pass, struct matrix x, struct epilogue epilogue, struct matrix y);

/* Just the layer's own bias; or in elementwise(), a copy. */
#define PLAIN ((struct epilogue){0})

#endif
