/* The kernels: written once, in the other headers of this folder, and compiled for each
 * instruction set into a table. Every table gives the same bits. A kernel runs on one thread. */
#ifndef NN_KERNELS_KERNELS_H
#define NN_KERNELS_KERNELS_H

#include "base/status.h"
#include "nn/matrix.h"

#include <stdbool.h>
#include <stdint.h>

enum {
    PANEL = 16,    /* outputs whose weights lie together; also the lanes of a row reduction */
    CHUNK = 256,   /* terms of a product that are summed on their own, under one scale */
    ROTATION = 64, /* channels mixed by one Hadamard transform before they are quantised */
    MOST_INTEGER_COLUMNS = 256, /* of a product in int16 or int8 */

    /* The largest magnitudes. CHUNK products of them fit in 31 bits. */
    INT16_INPUT_LIMIT = 4095,
    INT16_WEIGHT_LIMIT = 2047,
    INT8_INPUT_LIMIT = 64,
    INT8_WEIGHT_LIMIT = 63,
    INT8_WEIGHT_ZERO = 64, /* added to int8 weights, which are stored unsigned */

    /* Of a softmax in int16: a share plus a weight fits in 15 bits, and all times one in 31. */
    SHARE_LIMIT = 30000,
    SHARES_TOTAL_LIMIT = 1000000,
    INT16_DEPTH_MULTIPLE = 32
};

/* LEAKY_RELU has PyTorch's slope of 0.01. EXP is for x <= 0, and LOG for positive normal x. */
enum function { IDENTITY, RELU, LEAKY_RELU, GELU, TANH, SIGMOID, EXP, LOG };

/* What follows a product, or stands alone:
 *     y = last(first(x * scale + bias) * norm_scale + norm_shift) + residual
 * Each vector has a value for every column. Any part may be left zero. */
struct epilogue {
    const float *scale, *bias;
    enum function first;
    const float *norm_scale, *norm_shift;
    enum function last;
    struct matrix residual; /* may be the output */
};

/* A quantised row holds, for each CHUNK channels, this and then their integers. */
struct chunk_header {
    float scale;
    int32_t start;        /* of the integer sum: it cancels INT8_WEIGHT_ZERO */
    int32_t paired_start; /* the same for a tile that takes steps in pairs: see pairs.h */
};

struct panels {
    const char *data;
    size_t step; /* bytes from one panel to the next */
};

/* sums[r][o] = sum over taps j and k < depth of input[r, j][k] * weight[o][j][k].
 *
 * Row r of tap j starts at input + r * row_step + j * tap_step, so a convolution needs no copy.
 * Weights are [outputs / PANEL][taps * depth / n][PANEL][n], where n values fill 4 bytes.
 * Each chunk of each tap is summed from zero in order of k, and the chunks are added in order. */
struct product {
    vl_precision precision;
    const char *input;
    size_t row_step, tap_step; /* bytes */
    size_t taps, depth;
    struct panels panels;
    struct panels next_panels; /* those of the likely next product, to prefetch; or zero */
    struct matrix sums;        /* its rows have room for whole panels */
    bool continues;            /* they hold earlier chunks of the same product */

    const struct epilogue *epilogue; /* from `sums` to `output`; or NULL to stop at the sums */
    struct matrix output;
};

/* A gradient on its way back through a layer that took statistics of x:
 *     dx = gain * dy + slope * (x - centre) + offset
 * Each vector has a value for every column. Without `gain` it is 1. */
struct backflow {
    const float *gain, *slope, *centre, *offset;
    bool is_rectified; /* x came from a ReLU, so dx is 0 wherever x is */
};

/* Each column's weighted mean and variance, and the loss's gradients with respect to them. */
struct moments {
    const float *mean, *variance, *dmean, *dvariance;
};

/* One step of Adam, with g = clip * gradient + decay * value:
 *     mean = beta1 * mean + (1 - beta1) * g,  square likewise with beta2 and g^2
 *     value -= rate * mean / (sqrt(square) * root_gain + epsilon) */
struct adam_step {
    float clip, decay, rate, root_gain, epsilon;
    float mean_share, square_share; /* 1 - beta1 and 1 - beta2 */
};

/* What becomes of each score x before a softmax: x * scale + gate * bias. Either may be NULL. */
struct adjustment {
    const float *scale, *bias;
    float gate;
};

struct kernels {
    const char *isa;
    size_t tile_rows[VL_INT8 + 1]; /* a product is fastest on a multiple of these rows */

    void (*multiply)(const struct product *product);
    void (*finish)(struct matrix x, const struct epilogue *epilogue, struct matrix y);
    void (*rescale)(const float *x, size_t count, float factor, float *y);

