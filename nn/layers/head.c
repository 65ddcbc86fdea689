#include "nn/layers/head.h"

#include <math.h>
#include <string.h>

enum { KEY_BLOCK = MOST_INTEGER_COLUMNS, ROWS_AHEAD = 8 };

/* Keys take the queries' range in int16, so only this many products fit in 31 bits. */
enum { MOST_INTEGER_WIDTH = 128 };

static size_t mixing_depth(const struct head *head)
{
    return head->precision == VL_FP32 ? head->frames : round_up(head->frames, INT16_DEPTH_MULTIPLE);
}

struct head new_head(struct pass *pass, vl_precision precision, size_t frames, size_t width)
{
    const bool is_integer =
        precision != VL_FP32 && width % ROTATION == 0 && width <= MOST_INTEGER_WIDTH;
    struct head head = {pass->kernels, is_integer ? VL_INT16 : VL_FP32, frames, .width = width};
    const size_t size = value_size(head.precision), depth = mixing_depth(&head);
    head.keys = new_bytes(pass, round_up(frames, PANEL) * width * size);
    head.values = new_bytes(pass, depth * round_up(width, PANEL) * size);
    head.scores = new_matrix(pass, QUERY_BLOCK, frames);
    head.mixed = new_matrix(pass, QUERY_BLOCK, width);
    if (is_integer) {
        head.key_scales = new_matrix(pass, 1, frames).data;
        head.value_scales = new_matrix(pass, 1, width).data;
        head.rows = new_bytes(pass, QUERY_BLOCK * quantised_size(VL_INT16, max_size(depth, width)));
    }
    return head;
}

/* A panel of keys, as the weights of a layer with an output for each frame. */
static void pack_keys(const struct head *head, struct matrix keys, size_t first)
{
    const float scale = 1 / sqrtf((float)head->width);
    const size_t steps = head->width * value_size(head->precision) / sizeof(float);
    struct matrix panel = {(float *)head->keys + first * steps, steps, PANEL, PANEL};
    if (keys.rows < PANEL)
        memset(panel.data, 0, steps * PANEL * sizeof(float));
    if (head->precision == VL_FP32) {
        head->kernels->transpose(keys, panel);
        head->kernels->rescale(panel.data, steps * PANEL, scale, panel.data);
        return;
    }
    /* A step of two int16 moves as one float. */
    const size_t header = sizeof(struct chunk_header) / sizeof(float);
    const struct matrix rows = {(float *)head->rows, keys.rows, header + steps, header + steps};
    head->kernels->quantise(VL_INT16, INT16_INPUT_LIMIT, keys, head->rows);
    head->kernels->transpose(slice_columns(rows, header, steps), panel);
    for (size_t i = 0; i < keys.rows; i++)
        head->key_scales[first + i] =
            ((const struct chunk_header *)row_of(rows, i))->scale * (scale / ROTATION);
}

/* As the weights of a layer with an input for each frame. */
static void pack_float_values(struct matrix values, float *panels)
{
    for (size_t frame = 0; frame < values.rows; frame++) {
        if (frame + ROWS_AHEAD < values.rows)
            prefetch_matrix(slice_rows(values, frame + ROWS_AHEAD, 1));
        for (size_t c = 0; c < values.columns; c += PANEL) {
            float *lanes = panels + panel_index(VL_FP32, values.rows, c, frame);
            const float *value = row_of(values, frame) + c;
            if (c + PANEL <= values.columns) {
                memcpy(lanes, value, PANEL * sizeof(float));
            } else {
                memset(lanes, 0, PANEL * sizeof(float));
                memcpy(lanes, value, (values.columns - c) * sizeof(float));
            }
        }
    }
}

void pack_head(const struct head *head, struct matrix keys, struct matrix values)
{
    for (size_t first = 0; first < keys.rows; first += PANEL) {
        if (first + PANEL < keys.rows)
            prefetch_matrix(slice_rows(keys, first + PANEL, PANEL));
        pack_keys(head, slice_rows(keys, first, PANEL), first);
    }
    if (head->precision == VL_FP32)
        pack_float_values(values, (float *)head->values);
    else
        head->kernels->quantise_columns(values, head->values, head->value_scales);
}

/* Of x as it is in fp32, and of head->rows in int16. */
static struct product product_of(const struct head *head, struct matrix x, size_t depth)
{
    const bool is_float = head->precision == VL_FP32;
    return (struct product){
        .precision = head->precision,
        .input = is_float ? (const char *)x.data : head->rows,
        .row_step = is_float ? x.stride * sizeof(float) : quantised_size(VL_INT16, depth),
        .taps = 1,
        .depth = depth,
    };
}

void score_queries(const struct head *head, struct matrix queries)
{
    struct product product = product_of(head, queries, head->width);
    if (head->precision != VL_FP32)
        head->kernels->quantise(VL_INT16, INT16_INPUT_LIMIT, queries, head->rows);
    for (size_t key = 0; key < head->frames; key += KEY_BLOCK) {
        product.panels = panels_of(head->keys + key * head->width * value_size(head->precision),
                                   head->precision, head->width);
        product.sums = slice_columns(slice_rows(head->scores, 0, queries.rows), key, KEY_BLOCK);
        head->kernels->multiply(&product);
    }
}

void mix_values(const struct head *head, const float *totals, struct matrix y)
{
    struct product product = product_of(head, head->scores, mixing_depth(head));
    product.panels = panels_of(head->values, head->precision, product.depth);
    product.sums = slice_rows(head->mixed, 0, y.rows);
    if (head->precision == VL_FP32) {
        head->kernels->multiply(&product);
        for (size_t i = 0; i < y.rows; i++)
            head->kernels->rescale(row_of(head->mixed, i), head->width, 1 / totals[i],
                                   row_of(y, i));
        return;
    }
    for (size_t i = 0; i < y.rows; i++)
        head->kernels->quantise_shares(row_of(head->scores, i), head->frames, totals[i],
                                       head->rows + i * product.row_step);
    const struct epilogue scales = {.scale = head->value_scales};
    product.epilogue = &scales;
    product.output = y;
    head->kernels->multiply(&product);
}
