/* AVX-512, and its integer dot products if WITH_VNNI is defined. WITH_PAIRS adds what
 * nn/kernels/pairs.h needs. portable.h says what each other operation means. */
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
typedef uint32_t uvec __attribute__((vector_size(64)));

#ifdef WITH_PAIRS
#define PAIRED_STEPS 0x3cf3 /* 5 pairs of 8, spread out */
enum { LANES = 16, TILE_ROWS = 6, TILE_ROWS_INT16 = 5, TILE_ROWS_INT8 = 5, TILE_PANELS = 4 };
enum { STEPS_UNROLLED = 4, STEPS_AHEAD = 0 };
#elif defined(WITH_VNNI)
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
#ifdef VL_SIMDE
    const ivec lanes = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return _mm512_permutexvar_ps((__m512i)(lanes ^ distance), x);
#else
    return distance == 1   ? _mm512_permute_ps(x, 0xb1)
           : distance == 2 ? _mm512_permute_ps(x, 0x4e)
           : distance == 4 ? _mm512_shuffle_f32x4(x, x, 0xb1)
                           : _mm512_shuffle_f32x4(x, x, 0x4e);
#endif
}

/* Packing works within each quarter, so the parts are then put in order. */
static inline ivec ivec_narrow_int16(ivec a, ivec b)
{
    const ivec order = {0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15};
    return (ivec)_mm512_permutexvar_epi32((__m512i)order,
                                          _mm512_packs_epi32((__m512i)a, (__m512i)b));
}

static inline ivec ivec_narrow_int8(ivec a, ivec b, ivec c, ivec d)
{
    const ivec order = {0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15};
    __m512i bytes = _mm512_packs_epi16(_mm512_packs_epi32((__m512i)a, (__m512i)b),
                                       _mm512_packs_epi32((__m512i)c, (__m512i)d));
    return (ivec)_mm512_permutexvar_epi32((__m512i)order, bytes);
}

#ifndef VL_SIMDE /* which lacks these; nn/kernels/vector.h then goes lane by lane */
#define WITH_MASKS

/* For fewer than LANES values. */
static inline vec vec_load_masked(const float *from, size_t count, float filler)
{
    return _mm512_mask_loadu_ps(vec_set(filler), (__mmask16)((1U << count) - 1), from);
}

static inline void vec_store_masked(float *to, size_t count, vec x)
{
    _mm512_mask_storeu_ps(to, (__mmask16)((1U << count) - 1), x);
}
#endif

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
#ifdef VL_SIMDE
    sum = (ivec)_mm512_dpwssd_epi32((__m512i)sum, (__m512i)a, (__m512i)b);
#else
    __asm__ volatile("vpdpwssd %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b));
#endif
    return sum;
}

/* Of unsigned bytes and signed ones, over their whole ranges. */
static inline ivec ivec_dot_bytes(ivec sum, ivec u, ivec s)
{
#ifdef VL_SIMDE
    sum = (ivec)_mm512_dpbusd_epi32((__m512i)sum, (__m512i)u, (__m512i)s);
#else
    __asm__ volatile("vpdpbusd %2, %1, %0" : "+v"(sum) : "v"(u), "v"(s));
#endif
    return sum;
}

static inline ivec ivec_dot_int8(ivec sum, ivec u0, ivec s0, ivec u1, ivec s1)
{
    return ivec_dot_bytes(ivec_dot_bytes(sum, u0, s0), u1, s1);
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

#ifdef WITH_PAIRS /* every sum here wraps */
static inline ivec ivec_add_int8(ivec a, ivec b)
{
    return (ivec)_mm512_add_epi8((__m512i)a, (__m512i)b);
}

/* The dot product of a + b with c + d. As one statement it takes just two spare registers. */
static inline ivec ivec_dot_sums_int16(ivec sum, ivec a, ivec b, ivec c, ivec d)
{
#ifdef VL_SIMDE
    sum = ivec_dot_int16(sum, (ivec)_mm512_add_epi16((__m512i)a, (__m512i)b),
                         (ivec)_mm512_add_epi16((__m512i)c, (__m512i)d));
#else
    ivec first, second;
    __asm__ volatile("vpaddw %3, %4, %1; vpaddw %5, %6, %2; vpdpwssd %2, %1, %0"
                     : "+v"(sum), "=&v"(first), "=v"(second)
                     : "v"(a), "v"(b), "v"(c), "v"(d));
#endif
    return sum;
}

static inline ivec ivec_dot_sums_int8(ivec sum, ivec a, ivec b, ivec c, ivec d)
{
#ifdef VL_SIMDE
    sum = ivec_dot_bytes(sum, ivec_add_int8(a, b), ivec_add_int8(c, d));
#else
    ivec first, second;
    __asm__ volatile("vpaddb %3, %4, %1; vpaddb %5, %6, %2; vpdpbusd %2, %1, %0"
                     : "+v"(sum), "=&v"(first), "=v"(second)
                     : "v"(a), "v"(b), "v"(c), "v"(d));
#endif
    return sum;
}
#endif

#endif
