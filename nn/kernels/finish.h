/* The epilogue: everything that works element by element. */
#ifndef NN_KERNELS_FINISH_H
#define NN_KERNELS_FINISH_H

#include "nn/kernels/functions.h"

/* `count` columns from `column`: whole vectors, or part of a single one. */
struct bundle {
    size_t column, count;
    int vecs;
};

INLINE vec load_part(const float *row, struct bundle at, int v)
{
    return vec_load_first(row + at.column + (size_t)v * LANES, at.count, 1);
}

INLINE void scale_and_shift(vec *x, struct bundle at, const float *scale, const float *shift)
{
    if (scale && shift) {
        UNROLL
        for (int v = 0; v < at.vecs; v++)
            x[v] = vec_fma(x[v], load_part(scale, at, v), load_part(shift, at, v));
    } else if (scale || shift) {
        UNROLL
        for (int v = 0; v < at.vecs; v++)
            x[v] = scale ? x[v] * load_part(scale, at, v) : x[v] + load_part(shift, at, v);
    }
}

INLINE void activate(vec *x, struct bundle at, enum function function)
{
    if (function == GELU) {
        gelu_each(x, at.vecs);
    } else if (function == RELU) {
        UNROLL
        for (int v = 0; v < at.vecs; v++)
            x[v] = vec_relu(x[v]);
    } else if (function != IDENTITY) {
        UNROLL
        for (int v = 0; v < at.vecs; v++)
            x[v] = vec_apply(function, x[v]);
    }
}

INLINE void finish_bundle(const float *x, const struct epilogue *epilogue, const float *residual,
                          float *y, struct bundle at)
{
    vec values[BUNDLE];
    UNROLL
    for (int v = 0; v < at.vecs; v++)
        values[v] = load_part(x, at, v);
    scale_and_shift(values, at, epilogue->scale, epilogue->bias);
    activate(values, at, epilogue->first);
    scale_and_shift(values, at, epilogue->norm_scale, epilogue->norm_shift);
    activate(values, at, epilogue->last);
    scale_and_shift(values, at, NULL, residual);
    UNROLL
    for (int v = 0; v < at.vecs; v++)
        vec_store_first(y + at.column + (size_t)v * LANES, at.count, values[v]);
}

/* Row 0 of x and y goes with row `first` of the residual. */
INLINE void finish_with(struct matrix x, struct epilogue epilogue, size_t first, struct matrix y)
{
    const size_t width = (size_t)BUNDLE * LANES;
    for (size_t row = 0; row < y.rows; row++) {
        const float *from = row_of(x, row), *residual = epilogue.residual.data
                                                            ? row_of(epilogue.residual, first + row)
                                                            : NULL;
        float *to = row_of(y, row);
        size_t column = 0;
        for (; column + width <= y.columns; column += width)
            finish_bundle(from, &epilogue, residual, to, (struct bundle){column, width, BUNDLE});
        for (; column < y.columns; column += LANES)
            finish_bundle(from, &epilogue, residual, to,
                          (struct bundle){column, y.columns - column, 1});
    }
}

/* A transformer's epilogues are short, and get a loop with fewer choices in it. */
OUT_OF_LINE void finish_from(const struct matrix *x, const struct epilogue *whole, size_t first,
                             const struct matrix *y)
{
    struct epilogue short_one = {whole->scale, whole->bias, .residual = whole->residual};
    if (whole->norm_scale || whole->norm_shift || whole->last != IDENTITY ||
        (whole->first != IDENTITY && whole->first != GELU)) {
        finish_with(*x, *whole, first, *y);
    } else if (whole->first == GELU) {
        short_one.first = GELU;
        finish_with(*x, short_one, first, *y);
    } else {
        finish_with(*x, short_one, first, *y);
    }
}

static void finish(struct matrix x, const struct epilogue *epilogue, struct matrix y)
{
    finish_from(&x, epilogue, 0, &y);
}

static void rescale(const float *x, size_t count, float factor, float *y)
{
    for (size_t i = 0; i < count; i += LANES)
        vec_store_first(y + i, count - i, vec_load_first(x + i, count - i, 0) * factor);
}

static void add(const float *a, float factor, const float *b, size_t count, float *y)
{
    for (size_t first = 0; first < count; first += PANEL) {
        __builtin_prefetch(a + first + CHUNK);
        __builtin_prefetch(b + first + CHUNK);
        __builtin_prefetch(y + first + CHUNK, 1);
        UNROLL_PANEL
        for (size_t v = 0, i = first; v < PANEL_VECS; v++, i += LANES)
            vec_store(y + i, vec_fma(vec_load(b + i), vec_set(factor), vec_load(a + i)));
    }
}

#endif
