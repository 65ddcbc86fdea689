/* Reductions. Along a row, element i goes to virtual lane i % 16 and the lanes are then folded.
 * Down a column, rows are summed in bands of 16 and the bands added in order. */
#ifndef NN_KERNELS_REDUCE_H
#define NN_KERNELS_REDUCE_H

#include "nn/kernels/functions.h"

enum { BAND = 16 };

/* What is folded, for each x of a row and its parameter p. */
enum term {
    VALUES,       /* the sum of x */
    SQUARES,      /* the sum of (x - p)^2 */
    LARGEST,      /* the largest x */
    BIASED,       /* the largest x + p * bias, which replaces x */
    EXPONENTIALS, /* the sum of exp(x - p), which replaces x */
};

struct row {
    const float *x, *bias;
    float *replaced;
    size_t count;
    float parameter;
};

/* Lanes past `count` leave the running value as it is. */
INLINE vec add_term(enum term term, const struct row *row, size_t at, size_t count, vec running)
{
    float neutral = term == VALUES ? 0 : term == SQUARES ? row->parameter : -INFINITY;
    vec x = vec_load_first(row->x + at, count, neutral);
    if (term == SQUARES)
        return vec_fma(x - row->parameter, x - row->parameter, running);
    if (term == BIASED)
        x = vec_fma(vec_load_first(row->bias + at, count, 0), vec_set(row->parameter), x);
    if (term == EXPONENTIALS)
        x = vec_exp(x - row->parameter);
    if (term == BIASED || term == EXPONENTIALS)
        vec_store_first(row->replaced + at, count, x);
    return term == LARGEST || term == BIASED ? vec_max(x, running) : running + x;
}

INLINE float reduce_row(enum term term, struct row row)
{
    const bool maximum = term == LARGEST || term == BIASED;
    vec lanes[PANEL_VECS];
    UNROLL
    for (int v = 0; v < PANEL_VECS; v++)
        lanes[v] = vec_set(maximum ? -INFINITY : 0);
    size_t at = 0;
    while (at + PANEL <= row.count) {
        UNROLL_PANEL
        for (int v = 0; v < PANEL_VECS; v++, at += LANES)
            lanes[v] = add_term(term, &row, at, LANES, lanes[v]);
    }
    UNROLL
    for (int v = 0; v < PANEL_VECS; v++, at += LANES)
        if (at < row.count)
            lanes[v] = add_term(term, &row, at, row.count - at, lanes[v]);
    return fold(lanes, maximum);
}

static void standardise(const float *x, size_t count, float epsilon, float *y)
{
    float mean = reduce_row(VALUES, (struct row){.x = x, .count = count}) / (float)count;
    float squares = reduce_row(SQUARES, (struct row){.x = x, .count = count, .parameter = mean});
    float factor = 1 / sqrtf(squares / (float)count + epsilon);
    for (size_t i = 0; i < count; i += LANES)
        vec_store_first(y + i, count - i, (vec_load_first(x + i, count - i, 0) - mean) * factor);
}

static float softmax_row(float *x, size_t count, const float *bias, float gate)
{
    struct row row = {x, bias, .count = count, .parameter = gate};
    row.replaced = x;
    row.parameter = bias ? reduce_row(BIASED, row) : reduce_row(LARGEST, row);
    return reduce_row(EXPONENTIALS, row);
}

INLINE void sum_band(struct matrix x, struct matrix weights, const float *centres, float *sums,
                     size_t column, size_t count)
{
    vec centre = centres ? vec_load_first(centres + column, count, 0) : vec_set(0),
        sum = vec_set(0);
    for (size_t row = 0; row < x.rows; row++) {
        vec term = vec_load_first(row_of(x, row) + column, count, 0);
        if (centres)
            term = (term - centre) * (term - centre);
        sum = weights.data
                  ? vec_fma(vec_load_first(row_of(weights, row) + column, count, 0), term, sum)
                  : sum + term;
    }
    vec_store_first(sums + column, count, vec_load_first(sums + column, count, 0) + sum);
}

static void sum_columns(struct matrix x, struct matrix weights, const float *centres, float *sums)
{
    memset(sums, 0, x.columns * sizeof *sums);
    for (size_t row = 0; row < x.rows; row += BAND) {
        struct matrix band = slice_rows(x, row, BAND);
        struct matrix band_weights = weights.data ? slice_rows(weights, row, BAND) : weights;
        size_t column = 0;
        for (; column + LANES <= x.columns; column += LANES)
            sum_band(band, band_weights, centres, sums, column, LANES);
        if (column < x.columns)
            sum_band(band, band_weights, centres, sums, column, x.columns - column);
    }
}

enum { STRIP = 256 };
enum sweep { FIND_LARGEST, EXPONENTIATE, MULTIPLY };

/* One visit to each element of a strip, with a value for each of its columns. */
INLINE void sweep_strip(enum sweep sweep, struct matrix x, float values[STRIP])
{
    for (size_t row = 0; row < x.rows; row++) {
        for (size_t i = 0; i < x.columns; i += LANES) {
            float *at = row_of(x, row) + i;
            vec element = vec_load_first(at, x.columns - i, 0), value = vec_load(values + i);
            if (sweep == FIND_LARGEST)
                vec_store(values + i, vec_max(element, value));
            else
                vec_store_first(at, x.columns - i,
                                sweep == MULTIPLY ? element * value : vec_exp(element - value));
        }
    }
}

static void softmax_columns(struct matrix x)
{
    for (size_t column = 0; column < x.columns; column += STRIP) {
        struct matrix strip = slice_columns(x, column, STRIP);
        float values[STRIP];
        for (size_t i = 0; i < STRIP; i++)
            values[i] = -INFINITY;
        sweep_strip(FIND_LARGEST, strip, values);
        sweep_strip(EXPONENTIATE, strip, values);
        sum_columns(strip, (struct matrix){0}, NULL, values);
        for (size_t i = 0; i < strip.columns; i++)
            values[i] = 1 / values[i];
        sweep_strip(MULTIPLY, strip, values);
    }
}

#endif
