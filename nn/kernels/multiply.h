/* The matrix product, in all three precisions. Lanes run across outputs, so each output is one
 * chain of sums whatever the vector width or the tile. */
#ifndef NN_KERNELS_MULTIPLY_H
#define NN_KERNELS_MULTIPLY_H

#include "nn/kernels/finish.h"

enum {
    TILE_VECS = TILE_PANELS * PANEL_VECS,
    STEP = PANEL * 4, /* bytes of a panel for 4 of a row */
    GROUP = 8,        /* steps between prefetches */
    SHORT_ROWS = 6    /* the most that a tile has, unless it is full */
};

/* One chunk of a few rows, against one chunk of a few panels. */
struct tile {
    const char *input, *panels;
    size_t row_step, panel_step; /* bytes */
    size_t steps;                /* 4 bytes of each row at a time */
    float *sums;
    size_t stride;
    bool is_first; /* the sums hold nothing yet */

    /* For each of its panels, a tile fetches a later row and its share of later weights. */
    const char *later_input;
    struct panels later;
    size_t later_pace; /* bytes of those weights for each group of steps */
};

INLINE const void *weights_at(const struct tile *tile, size_t step, int v)
{
    return tile->panels + v / PANEL_VECS * tile->panel_step + step * STEP +
           v % PANEL_VECS * sizeof(vec);
}

/* The same, with a request that brings later weights into the first-level cache. */
INLINE const void *stream_weights(const struct tile *tile, size_t step, int v)
{
    if (STEPS_AHEAD > 0)
        __builtin_prefetch(weights_at(tile, step + STEPS_AHEAD, v));
    return weights_at(tile, step, v);
}

/* Prefetches cost least one at a time, among the multiplications. They may point anywhere. */
INLINE void next_group(struct tile *tile, int vecs)
{
    UNROLL
    for (int i = 0; i < vecs / PANEL_VECS; i++) {
        __builtin_prefetch(tile->later_input + i * tile->row_step, 0, 2);
        __builtin_prefetch(tile->later.data + i * tile->later.step, 0, 2);
    }
    tile->input += (size_t)GROUP * 4;
    tile->panels += (size_t)GROUP * STEP;
    tile->later_input += (size_t)GROUP * 4;
    tile->later.data += tile->later_pace;
}

INLINE void float_step(const struct tile *tile, size_t step, int rows, int vecs,
                       vec sums[][TILE_VECS])
{
    vec weights[TILE_VECS];
    UNROLL
    for (int v = 0; v < vecs; v++)
        weights[v] = vec_load(stream_weights(tile, step, v));
    UNROLL
    for (int r = 0; r < rows; r++) {
        vec input = vec_set(((const float *)(tile->input + r * tile->row_step))[step]);
        UNROLL
        for (int v = 0; v < vecs; v++)
            sums[r][v] = vec_dot(sums[r][v], input, weights[v]);
    }
}

INLINE void float_tile(struct tile tile, int rows, int vecs)
{
    vec sums[TILE_ROWS][TILE_VECS] = {0};
    for (size_t groups = tile.steps / GROUP; groups > 0; groups--) {
        UNROLL
        for (size_t step = 0; step < GROUP; step++)
            float_step(&tile, step, rows, vecs, sums);
        next_group(&tile, vecs);
    }
    for (size_t step = 0; step < tile.steps % GROUP; step++)
        float_step(&tile, step, rows, vecs, sums);
    UNROLL
    for (int r = 0; r < rows; r++) {
        UNROLL
        for (int v = 0; v < vecs; v++) {
            float *total = tile.sums + r * tile.stride + (size_t)v * LANES;
            vec_store(total, tile.is_first ? sums[r][v] : vec_load(total) + sums[r][v]);
        }
    }
}

INLINE struct chunk_header header_at(const struct tile *tile, int r)
{
    struct chunk_header header;
    memcpy(&header, tile->input + r * tile->row_step, sizeof header);
    return header;
}

INLINE ivec integers_at(const struct tile *tile, size_t step, int r)
{
    int32_t group;
    memcpy(&group, tile->input + r * tile->row_step + sizeof(struct chunk_header) + 4 * step, 4);
    return ivec_set(group);
}

