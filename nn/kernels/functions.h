/* Our own exp, log and tanh, and the activations made of them. The polynomials are minimax
 * fits, highest power first; docs/arithmetic.md has their measured errors. */
#ifndef NN_KERNELS_FUNCTIONS_H
#define NN_KERNELS_FUNCTIONS_H

#include "nn/kernels/vector.h"

/* ln 2 in two parts; the first has 9 bits, so its product with an exponent is exact. */
static const float LN_2_HIGH = 0.693359375F, LN_2_LOW = -2.12194442e-4F;

/* Vectors taken together. Each step is done for all of them before the next, which hides its
 * latency: a CPU does not look far enough ahead to do that itself. */
enum { BUNDLE = LANES > 1 ? 4 : 1 };

INLINE void horner_each(const vec *x, int count, const float *coefficients, size_t terms, vec *sums)
{
    UNROLL
    for (size_t i = 0; i < terms; i++) {
        const vec coefficient = vec_set(coefficients[i]);
        UNROLL
        for (int v = 0; v < count; v++)
            sums[v] = i == 0 ? coefficient : vec_fma(sums[v], x[v], coefficient);
    }
}

INLINE vec horner(vec x, const float *coefficients, size_t terms)
{
    vec sum;
    horner_each(&x, 1, coefficients, terms, &sum);
    return sum;
}

/* 2^n, from n + ROUNDER. */
INLINE vec power_of_two(vec rounded)
{
    return vec_from_bits((ivec)(((uvec)vec_bits(rounded) + 127) << 23));
}

/* For x <= 0. Results under 2^-60 are 0, so that no later product is subnormal. */
INLINE void exp_each(vec *x, int count)
{
    static const float series[] = {
        0.00138209155F, 0.00836867001F, 0.0416682623F, 0.166665211F, 0.49999994F, 1, 1};
    const vec least = vec_set(-41.58883F);
    vec rounded[BUNDLE], rest[BUNDLE], sums[BUNDLE];
    UNROLL
    for (int v = 0; v < count; v++) {
        rest[v] = vec_max(least, x[v]);
        rounded[v] = vec_fma(rest[v], vec_set(1.44269502F), vec_set(ROUNDER));
    }
    UNROLL
    for (int v = 0; v < count; v++) {
        vec n = rounded[v] - ROUNDER;
        rest[v] = vec_fma(n, vec_set(-LN_2_LOW), vec_fma(n, vec_set(-LN_2_HIGH), rest[v]));
    }
    horner_each(rest, count, series, COUNT_OF(series), sums);
    UNROLL
    for (int v = 0; v < count; v++)
        x[v] = vec_if_less(x[v], least, vec_set(0), sums[v] * power_of_two(rounded[v]));
}

INLINE vec vec_exp(vec x)
{
    exp_each(&x, 1);
    return x;
}

/* For positive normal x = 2^n m, with m around 1: log m = 2 atanh s. */
INLINE vec vec_log(vec x)
{
    static const float series[] = {2.0F / 9, 2.0F / 7, 2.0F / 5, 2.0F / 3};
    const int32_t root_half = 0x3f3504f3;
    ivec above = (vec_bits(x) & INT32_MAX) - root_half;
    vec n = vec_from_int(above >> 23);
    vec f = vec_from_bits((above & 0x7fffff) + root_half) - 1.0F;
    vec s = f / (f + 2.0F);
    vec log_m = vec_fma(s, vec_fma(s * s, horner(s * s, series, COUNT_OF(series)), -f), f);
    return vec_fma(n, vec_set(LN_2_HIGH), vec_fma(n, vec_set(LN_2_LOW), log_m));
}

INLINE vec vec_relu(vec x)
{
    return vec_max(vec_set(0), x);
}

/* x (1 + erf(x / sqrt 2)) / 2, as max(x, 0) - |x| tail(|x|), which has no cancellation. The normal
 * distribution's tail is half of 2 to the power of a polynomial. It is the absolute error that is
 * small. */
INLINE void gelu_each(vec *x, int count)
{
    static const float logarithm[] = {-2.33482615e-06F, -3.37361125e-05F, -0.000161284377F,
                                      0.000191730622F,  0.00712690782F,   0.0525336489F,
                                      -0.459198266F,    1.151106F};
    static const float series[] = {0.00066347036F, 0.00483564707F, 0.0277535561F,
                                   0.120111234F,   0.346573502F,   0.5F};
    vec below[BUNDLE], power[BUNDLE], rounded[BUNDLE], tail[BUNDLE];
    UNROLL
    for (int v = 0; v < count; v++)
        below[v] = vec_max(vec_set(-8.25F), vec_from_bits(vec_bits(x[v]) | INT32_MIN));
    horner_each(below, count, logarithm, COUNT_OF(logarithm), power);
    UNROLL
    for (int v = 0; v < count; v++) {
        rounded[v] = vec_fma(power[v], below[v], vec_set(ROUNDER));
        power[v] = vec_fma(power[v], below[v], ROUNDER - rounded[v]);
    }
    horner_each(power, count, series, COUNT_OF(series), tail);
    UNROLL
    for (int v = 0; v < count; v++) {
        uvec scaled = (uvec)vec_bits(tail[v]) + ((uvec)vec_bits(rounded[v]) << 23);
        x[v] = vec_fma(below[v], vec_from_bits((ivec)scaled), vec_relu(x[v]));
    }
}

INLINE vec vec_tanh(vec x)
{
    static const float series[] = {-0.00624276092F, 0.0210506767F, -0.0538475439F, 0.133325443F,
                                   -0.333333164F};
    vec size = vec_abs(x), square = x * x, e = vec_exp(size * -2.0F);
    vec near_zero = vec_fma(size * square, horner(square, series, COUNT_OF(series)), size);
    return vec_with_sign(vec_if_less(size, vec_set(0.55F), near_zero, (1.0F - e) / (1.0F + e)), x);
}

INLINE vec vec_sigmoid(vec x)
{
    vec e = vec_exp(-vec_abs(x));
    return vec_if_less(x, vec_set(0), e, vec_set(1)) / (1.0F + e);
}

/* The rarer functions, out of line. */
OUT_OF_LINE vec vec_apply(enum function function, vec x)
{
    switch (function) {
    case LEAKY_RELU:
        return vec_if_less(x, vec_set(0), x * 0.01F, x);
    case TANH:
        return vec_tanh(x);
    case SIGMOID:
        return vec_sigmoid(x);
    case EXP:
        return vec_exp(x);
    default:
        return vec_log(x);
    }
}

#endif
