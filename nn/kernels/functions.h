/* Our own exp, log, erf and tanh, and the activations made of them. The polynomials are minimax
 * fits, highest power first; docs/arithmetic.md has their measured errors. */
#ifndef NN_KERNELS_FUNCTIONS_H
#define NN_KERNELS_FUNCTIONS_H

#include "nn/kernels/vector.h"

/* ln 2 in two parts; the first has 9 bits, so its product with an exponent is exact. */
static const float LN_2_HIGH = 0.693359375F, LN_2_LOW = -2.12194442e-4F;

INLINE vec horner(vec x, const float *coefficients, size_t count)
{
    vec sum = vec_set(coefficients[0]);
    UNROLL
    for (size_t i = 1; i < count; i++)
        sum = vec_fma(sum, x, vec_set(coefficients[i]));
    return sum;
}

/* 2^n, from n + ROUNDER. */
INLINE vec power_of_two(vec rounded)
{
    return vec_from_bits(((vec_bits(rounded) + 127) & 0xff) << 23);
}

/* For x <= 0. Results under 2^-60 are 0, so that no later product is subnormal. */
INLINE vec vec_exp(vec x)
{
    static const float series[] = {
        0.00138209155F, 0.00836867001F, 0.0416682623F, 0.166665211F, 0.49999994F, 1, 1};
    const vec least = vec_set(-41.58883F);
    vec clamped = vec_max(least, x);
    vec rounded = vec_fma(clamped, vec_set(1.44269502F), vec_set(ROUNDER)), n = rounded - ROUNDER;
    vec r = vec_fma(n, vec_set(-LN_2_LOW), vec_fma(n, vec_set(-LN_2_HIGH), clamped));
    return vec_if_less(x, least, vec_set(0),
                       horner(r, series, COUNT_OF(series)) * power_of_two(rounded));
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

/* For x >= 0, as 2 to the power of a polynomial. It is the absolute error that is small. */
INLINE vec vec_erfc(vec x)
{
    static const float logarithm[] = {-3.73572184e-05F, 0.000381680555F, -0.00129027502F,
                                      -0.00108459219F,  0.0285076313F,   -0.148587599F,
                                      -0.918396533F,    -1.62790978F};
    static const float series[] = {0.00132694072F, 0.00967129413F, 0.0555071123F,
                                   0.240222469F,   0.693147004F,   1};
    vec power = vec_max(vec_set(-60), x * horner(x, logarithm, COUNT_OF(logarithm)));
    vec rounded = power + ROUNDER;
    return horner(power - (rounded - ROUNDER), series, COUNT_OF(series)) * power_of_two(rounded);
}

INLINE vec vec_erf(vec x)
{
    return vec_with_sign(1.0F - vec_erfc(vec_abs(x)), x);
}

INLINE vec vec_relu(vec x)
{
    return vec_max(vec_set(0), x);
}

/* x (1 + erf(x / sqrt 2)) / 2, in a form with no cancellation for negative x. */
INLINE vec vec_gelu(vec x)
{
    vec size = vec_abs(x), tail = vec_erfc(size * 0.707106769F);
    return vec_fma(vec_max(vec_set(-8), size * -0.5F), tail, vec_relu(x));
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
    case LOG:
        return vec_log(x);
    default:
        return vec_erf(x);
    }
}

#endif
