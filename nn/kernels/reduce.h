/* Reductions. Along a row, element i goes to virtual lane i % 16 and the lanes are then folded.
 * Down a column, rows are summed in bands of 16 and the bands added in order. */
#ifndef NN_KERNELS_REDUCE_H
#define NN_KERNELS_REDUCE_H

#include "nn/kernels/functions.h"

enum { BAND = 16 };

/* running + x, or + (x - mean)^2. Lanes past `count` leave it as it is. */
INLINE vec add_term(vec running, const float *x, size_t count, const float *mean)
{
    if (!mean)
        return running + vec_load_first(x, count, 0);
    vec deviation = vec_load_first(x, count, *mean) - *mean;
    return vec_fma(deviation, deviation, running);
}

/* Each row's mean, or with `means` its variance. A row is one chain of sums, so several go
 * together.
 */
INLINE void average_rows(const float *const x[BUNDLE], size_t count, const float *means,
                         float averages[BUNDLE])
{
    vec lanes[BUNDLE][PANEL_VECS] = {0};
    size_t at = 0;
    for (; at + PANEL <= count; at += PANEL) {
        UNROLL
        for (size_t i = 0; i < (size_t)BUNDLE * PANEL_VECS; i++) {
            const size_t r = i / PANEL_VECS, v = i % PANEL_VECS;
            lanes[r][v] =
                add_term(lanes[r][v], x[r] + at + v * LANES, LANES, means ? means + r : NULL);
        }
    }
    UNROLL_PANEL
    for (size_t r = 0; r < BUNDLE; r++) {
        UNROLL_PANEL
        for (size_t v = 0, i = at; v < PANEL_VECS; v++, i += LANES)
            if (i < count)
                lanes[r][v] = add_term(lanes[r][v], x[r] + i, count - i, means ? means + r : NULL);
        averages[r] = fold(lanes[r], false) / (float)count;
    }
}

static void standardise(struct matrix x, float epsilon, struct matrix y)
{
    for (size_t first = 0; first < x.rows; first += BUNDLE) {
        const float *rows[BUNDLE];
        float means[BUNDLE], variances[BUNDLE];
        for (size_t r = 0; r < BUNDLE; r++)
            rows[r] = row_of(x, min_size(first + r, x.rows - 1));
        average_rows(rows, x.columns, NULL, means);
        average_rows(rows, x.columns, means, variances);
        for (size_t r = 0; r < BUNDLE && first + r < x.rows; r++) {
            const float mean = means[r], factor = 1 / sqrtf(variances[r] + epsilon);
            float *to = row_of(y, first + r);
            size_t i = 0;
            for (; i + LANES <= x.columns; i += LANES)
                vec_store(to + i, (vec_load(rows[r] + i) - mean) * factor);
            if (i < x.columns)
                vec_store_first(to + i, x.columns - i,
                                (vec_load_first(rows[r] + i, x.columns - i, 0) - mean) * factor);
        }
    }
}

/* Lanes past `count` are minus infinity. */
INLINE vec adjust_scores(float *x, size_t at, size_t count, struct adjustment how)
{
    vec scores = vec_load_first(x + at, count, -INFINITY);
    if (how.scale)
        scores *= vec_load_first(how.scale + at, count, 1);
    if (how.bias)
        scores = vec_fma(vec_load_first(how.bias + at, count, 0), vec_set(how.gate), scores);
    if (how.scale || how.bias)
        vec_store_first(x + at, count, scores);
    return scores;
}

static float softmax_row(float *x, size_t count, const struct adjustment *adjustment)
{
    enum { VECS = (int)BUNDLE > (int)PANEL_VECS ? (int)BUNDLE : (int)PANEL_VECS };
    const struct adjustment how = adjustment ? *adjustment : (struct adjustment){0};
    const size_t bundled = count - count % ((size_t)VECS * LANES);
    vec lanes[PANEL_VECS], largest = vec_set(-INFINITY);
    size_t at = 0;
    for (; at + LANES <= count; at += LANES)
        largest = vec_max(adjust_scores(x, at, LANES, how), largest);
    if (at < count)
        largest = vec_max(adjust_scores(x, at, count - at, how), largest);
    UNROLL_PANEL
    for (int v = 0; v < PANEL_VECS; v++)
        lanes[v] = largest;
    const float top = fold(lanes, true);

    memset(lanes, 0, sizeof lanes);
    for (at = 0; at < bundled;) {
        UNROLL_PANEL
        for (int first = 0; first < VECS; first += BUNDLE, at += (size_t)BUNDLE * LANES) {
            vec shares[BUNDLE];
            UNROLL_PANEL
            for (size_t v = 0; v < BUNDLE; v++)
                shares[v] = vec_load(x + at + v * LANES) - top;
            exp_each(shares, BUNDLE);
            UNROLL_PANEL
            for (size_t v = 0; v < BUNDLE; v++) {
                vec_store(x + at + v * LANES, shares[v]);
                lanes[(first + v) % PANEL_VECS] += shares[v];
            }
        }
    }
    UNROLL
    for (int v = 0; v < VECS; v++, at += LANES) {
        if (at < count) {
            vec shares = vec_exp(vec_load_first(x + at, count - at, -INFINITY) - top);
            vec_store_first(x + at, count - at, shares);
            lanes[v % PANEL_VECS] += shares;
        }
    }
    return fold(lanes, false);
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
