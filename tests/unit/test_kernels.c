/* Every kernel of every ISA that this CPU has: the same bits as the portable one, close to a plain
 * computation in double, and no byte written outside its output. */
#include "base/pool.h"
#include "base/random.h"
#include "nn/layers/head.h"
#include "nn/layers/strassen.h"
#include "tests/unit/unit.h"
#include "weights/quantised.h"

#include <float.h>

/* Around the vector widths, the tile sizes and the chunk. */
static const size_t sizes[] = {1, 2, 3, 5, 7, 8, 13, 16, 17, 31, 33, 64, 70, 255, 257, 530};
static const float GUARD = -12345.0F;

static struct pool pool;
static uint64_t draws;

static size_t pick(size_t bound)
{
    return random_below(7, draws++, bound);
}

static size_t any_size(size_t most)
{
    size_t size = sizes[pick(COUNT_OF(sizes))];
    return size <= most ? size : any_size(most);
}

static float *noise(size_t count, double reach)
{
    float *values = POOL_NEW(&pool, float, count);
    assert_non_null(values);
    for (size_t i = 0; i < count; i++)
        values[i] = (float)(reach * (2 * random_unit(7, draws++) - 1));
    return values;
}

/* It ends with its last value, so that the address sanitiser sees a read past it. */
static struct matrix noise_matrix(size_t rows, size_t columns, double reach)
{
    size_t stride = columns + pick(3);
    return (struct matrix){noise((rows - 1) * stride + columns, reach), rows, columns, stride};
}

/* Guard values lie above, below and beside it. */
static struct matrix guarded(size_t rows, size_t columns)
{
    size_t stride = columns + PANEL + 1;
    float *values = noise((rows + 2) * stride, 0);
    for (size_t i = 0; i < (rows + 2) * stride; i++)
        values[i] = GUARD;
    return (struct matrix){values + stride, rows, columns, stride};
}

static struct matrix guarded_copy(struct matrix x)
{
    struct matrix y = guarded(x.rows, x.columns);
    for (size_t row = 0; row < x.rows; row++)
        memcpy(row_of(y, row), row_of(x, row), x.columns * sizeof(float));
    return y;
}

typedef struct matrix kernel_call(const struct kernels *kernels, const void *arguments);

/* Returns the guarded result on which all the ISAs agree. */
static struct matrix agreed(kernel_call *call, const void *arguments)
{
    struct matrix y = call(&portable_kernels, arguments);
    const float *whole = y.data - y.stride;
    for (size_t row = 0; row < y.rows + 2; row++)
        for (size_t c = row == 0 || row > y.rows ? 0 : y.columns; c < y.stride; c++)
            assert_true(whole[row * y.stride + c] == GUARD);
    for (size_t i = 0; kernels_available(i) != &portable_kernels; i++) {
        struct matrix other = call(kernels_available(i), arguments);
        if (memcmp(other.data - y.stride, whole, (y.rows + 2) * y.stride * sizeof(float)) != 0)
            fail_msg("%s differs on %zu x %zu", kernels_available(i)->isa, y.rows, y.columns);
    }
    return y;
}

static int release(__attribute__((unused)) void **state)
{
    pool_free(&pool);
    return 0;
}

/* ---- Products ---- */

struct product_case {
    struct matrix x;
    struct linear layer;
    const float *weights; /* [outputs][taps][inputs] */
    size_t rows, stride, dilation;
};

static struct matrix call_multiply(const struct kernels *kernels, const void *arguments)
{
    const struct product_case *c = arguments;
    const struct linear *layer = &c->layer;
    const char *input = (const char *)c->x.data;
    size_t row_size = c->x.stride * sizeof(float), padded = round_up(layer->outputs, PANEL);
    if (layer->precision != VL_FP32) {
        row_size = quantised_size(layer->precision, layer->inputs);
        char *rows = pool_alloc(&pool, c->x.rows, row_size);
        kernels->quantise(layer->precision, input_limit(layer->precision), c->x, rows);
        input = rows;
    }
    struct epilogue epilogue = {.scale = layer->scale};
    struct product product = {
        .precision = layer->precision,
        .input = input,
        .row_step = c->stride * row_size,
        .tap_step = c->dilation * row_size,
        .taps = layer->taps,
        .depth = layer->inputs,
        .panels = panels_of(layer->panels, layer->precision, layer->taps * layer->inputs),
        .sums = {noise(c->rows * padded, 1), c->rows, layer->outputs, padded},
        .epilogue = &epilogue,
        .output = guarded(c->rows, layer->outputs),
    };
    kernels->multiply(&product);
    return product.output;
}

