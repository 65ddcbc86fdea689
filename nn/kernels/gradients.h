/* What training needs besides products. `dx` is the loss's gradient with respect to x. */
#ifndef NN_KERNELS_GRADIENTS_H
#define NN_KERNELS_GRADIENTS_H

#include "nn/kernels/reduce.h"

/* Dead channels have gradients that dwindle without end, and subnormal numbers are slow. */
INLINE vec vec_flush_under(vec x, float least)
{
    return vec_if_less(vec_abs(x), vec_set(least), vec_set(0), x);
}

INLINE vec vec_flush(vec x)
{
    return vec_flush_under(x, 0x1p-60F);
}

/* A vector's worth of columns, or the fewer that end a row. */
struct span {
    size_t column, count;
};

INLINE vec load_span(const float *row, struct span at)
{
    return vec_load_first(row + at.column, at.count, 0);
}

INLINE void store_span(float *row, struct span at, vec x)
{
    vec_store_first(row + at.column, at.count, x);
}

INLINE void correlate_band(struct matrix dy, struct matrix x, const float *centres, float *sums,
                           float *products, struct span at)
{
    vec centre = load_span(centres, at), sum = vec_set(0), product = vec_set(0);
    for (size_t row = 0; row < x.rows; row++) {
        vec gradient = load_span(row_of(dy, row), at);
        sum += gradient;
        product = vec_fma(gradient, load_span(row_of(x, row), at) - centre, product);
    }
    store_span(sums, at, load_span(sums, at) + sum);
    store_span(products, at, load_span(products, at) + product);
}

static void correlate_columns(struct matrix dy, struct matrix x, const float *centres, float *sums,
                              float *products)
{
    memset(sums, 0, x.columns * sizeof *sums);
    memset(products, 0, x.columns * sizeof *products);
    for (size_t row = 0; row < x.rows; row += BAND) {
        struct matrix dy_band = slice_rows(dy, row, BAND), x_band = slice_rows(x, row, BAND);
        size_t c = 0;
        for (; c + LANES <= x.columns; c += LANES)
            correlate_band(dy_band, x_band, centres, sums, products, (struct span){c, LANES});
        if (c < x.columns)
            correlate_band(dy_band, x_band, centres, sums, products,
                           (struct span){c, x.columns - c});
    }
}

INLINE void propagate_span(const float *dy, const float *x, const struct backflow *flow, float *dx,
                           struct span at)
{
    vec value = load_span(x, at);
    vec shared = vec_fma(load_span(flow->slope, at), value - load_span(flow->centre, at),
                         load_span(flow->offset, at));
    vec gradient =
        vec_fma(flow->gain ? load_span(flow->gain, at) : vec_set(1), load_span(dy, at), shared);
    if (flow->is_rectified)
        gradient = vec_if_less(vec_set(0), value, gradient, vec_set(0));
    store_span(dx, at, vec_flush(gradient));
}

static void propagate(struct matrix dy, struct matrix x, const struct backflow *flow,
                      struct matrix dx)
{
    const struct backflow terms = *flow; /* a copy that no store can alias */
    for (size_t row = 0; row < x.rows; row++) {
        const float *from = row_of(dy, row), *values = row_of(x, row);
        float *to = row_of(dx, row);
        size_t c = 0;
        for (; c + LANES <= x.columns; c += LANES)
            propagate_span(from, values, &terms, to, (struct span){c, LANES});
        if (c < x.columns)
            propagate_span(from, values, &terms, to, (struct span){c, x.columns - c});
    }
}

/* From the function's value. */
INLINE vec slope_at(enum function function, vec y)
{
    if (function == TANH)
        return vec_fma(-y, y, vec_set(1));
    if (function == SIGMOID)
        return y * (1.0F - y);
    return vec_if_less(vec_set(0), y, vec_set(1), vec_set(function == LEAKY_RELU ? 0.01F : 0));
}

static void through_function(enum function function, struct matrix y, struct matrix gradient)
{
    for (size_t row = 0; row < y.rows; row++) {
        for (size_t c = 0; c < y.columns; c += LANES) {
            struct span at = {c, y.columns - c};
            vec slope = slope_at(function, load_span(row_of(y, row), at));
            store_span(row_of(gradient, row), at,
                       vec_flush(slope * load_span(row_of(gradient, row), at)));
        }
    }
}

/* With a the weight and e = x - mean:
 *     dx     = a (dmean + 2 dvariance e)
 *     dlogit = a (dmean e + dvariance (e^2 - variance)) */
INLINE void attention_span(const float *x, const struct moments *moments, float *weights, float *dx,
                           struct span at)
{
    vec weight = load_span(weights, at), e = load_span(x, at) - load_span(moments->mean, at);
    vec dmean = load_span(moments->dmean, at), dvariance = load_span(moments->dvariance, at);
    vec excess = vec_fma(e, e, -load_span(moments->variance, at));
    store_span(dx, at, vec_flush(weight * vec_fma(dvariance + dvariance, e, dmean)));
    store_span(weights, at, vec_flush(weight * vec_fma(dvariance, excess, dmean * e)));
}

static void through_attention(struct matrix x, const struct moments *moments, struct matrix weights,
                              struct matrix dx)
{
    const struct moments terms = *moments;
    for (size_t row = 0; row < x.rows; row++) {
        const float *values = row_of(x, row);
        float *shares = row_of(weights, row), *to = row_of(dx, row);
        size_t c = 0;
        for (; c + LANES <= x.columns; c += LANES)
            attention_span(values, &terms, shares, to, (struct span){c, LANES});
        if (c < x.columns)
            attention_span(values, &terms, shares, to, (struct span){c, x.columns - c});
    }
}

static void adam(const struct adam_step *step, const float *gradient, size_t count, float *mean,
                 float *square, float *values)
{
    const struct adam_step at = *step;
    for (size_t i = 0; i < count; i += LANES) {
        vec value = vec_load(values + i), m = vec_load(mean + i), v = vec_load(square + i);
        vec g = vec_flush(vec_fma(vec_load(gradient + i), vec_set(at.clip), value * at.decay));
        m = vec_flush(vec_fma(g - m, vec_set(at.mean_share), m));
        v = vec_flush_under(vec_fma(vec_fma(g, g, -v), vec_set(at.square_share), v), 0x1p-110F);
        vec root = vec_fma(vec_sqrt(v), vec_set(at.root_gain), vec_set(at.epsilon));
        vec_store(values + i, vec_flush(vec_fma(m / root, vec_set(-at.rate), value)));
        vec_store(mean + i, m);
        vec_store(square + i, v);
    }
}

#endif
