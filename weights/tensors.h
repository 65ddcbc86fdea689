/* Named tensors that point into the bytes of a file, whatever its format. */
#ifndef WEIGHTS_TENSORS_H
#define WEIGHTS_TENSORS_H

#include "base/pool.h"

#include <stdbool.h>
#include <stdint.h>

enum { MAX_RANK = 8, MAX_TENSORS = 100000, MAX_NAME_LENGTH = 4096 };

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
void tensor_to_double(const struct tensor *tensor, double *values);

/* ---- For the readers of each format ---- */

/* An unsigned integer of up to 8 bytes. */
uint64_t read_little_endian(const uint8_t *bytes, size_t size);

/* Sets the strides from the shape. */
void tensor_make_row_major(struct tensor *tensor);

/* Whether the shape has at most `limit` elements, however large its sizes are. */
bool tensor_fits(const struct tensor *tensor, size_t limit);

/* Orders tensors by name, for qsort and bsearch. */
int tensor_compare(const void *a, const void *b);

/* Sorts the set, and fails if a name occurs twice. */
vl_status tensors_sort(struct tensor_set *set);

#endif