static void pack(struct product_case *c, vl_precision precision)
{
    struct linear *layer = &c->layer;
    size_t depth = layer->taps * layer->inputs, padded = round_up(layer->outputs, PANEL);
    float *panels = noise(padded * depth, 0);
    for (size_t i = 0; i < layer->outputs * depth; i++)
        panels[panel_index(VL_FP32, depth, i / depth, i % depth)] = c->weights[i];
    layer->panels = panels;
    if (precision == VL_FP32)
        return;
    void *integers = pool_alloc(&pool, padded * depth, value_size(precision));
    float *scales = noise(padded, 0);
    quantise_weights(layer, precision, integers, scales);
    layer->precision = precision;
    layer->panels = integers;
    layer->scale = scales;
}

/* Each error is measured against the product of the two operands' lengths. */
static void check_product(kernel_call *call, const struct product_case *c, double tolerance)
{
    const struct linear *layer = &c->layer;
    struct matrix y = agreed(call, c);
    for (size_t i = 0; i < y.rows * y.columns; i++) {
        size_t row = i / y.columns, output = i % y.columns, depth = layer->taps * layer->inputs;
        double sum = 0, inputs = 0, weights = 0;
        for (size_t k = 0; k < depth; k++) {
            double x =
                row_of(c->x, row * c->stride + k / layer->inputs * c->dilation)[k % layer->inputs];
            double weight = c->weights[output * depth + k];
            sum += x * weight;
            inputs += x * x;
            weights += weight * weight;
        }
        assert_near(row_of(y, row)[output], sum, tolerance * sqrt(inputs * weights));
    }
}

static void check_products(vl_precision precision, double tolerance)
{
    for (size_t i = 0; i < 52; i++) { /* every height of tile, in each width */
        const size_t rows = 1 + i / 2;
        struct product_case c = {.rows = rows, .stride = 1 + pick(2), .dilation = 1 + pick(3)};
        size_t inputs = precision == VL_FP32 ? any_size(530) : ROTATION * (1 + pick(6));
        c.layer = (struct linear){NULL, i % 2 ? any_size(33) : 97 + i % 4 * 8, inputs,
                                  .taps = 1 + pick(3) / 2 * 2};
        c.x = noise_matrix((rows - 1) * c.stride + (c.layer.taps - 1) * c.dilation + 1, inputs, 3);
        c.x.data[0] = 500; /* an outlier */
        c.weights = noise(c.layer.outputs * c.layer.taps * inputs, 1);
        pack(&c, precision);
        check_product(call_multiply, &c, tolerance);
    }
}

TEST(float_products)
{
    check_products(VL_FP32, 4 * FLT_EPSILON);
}

struct strassen_case {
    struct product_case product;
    struct matrix before; /* the residual, which is added in place */
    int threads;
};

struct product_run {
    const struct product_case *product;
    struct matrix y;
};

static void run_strassen(struct pass *pass, void *argument)
{
    const struct product_run *run = argument;
    const struct linear *layer = &run->product->layer;
    strassen(pass, layer->panels, run->product->x,
             (struct epilogue){.bias = layer->bias, .residual = run->y}, run->y);
}

static struct matrix call_strassen(const struct kernels *kernels, const void *arguments)
{
    const struct strassen_case *c = arguments;
    struct pass pass = {kernels, .threads = kernels == &portable_kernels ? 1 : c->threads};
    struct product_run run = {&c->product, guarded_copy(c->before)};
    assert_ok(pass_run(&pass, run_strassen, &run));
    pass_free(&pass);
    return run.y;
}

