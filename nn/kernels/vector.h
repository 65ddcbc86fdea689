/* What the kernels build on a header of nn/simd, which is included first. */
#ifndef NN_KERNELS_VECTOR_H
#define NN_KERNELS_VECTOR_H

#include "nn/kernels/kernels.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

/* Functions that take their sizes as constants, and whose loops must vanish into registers.
 * UNROLL_PANEL is for a loop over a panel's vectors. That may be a single turn, and GCC then
 * applies the count to the loop around it. */
#define INLINE static inline __attribute__((always_inline))
#define OUT_OF_LINE static __attribute__((noinline))
#ifdef __clang__
#pragma clang diagnostic ignored "-Wpass-failed" /* sanitised builds cannot unroll */
#define UNROLL _Pragma("clang loop unroll(full)")
#define UNROLL_PANEL UNROLL
#define NO_UNROLL _Pragma("clang loop unroll(disable)")
#else
#define UNROLL _Pragma("GCC unroll 64")
#define UNROLL_PANEL _Pragma("GCC unroll 4")
#define NO_UNROLL _Pragma("GCC unroll 1")
#endif

enum { PANEL_VECS = PANEL / LANES };

INLINE vec vec_load(const float *from)
{
    vec x;
    memcpy(&x, from, sizeof x);
    return x;
}

INLINE ivec ivec_load(const void *from)
{
    ivec x;
    memcpy(&x, from, sizeof x);
    return x;
}

INLINE void ivec_store(void *to, ivec x)
{
    memcpy(to, &x, sizeof x);
}

INLINE void vec_store(float *to, vec x)
{
    memcpy(to, &x, sizeof x);
}

/* The first `count` lanes, or all if there are more; the rest take `filler`. */
INLINE vec vec_load_first(const float *from, size_t count, float filler)
{
    if (count >= LANES)
        return vec_load(from);
#ifdef WITH_MASKS
    return vec_load_masked(from, count, filler);
#else
    float lanes[LANES];
    for (size_t i = 0; i < LANES; i++)
        lanes[i] = i < count ? from[i] : filler;
    return vec_load(lanes);
#endif
}

INLINE void vec_store_first(float *to, size_t count, vec x)
{
    if (count >= LANES) {
        vec_store(to, x);
        return;
    }
#ifdef WITH_MASKS
    vec_store_masked(to, count, x);
#else
    float lanes[LANES];
    vec_store(lanes, x);
    memcpy(to, lanes, count * sizeof *lanes);
#endif
}

INLINE ivec vec_bits(vec x)
{
    return ivec_load(&x);
}

INLINE vec vec_from_bits(ivec bits)
{
    vec x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

INLINE vec vec_abs(vec x)
{
    return vec_from_bits(vec_bits(x) & INT32_MAX);
}

/* A non-negative x with the sign of `source`. */
INLINE vec vec_with_sign(vec x, vec source)
{
    return vec_from_bits(vec_bits(x) | (vec_bits(source) & INT32_MIN));
}

INLINE float vec_first(vec x)
{
    float first;
    memcpy(&first, &x, sizeof first);
    return first;
}

/* Adding this rounds a float below 2^22 to an integer, ties to even, in the sum's low bits. */
static const float ROUNDER = 0x1.8p23F;

/* The sum or the maximum of 16 virtual lanes, folded 8, 4, 2, 1 on every ISA. */
INLINE float fold(vec lanes[PANEL_VECS], bool maximum)
{
    UNROLL
    for (int half = PANEL_VECS / 2; half >= 1; half /= 2) {
        UNROLL
        for (int i = 0; i < half; i++)
            lanes[i] = maximum ? vec_max(lanes[i], lanes[i + half]) : lanes[i] + lanes[i + half];
    }
    vec x = lanes[0];
    UNROLL
    for (int half = LANES / 2; half >= 1; half /= 2)
        x = maximum ? vec_max(x, vec_swap(x, half)) : x + vec_swap(x, half);
    return vec_first(x);
}

INLINE uint32_t uvec_total(uvec x)
{
    UNROLL
    for (int half = LANES / 2; half >= 1; half /= 2)
        x += (uvec)vec_bits(vec_swap(vec_from_bits((ivec)x), half));
    uint32_t first;
    memcpy(&first, &x, sizeof first);
    return first;
}

#endif
