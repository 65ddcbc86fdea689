/* The innermost loop of the matrix product. Its sums stay in registers, and it holds as few other
 * instructions as it can: a core that runs two threads gives each only two a cycle. */
#ifndef NN_KERNELS_TILE_H
#define NN_KERNELS_TILE_H

#include "nn/kernels/pairs.h"

enum {
    TILE_VECS = TILE_PANELS * PANEL_VECS,
    STEP = PANEL * 4, /* bytes of a panel for 4 of a row */
    ROWS_PER_POINTER = TILE_ROWS > 6 ? 4 : 3
};

_Static_assert(TILE_ROWS >= TILE_ROWS_INT16 && TILE_ROWS >= TILE_ROWS_INT8, "it sizes the arrays");
_Static_assert(GROUP % STEPS_UNROLLED == 0 && STEPS_UNROLLED % 2 == 0,
               "steps may go two at a time");
_Static_assert(ROTATION % (4 * GROUP) == 0, "a quantised chunk is whole groups of steps");

/* One chunk of a few rows, against one chunk of a few panels. */
struct tile {
    const char *input, *panels;
    size_t row_step, panel_step; /* bytes */
    size_t steps;                /* 4 bytes of each row at a time */
    float *sums;
    size_t stride;
    bool is_first;            /* the sums hold nothing yet */
    const uvec *column_terms; /* of pairs.h, for each panel */

    /* For each of its panels, a tile fetches its share of later rows and of later weights. */
    const char *later_input;
    struct panels later;
    size_t later_pace; /* bytes of those weights for each group of steps */
};

/* A tile's place. Every address is a pointer plus an offset, which takes few registers. */
struct cursor {
    const char *rows[TILE_ROWS]; /* only every ROWS_PER_POINTER-th is set */
    const char *panels;
    size_t row_offsets[ROWS_PER_POINTER], panel_offsets[TILE_PANELS];
};

/* Hides a value's past from the compiler, which would otherwise work out every address ahead of
 * the loop, and run out of registers. It emits nothing. */
#define CONCEAL(value) __asm__("" : "+r"(value))

/* By no steps, it only conceals the addresses afresh. */
INLINE void advance(struct cursor *at, int rows, size_t steps)
{
    UNROLL
    for (int r = 0; r < rows; r += ROWS_PER_POINTER) {
        at->rows[r] += 4 * steps;
        CONCEAL(at->rows[r]);
    }
    UNROLL
    for (int r = 1; r < ROWS_PER_POINTER; r++)
        if (r < rows)
            CONCEAL(at->row_offsets[r]);
    UNROLL
    for (int i = 1; i < TILE_PANELS; i++)
        CONCEAL(at->panel_offsets[i]);
    at->panels += steps * STEP;
    CONCEAL(at->panels);
}

INLINE struct cursor first_step(const struct tile *tile, int rows, vl_precision precision)
{
    const size_t header = precision == VL_FP32 ? 0 : sizeof(struct chunk_header);
    struct cursor at = {.panels = tile->panels};
    UNROLL
    for (int r = 0; r < rows; r += ROWS_PER_POINTER)
        at.rows[r] = tile->input + header + r * tile->row_step;
    UNROLL
    for (int r = 1; r < ROWS_PER_POINTER; r++)
        at.row_offsets[r] = r * tile->row_step;
    UNROLL
    for (int i = 1; i < TILE_PANELS; i++)
        at.panel_offsets[i] = i * tile->panel_step;
    return at;
}

INLINE const void *input_at(const struct cursor *at, size_t step, int r)
{
    return at->rows[r - r % ROWS_PER_POINTER] + at->row_offsets[r % ROWS_PER_POINTER] + 4 * step;
}

INLINE const void *weights_at(const struct cursor *at, size_t step, int v)
{
    return at->panels + at->panel_offsets[v / PANEL_VECS] + step * STEP +
           v % PANEL_VECS * sizeof(vec);
}