/* Small whole numbers make every sum exact, whatever its order; noise then compares the bits. */
TEST(strassen_on_any_threads)
{
    const size_t shapes[][4] = {/* rows, inputs, outputs, threads */
                                {1, 512, 32, 1},    {17, 1024, 96, 2}, {34, 512, 288, 1},
                                {19, 1536, 160, 5}, {13, 768, 64, 2},  {771, 512, 32, 3}};
    for (size_t i = 0; i < 2 * COUNT_OF(shapes); i++) {
        const size_t rows = shapes[i / 2][0], inputs = shapes[i / 2][1], outputs = shapes[i / 2][2];
        const bool is_exact = i % 2;
        struct matrix x = noise_matrix(rows, inputs, 8);
        float *weights = noise(outputs * inputs, 8), *bias = noise(outputs, 1);
        for (size_t j = 0; is_exact && j < (rows - 1) * x.stride + inputs; j++)
            x.data[j] = rintf(x.data[j]);
        for (size_t j = 0; is_exact && j < outputs * inputs; j++)
            weights[j] = rintf(weights[j]);
        struct strassen_case c = {{x,
                                   {.outputs = outputs, .inputs = inputs, .taps = 1, .bias = bias},
                                   .weights = weights},
                                  noise_matrix(rows, outputs, 1),
                                  (int)shapes[i / 2][3]};
        pack(&c.product, VL_FP32);

        struct matrix y = agreed(call_strassen, &c);
        for (size_t j = 0; j < rows * outputs; j++) {
            size_t row = j / outputs, output = j % outputs;
            double sum = 0, size = 0;
            for (size_t k = 0; k < inputs; k++) {
                double term = (double)row_of(x, row)[k] * weights[output * inputs + k];
                sum += term;
                size += fabs(term);
            }
            assert_near(row_of(y, row)[output],
                        (float)sum + bias[output] + row_of(c.before, row)[output],
                        is_exact ? 0 : 8 * FLT_EPSILON * size);
        }
    }
}

/* Rounding to n levels a side leaves errors of about 1 / n of the largest value, which average
 * out over at least 64 terms. */
TEST(int16_products)
{
    check_products(VL_INT16, 1.0 / INT16_WEIGHT_LIMIT);
}

TEST(int8_products)
{
    check_products(VL_INT8, 1.0 / INT8_WEIGHT_LIMIT);
}

/* One channel in each rotation makes every integer as large as it can be, and of one sign. */
TEST(integer_sums_hold_at_their_limits)
{
    enum { INPUTS = 4 * CHUNK, ROWS = 13, OUTPUTS = 5 * PANEL }; /* full tiles, and edges */
    for (int i = 0; i < 8; i++) {
        struct product_case c = {
            noise_matrix(ROWS, INPUTS, 0), {NULL, OUTPUTS, INPUTS, .taps = 1}, .rows = ROWS};
        float *weights = noise((size_t)OUTPUTS * INPUTS, 0);
        for (size_t k = 0; k < (size_t)ROWS * INPUTS; k += ROTATION)
            row_of(c.x, k / INPUTS)[k % INPUTS] = i & 1 ? 1e20F : -1e20F;
        for (size_t k = 0; k < (size_t)OUTPUTS * INPUTS; k += ROTATION)
            weights[k] = i & 2 ? 3 : -3;
        c.weights = weights;
        pack(&c, i & 4 ? VL_INT8 : VL_INT16);
        check_product(call_multiply, &c, 4 * FLT_EPSILON);
    }
}

/* a * b + c lies a hair off midway between two floats, where rounding twice goes wrong. */
TEST(multiply_adds_round_once)
{
    float x[] = {1 + 0x1p-23F, 1 + 0x1p-20F}, weights[] = {1, 0x1p-24F - 0x1p-44F};
    struct product_case c = {{x, 1, 2, 2}, {NULL, 1, 2, .taps = 1}, weights, .rows = 1};
    pack(&c, VL_FP32);
    assert_true(agreed(call_multiply, &c).data[0] == 1 + 0x1p-23F);
}

