/* The epilogue: everything that works element by element. */
#ifndef NN_KERNELS_FINISH_H
#define NN_KERNELS_FINISH_H

#include "nn/kernels/functions.h"

/* A missing scale is 1 and a missing shift is -0, which change no bit. */
INLINE vec load_or(const float *vector, size_t column, size_t count, float missing)
{
    return vector ? vec_load_first(vector + column, count, missing) : vec_set(missing);
}

/* `count` columns, at most LANES, down all the rows. */
INLINE void finish_columns(struct matrix x, const struct epilogue *epilogue, struct matrix y,
                           size_t column, size_t count, enum function first, enum function last)
{
    vec scale = load_or(epilogue->scale, column, count, 1);
    vec bias = load_or(epilogue->bias, column, count, -0.0F);
    vec norm_scale = load_or(epilogue->norm_scale, column, count, 1);
    vec norm_shift = load_or(epilogue->norm_shift, column, count, -0.0F);
    struct matrix residual = epilogue->residual;
    for (size_t row = 0; row < y.rows; row++) {
        vec value = vec_load_first(row_of(x, row) + column, count, 1);
        value = vec_apply(first, vec_fma(value, scale, bias));
        value = vec_apply(last, vec_fma(value, norm_scale, norm_shift));
        if (residual.data)
            value += vec_load_first(row_of(residual, row) + column, count, 0);
        vec_store_first(row_of(y, row) + column, count, value);
    }
}

static void finish(struct matrix x, const struct epilogue *epilogue, struct matrix y)
{
    enum function first = epilogue->first, last = epilogue->last;
    for (size_t column = 0; column < y.columns; column += LANES) {
        size_t count = y.columns - column;
        bool is_common = count >= LANES && last == IDENTITY;
        if (is_common && first == IDENTITY)
            finish_columns(x, epilogue, y, column, LANES, IDENTITY, IDENTITY);
        else if (is_common && first == RELU)
            finish_columns(x, epilogue, y, column, LANES, RELU, IDENTITY);
        else if (is_common && first == GELU)
            finish_columns(x, epilogue, y, column, LANES, GELU, IDENTITY);
        else if (count >= LANES && first == IDENTITY && last == GELU)
            finish_columns(x, epilogue, y, column, LANES, IDENTITY, GELU);
        else
            finish_columns(x, epilogue, y, column, count, first, last);
    }
}

static void rescale(const float *x, size_t count, float factor, float *y)
{
    for (size_t i = 0; i < count; i += LANES)
        vec_store_first(y + i, count - i, vec_load_first(x + i, count - i, 0) * factor);
}

#endif
