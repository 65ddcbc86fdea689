/* Winograd's inner product, for a CPU whose adders would idle while it multiplies integers:
 *
 *     x0 w0 + x1 w1 = (w0 + x1) (w1 + x0) - x0 x1 - w0 w1
 *
 * Two steps then take one multiplication and two additions. The sum of x0 x1 belongs to a row and
 * that of w0 w1 to a column, so each is found once. Sums may wrap on the way, but the result is
 * exact and changes no bit. In int8 the factors must be an unsigned byte and a signed one, so a row
 * is stored with 64 added to x1 and taken from x0.
 *
 * A header of nn/simd asks for it by defining PAIRED_STEPS: a bit for each step of a GROUP that is
 * half of such a pair. The other steps keep the multipliers as busy as the adders. */
#ifndef NN_KERNELS_PAIRS_H
#define NN_KERNELS_PAIRS_H

#include "nn/kernels/vector.h"

enum { GROUP = 16 }; /* steps of 4 bytes: a cache line of a row */

#ifdef PAIRED_STEPS
enum { HAS_PAIRS = 1 };
_Static_assert((int)LANES == GROUP, "a vector holds a group of a row, or a step of a panel");

INLINE bool is_paired(size_t step)
{
    return PAIRED_STEPS >> step % GROUP & 1;
}

/* What a step of zeros is stored as. */
INLINE int32_t step_offset(vl_precision precision, size_t step)
{
    const uint8_t offset = step % 2 ? INT8_WEIGHT_ZERO : -INT8_WEIGHT_ZERO;
    return precision == VL_INT8 && is_paired(step) ? (int32_t)(offset * 0x01010101U) : 0;
}

INLINE ivec without_offset(vl_precision precision, ivec input, size_t step)
{
    const int32_t opposite = step_offset(precision, step ^ 1);
    return opposite ? ivec_add_int8(input, ivec_set(opposite)) : input;
}

INLINE bool goes_in_twos(vl_precision precision, bool takes_pairs, size_t step)
{
    return precision != VL_FP32 && takes_pairs && is_paired(step);
}

INLINE ivec dot_one(vl_precision precision, ivec sum, ivec w, ivec x)
{
    return precision == VL_INT8 ? ivec_dot_bytes(sum, w, x) : ivec_dot_int16(sum, w, x);
}

INLINE ivec dot_two(vl_precision precision, ivec sum, ivec w0, ivec x0, ivec w1, ivec x1)
{
    return precision == VL_INT8 ? ivec_dot_sums_int8(sum, w0, x1, w1, x0)
                                : ivec_dot_sums_int16(sum, w0, x1, w1, x0);
}

/* sum + the products of a row's paired steps with their partners. */
INLINE ivec dot_partners(vl_precision precision, ivec sum, ivec group)
{
    ivec is_second = {0};
    UNROLL
    for (int step = 1; step < GROUP; step += 2)
        is_second[step] = -is_paired(step);
    return dot_one(precision, sum, group & is_second, vec_bits(vec_swap(vec_from_bits(group), 1)));
}

/* Gives a chunk of a row its offsets. Returns `start` less the row's term. */
INLINE int32_t pair_row(vl_precision precision, char *values, size_t count, int32_t start)
{
    const size_t groups = count * value_size(precision) / sizeof(ivec);
    ivec offsets = {0}, terms = {0};
    UNROLL
    for (int step = 0; step < GROUP; step++)
        offsets[step] = step_offset(precision, step);
    for (size_t i = 0; i < groups; i++, values += sizeof(ivec)) {
        ivec group = ivec_load(values);
        if (precision == VL_INT8) {
            group = ivec_add_int8(group, offsets);
            ivec_store(values, group);
        }
        terms = dot_partners(precision, terms, group);
    }
    /* The columns' terms hold that of a row of zeros. */
    const uint32_t of_zeros = precision == VL_INT8 ? -2U * __builtin_popcount(PAIRED_STEPS) *
                                                         INT8_WEIGHT_ZERO * INT8_WEIGHT_ZERO
                                                   : 0;
    return (int32_t)((uint32_t)start - uvec_total((uvec)terms) + groups * of_zeros);
}

/* The terms of a chunk of a panel: what its pairs sum to with a row of zeros. */
INLINE uvec pair_columns(vl_precision precision, const char *panel, size_t steps)
{
    ivec terms[GROUP / 2] = {0};
    for (; steps > 0; steps -= GROUP, panel += GROUP * sizeof(ivec)) {
        UNROLL
        for (size_t step = 0; step < GROUP; step += 2)
            if (is_paired(step))
                terms[step / 2] =
                    dot_two(precision, terms[step / 2], ivec_load(panel + step * sizeof(ivec)),
                            ivec_set(step_offset(precision, step)),
                            ivec_load(panel + (step + 1) * sizeof(ivec)),
                            ivec_set(step_offset(precision, step + 1)));
    }
    uvec total = {0};
    UNROLL
    for (int i = 0; i < GROUP / 2; i++)
        total += (uvec)terms[i];
    return total;
}
#else /* plain dot products: int16 takes one step at a time, and int8 two */
enum { HAS_PAIRS = 0 };
#define without_offset(precision, input, step) (input)
#define goes_in_twos(precision, takes_pairs, step) ((precision) == VL_INT8)
#define dot_one(precision, sum, w, x) ((void)(precision), ivec_dot_int16(sum, w, x))
#define dot_two(precision, sum, w0, x0, w1, x1)                                                    \
    ((void)(precision), ivec_dot_int8(sum, w0, x0, w1, x1))
#define pair_row(precision, values, count, start) ((void)(precision), 0)
#define pair_columns(precision, panel, steps) ((void)(precision), (uvec){0})
#endif

#endif
