/* A view of floats as [rows][columns]. Activations are [frames][channels]. */
#ifndef NN_MATRIX_H
#define NN_MATRIX_H

#include "base/sizes.h"

struct matrix {
    float *data;
    size_t rows, columns;
    size_t stride; /* floats from one row to the next; less than `columns` if rows overlap */
};

static inline float *row_of(struct matrix matrix, size_t row)
{
    return matrix.data + row * matrix.stride;
}

/* Both slices stop at the matrix's edge. */
static inline struct matrix slice_rows(struct matrix matrix, size_t first, size_t count)
{
    return (struct matrix){row_of(matrix, first), min_size(count, matrix.rows - first),
                           matrix.columns, matrix.stride};
}

static inline struct matrix slice_columns(struct matrix matrix, size_t first, size_t count)
{
    return (struct matrix){matrix.data + first, matrix.rows,
                           min_size(count, matrix.columns - first), matrix.stride};
}

/* One of `count` equal parts. */
static inline struct matrix share_of_rows(struct matrix matrix, size_t index, size_t count)
{
    return slice_rows(matrix, index * (matrix.rows / count), matrix.rows / count);
}

static inline size_t first_largest(const float *values, size_t count)
{
    size_t best = 0;
    for (size_t i = 1; i < count; i++)
        best = values[i] > values[best] ? i : best;
    return best;
}

/* For rows too short for the processor to see the next one coming. */
static inline void prefetch_matrix(struct matrix x)
{
    for (size_t row = 0; row < x.rows; row++)
        for (size_t column = 0; column < x.columns; column += CACHE_LINE / sizeof(float))
            __builtin_prefetch(row_of(x, row) + column);
}

#endif