INLINE void integer_step(const struct tile *tile, size_t step, int rows, int vecs,
                         vl_precision precision, ivec sums[][TILE_VECS])
{
    const size_t next = step + (precision == VL_INT8);
    ivec weights[TILE_VECS], next_weights[TILE_VECS];
    UNROLL
    for (int v = 0; v < vecs; v++) {
        weights[v] = ivec_load(stream_weights(tile, step, v));
        next_weights[v] = next == step ? weights[v] : ivec_load(stream_weights(tile, next, v));
    }
    UNROLL
    for (int r = 0; r < rows; r++) {
        ivec input = integers_at(tile, step, r), next_input = integers_at(tile, next, r);
        UNROLL
        for (int v = 0; v < vecs; v++)
            sums[r][v] = precision == VL_INT8 ? ivec_dot_int8(sums[r][v], weights[v], input,
                                                              next_weights[v], next_input)
                                              : ivec_dot_int16(sums[r][v], weights[v], input);
    }
}

_Static_assert(ROTATION % (4 * GROUP) == 0, "a quantised chunk is whole groups of steps");

INLINE void integer_tile(struct tile tile, int rows, int vecs, vl_precision precision)
{
    ivec sums[TILE_ROWS][TILE_VECS];
    UNROLL
    for (int r = 0; r < rows; r++) {
        UNROLL
        for (int v = 0; v < vecs; v++)
            sums[r][v] = ivec_set(header_at(&tile, r).start);
    }
    struct tile rest = tile;
    for (size_t groups = tile.steps / GROUP; groups > 0; groups--) {
        UNROLL
        for (size_t step = 0; step < GROUP; step += precision == VL_INT8 ? 2 : 1)
            integer_step(&rest, step, rows, vecs, precision, sums);
        next_group(&rest, vecs);
    }
    UNROLL
    for (int r = 0; r < rows; r++) {
        vec scale = vec_set(header_at(&tile, r).scale);
        UNROLL
        for (int v = 0; v < vecs; v++) {
            float *total = tile.sums + r * tile.stride + (size_t)v * LANES;
            vec before = tile.is_first ? vec_set(0) : vec_load(total);
            vec_store(total, vec_fma(vec_from_int(sums[r][v]), scale, before));
        }
    }
}

INLINE int full_rows(vl_precision precision)
{
    return precision == VL_FP32    ? TILE_ROWS
           : precision == VL_INT16 ? TILE_ROWS_INT16
                                   : TILE_ROWS_INT8;
}

/* Runs a tile, and moves it on to the next panels. */
INLINE void run_tile(struct tile *tile, int rows, int panels, vl_precision precision)
{
    UNROLL
    for (int i = 0; i < rows * panels; i++)
        __builtin_prefetch(tile->sums + i / panels * tile->stride + (size_t)(i % panels) * PANEL,
                           1);
    if (precision == VL_FP32)
        float_tile(*tile, rows, panels * PANEL_VECS);
    else
        integer_tile(*tile, rows, panels * PANEL_VECS, precision);
    tile->panels += panels * tile->panel_step;
    tile->sums += (size_t)panels * PANEL;
    tile->later_input += panels * tile->row_step;
    tile->later.data += panels * tile->later.step;
}

INLINE void strip_of(struct tile tile, int rows, size_t panels, vl_precision precision)
{
    if (rows > full_rows(precision))
        return;
    for (size_t i = 0; i < panels / TILE_PANELS; i++)
        run_tile(&tile, rows, TILE_PANELS, precision);
    for (size_t i = 0; i < panels % TILE_PANELS; i++)
        run_tile(&tile, rows, 1, precision);
}

/* A few rows against all the panels. The row count becomes a constant, to get a loop of its own. */
INLINE void any_strip(struct tile tile, struct matrix sums, vl_precision precision)
{
    _Static_assert(SHORT_ROWS <= 6, "a taller short tile needs more cases");
    const size_t panels = divide_up(sums.columns, PANEL);
    tile.sums = sums.data;
    tile.stride = sums.stride;
    if (full_rows(precision) > SHORT_ROWS && sums.rows > SHORT_ROWS)
        strip_of(tile, full_rows(precision), panels, precision);
    else if (sums.rows == 6)
        strip_of(tile, 6, panels, precision);
    else if (sums.rows == 5)
        strip_of(tile, 5, panels, precision);
    else if (sums.rows == 4)
        strip_of(tile, 4, panels, precision);
    else if (sums.rows == 3)
        strip_of(tile, 3, panels, precision);
    else if (sums.rows == 2)
        strip_of(tile, 2, panels, precision);
    else
        strip_of(tile, 1, panels, precision);
}

