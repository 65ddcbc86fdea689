/* AVX-512, and its integer dot products if WITH_VNNI is defined. portable.h says what each
 * operation means. */
#ifndef NN_SIMD_AVX512_H
#define NN_SIMD_AVX512_H

#ifdef VL_SIMDE /* emulated, to test this file on a CPU without it */
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>
#undef _mm512_madd_epi16 /* SIMDe 0.7.4 gives this alias four parameters */
#define _mm512_madd_epi16 simde_mm512_madd_epi16
#else
#include <immintrin.h>
#endif
#include <stdint.h>
#include <string.h>

typedef float vec __attribute__((vector_size(64)));
typedef int32_t ivec __attribute__((vector_size(64)));

#ifdef WITH_VNNI
enum { LANES = 16, TILE_ROWS = 6, TILE_ROWS_INT16 = 6, TILE_ROWS_INT8 = 4, TILE_PANELS = 4 };
enum { STEPS_UNROLLED = 2, STEPS_AHEAD = 0 };
#else /* Skylake, whose second-level cache cannot feed a wide tile */
enum { LANES = 16, TILE_ROWS = 12, TILE_ROWS_INT16 = 12, TILE_ROWS_INT8 = 11, TILE_PANELS = 2 };
enum { STEPS_UNROLLED = 2, STEPS_AHEAD = 4 };
#endif

static inline vec vec_set(float x)
{
    return _mm512_set1_ps(x);
}

static inline ivec ivec_set(int32_t x)
{
    return (ivec)_mm512_set1_epi32(x);
}

static inline vec vec_fma(vec a, vec b, vec c)
{
    return _mm512_fmadd_ps(a, b, c);
}

static inline vec vec_if_less(vec a, vec b, vec then, vec otherwise)
{
    return _mm512_mask_blend_ps(_mm512_cmp_ps_mask(a, b, _CMP_LT_OQ), otherwise, then);
}

static inline vec vec_max(vec a, vec b)
{
    return _mm512_max_ps(a, b);
}

static inline vec vec_sqrt(vec x)
{
    return _mm512_sqrt_ps(x);
}

static inline vec vec_from_int(ivec x)
{
    return __builtin_convertvector(x, vec);
}

static inline vec vec_swap(vec x, int distance)
{
    const ivec lanes = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return _mm512_permutexvar_ps((__m512i)(lanes ^ distance), x);
}

static inline void ivec_store_int16(void *to, ivec x)
{
    typedef int16_t words __attribute__((vector_size(32)));
    words narrow = __builtin_convertvector(x, words);
    memcpy(to, &narrow, sizeof narrow);
}

static inline void ivec_store_int8(void *to, ivec x)
{
    _mm_storeu_si128(to, _mm512_cvtsepi32_epi8((__m512i)x));
}

/* Spelt out, to keep each sum in one register: see avx2.h. */
static inline vec vec_dot(vec sum, vec a, vec b)
{
#ifdef VL_SIMDE
    sum = vec_fma(a, b, sum);
#else
    __asm__ volatile("vfmadd231ps %1, %2, %0" : "+v"(sum) : "v"(a), "v"(b));
#endif
    return sum;
}

#ifdef WITH_VNNI
static inline ivec ivec_dot_int16(ivec sum, ivec a, ivec b)
{
    return (ivec)_mm512_dpwssd_epi32((__m512i)sum, (__m512i)a, (__m512i)b);
}

static inline ivec ivec_dot_int8(ivec sum, ivec u0, ivec s0, ivec u1, ivec s1)
{
    __m512i first = _mm512_dpbusd_epi32((__m512i)sum, (__m512i)u0, (__m512i)s0);
    return (ivec)_mm512_dpbusd_epi32(first, (__m512i)u1, (__m512i)s1);
}
#else
static inline ivec ivec_dot_int16(ivec sum, ivec a, ivec b)
{
    ivec products = (ivec)_mm512_madd_epi16((__m512i)a, (__m512i)b);
#ifdef VL_SIMDE
    sum += products;
#else
    __asm__ volatile("vpaddd %1, %0, %0" : "+v"(sum) : "v"(products));
#endif
    return sum;
}

static inline ivec ivec_dot_int8(ivec sum, ivec u0, ivec s0, ivec u1, ivec s1)
{
    __m512i words = _mm512_add_epi16(_mm512_maddubs_epi16((__m512i)u0, (__m512i)s0),
                                     _mm512_maddubs_epi16((__m512i)u1, (__m512i)s1));
    return ivec_dot_int16(sum, (ivec)words, (ivec)_mm512_set1_epi16(1));
}
#endif

#endif