static void run_convolution(struct pass *pass, void *argument)
{
    const struct product_run *run = argument;
    const struct product_case *c = run->product;
    convolve(pass, &c->layer, c->x, c->stride, c->dilation, PLAIN, run->y);
}

static struct matrix call_convolve(const struct kernels *kernels, const void *arguments)
{
    const struct product_case *c = arguments;
    struct pass pass = {kernels,
                        .threads = kernels == &portable_kernels ? 1 : 2 + (int)c->rows % 3};
    struct product_run run = {c, guarded(c->rows, c->layer.outputs)};
    assert_ok(pass_run(&pass, run_convolution, &run));
    pass_free(&pass);
    return run.y;
}

static struct product_case polyphase_case(size_t rows, size_t inputs, size_t outputs, double reach)
{
    return (struct product_case){noise_matrix(2 * rows + 1, inputs, reach),
                                 {NULL, outputs, inputs, .taps = 3},
                                 .rows = rows,
                                 .stride = 2,
                                 .dilation = 1};
}

TEST(polyphase_on_any_threads)
{
    const size_t shapes[][3] = {/* rows, inputs, outputs */
                                {1, 64, 16},
                                {2, 320, 48},
                                {17, 64, 144},
                                {36, 128, 64},
                                {611, 64, 16}};
    for (size_t i = 0; i < 2 * COUNT_OF(shapes); i++) {
        const size_t *shape = shapes[i / 2];
        struct product_case c = polyphase_case(shape[0], shape[1], shape[2], 3);
        c.weights = noise(3 * shape[1] * shape[2], 1);
        pack(&c, i % 2 ? VL_INT16 : VL_FP32);
        check_product(call_convolve, &c, i % 2 ? 1.0 / INT16_WEIGHT_LIMIT : 4 * FLT_EPSILON);
    }
}

/* The two outer taps' weights are as large as they can be, and so is their sum. */
TEST(polyphase_holds_at_its_limits)
{
    enum { OUTPUTS = 4 * PANEL };
    struct product_case c = polyphase_case(12, CHUNK, OUTPUTS, 0);
    float *weights = noise((size_t)3 * CHUNK * OUTPUTS, 0);
    for (size_t k = 0; k < c.x.rows * CHUNK; k += ROTATION)
        row_of(c.x, k / CHUNK)[k % CHUNK] = 5;
    for (size_t k = 0; k < (size_t)3 * CHUNK * OUTPUTS; k += ROTATION)
        weights[k] = -3;
    c.weights = weights;
    pack(&c, VL_INT16);
    check_product(call_convolve, &c, 4 * FLT_EPSILON);
}

/* ---- Attention ---- */

struct head_case {
    vl_precision precision;
    struct matrix queries, keys, values, y;
};

static void run_head(struct pass *pass, void *argument)
{
    const struct head_case *c = argument;
    const struct head head = new_head(pass, c->precision, c->keys.rows, c->keys.columns);
    if (pass->is_rehearsal)
        return;
    assert_int_equal(head.precision, c->precision);
    float totals[QUERY_BLOCK];
    pack_head(&head, c->keys, c->values);
    score_queries(&head, c->queries);
    for (size_t i = 0; i < c->queries.rows; i++)
        totals[i] = pass->kernels->softmax_row(row_of(head.scores, i), head.frames,
                                               &(struct adjustment){.scale = head.key_scales});
    mix_values(&head, totals, c->y);
}

static struct matrix call_head(const struct kernels *kernels, const void *arguments)
{
    struct head_case c = *(const struct head_case *)arguments;
    struct pass pass = {kernels, .threads = 1};
    c.y = guarded(c.queries.rows, c.queries.columns);
    assert_ok(pass_run(&pass, run_head, &c));
    pass_free(&pass);
    return c.y;
}

