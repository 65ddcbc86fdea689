/* NEON on AArch64. portable.h says what each operation means. */
#ifndef NN_SIMD_NEON_H
#define NN_SIMD_NEON_H

#include <arm_neon.h>
#include <string.h>

typedef float vec __attribute__((vector_size(16)));
typedef int32_t ivec __attribute__((vector_size(16)));

enum { LANES = 4, TILE_ROWS = 5, TILE_ROWS_INT16 = 5, TILE_ROWS_INT8 = 4, TILE_PANELS = 1 };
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

static inline void ivec_store_int16(void *to, ivec x)
{
    int16x4_t words = vmovn_s32(x);
    memcpy(to, &words, sizeof words);
}

static inline void ivec_store_int8(void *to, ivec x)
{
    int8x8_t bytes = vmovn_s16(vcombine_s16(vmovn_s32(x), vmovn_s32(x)));
    memcpy(to, &bytes, LANES);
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
    int16x8_t low =
        vmlal_s8(vmull_s8(vget_low_s8(x0), vget_low_s8(y0)), vget_low_s8(x1), vget_low_s8(y1));
    int16x8_t high = vmlal_high_s8(vmull_high_s8(x0, y0), x1, y1);
    return vpadalq_s16(sum, vpaddq_s16(low, high));
}

#endif
