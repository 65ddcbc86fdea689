/* The matrix product, in all three precisions. Lanes run across outputs, so each output is one
 * chain of sums whatever the vector width or the tile. */
#ifndef NN_KERNELS_MULTIPLY_H
#define NN_KERNELS_MULTIPLY_H

#include "nn/kernels/finish.h"
#include "nn/kernels/tile.h"

/* Each full tile is a function of its own, so that nothing else competes for its registers. */
OUT_OF_LINE void float_tile(const struct tile *tile)
{
    multiply_tile(tile, TILE_ROWS, TILE_VECS, VL_FP32);
}

OUT_OF_LINE void int16_tile(const struct tile *tile)
{
    multiply_tile(tile, TILE_ROWS_INT16, TILE_VECS, VL_INT16);
}

OUT_OF_LINE void int8_tile(const struct tile *tile)
{
    multiply_tile(tile, TILE_ROWS_INT8, TILE_VECS, VL_INT8);
}

/* Of three panels, as in the groups of a base model's positional convolution. */
enum { NARROW_PANELS = TILE_PANELS == 4 ? 3 : 0 };

OUT_OF_LINE void narrow_tile(const struct tile *tile, vl_precision precision)
{
    if (precision == VL_FP32)
        multiply_tile(tile, TILE_ROWS, NARROW_PANELS * PANEL_VECS, VL_FP32);
    else
        multiply_tile(tile, TILE_ROWS_INT16, NARROW_PANELS * PANEL_VECS, VL_INT16);
}

/* The sizes become constants, to get a loop of their own. */
INLINE void sized_tile(const struct tile *tile, int rows, size_t panels, vl_precision precision)
{
    const int full = full_rows(precision);
    UNROLL
    for (int count = 1; count <= full; count++) {
        if (count == rows && panels < TILE_PANELS)
            multiply_tile(tile, count, PANEL_VECS, precision);
        else if (count == rows && count < full)
            multiply_tile(tile, count, TILE_VECS, precision);
    }
}

/* One with fewer rows, or a single panel, at the edge of the output. */
OUT_OF_LINE void edge_tile(const struct tile *tile, int rows, size_t panels, vl_precision precision)
{
    if (precision == VL_FP32)
        sized_tile(tile, rows, panels, VL_FP32);
    else if (precision == VL_INT16)
        sized_tile(tile, rows, panels, VL_INT16);
    else
        sized_tile(tile, rows, panels, VL_INT8);
}

/* A few rows against all the panels. `tile` has the rows' input, and gets each place in turn: a
 * copy of it would have to wait for the fields just written. */
INLINE void multiply_strip(struct tile *tile, struct matrix sums, vl_precision precision)
{
    const char *const panels = tile->panels, *const later = tile->later.data;
    const uvec *const terms = tile->column_terms;
    const bool is_tall = (int)sums.rows == full_rows(precision);
    const size_t count = divide_up(sums.columns, PANEL);
    for (size_t i = 0, width; i < count; i += width) {
        const bool is_narrow = count - i == NARROW_PANELS && is_tall && precision != VL_INT8;
        width = count - i >= TILE_PANELS ? TILE_PANELS : is_narrow ? NARROW_PANELS : 1;
        tile->panels = panels + i * tile->panel_step;
        tile->sums = sums.data + i * PANEL;
        tile->column_terms = terms + (precision == VL_FP32 ? 0 : i);
        tile->later_input =
            tile->input + (full_rows(precision) + later_rows(precision, i)) * tile->row_step;
        tile->later.data = later + i * tile->later.step;
        if (is_narrow)
            narrow_tile(tile, precision);
        else if (!is_tall || width < TILE_PANELS)
            edge_tile(tile, (int)sums.rows, width, precision);
        else if (precision == VL_FP32)
            float_tile(tile);
        else if (precision == VL_INT16)
            int16_tile(tile);
        else
            int8_tile(tile);
    }
    tile->panels = panels;
    tile->column_terms = terms;
    tile->later.data = later;
}

/* The epilogue takes the sums while they are in cache, and finds its other rows there too. */
INLINE void last_strip(const struct product *product, struct tile *tile, size_t row, size_t height)
{
    struct matrix sums = slice_rows(product->sums, row, height),
                  output = slice_rows(product->output, row, height);
    const struct matrix *residual = &product->epilogue->residual;
    prefetch_matrix(output);
    if (residual->data && residual->data != product->output.data)
        prefetch_matrix(
            (struct matrix){row_of(*residual, row), output.rows, output.columns, residual->stride});
    multiply_strip(tile, sums, product->precision);
    finish_from(&sums, product->epilogue, row, &output);
}

/* One chunk, for all rows and panels. Its weights stay in the second-level cache while the rows
 * pass by, and the weights of the chunk that follows join them there. */
static void multiply_chunk(const struct product *product, struct tile tile, bool is_last)
{
    const struct matrix sums = product->sums;
    const size_t height = (size_t)full_rows(product->precision);
    tile.later = (struct panels){tile.panels + tile.steps * STEP, tile.panel_step};
    if (is_last && product->next_panels.data)
        tile.later = product->next_panels;
    if (!is_last || product->next_panels.data)
        tile.later_pace = divide_up((size_t)GROUP * STEP, divide_up(sums.rows, height));

    uvec terms[MOST_INTEGER_COLUMNS / PANEL];
    tile.column_terms = terms;
    for (size_t i = 0; HAS_PAIRS && sums.rows >= height && i * PANEL < sums.columns; i++) {
        if (product->precision == VL_INT16)
            terms[i] = pair_columns(VL_INT16, tile.panels + i * tile.panel_step, tile.steps);
        else if (product->precision == VL_INT8)
            terms[i] = pair_columns(VL_INT8, tile.panels + i * tile.panel_step, tile.steps);
    }

    for (size_t row = 0; row < sums.rows; row += height) {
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
                .stride = product->sums.stride,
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
