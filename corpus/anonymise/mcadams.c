/* For each 20 ms frame, 10 ms apart: window, fit an all-pole model A(z), move its poles to give
 * A'(z), filter by A(z) / A'(z), window again and overlap-add. The steps and constants are those of
 * anonym_v2 in the VoicePrivacy Challenge 2024's code. */
#include "corpus/anonymise/mcadams.h"

#include "base/digest.h"
#include "base/elementary.h"
#include "base/pool.h"
#include "corpus/anonymise/roots.h"

#include <float.h>
#include <math.h>
#include <nettle/hmac.h>
#include <string.h>

enum { ORDER = 20, PEAK = 32766 };

/* Added to the samples, and again before the fit, so that digital silence has a model. */
#define OFFSET 0x1p-23

/* 1 + a[1] z^-1 + ... + a[order] z^-order */
struct polynomial {
    double a[ORDER + 1];
    int order;
};

/* Gives the cosine of a pole's new angle. */
struct move {
    double (*cosine)(struct root pole, double radius, double amount);
    double amount;
};

/* Each of `size` samples. */
struct frame {
    size_t size;
    double *window, *input, *forward, *backward, *output;
};

/* Burg's method. It stops early if rounding would make the filter unstable. */
static struct polynomial fit_all_pole(const struct frame *frame)
{
    double *forward = frame->forward, *backward = frame->backward, energy = 0;
    size_t count = frame->size - 1;
    for (size_t n = 0; n < count; n++) {
        forward[n] = frame->input[n + 1] + OFFSET;
        backward[n] = frame->input[n] + OFFSET;
        energy += forward[n] * forward[n] + backward[n] * backward[n];
    }
    struct polynomial model = {.a = {1}};
    for (; model.order < ORDER && count > 0; forward++, count--) {
        double cross = 0;
        for (size_t n = 0; n < count; n++)
            cross += forward[n] * backward[n];
        double reflection = -2 * cross / (energy + DBL_MIN);
        if (!(fabs(reflection) < 1))
            break;
        struct polynomial before = model;
        model.order++;
        for (int j = 1; j <= model.order; j++)
            model.a[j] += reflection * before.a[model.order - j];
        for (size_t n = 0; n < count; n++) {
            double f = forward[n];
            forward[n] += reflection * backward[n];
            backward[n] += reflection * f;
        }
        energy = (1 - reflection * reflection) * energy - forward[0] * forward[0] -
                 backward[count - 1] * backward[count - 1];
    }
    return model;
}

/* The angle, in (0, pi), of a point in the upper half plane. Each step adds the sine of what is
 * missing, which cubes the error. The C library's atan2 differs between CPUs. */
static double angle_of(struct root point, double radius)
{
    double angle = PI / 2;
    for (int step = 0; step < 6; step++)
        angle += (point.im * fixed_cospi(angle / PI) - point.re * fixed_sinpi(angle / PI)) / radius;
    return fmax(angle, DBL_MIN);
}

static double raised(struct root pole, double radius, double alpha)
{
    return fixed_cospi(fixed_exp(alpha * fixed_log(angle_of(pole, radius))) / PI);
}

/* The phase of a first-order all-pass filter. */
static double warped(struct root pole, double radius, double alpha)
{
    double cosine = pole.re / radius, sum = 1 + alpha * alpha;
    return (sum * cosine - 2 * alpha) / (sum - 2 * alpha * cosine);
}

/* Multiplies by 1 + b z^-1 (degree 1) or 1 + b z^-1 + c z^-2 (degree 2). */
static void multiply(struct polynomial *p, int degree, double b, double c)
{
    p->order += degree;
    for (int j = p->order; j > 0; j--)
        p->a[j] += b * p->a[j - 1] + (j > 1 ? c * p->a[j - 2] : 0);
}

static struct polynomial move_poles(const struct polynomial *model, struct move move)
{
    struct root poles[MAX_DEGREE];
    int count = find_roots(model->a, model->order, poles);
    if (count < 0) /* poles too close to tell apart, as in a constant or a pure tone */
        return *model;
    struct polynomial moved = {.a = {1}};
    for (const struct root *pole = poles; pole < poles + count; pole++) {
        if (pole->im == 0) {
            multiply(&moved, 1, -pole->re, 0);
            continue;
        }
        double square = pole->re * pole->re + pole->im * pole->im, radius = sqrt(square);
        multiply(&moved, 2, -2 * radius * move.cosine(*pole, radius, move.amount), square);
    }
    return moved;
}

