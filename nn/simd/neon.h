/* NEON on AArch64, and its dot product of bytes if WITH_DOTPROD is defined. portable.h says what
 * each operation means. */
#ifndef NN_SIMD_NEON_H
#define NN_SIMD_NEON_H

#include <arm_neon.h>
#include <string.h>

typedef float vec __attribute__((vector_size(16)));
typedef int32_t ivec __attribute__((vector_size(16)));
typedef uint32_t uvec __attribute__((vector_size(16)));

#ifdef WITH_DOTPROD
enum { LANES = 4, TILE_ROWS = 5, TILE_ROWS_INT16 = 5, TILE_ROWS_INT8 = 5, TILE_PANELS = 1 };
#else
enum { LANES = 4, TILE_ROWS = 5, TILE_ROWS_INT16 = 5, TILE_ROWS_INT8 = 4, TILE_PANELS = 1 };
#endif
enum { STEPS_UNROLLED = 4, STEPS_AHEAD = 0 };

static inline vec vec_set(float x)
{
    return vdupq_n_f32(x);
}

static inline ivec ivec_set(int32_t x)
{
    return vdupq_n_s32(x);
}

static inline vec vec_fma(vec a, vec b, vec c)
{
    return vfmaq_f32(c, a, b);
}

static inline vec vec_if_less(vec a, vec b, vec then, vec otherwise)
{
    return vbslq_f32(vcltq_f32(a, b), then, otherwise);
}

/* Not vmaxq_f32, which orders the two zeros. */
static inline vec vec_max(vec a, vec b)
{
    return vec_if_less(b, a, a, b);
}

static inline vec vec_sqrt(vec x)
{
    return vsqrtq_f32(x);
}

static inline vec vec_from_int(ivec x)
{
    return vcvtq_f32_s32(x);
}

static inline vec vec_swap(vec x, int distance)
{
    return distance == 1 ? vrev64q_f32(x) : vextq_f32(x, x, 2);
}

static inline ivec ivec_narrow_int16(ivec a, ivec b)
{
    return vreinterpretq_s32_s16(vuzp1q_s16(vreinterpretq_s16_s32(a), vreinterpretq_s16_s32(b)));
}

static inline ivec ivec_narrow_int8(ivec a, ivec b, ivec c, ivec d)
{
    return vreinterpretq_s32_s8(vuzp1q_s8(vreinterpretq_s8_s32(ivec_narrow_int16(a, b)),
                                          vreinterpretq_s8_s32(ivec_narrow_int16(c, d))));
}

static inline vec vec_dot(vec sum, vec a, vec b)
{
    return vec_fma(a, b, sum);
}

static inline ivec ivec_dot_int16(ivec sum, ivec a, ivec b)
{
    int16x8_t x = vreinterpretq_s16_s32(a), y = vreinterpretq_s16_s32(b);
    return sum + vpaddq_s32(vmull_s16(vget_low_s16(x), vget_low_s16(y)), vmull_high_s16(x, y));
}

/* Bytes up to 127 read the same as signed ones. */
static inline ivec ivec_dot_int8(ivec sum, ivec u0, ivec s0, ivec u1, ivec s1)
{
    int8x16_t x0 = vreinterpretq_s8_s32(u0), y0 = vreinterpretq_s8_s32(s0);
    int8x16_t x1 = vreinterpretq_s8_s32(u1), y1 = vreinterpretq_s8_s32(s1);
#ifdef WITH_DOTPROD
    return vdotq_s32(vdotq_s32(sum, x0, y0), x1, y1);
#else
    int16x8_t low =
        vmlal_s8(vmull_s8(vget_low_s8(x0), vget_low_s8(y0)), vget_low_s8(x1), vget_low_s8(y1));
    int16x8_t high = vmlal_high_s8(vmull_high_s8(x0, y0), x1, y1);
    return vpadalq_s16(sum, vpaddq_s16(low, high));
#endif
}

#endif