/* A tile uses one of the two. */
struct sums {
    vec floats[TILE_ROWS][TILE_VECS];
    ivec integers[TILE_ROWS][TILE_VECS];
};

INLINE void float_step(const struct cursor *at, size_t step, int rows, int vecs, struct sums *sums)
{
    vec weights[TILE_VECS];
    UNROLL
    for (int v = 0; v < vecs; v++)
        weights[v] = vec_load(weights_at(at, step, v));
    UNROLL
    for (int r = 0; r < rows; r++) {
        vec input = vec_set(*(const float *)input_at(at, step, r));
        UNROLL
        for (int v = 0; v < vecs; v++)
            sums->floats[r][v] = vec_dot(sums->floats[r][v], input, weights[v]);
    }
}

INLINE ivec integers_at(const struct cursor *at, size_t step, int r)
{
    int32_t group;
    memcpy(&group, input_at(at, step, r), sizeof group);
    return ivec_set(group);
}

INLINE void integer_step(const struct cursor *at, size_t step, int rows, int vecs,
                         vl_precision precision, struct sums *sums)
{
    ivec weights[TILE_VECS];
    UNROLL
    for (int v = 0; v < vecs; v++)
        weights[v] = ivec_load(weights_at(at, step, v));
    UNROLL
    for (int r = 0; r < rows; r++) {
        ivec input = without_offset(precision, integers_at(at, step, r), step);
        UNROLL
        for (int v = 0; v < vecs; v++)
            sums->integers[r][v] = dot_one(precision, sums->integers[r][v], weights[v], input);
    }
}

/* This step and the next. */
INLINE void double_step(const struct cursor *at, size_t step, int rows, int vecs,
                        vl_precision precision, struct sums *sums)
{
    ivec weights[TILE_VECS], next_weights[TILE_VECS];
    UNROLL
    for (int v = 0; v < vecs; v++) {
        weights[v] = ivec_load(weights_at(at, step, v));
        next_weights[v] = ivec_load(weights_at(at, step + 1, v));
    }
    UNROLL
    for (int r = 0; r < rows; r++) {
        ivec input = integers_at(at, step, r), next_input = integers_at(at, step + 1, r);
        UNROLL
        for (int v = 0; v < vecs; v++)
            sums->integers[r][v] = dot_two(precision, sums->integers[r][v], weights[v], input,
                                           next_weights[v], next_input);
    }
}

INLINE int full_rows(vl_precision precision)
{
    return precision == VL_FP32    ? TILE_ROWS
           : precision == VL_INT16 ? TILE_ROWS_INT16
                                   : TILE_ROWS_INT8;
}

/* Not at the edges: a product of fewer rows would not repay its columns' terms. */
INLINE bool takes_pairs(int rows, int vecs, vl_precision precision)
{
    return HAS_PAIRS && precision != VL_FP32 && rows == full_rows(precision) && vecs > 1;
}

INLINE void take_steps(struct cursor *at, size_t count, int rows, int vecs, vl_precision precision,
                       struct sums *sums)
{
    UNROLL
    for (size_t step = 0; step < count; step++) {
        UNROLL
        for (int v = 0; v < vecs; v++)
            if (STEPS_AHEAD > 0)
                __builtin_prefetch(weights_at(at, step + STEPS_AHEAD, v));
        advance(at, rows, 0);
        if (precision == VL_FP32)
            float_step(at, step, rows, vecs, sums);
        else if (!goes_in_twos(precision, takes_pairs(rows, vecs, precision), step))
            integer_step(at, step, rows, vecs, precision, sums);
        else if (step % 2 == 0)
            double_step(at, step, rows, vecs, precision, sums);
        advance(at, rows, step + 1 < count ? 0 : count);
    }
}

INLINE void take_group(struct cursor *at, int rows, int vecs, vl_precision precision,
                       struct sums *sums)
{
    if ((HAS_PAIRS && precision == VL_INT8) || takes_pairs(rows, vecs, precision)) {
        take_steps(at, GROUP, rows, vecs, precision, sums); /* its steps differ */
        return;
    }
    NO_UNROLL
    for (size_t step = 0; step < GROUP; step += STEPS_UNROLLED)
        take_steps(at, STEPS_UNROLLED, rows, vecs, precision, sums);
}

