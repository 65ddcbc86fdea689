/* AVX2 with FMA. portable.h says what each operation means. */
#ifndef NN_SIMD_AVX2_H
#define NN_SIMD_AVX2_H

#include <immintrin.h>
#include <stdint.h>

typedef float vec __attribute__((vector_size(32)));
typedef int32_t ivec __attribute__((vector_size(32)));

enum { LANES = 8, TILE_ROWS = 6, TILE_ROWS_INT16 = 4, TILE_ROWS_INT8 = 4, TILE_PANELS = 1 };
enum { STEPS_UNROLLED = 4, STEPS_AHEAD = 0 };

static inline vec vec_set(float x)
{
    return _mm256_set1_ps(x);
}

static inline ivec ivec_set(int32_t x)
{
    return (ivec)_mm256_set1_epi32(x);
}

static inline vec vec_fma(vec a, vec b, vec c)
{
    return _mm256_fmadd_ps(a, b, c);
}

static inline vec vec_if_less(vec a, vec b, vec then, vec otherwise)
{
    return _mm256_blendv_ps(otherwise, then, _mm256_cmp_ps(a, b, _CMP_LT_OQ));
}

static inline vec vec_max(vec a, vec b)
{
    return _mm256_max_ps(a, b);
}

static inline vec vec_sqrt(vec x)
{
    return _mm256_sqrt_ps(x);
}

static inline vec vec_from_int(ivec x)
{
    return _mm256_cvtepi32_ps((__m256i)x);
}

static inline vec vec_swap(vec x, int distance)
{
    return distance == 1   ? _mm256_permute_ps(x, 0xb1)
           : distance == 2 ? _mm256_permute_ps(x, 0x4e)
                           : _mm256_permute2f128_ps(x, x, 1);
}

static inline __m128i narrow_to_int16(ivec x)
{
    return _mm_packs_epi32(_mm256_castsi256_si128((__m256i)x),
                           _mm256_extracti128_si256((__m256i)x, 1));
}

static inline void ivec_store_int16(void *to, ivec x)
{
    _mm_storeu_si128(to, narrow_to_int16(x));
}

static inline void ivec_store_int8(void *to, ivec x)
{
    __m128i words = narrow_to_int16(x);
    _mm_storel_epi64(to, _mm_packs_epi16(words, words));
}

/* These two spell out the instruction that adds, to keep each sum in one register. Compilers
 * otherwise move the sums of an unrolled loop about, or regroup them until they no longer fit. */
static inline vec vec_dot(vec sum, vec a, vec b)
{
    __asm__ volatile("vfmadd231ps %1, %2, %0" : "+x"(sum) : "x"(a), "x"(b));
    return sum;
}

static inline ivec ivec_dot_int16(ivec sum, ivec a, ivec b)
{
    __asm__ volatile("vpaddd %1, %0, %0"
                     : "+x"(sum)
                     : "x"(_mm256_madd_epi16((__m256i)a, (__m256i)b)));
    return sum;
}

static inline ivec ivec_dot_int8(ivec sum, ivec u0, ivec s0, ivec u1, ivec s1)
{
    __m256i words = _mm256_add_epi16(_mm256_maddubs_epi16((__m256i)u0, (__m256i)s0),
                                     _mm256_maddubs_epi16((__m256i)u1, (__m256i)s1));
    return ivec_dot_int16(sum, (ivec)words, (ivec)_mm256_set1_epi16(1));
}

#endif