/* For values within +-1. */
static void check_head(const struct head_case *c, double tolerance)
{
    const struct matrix y = agreed(call_head, c);
    double *shares = POOL_NEW(&pool, double, c->keys.rows);
    assert_non_null(shares);
    for (size_t i = 0; i < y.rows; i++) {
        double total = 0;
        for (size_t j = 0; j < c->keys.rows; j++) {
            double score = 0;
            for (size_t k = 0; k < y.columns; k++)
                score += (double)row_of(c->queries, i)[k] * row_of(c->keys, j)[k];
            total += shares[j] = exp(score / sqrt((double)y.columns));
        }
        for (size_t k = 0; k < y.columns; k++) {
            double sum = 0;
            for (size_t j = 0; j < c->keys.rows; j++)
                sum += shares[j] * row_of(c->values, j)[k];
            assert_near(row_of(y, i)[k], sum / total, tolerance);
        }
    }
}

/* In int16 a value is rounded by half a level of 2047. Rounding these queries and keys gives a
 * score a deviation of 0.7 such levels, and the bound allows for 3.5 deviations. */
TEST(attention_heads_of_any_length)
{
    for (size_t i = 0; i < 2 * COUNT_OF(sizes); i++) {
        const size_t frames = sizes[i / 2], width = i % 2 ? ROTATION * (1 + pick(2)) : any_size(70);
        const struct head_case c = {
            i % 2 ? VL_INT16 : VL_FP32, noise_matrix(any_size(13), width, 2),
            noise_matrix(frames, width, 2), .values = noise_matrix(frames, width, 1)};
        check_head(&c, i % 2 ? 3.0 / INT16_WEIGHT_LIMIT : 8 * FLT_EPSILON);
    }
}

/* Every rotated query and key, every share and every value is as large as it can be. One key has
 * the other sign, so a score that overflowed would show. */
TEST(attention_holds_at_its_limits)
{
    enum { WIDTH = 2 * ROTATION };
    for (size_t frames = 2; frames < 600; frames = frames * 4 + 1) {
        const struct head_case c = {VL_INT16, noise_matrix(6, WIDTH, 0),
                                    noise_matrix(frames, WIDTH, 0),
                                    .values = noise_matrix(frames, WIDTH, 0)};
        for (size_t k = 0; k < WIDTH; k++) {
            for (size_t i = 0; i < c.queries.rows; i++)
                row_of(c.queries, i)[k] = k % ROTATION ? 0 : 9;
            for (size_t j = 0; j < frames; j++) {
                row_of(c.keys, j)[k] = k % ROTATION ? 0 : j ? 9 : -9;
                row_of(c.values, j)[k] = (j == 0) == k % 2 ? 1 : -1;
            }
        }
        check_head(&c, 1.0 / INT16_WEIGHT_LIMIT);
    }
}

/* ---- Element by element ---- */

struct finish_case {
    struct matrix x;
    struct epilogue epilogue;
};

static struct matrix call_finish(const struct kernels *kernels, const void *arguments)
{
    const struct finish_case *c = arguments;
    struct matrix y = guarded(c->x.rows, c->x.columns);
    kernels->finish(c->x, &c->epilogue, y);
    return y;
}

static double exactly(enum function function, double x)
{
    const double values[] = {[IDENTITY] = x,
                             [RELU] = fmax(x, 0),
                             [LEAKY_RELU] = fmax(x, x / 100),
                             [GELU] = x * erfc(-x / sqrt(2)) / 2,
                             [TANH] = tanh(x),
                             [SIGMOID] = 1 / (1 + exp(-x)),
                             [EXP] = exp(x),
                             [LOG] = log(x)};
    return values[function];
}

static double scaled(double x, const float *scale, const float *shift, size_t column)
{
    return x * (scale ? scale[column] : 1) + (shift ? shift[column] : 0);
}

TEST(epilogues_with_any_parts)
{
    for (unsigned parts = 0; parts < 64; parts++) {
        size_t rows = any_size(5), columns = any_size(70);
        struct finish_case c = {noise_matrix(rows, columns, 2),
                                {.first = pick(SIGMOID + 1), .last = pick(SIGMOID + 1)}};
        struct epilogue *e = &c.epilogue;
        const float **vectors[] = {&e->scale, &e->bias, &e->norm_scale, &e->norm_shift};
        for (size_t i = 0; i < COUNT_OF(vectors); i++)
            *vectors[i] = parts >> i & 1 ? noise(columns, 1) : NULL;
        if (parts & 16)
            e->residual = noise_matrix(rows, columns, 1);

        struct matrix y = agreed(call_finish, &c);
        for (size_t i = 0; i < rows * columns; i++) {
            size_t row = i / columns, column = i % columns;
            double x =
                exactly(e->first, scaled(row_of(c.x, row)[column], e->scale, e->bias, column));
            x = exactly(e->last, scaled(x, e->norm_scale, e->norm_shift, column));
            x += e->residual.data ? row_of(e->residual, row)[column] : 0;
            assert_near(row_of(y, row)[column], x, 8 * FLT_EPSILON);
        }
    }
}