/* By from(z) / to(z), starting at rest. */
static void filter(const struct frame *frame, const struct polynomial *from,
                   const struct polynomial *to)
{
    for (size_t n = 0; n < frame->size; n++) {
        double sum = frame->input[n];
        for (size_t j = n < ORDER ? n : ORDER; j > 0; j--)
            sum += from->a[j] * frame->input[n - j] - to->a[j] * frame->output[n - j];
        frame->output[n] = sum;
    }
}

/* The root of a Hann window, scaled so that analysis times synthesis overlap-adds to about 1. */
static void make_window(double *window, size_t size, size_t hop)
{
    double sum = 0;
    for (size_t n = 0; n < size; n++) {
        window[n] = 0.5 - 0.5 * fixed_cospi(2 * (double)n / (double)(size - 1));
        sum += window[n];
    }
    for (size_t n = 0; n < size; n++)
        window[n] = sqrt(window[n] / (sum / (double)hop));
}

/* Sets *output to audio->count samples, and *peak to the largest in size. */
static vl_status transform(struct pool *pool, const struct audio *audio, struct move move,
                           double **output, double *peak)
{
    size_t size = (size_t)audio->rate / 50, hop = (size_t)audio->rate / 100;
    double *rows = POOL_NEW(pool, double, 5 * size), *sum = POOL_NEW(pool, double, audio->count);
    if (!rows || !sum)
        return VL_ERROR_MEMORY;
    struct frame frame = {size,           rows, rows + size, rows + 2 * size, rows + 3 * size,
                          rows + 4 * size};
    make_window(frame.window, size, hop);
    for (size_t start = 0; start + size <= audio->count; start += hop) {
        for (size_t n = 0; n < size; n++)
            frame.input[n] = (audio->samples[start + n] + OFFSET) * frame.window[n];
        struct polynomial model = fit_all_pole(&frame), moved = move_poles(&model, move);
        filter(&frame, &model, &moved);
        for (size_t n = 0; n < size; n++)
            sum[start + n] += frame.output[n] * frame.window[n];
    }

    *output = sum;
    *peak = 0;
    for (size_t n = 0; n < audio->count; n++) {
        if (!isfinite(sum[n]))
            return FAIL(VL_ERROR_AUDIO, "the filter overflowed; check the audio's level");
        *peak = fmax(*peak, fabs(sum[n]));
    }
    return *peak > 0 ? VL_OK : FAIL(VL_ERROR_AUDIO, "too short for one frame of 20 ms, or silent");
}

vl_status mcadams(const struct audio *audio, double alpha, int16_t *output)
{
    struct pool pool = {0};
    double *samples, peak;
    vl_status status = transform(&pool, audio, (struct move){raised, alpha}, &samples, &peak);
    for (size_t n = 0; status == VL_OK && n < audio->count; n++)
        output[n] = (int16_t)(samples[n] / peak * PEAK);
    pool_free(&pool);
    return status;
}

static vl_status transform_in_place(struct audio *audio, struct move move)
{
    struct pool pool = {0};
    double *samples, peak;
    vl_status status = transform(&pool, audio, move, &samples, &peak);
    for (size_t n = 0; status == VL_OK && n < audio->count; n++)
        audio->samples[n] = (float)(samples[n] / peak);
    pool_free(&pool);
    return status;
}

vl_status mcadams_undo(struct audio *audio, double alpha)
{
    return transform_in_place(audio, (struct move){raised, 1 / alpha});
}

vl_status warp_formants(struct audio *audio, double alpha)
{
    return transform_in_place(audio, (struct move){warped, alpha});
}

double mcadams_draw(const char *key, const char *name)
{
    struct hmac_sha256_ctx hmac;
    uint8_t bytes[SHA256_DIGEST_SIZE];
    hmac_sha256_set_key(&hmac, strlen(key), (const uint8_t *)key);
    hmac_sha256_update(&hmac, strlen(name), (const uint8_t *)name);
    NETTLE_DIGEST(hmac_sha256_digest, &hmac, bytes);
    uint64_t bits = 0;
    for (int i = 0; i < 6; i++)
        bits = bits << 8 | bytes[i];
    return 0.5 + 0.4 * ((double)bits * 0x1p-48);
}