/* Out of line, so that the loops around it take none of its registers. */
static __attribute__((noinline)) void multiply_strip(const struct tile *chunk, struct matrix sums,
                                                     vl_precision precision)
{
    if (precision == VL_FP32)
        any_strip(*chunk, sums, VL_FP32);
    else if (precision == VL_INT16)
        any_strip(*chunk, sums, VL_INT16);
    else
        any_strip(*chunk, sums, VL_INT8);
}

/* The epilogue takes the sums while they are in cache, and finds its other rows there too. */
static void last_strip(const struct product *product, const struct tile *chunk, size_t row,
                       size_t height)
{
    struct matrix sums = slice_rows(product->sums, row, height),
                  output = slice_rows(product->output, row, height);
    struct epilogue epilogue = epilogue_from(*product->epilogue, row, 0);
    prefetch_matrix(output);
    if (epilogue.residual.data)
        prefetch_matrix((struct matrix){epilogue.residual.data, output.rows, output.columns,
                                        epilogue.residual.stride});
    multiply_strip(chunk, sums, product->precision);
    finish(sums, &epilogue, output);
}

/* One chunk, for all rows and panels. Its weights stay in the second-level cache while the rows
 * pass by, and the weights of the chunk that follows join them there. */
static void multiply_chunk(const struct product *product, struct tile tile, bool is_last)
{
    const struct matrix sums = product->sums;
    size_t height = (size_t)full_rows(product->precision);
    tile.later = (struct panels){tile.panels + tile.steps * STEP, tile.panel_step};
    if (is_last && product->next_panels.data)
        tile.later = product->next_panels;
    if (!is_last || product->next_panels.data)
        tile.later_pace = divide_up((size_t)GROUP * STEP, divide_up(sums.rows, height));

    for (size_t row = 0; row < sums.rows; row += height) {
        if (sums.rows - row < height)
            height = min_size(height, SHORT_ROWS);
        tile.later_input = tile.input + height * tile.row_step;
        if (is_last && product->epilogue)
            last_strip(product, &tile, row, height);
        else
            multiply_strip(&tile, slice_rows(sums, row, height), product->precision);
        tile.input += height * tile.row_step;
        tile.later.data += tile.steps / GROUP * tile.later_pace;
    }
}

static void multiply(const struct product *product)
{
    const vl_precision precision = product->precision;
    const size_t size = value_size(precision), depth = product->depth;
    for (size_t tap = 0; tap < product->taps; tap++) {
        for (size_t k = 0; k < depth; k += CHUNK) {
            struct tile chunk = {
                .input = product->input + tap * product->tap_step + quantised_size(precision, k),
                .panels = product->panels.data + (tap * depth + k) * PANEL * size,
                .row_step = product->row_step,
                .panel_step = product->panels.step,
                .steps = min_size(CHUNK, depth - k) * size / 4,
                .is_first = tap == 0 && k == 0 && !product->continues,
            };
            multiply_chunk(product, chunk, tap + 1 == product->taps && k + CHUNK >= depth);
        }
    }
}

/* As many independent multiply-adds as a tile has, with nothing to load. */
static double spin(size_t rounds)
{
    enum { CHAINS = TILE_ROWS * TILE_VECS };
    volatile float opaque = 0.5F;
    vec chains[CHAINS], half = vec_set(opaque);
    UNROLL
    for (int i = 0; i < CHAINS; i++)
        chains[i] = vec_set(opaque);
    for (size_t round = 0; round < rounds; round++) {
        UNROLL
        for (int i = 0; i < CHAINS; i++)
            chains[i] = vec_fma(chains[i], half, half);
    }
    UNROLL
    for (int i = 0; i < CHAINS; i++)
        half += chains[i];
    opaque = fold((vec[PANEL_VECS]){half}, false);
    return 2.0 * CHAINS * LANES * (double)rounds;
}

#endif