/* Floats of every exponent, and the range where the functions bend. */
TEST(functions_over_their_domains)
{
    enum { COUNT = 6000 };
    for (enum function function = RELU; function <= LOG; function++) {
        struct finish_case c = {noise_matrix(1, COUNT, 9), {.first = function}};
        for (size_t i = 0; i < COUNT; i++) {
            float x = i % 2 ? c.x.data[i] : ldexpf(c.x.data[i], (int)pick(264) - 140);
            x = i < 2 ? copysignf(0, (float)i - 1) : x;
            c.x.data[i] = function == EXP   ? -fabsf(x)
                          : function == LOG ? fmaxf(fabsf(x), FLT_MIN)
                                            : x;
        }
        struct matrix y = agreed(call_finish, &c);
        for (size_t i = 0; i < COUNT; i++) {
            double x = c.x.data[i], expected = exactly(function, x);
            double scale = function == GELU ? fabs(x) : fabs(expected);
            assert_near(y.data[i], expected,
                        2 * FLT_EPSILON * scale + 0x1p-60 * 1.01 +
                            (function == GELU ? 0x1p-57 : 0));
        }
    }
}

static struct matrix call_rotate(const struct kernels *kernels, const void *arguments)
{
    const struct matrix *x = arguments;
    struct matrix y = guarded(1, x->columns);
    kernels->rotate(x->data, x->columns, y.data);
    return y;
}

TEST(rotation_is_a_hadamard_transform)
{
    struct matrix x = noise_matrix(1, 3 * ROTATION, 1), y = agreed(call_rotate, &x);
    for (unsigned i = 0; i < x.columns; i++) {
        double sum = 0;
        for (unsigned j = 0; j < ROTATION; j++)
            sum += x.data[i / ROTATION * ROTATION + j] * (__builtin_parity(i & j) ? -1.0 : 1.0);
        assert_near(y.data[i], sum, ROTATION * FLT_EPSILON);
    }
}

/* ---- Reductions ---- */

struct reduction_case {
    struct matrix x, other;
    const float *centres;
};

static struct matrix call_standardise(const struct kernels *kernels, const void *arguments)
{
    const struct matrix *x = arguments;
    struct matrix y = guarded(x->rows, x->columns);
    kernels->standardise(*x, 0.01F, y);
    return y;
}

TEST(standardising_survives_a_large_mean)
{
    for (size_t size = 0; size < COUNT_OF(sizes); size++) {
        const struct matrix x = noise_matrix(1 + size % 6, sizes[size], 1);
        const double offset = size % 2 ? 1000 : 1;
        for (size_t i = 0; i < (x.rows - 1) * x.stride + x.columns; i++)
            x.data[i] += (float)offset;
        const struct matrix y = agreed(call_standardise, &x);
        for (size_t row = 0; row < x.rows; row++) {
            const float *values = row_of(x, row);
            double mean = 0, variance = 0;
            for (size_t i = 0; i < x.columns; i++)
                mean += values[i] / (double)x.columns;
            for (size_t i = 0; i < x.columns; i++)
                variance += pow(values[i] - mean, 2) / (double)x.columns;
            double deviation = sqrt(variance + 0.01);
            for (size_t i = 0; i < x.columns; i++)
                assert_near(row_of(y, row)[i], (values[i] - mean) / deviation,
                            4 * FLT_EPSILON * offset / deviation);
        }
    }
}

