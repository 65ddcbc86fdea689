/* AVX2 with FMA, and AVX-VNNI's integer dot products if WITH_VNNI is defined. portable.h says what
 * each operation means. */
#ifndef NN_SIMD_AVX2_H
#define NN_SIMD_AVX2_H

#include <immintrin.h>
#include <stdint.h>
#if defined(WITH_VNNI) && defined(VL_SIMDE) /* emulated, to test them on a CPU without them */
#include <simde/x86/avx512/dpbusd.h>
#include <simde/x86/avx512/dpwssd.h>
#endif

typedef float vec __attribute__((vector_size(32)));
typedef int32_t ivec __attribute__((vector_size(32)));
typedef uint32_t uvec __attribute__((vector_size(32)));

#ifdef WITH_VNNI
enum { LANES = 8, TILE_ROWS = 6, TILE_ROWS_INT16 = 6, TILE_ROWS_INT8 = 5, TILE_PANELS = 1 };
#else
enum { LANES = 8, TILE_ROWS = 6, TILE_ROWS_INT16 = 4, TILE_ROWS_INT8 = 4, TILE_PANELS = 1 };
#endif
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

/* Packing works within each half, so the parts are then put in order. */
static inline ivec ivec_narrow_int16(ivec a, ivec b)
{
    return (ivec)_mm256_permute4x64_epi64(_mm256_packs_epi32((__m256i)a, (__m256i)b), 0xd8);
}

static inline ivec ivec_narrow_int8(ivec a, ivec b, ivec c, ivec d)
{
    __m256i bytes = _mm256_packs_epi16(_mm256_packs_epi32((__m256i)a, (__m256i)b),
                                       _mm256_packs_epi32((__m256i)c, (__m256i)d));
    return (ivec)_mm256_permutevar8x32_epi32(bytes, (__m256i)(ivec){0, 4, 1, 5, 2, 6, 3, 7});
}

/* These spell out the instruction that adds, to keep each sum in one register. Compilers
 * otherwise move the sums of an unrolled loop about, or regroup them until they no longer fit. */
static inline vec vec_dot(vec sum, vec a, vec b)
{
    __asm__ volatile("vfmadd231ps %1, %2, %0" : "+x"(sum) : "x"(a), "x"(b));
    return sum;
}

#ifdef WITH_VNNI
/* Without {vex} the assembler would take AVX-512's encoding, which these CPUs lack. */
static inline ivec ivec_dot_int16(ivec sum, ivec a, ivec b)
{
#ifdef VL_SIMDE
    sum = (ivec)simde_mm256_dpwssd_epi32((__m256i)sum, (__m256i)a, (__m256i)b);
#else
    __asm__ volatile("%{vex%} vpdpwssd %2, %1, %0" : "+x"(sum) : "x"(a), "x"(b));
#endif
    return sum;
}

static inline ivec ivec_dot_int8(ivec sum, ivec u0, ivec s0, ivec u1, ivec s1)
{
#ifdef VL_SIMDE
    __m256i first = simde_mm256_dpbusd_epi32((__m256i)sum, (__m256i)u0, (__m256i)s0);
    sum = (ivec)simde_mm256_dpbusd_epi32(first, (__m256i)u1, (__m256i)s1);
#else
    __asm__ volatile("%{vex%} vpdpbusd %2, %1, %0" : "+x"(sum) : "x"(u0), "x"(s0));
    __asm__ volatile("%{vex%} vpdpbusd %2, %1, %0" : "+x"(sum) : "x"(u1), "x"(s1));
#endif
    return sum;
}
#else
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

#endif
