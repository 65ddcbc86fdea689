/* Rows of activations to integers. A Hadamard transform first spreads each outlier channel over
 * ROTATION channels, so that one scale suits them all. The weights get the same transform, which
 * leaves every product unchanged but for a factor of ROTATION. */
#ifndef NN_KERNELS_QUANTISE_H
#define NN_KERNELS_QUANTISE_H

#include "nn/kernels/pairs.h"

enum { ROTATION_VECS = ROTATION / LANES };

/* Butterflies at distances 1, 2, 4 ... 32: within the vectors first, then between them. */
INLINE void rotate_block(const float *x, vec block[ROTATION_VECS])
{
    static const float signs[][PANEL] = {{1, -1, 1, -1, 1, -1, 1, -1, 1, -1, 1, -1, 1, -1, 1, -1},
                                         {1, 1, -1, -1, 1, 1, -1, -1, 1, 1, -1, -1, 1, 1, -1, -1},
                                         {1, 1, 1, 1, -1, -1, -1, -1, 1, 1, 1, 1, -1, -1, -1, -1},
                                         {1, 1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1, -1, -1, -1}};
    UNROLL
    for (int i = 0; i < ROTATION_VECS; i++)
        block[i] = vec_load(x + (size_t)i * LANES);
    UNROLL
    for (int bit = 0, distance = 1; distance < LANES; bit++, distance *= 2) {
        UNROLL
        for (int i = 0; i < ROTATION_VECS; i++)
            block[i] = vec_fma(block[i], vec_load(signs[bit]), vec_swap(block[i], distance));
    }
    UNROLL
    for (int distance = 1; distance < ROTATION_VECS; distance *= 2) {
        UNROLL
        for (int i = 0; i < ROTATION_VECS; i++) {
            if (i & distance) {
                vec lower = block[i - distance], upper = block[i];
                block[i - distance] = lower + upper;
                block[i] = lower - upper;
            }
        }
    }
}

/* Returns the largest magnitude of the result. */
INLINE float rotate_and_measure(const float *x, size_t count, float *y)
{
    vec largest[PANEL_VECS] = {0};
    for (size_t first = 0; first < count; first += ROTATION) {
        vec block[ROTATION_VECS];
        rotate_block(x + first, block);
        UNROLL
        for (int i = 0; i < ROTATION_VECS; i++) {
            vec_store(y + first + (size_t)i * LANES, block[i]);
            largest[i % PANEL_VECS] = vec_max(vec_abs(block[i]), largest[i % PANEL_VECS]);
        }
    }
    return fold(largest, true);
}

static void rotate(const float *x, size_t count, float *y)
{
    rotate_and_measure(x, count, y);
}

static const float LEAST_RANGE = 0x1p-60F;

/* The floor only acts on a NaN, which must not become an integer out of range. */
INLINE ivec to_integers(vec x, vec factor, float floor)
{
    vec rounded = vec_max(vec_fma(x, factor, vec_set(ROUNDER)), vec_set(ROUNDER + floor));
    return vec_bits(rounded) - vec_bits(vec_set(ROUNDER));
}

/* A chunk of a row, on its way. */
struct pending {
    char *chunk;
    size_t count;
    float factor;
    struct chunk_header header;
};

INLINE void write_integers(vl_precision precision, const float *rotated, float limit,
                           struct pending *pending)
{
    const vec factor = vec_set(pending->factor);
    char *values = pending->chunk + sizeof(struct chunk_header);
    ivec total = ivec_set(0);
    for (size_t i = 0, count = pending->count; i < count; i += (size_t)4 * LANES) {
        ivec x[4];
        UNROLL
        for (size_t v = 0; v < 4; v++)
            x[v] = to_integers(vec_load(rotated + i + v * LANES), factor, -limit);
        if (precision == VL_INT8) {
            total += (x[0] + x[1]) + (x[2] + x[3]);
            ivec_store(values + i, ivec_narrow_int8(x[0], x[1], x[2], x[3]));
        } else {
            ivec_store(values + 2 * i, ivec_narrow_int16(x[0], x[1]));
            ivec_store(values + 2 * i + sizeof(ivec), ivec_narrow_int16(x[2], x[3]));
        }
    }
    if (precision == VL_INT8)
        pending->header.start = -INT8_WEIGHT_ZERO * (int32_t)uvec_total((uvec)total);
}

