/* The matrix product, in all three precisions. Lanes run across outputs, so each output is one
 * chain of sums whatever the vector width or the tile. */
#ifndef NN_KERNELS_MULTIPLY_H
#define NN_KERNELS_MULTIPLY_H

#include "nn/kernels/finish.h"

enum {
    TILE_VECS = TILE_PANELS * PANEL_VECS,
    STEP = PANEL * 4 /* bytes of a panel for 4 of a row */
};

/* One chunk of a few rows, against one chunk of a few panels. */
struct tile {
    const char *input, *panels;
    size_t row_step, panel_step; /* bytes */
    size_t steps;                /* 4 bytes of each row at a time */
    float *sums;
    size_t stride;
    bool is_first; /* the sums hold nothing yet */
};

INLINE const void *weights_at(const struct tile *tile, size_t step, int v)
{
    return tile->panels + v / PANEL_VECS * tile->panel_step + step * STEP +
           v % PANEL_VECS * sizeof(vec);
}

INLINE void float_tile(const struct tile *tile, int rows, int vecs)
{
    vec sums[TILE_ROWS][TILE_VECS] = {0};
#pragma GCC unroll 4
    for (size_t step = 0; step < tile->steps; step++) {
        vec weights[TILE_VECS];
        UNROLL
        for (int v = 0; v < vecs; v++)
            weights[v] = vec_load(weights_at(tile, step, v));
        UNROLL
        for (int r = 0; r < rows; r++) {
            vec input = vec_set(((const float *)(tile->input + r * tile->row_step))[step]);
            UNROLL
            for (int v = 0; v < vecs; v++)
                sums[r][v] = vec_fma(input, weights[v], sums[r][v]);
        }
    }
    UNROLL
    for (int r = 0; r < rows; r++) {
        UNROLL
        for (int v = 0; v < vecs; v++) {
            float *total = tile->sums + r * tile->stride + (size_t)v * LANES;
            vec_store(total, tile->is_first ? sums[r][v] : vec_load(total) + sums[r][v]);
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

INLINE void integer_tile(const struct tile *tile, int rows, int vecs, vl_precision precision)
{
    const int pace = precision == VL_INT8 ? 2 : 1;
    ivec sums[TILE_ROWS][TILE_VECS];
    UNROLL
    for (int r = 0; r < rows; r++) {
        UNROLL
        for (int v = 0; v < vecs; v++)
            sums[r][v] = ivec_set(header_at(tile, r).start);
    }
#pragma GCC unroll 4
    for (size_t step = 0; step < tile->steps; step += pace) {
        ivec weights[TILE_VECS], next_weights[TILE_VECS];
        UNROLL
        for (int v = 0; v < vecs; v++) {
            weights[v] = ivec_load(weights_at(tile, step, v));
            next_weights[v] = ivec_load(weights_at(tile, step + pace - 1, v));
        }
        UNROLL
        for (int r = 0; r < rows; r++) {
            ivec input = integers_at(tile, step, r), next = integers_at(tile, step + pace - 1, r);
            UNROLL
            for (int v = 0; v < vecs; v++)
                sums[r][v] = precision == VL_INT8 ? ivec_dot_int8(sums[r][v], weights[v], input,
                                                                  next_weights[v], next)
                                                  : ivec_dot_int16(sums[r][v], weights[v], input);
        }
    }
    UNROLL
    for (int r = 0; r < rows; r++) {
        vec scale = vec_set(header_at(tile, r).scale);
        UNROLL
        for (int v = 0; v < vecs; v++) {
            float *total = tile->sums + r * tile->stride + (size_t)v * LANES;
            vec before = tile->is_first ? vec_set(0) : vec_load(total);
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

INLINE void tile_of(const struct tile *tile, int rows, int panels, vl_precision precision)
{
    if (rows > full_rows(precision))
        return;
    if (precision == VL_FP32)
        float_tile(tile, rows, panels * PANEL_VECS);
    else
        integer_tile(tile, rows, panels * PANEL_VECS, precision);
}

/* Turns the row count into a constant, so that each count gets its own loop. */
INLINE void any_tile(const struct tile *tile, size_t rows, int panels, vl_precision precision)
{
    _Static_assert(TILE_ROWS <= 6, "a taller tile needs more cases");
    if (rows == 6)
        tile_of(tile, 6, panels, precision);
    else if (rows == 5)
        tile_of(tile, 5, panels, precision);
    else if (rows == 4)
        tile_of(tile, 4, panels, precision);
    else if (rows == 3)
        tile_of(tile, 3, panels, precision);
    else if (rows == 2)
        tile_of(tile, 2, panels, precision);
    else
        tile_of(tile, 1, panels, precision);
}

INLINE void prefetch(const void *from, size_t bytes)
{
    for (size_t offset = 0; offset < bytes; offset += CACHE_LINE)
        __builtin_prefetch((const char *)from + offset, 0, 2);
}

/* A row's part of a chunk, and its sums: too short for the processor to see the next one coming. */
INLINE void prefetch_row(const struct product *product, const struct tile *chunk, size_t row)
{
    prefetch(chunk->input + row * chunk->row_step, chunk->steps * 4);
    prefetch(row_of(product->sums, row), product->sums.columns * sizeof(float));
}

/* One chunk, for all rows and panels. Its weights stay in the second-level cache while the rows
 * pass by, and each tile fetches its share of the weights of the chunk that follows. */
INLINE void multiply_chunk(const struct product *product, struct tile chunk, bool is_last,
                           vl_precision precision)
{
    struct matrix sums = product->sums;
    const size_t height = (size_t)full_rows(precision), panels = divide_up(sums.columns, PANEL);
    const char *ahead = is_last ? product->next_panels : chunk.panels + chunk.steps * STEP;
    size_t share = ahead ? divide_up(chunk.steps, divide_up(sums.rows, height)) * STEP : 0;

    for (size_t row = 0, fetched = 0; row < sums.rows; row += height, fetched += share) {
        size_t rows = min_size(height, sums.rows - row);
        struct tile tile = chunk;
        tile.input += row * tile.row_step;
        for (size_t panel = 0, width; panel < panels; panel += width) {
            width = panels - panel >= TILE_PANELS ? TILE_PANELS : 1;
            tile.panels = chunk.panels + panel * tile.panel_step;
            tile.sums = row_of(sums, row) + panel * PANEL;
            for (size_t i = panel; share && i < panel + width; i++)
                prefetch(ahead + i * tile.panel_step + fetched, share);
            for (size_t r = panel; r < height && row + height + r < sums.rows; r += panels)
                prefetch_row(product, &chunk, row + height + r);
            if (width == TILE_PANELS)
                any_tile(&tile, rows, TILE_PANELS, precision);
            else
                any_tile(&tile, rows, 1, precision);
        }
        if (is_last && product->epilogue) {
            struct epilogue epilogue = epilogue_from(*product->epilogue, row, 0);
            finish(slice_rows(sums, row, rows), &epilogue, slice_rows(product->output, row, rows));
        }
    }
}

INLINE void multiply_in(const struct product *product, vl_precision precision)
{
    const size_t size = value_size(precision), depth = product->depth;
    for (size_t tap = 0; tap < product->taps; tap++) {
        for (size_t k = 0; k < depth; k += CHUNK) {
            struct tile chunk = {
                .input = product->input + tap * product->tap_step + quantised_size(precision, k),
                .panels = product->panels + (tap * depth + k) * PANEL * size,
                .row_step = product->row_step,
                .panel_step = product->taps * depth * PANEL * size,
                .steps = min_size(CHUNK, depth - k) * size / 4,
                .stride = product->sums.stride,
                .is_first = tap == 0 && k == 0,
            };
            multiply_chunk(product, chunk, tap + 1 == product->taps && k + CHUNK >= depth,
                           precision);
        }
    }
}

static void multiply(const struct product *product)
{
    if (product->precision == VL_FP32)
        multiply_in(product, VL_FP32);
    else if (product->precision == VL_INT16)
        multiply_in(product, VL_INT16);
    else
        multiply_in(product, VL_INT8);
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