/* The rows that so many panels fetch. Floats may come from far: there four panels, which the
 * narrowest blocks have, fetch a whole strip. */
INLINE size_t later_rows(vl_precision precision, size_t panels)
{
    return precision == VL_FP32 ? divide_up(TILE_ROWS * panels, 4) : panels;
}

/* Prefetches cost least a few at a time, among the multiplications. They may point anywhere. */
INLINE void fetch_for_later(const struct tile *tile, size_t group, int vecs, vl_precision precision)
{
    const char *input = tile->later_input + group * GROUP * 4,
               *weights = tile->later.data + group * tile->later_pace;
    UNROLL
    for (size_t r = 0; r < later_rows(precision, vecs / PANEL_VECS); r++)
        __builtin_prefetch(input + r * tile->row_step, 0, 2);
    UNROLL
    for (int i = 0; i < vecs / PANEL_VECS; i++) {
        __builtin_prefetch(weights + i * tile->later.step, 0, 2);
        __builtin_prefetch(weights + i * tile->later.step + tile->later_pace / 2, 0, 2);
    }
}

INLINE struct chunk_header header_at(const struct tile *tile, int r)
{
    struct chunk_header header;
    memcpy(&header, tile->input + r * tile->row_step, sizeof header);
    return header;
}

INLINE void start_sums(const struct tile *tile, int rows, int vecs, vl_precision precision,
                       struct sums *sums)
{
    float *totals = tile->sums;
    UNROLL
    for (int r = 0; r < rows; r++, totals += tile->stride) {
        CONCEAL(totals);
        UNROLL
        for (int v = 0; v < vecs; v++) {
            if (v % PANEL_VECS == 0)
                __builtin_prefetch(totals + (size_t)v * LANES, 1);
            if (precision == VL_FP32)
                sums->floats[r][v] = vec_set(0);
            else if (takes_pairs(rows, vecs, precision))
                sums->integers[r][v] =
                    (ivec)((uint32_t)header_at(tile, r).paired_start - tile->column_terms[v]);
            else
                sums->integers[r][v] = ivec_set(header_at(tile, r).start);
        }
    }
}

INLINE void store_sums(const struct tile *tile, int rows, int vecs, vl_precision precision,
                       bool is_first, const struct sums *sums)
{
    float *totals = tile->sums;
    const size_t stride = tile->stride;
    UNROLL
    for (int r = 0; r < rows; r++, totals += stride) {
        CONCEAL(totals);
        vec scale = vec_set(precision == VL_FP32 ? 1 : header_at(tile, r).scale);
        UNROLL
        for (int v = 0; v < vecs; v++) {
            float *total = totals + (size_t)v * LANES;
            vec before = is_first ? vec_set(0) : vec_load(total);
            if (precision == VL_FP32)
                vec_store(total, is_first ? sums->floats[r][v] : before + sums->floats[r][v]);
            else
                vec_store(total, vec_fma(vec_from_int(sums->integers[r][v]), scale, before));
        }
    }
}

INLINE void multiply_tile(const struct tile *tile, int rows, int vecs, vl_precision precision)
{
    struct sums sums;
    struct cursor at = first_step(tile, rows, precision);
    start_sums(tile, rows, vecs, precision, &sums);
    for (size_t group = 0; group < tile->steps / GROUP; group++) {
        take_group(&at, rows, vecs, precision, &sums);
        fetch_for_later(tile, group, vecs, precision);
    }
    for (size_t step = 0; precision == VL_FP32 && step < tile->steps % GROUP; step++)
        take_steps(&at, 1, rows, vecs, precision, &sums);
    if (tile->is_first)
        store_sums(tile, rows, vecs, precision, true, &sums);
    else
        store_sums(tile, rows, vecs, precision, false, &sums);
}

#endif