INLINE void write_header(vl_precision precision, const struct pending *pending)
{
    struct chunk_header header = pending->header;
    header.paired_start =
        pair_row(precision, pending->chunk + sizeof header, pending->count, header.start);
    memcpy(pending->chunk, &header, sizeof header);
}

/* A few chunks go through each stage together, so that none waits for its scale. */
INLINE void quantise_as(vl_precision precision, float limit, struct matrix x, char *rows)
{
    enum { TOGETHER = 4 };
    _Alignas(CACHE_LINE) float rotated[TOGETHER][CHUNK];
    for (size_t row = 0, first = 0; row < x.rows;) {
        struct pending pending[TOGETHER];
        size_t taken = 0;
        for (; taken < TOGETHER && row < x.rows; taken++) {
            const size_t count = min_size(CHUNK, x.columns - first);
            float range = rotate_and_measure(row_of(x, row) + first, count, rotated[taken]);
            range = range > LEAST_RANGE ? range : LEAST_RANGE;
            char *chunk = rows;
            pending[taken] =
                (struct pending){chunk, count, limit / range, {.scale = range / limit}};
            rows += quantised_size(precision, count);
            first = first + count < x.columns ? first + count : 0;
            row += first == 0;
        }
        for (size_t i = 0; i < taken; i++)
            write_integers(precision, rotated[i], limit, &pending[i]);
        for (size_t i = 0; i < taken; i++)
            write_header(precision, &pending[i]);
    }
}

static void quantise(vl_precision precision, int limit, struct matrix x, char *rows)
{
    if (precision == VL_INT8)
        quantise_as(VL_INT8, (float)limit, x, rows);
    else
        quantise_as(VL_INT16, (float)limit, x, rows);
}

/* ---- The two sides of attention's second product, which need no rotation ---- */

static void quantise_shares(const float *x, size_t count, float total, char *row)
{
    const float most = SHARES_TOTAL_LIMIT / total, factor = SHARE_LIMIT < most ? SHARE_LIMIT : most;
    for (size_t first = 0; first < count; first += CHUNK) {
        const size_t left = count - first;
        char *chunk = row + quantised_size(VL_INT16, first);
        struct pending pending = {chunk, min_size(CHUNK, round_up(left, INT16_DEPTH_MULTIPLE)),
                                  .header = {.scale = 1 / (factor * total)}};
        for (size_t i = 0; i < pending.count; i += (size_t)2 * LANES) {
            ivec shares[2];
            UNROLL
            for (size_t v = 0, at = i; v < 2; v++, at += LANES)
                shares[v] = at < left ? to_integers(vec_load_first(x + first + at, left - at, 0),
                                                    vec_set(factor), 0)
                                      : ivec_set(0);
            ivec_store(pending.chunk + sizeof pending.header + 2 * i,
                       ivec_narrow_int16(shares[0], shares[1]));
        }
        write_header(VL_INT16, &pending);
    }
}

static void quantise_columns(struct matrix x, char *panels, float *scales)
{
    enum { ROWS_AHEAD = 8 };
    for (size_t c = 0; c < x.columns; c += LANES)
        vec_store(scales + c, vec_set(LEAST_RANGE));
    for (size_t row = 0; row < x.rows; row++) {
        if (row + ROWS_AHEAD < x.rows)
            prefetch_matrix(slice_rows(x, row + ROWS_AHEAD, 1));
        for (size_t c = 0; c < x.columns; c += LANES)
            vec_store(scales + c,
                      vec_max(vec_abs(vec_load(row_of(x, row) + c)), vec_load(scales + c)));
    }
    const size_t depth = round_up(x.rows, INT16_DEPTH_MULTIPLE);
    const float limit = INT16_WEIGHT_LIMIT;
    for (size_t c = 0; c < x.columns; c += LANES) {
        const vec range = vec_load(scales + c), factor = limit / range;
        vec_store(scales + c, range / limit);
        for (size_t row = 0; row < depth; row += 2) {
            uvec pair[2];
            UNROLL
            for (size_t v = 0; v < 2; v++)
                pair[v] = (uvec)(row + v < x.rows
                                     ? to_integers(vec_load(row_of(x, row + v) + c), factor, -limit)
                                     : ivec_set(0));
            ivec_store(panels + 2 * panel_index(VL_INT16, depth, c, row),
                       (ivec)((pair[0] & 0xffff) | pair[1] << 16));
        }
    }
}

#endif