    /* y = a + factor * b, for a multiple of PANEL values; y may be a or b. */
    void (*add)(const float *a, float factor, const float *b, size_t count, float *y);

    /* Hadamard transforms, not normalised, of a multiple of ROTATION values; y may be x. */
    void (*rotate)(const float *x, size_t count, float *y);

    /* Rotates each row, and writes quantised_size() bytes of integers within +-limit. Only the
     * table that wrote them can multiply int8 rows. */
    void (*quantise)(vl_precision precision, int limit, struct matrix x, char *rows);

    /* x / total as an int16 row, not rotated, for values in [0, 1] whose sum is `total`. Zeros fill
     * it to a multiple of INT16_DEPTH_MULTIPLE. */
    void (*quantise_shares)(const float *x, size_t count, float total, char *row);

    /* The int16 panels for such rows, with an output and a scale for each of x's columns, which are
     * a multiple of PANEL. */
    void (*quantise_columns)(struct matrix x, char *panels, float *scales);

    /* Each row less its mean, over sqrt(variance + epsilon); y may be x. */
    void (*standardise)(struct matrix x, float epsilon, struct matrix y);

    /* x becomes exp(x - max x), after the adjustment if there is one. Returns the sum. */
    float (*softmax_row)(float *x, size_t count, const struct adjustment *adjustment);

    /* Each column becomes its softmax. */
    void (*softmax_columns)(struct matrix x);

    /* For each column, the sum of weight * x; or with `centres`, of weight * (x - centre)^2.
     * Without weights.data, every weight is 1. */
    void (*sum_columns)(struct matrix x, struct matrix weights, const float *centres, float *sums);

    /* y[c][r] = x[r][c] */
    void (*transpose)(struct matrix x, struct matrix y);

    /* For each column, the sum of dy, and that of dy * (x - centre). */
    void (*correlate_columns)(struct matrix dy, struct matrix x, const float *centres, float *sums,
                              float *products);

    /* dx may be dy. */
    void (*propagate)(struct matrix dy, struct matrix x, const struct backflow *flow,
                      struct matrix dx);

    /* The gradient at y = function(x) becomes that at x, for a ReLU, TANH or SIGMOID. */
    void (*through_function)(enum function function, struct matrix y, struct matrix gradient);

    /* From the moments of x under `weights`, the softmax of some logits, back to dx. The weights
     * become the gradient of the logits. */
    void (*through_attention)(struct matrix x, const struct moments *moments, struct matrix weights,
                              struct matrix dx);

    /* For a multiple of PANEL values. */
    void (*adam)(const struct adam_step *step, const float *gradient, size_t count, float *mean,
                 float *square, float *values);

    /* Keeps the multipliers busy, for measuring the CPU. Returns the operations done. */
    double (*spin)(size_t rounds);
};

static inline size_t value_size(vl_precision precision)
{
    return precision == VL_FP32 ? 4 : precision == VL_INT16 ? 2 : 1;
}

static inline int input_limit(vl_precision precision)
{
    return precision == VL_INT8 ? INT8_INPUT_LIMIT : INT16_INPUT_LIMIT;
}

/* The bytes of a row of `count` channels, as a product reads it. */
static inline size_t quantised_size(vl_precision precision, size_t count)
{
    size_t headers = precision == VL_FP32 ? 0 : divide_up(count, CHUNK);
    return count * value_size(precision) + headers * sizeof(struct chunk_header);
}

/* Panels that lie end to end, with `depth` values for each output. */
static inline struct panels panels_of(const void *data, vl_precision precision, size_t depth)
{
    return (struct panels){data, depth * PANEL * value_size(precision)};
}

/* Where weight[output][k] lies among such panels, counted in values. */
static inline size_t panel_index(vl_precision precision, size_t depth, size_t output, size_t k)
{
    size_t n = 4 / value_size(precision);
    return output / PANEL * PANEL * depth + k / n * n * PANEL + output % PANEL * n + k % n;
}

/* The same epilogue for the part of an output that starts at (row, column). */
struct epilogue epilogue_from(struct epilogue epilogue, size_t row, size_t column);

/* The tables that this CPU can run, fastest first; NULL past the last. */
const struct kernels *kernels_available(size_t index);

/* NULL names the fastest. */
vl_status kernels_find(const char *isa, const struct kernels **kernels);

extern const struct kernels portable_kernels, avx2_kernels, avxvnni_kernels, avx512_kernels,
    avx512vnni_kernels, zen4_kernels, neon_kernels, dotprod_kernels;

#endif