static struct matrix call_softmax_row(const struct kernels *kernels, const void *arguments)
{
    const struct reduction_case *c = arguments;
    struct matrix y = guarded_copy(c->x);
    const struct adjustment adjustment = {.bias = c->other.data, .gate = 1.5F};
    kernels->rescale(y.data, y.columns, 1 / kernels->softmax_row(y.data, y.columns, &adjustment),
                     y.data);
    return y;
}

static struct matrix call_softmax_columns(const struct kernels *kernels, const void *arguments)
{
    struct matrix y = guarded_copy(*(const struct matrix *)arguments);
    kernels->softmax_columns(y);
    return y;
}

static void check_softmax(const float *x, size_t x_step, const float *bias, const float *y,
                          size_t y_step, size_t count)
{
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += exp(x[i * x_step] + (bias ? 1.5 * bias[i] : 0));
    for (size_t i = 0; i < count; i++) {
        double expected = exp(x[i * x_step] + (bias ? 1.5 * bias[i] : 0)) / total;
        assert_near(y[i * y_step], expected,
                    128 * FLT_EPSILON * expected + 0x1p-59); /* |x| is up to 128 */
    }
}

TEST(softmax_along_rows_and_columns)
{
    for (size_t i = 0; i < 2 * COUNT_OF(sizes); i++) {
        struct reduction_case c = {.x = noise_matrix(1, sizes[i / 2], i % 3 ? 4 : 100)};
        if (i % 2)
            c.other = noise_matrix(1, c.x.columns, 2);
        check_softmax(c.x.data, 1, c.other.data, agreed(call_softmax_row, &c).data, 1, c.x.columns);

        struct matrix x = noise_matrix(any_size(33), sizes[i / 2], i % 3 ? 4 : 100);
        struct matrix y = agreed(call_softmax_columns, &x);
        for (size_t column = 0; column < x.columns; column++)
            check_softmax(x.data + column, x.stride, NULL, y.data + column, y.stride, x.rows);
    }
}

static struct matrix call_sum_columns(const struct kernels *kernels, const void *arguments)
{
    const struct reduction_case *c = arguments;
    struct matrix y = guarded(1, c->x.columns);
    kernels->sum_columns(c->x, c->other, c->centres, y.data);
    return y;
}

TEST(column_sums_of_all_four_kinds)
{
    for (size_t i = 0; i < 4 * COUNT_OF(sizes); i++) {
        size_t rows = sizes[i / 4], columns = any_size(33);
        struct reduction_case c = {noise_matrix(rows, columns, 1),
                                   .centres = i & 1 ? noise(columns, 1) : NULL};
        if (i & 2)
            c.other = noise_matrix(rows, columns, 1);
        struct matrix y = agreed(call_sum_columns, &c);
        for (size_t column = 0; column < columns; column++) {
            double sum = 0, size = 0;
            for (size_t row = 0; row < rows; row++) {
                double x = row_of(c.x, row)[column],
                       term = c.centres ? pow(x - c.centres[column], 2) : x;
                term *= c.other.data ? row_of(c.other, row)[column] : 1;
                sum += term;
                size += fabs(term);
            }
            assert_near(y.data[column], sum, 4 * FLT_EPSILON * size);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(float_products),
        cmocka_unit_test(strassen_on_any_threads),
        cmocka_unit_test(int16_products),
        cmocka_unit_test(int8_products),
        cmocka_unit_test(integer_sums_hold_at_their_limits),
        cmocka_unit_test(multiply_adds_round_once),
        cmocka_unit_test(polyphase_on_any_threads),
        cmocka_unit_test(polyphase_holds_at_its_limits),
        cmocka_unit_test(attention_heads_of_any_length),
        cmocka_unit_test(attention_holds_at_its_limits),
        cmocka_unit_test(epilogues_with_any_parts),
        cmocka_unit_test(functions_over_their_domains),
        cmocka_unit_test(rotation_is_a_hadamard_transform),
        cmocka_unit_test(standardising_survives_a_large_mean),
        cmocka_unit_test(softmax_along_rows_and_columns),
        cmocka_unit_test(column_sums_of_all_four_kinds),
    };
    return cmocka_run_group_tests(tests, NULL, release);
}
