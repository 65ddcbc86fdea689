/* Vectors of one lane, in plain C. This file defines what each operation means; the headers
 * beside it give the same bits from wider registers. The C operators work on all three types. */
#ifndef NN_SIMD_PORTABLE_H
#define NN_SIMD_PORTABLE_H

#include <math.h>
#include <stdint.h>
#include <string.h>

typedef float vec;
typedef int32_t ivec;
typedef uint32_t uvec; /* for sums and shifts that wrap */

/* The tile of a matrix product that is kept in registers: rows by panels of 16 columns. */
enum { LANES = 1, TILE_ROWS = 1, TILE_ROWS_INT16 = 1, TILE_ROWS_INT8 = 1, TILE_PANELS = 1 };

/* The steps in one turn of a tile's loop, and how many steps ahead it prefetches its own weights;
 * 0 leaves that to the CPU. */
enum { STEPS_UNROLLED = 2, STEPS_AHEAD = 0 };

static inline vec vec_set(float x)
{
    return x;
}

static inline ivec ivec_set(int32_t x)
{
    return x;
}

/* a * b + c, rounded once. */
static inline vec vec_fma(vec a, vec b, vec c)
{
#ifndef FP_FAST_FMAF
    /* The product is exact in double. Rounding the sum twice can only go wrong when the first
     * rounding lands midway between two floats, or among the subnormal ones. */
    double sum = (double)a * b + c;
    uint64_t bits;
    memcpy(&bits, &sum, sizeof bits);
    if ((bits & 0x1fffffff) != 0x10000000 && (fabs(sum) >= 0x1p-126 || sum == 0))
        return (float)sum;
#endif
    return fmaf(a, b, c);
}

/* a < b ? then : otherwise */
static inline vec vec_if_less(vec a, vec b, vec then, vec otherwise)
{
    return a < b ? then : otherwise;
}

/* b where they are equal or unordered, so that zeros keep a definite sign. */
static inline vec vec_max(vec a, vec b)
{
    return a > b ? a : b;
}

/* Correctly rounded, never an estimate. */
static inline vec vec_sqrt(vec x)
{
    return sqrtf(x);
}

static inline vec vec_from_int(ivec x)
{
    return (float)x;
}

/* Lane i takes lane i ^ distance, for a power of two below LANES. */
static inline vec vec_swap(vec x, int distance)
{
    (void)distance;
    return x;
}

/* The lanes of a and then of b as int16, which they must fit. */
static inline ivec ivec_narrow_int16(ivec a, ivec b)
{
    return (ivec)(((uvec)a & 0xffff) | (uvec)b << 16);
}

/* Likewise as int8. */
static inline ivec ivec_narrow_int8(ivec a, ivec b, ivec c, ivec d)
{
    return (ivec)(((uvec)a & 0xff) | ((uvec)b & 0xff) << 8 | ((uvec)c & 0xff) << 16 |
                  (uvec)d << 24);
}

/* vec_fma, for a sum that a long loop keeps in a register. */
static inline vec vec_dot(vec sum, vec a, vec b)
{
    return vec_fma(a, b, sum);
}

/* sum + the dot product of the two int16 in each lane of a and b. */
static inline ivec ivec_dot_int16(ivec sum, ivec a, ivec b)
{
    return sum + (int16_t)a * (int16_t)b + (a >> 16) * (b >> 16);
}

/* sum + the dot products of the four bytes in each lane of u0 and s0, and of u1 and s1.
 * u is in [0, 127] and s in [-64, 64], so that four products fit in 16 bits. */
static inline ivec ivec_dot_int8(ivec sum, ivec u0, ivec s0, ivec u1, ivec s1)
{
    for (int shift = 0; shift < 32; shift += 8)
        sum += (uint8_t)(u0 >> shift) * (int8_t)(s0 >> shift) +
               (uint8_t)(u1 >> shift) * (int8_t)(s1 >> shift);
    return sum;
}

#endif
