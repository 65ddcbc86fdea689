/* NumPy's .npy and .npz files, of numbers or of strings. Pickled objects are refused. */
#ifndef WEIGHTS_NPY_H
#define WEIGHTS_NPY_H

#include "weights/archive.h"
#include "weights/tensors.h"

struct npy_array {
    struct tensor tensor;
    const char *const *texts; /* NULL for numbers; else UTF-8 elements, and no dtype or data */
};

/* Arrays point into `bytes` or `pool`. One from a .npy has the name "". */
vl_status npy_parse(const uint8_t *bytes, size_t size, struct pool *pool, struct npy_array *array);

/* Each array has the name that NumPy gives it. They come sorted by their names in the zip. */
vl_status npz_parse(const uint8_t *bytes, size_t size, struct pool *pool, struct npy_array **arrays,
                    size_t *count);

/* Writes a row-major array; strides are not read. Write errors are left in the stream. */
vl_status npy_write(FILE *stream, const struct npy_array *array);

/* A .npz is archive_begin, this for each array, then archive_end. */
vl_status npz_add(struct archive_writer *writer, const struct npy_array *array);

#endif
