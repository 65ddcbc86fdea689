/* Rows of activations to integers. A Hadamard transform first spreads each outlier channel over
 * ROTATION channels, so that one scale suits them all. The weights get the same transform, which
 * leaves every product unchanged but for a factor of ROTATION. */
#ifndef NN_KERNELS_QUANTISE_H
#define NN_KERNELS_QUANTISE_H

#include "nn/kernels/vector.h"

enum { ROTATION_VECS = ROTATION / LANES };

/* Butterflies at distances 1, 2, 4 ... 32: within the vectors first, then between them. */
INLINE void rotate_block(const float *x, vec block[ROTATION_VECS])
{
    static const int32_t numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    UNROLL
    for (int i = 0; i < ROTATION_VECS; i++) {
        block[i] = vec_load(x + (size_t)i * LANES);
        UNROLL
        for (int distance = 1; distance < LANES; distance *= 2) {
            ivec is_upper = -(ivec_load(numbers) & distance) & INT32_MIN;
            block[i] = vec_swap(block[i], distance) + vec_from_bits(vec_bits(block[i]) ^ is_upper);
        }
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

static void rotate(const float *x, size_t count, float *y)
{
    for (size_t first = 0; first < count; first += ROTATION) {
        vec block[ROTATION_VECS];
        rotate_block(x + first, block);
        UNROLL
        for (int i = 0; i < ROTATION_VECS; i++)
            vec_store(y + first + (size_t)i * LANES, block[i]);
    }
}

static float largest_magnitude(const float *x, size_t count)
{
    vec largest[PANEL_VECS] = {0};
    for (size_t first = 0; first < count; first += PANEL) {
        UNROLL_PANEL
        for (int v = 0; v < PANEL_VECS; v++)
            largest[v] = vec_max(vec_abs(vec_load(x + first + (size_t)v * LANES)), largest[v]);
    }
    return fold(largest, true);
}

INLINE void quantise_chunk(vl_precision precision, const float *x, size_t count, char *chunk)
{
    float rotated[CHUNK];
    rotate(x, count, rotated);
    const float limit = precision == VL_INT8 ? INT8_INPUT_LIMIT : INT16_INPUT_LIMIT;
    float largest = largest_magnitude(rotated, count);
    largest = largest > 0x1p-60F ? largest : 0x1p-60F;

    vec factor = vec_set(limit / largest);
    ivec total = ivec_set(0);
    char *values = chunk + sizeof(struct chunk_header);
    for (size_t i = 0; i < count; i += LANES) {
        /* The floor only acts on a NaN, which must not become an integer out of range. */
        vec rounded = vec_max(vec_fma(vec_load(rotated + i), factor, vec_set(ROUNDER)),
                              vec_set(ROUNDER - limit));
        ivec integers = vec_bits(rounded) - vec_bits(vec_set(ROUNDER));
        total += integers;
        if (precision == VL_INT8)
            ivec_store_int8(values + i, integers);
        else
            ivec_store_int16(values + 2 * i, integers);
    }
    struct chunk_header header = {largest / limit, 0};
    if (precision == VL_INT8)
        header.start =
            -INT8_WEIGHT_ZERO * (int32_t)fold((vec[PANEL_VECS]){vec_from_int(total)}, false);
    memcpy(chunk, &header, sizeof header);
}

static void quantise(vl_precision precision, const float *x, size_t count, char *row)
{
    for (size_t first = 0; first < count; first += CHUNK) {
        char *chunk = row + quantised_size(precision, first);
        if (precision == VL_INT8)
            quantise_chunk(VL_INT8, x + first, min_size(CHUNK, count - first), chunk);
        else
            quantise_chunk(VL_INT16, x + first, min_size(CHUNK, count - first), chunk);
    }
}

#endif
