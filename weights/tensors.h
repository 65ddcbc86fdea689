/* Named tensors that point into the bytes of a file, whatever its format. */
#ifndef WEIGHTS_TENSORS_H
#define WEIGHTS_TENSORS_H

#include "nn/core/pool.h"

#include <stdbool.h>
#include <stdint.h>

enum { MAX_RANK = 8 };

enum dtype {
    DTYPE_F32,
    DTYPE_F64,
    DTYPE_F16,
    DTYPE_BF16,
    DTYPE_I64,
    DTYPE_I32,
    DTYPE_I16,
    DTYPE_I8,
    DTYPE_U8,
    DTYPE_BOOL
};

struct tensor {
    const char *name;
    enum dtype dtype;
    int rank;
    size_t shape[MAX_RANK];
    size_t strides[MAX_RANK]; /* in elements */
    const void *data;         /* little-endian, perhaps unaligned; checked to lie in the file */
};

struct tensor_set {
    struct tensor *items; /* sorted by name; names are unique */
    size_t count;
};

size_t dtype_size(enum dtype dtype);
size_t tensor_elements(const struct tensor *tensor);

/* NULL if there is none of that name. */
const struct tensor *tensor_find(const struct tensor_set *set, const char *name);

/* Writes all the elements, in row-major order. */
void tensor_to_float(const struct tensor *tensor, float *values);

#endif
