/* Transposing, in squares of LANES by LANES that stay in registers. */
#ifndef NN_KERNELS_TRANSPOSE_H
#define NN_KERNELS_TRANSPOSE_H

#include "nn/kernels/vector.h"

/* Positive in the lanes whose number has this bit. */
INLINE vec lanes_with(int bit)
{
    float lanes[LANES];
    UNROLL
    for (int i = 0; i < LANES; i++)
        lanes[i] = (float)(i & bit);
    return vec_load(lanes);
}

/* Each round exchanges one bit of an element's row with the same bit of its column. */
INLINE void transpose_square(const float *x, size_t x_stride, float *y, size_t y_stride)
{
    vec rows[LANES];
    UNROLL
    for (int r = 0; r < LANES; r++)
        rows[r] = vec_load(x + r * x_stride);
    UNROLL
    for (int bit = 1; bit < LANES; bit *= 2) {
        UNROLL
        for (int r = 0; r < LANES; r++) {
            if (r & bit)
                continue;
            vec upper = rows[r], lower = rows[r | bit];
            rows[r] = vec_if_less(vec_set(0), lanes_with(bit), vec_swap(lower, bit), upper);
            rows[r | bit] = vec_if_less(vec_set(0), lanes_with(bit), lower, vec_swap(upper, bit));
        }
    }
    UNROLL
    for (int r = 0; r < LANES; r++)
        vec_store(y + r * y_stride, rows[r]);
}

/* A cache line each way, or what is left at an edge. */
INLINE void transpose_block(struct matrix x, float *y, size_t y_stride)
{
    if (x.rows == PANEL && x.columns == PANEL) {
        for (size_t c = 0; c < PANEL; c += LANES)
            for (size_t r = 0; r < PANEL; r += LANES)
                transpose_square(row_of(x, r) + c, x.stride, y + c * y_stride + r, y_stride);
        return;
    }
    for (size_t c = 0; c < x.columns; c++)
        for (size_t r = 0; r < x.rows; r++)
            y[c * y_stride + r] = row_of(x, r)[c];
}

static void transpose(struct matrix x, struct matrix y)
{
    for (size_t column = 0; column < x.columns; column += PANEL)
        for (size_t row = 0; row < x.rows; row += PANEL)
            transpose_block(slice_columns(slice_rows(x, row, PANEL), column, PANEL),
                            row_of(y, column) + row, y.stride);
}

#endif
