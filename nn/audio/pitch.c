/* Each peak of a frame's autocorrelation is a candidate for its pitch, and so is having none. The
 * track is the path through them that is strongest, less the cost of its jumps. */
#include "nn/audio/pitch.h"

#include "base/elementary.h"
#include "nn/audio/resample.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    RATE = 8000, /* Hz: the cost grows with its square, and little above 4 kHz is periodic */
    HOP = RATE / PITCH_RATE,
    WINDOW = 3 * RATE / LOWEST_PITCH,
    SHORTEST_PERIOD = RATE / HIGHEST_PITCH,
    LONGEST_PERIOD = RATE / LOWEST_PITCH + 1,
    REACH = 8,                                   /* lags on each side, to interpolate from */
    LAGS = (LONGEST_PERIOD + REACH + 4) / 4 * 4, /* whole vectors */
    CANDIDATES = 15
};

/* In units of correlation, but for the first: a share of the recording's peak. */
static const double SILENCE = 0.03, VOICING = 0.45;
static const double COST_OF_LOWNESS = 0.01, COST_OF_JUMP = 0.35; /* for each octave */
static const double COST_OF_SWITCH = 0.14;                       /* to or from unvoiced */

struct tracker {
    float window[WINDOW];
    float window_lags[LAGS]; /* its own autocorrelation */
    double halfway[REACH];   /* half of the filter that gives a value between two others */
    double peak;             /* of the recording, about its mean */
};

struct frame {
    struct candidate {
        float hertz, octaves /* below HIGHEST_PITCH */, strength;
    } candidates[CANDIDATES];   /* the first is "unvoiced" */
    uint8_t before[CANDIDATES]; /* the last frame's, on the best path to each */
    uint8_t count;
};

/* `x` ends in LAGS zeros. Each sum runs in order of time, however many lags go in a vector. */
static void autocorrelate(const float x[WINDOW + LAGS], float lags[LAGS])
{
    float sums[LAGS] = {0};
    for (size_t n = 0; n < WINDOW; n++) {
#pragma GCC unroll 4
        for (size_t k = 0; k < LAGS; k++)
            sums[k] += x[n] * x[n + k];
    }
    memcpy(lags, sums, sizeof sums);
}

static double mean_of_samples(const float *samples, size_t count)
{
    double sum = 0;
    for (size_t n = 0; n < count; n++)
        sum += samples[n];
    return sum / (double)count;
}

static double peak_about(double mean, const float *samples, size_t count)
{
    double peak = 0;
    for (size_t n = 0; n < count; n++)
        peak = fabs(samples[n] - mean) > peak ? fabs(samples[n] - mean) : peak;
    return peak;
}

static void start_tracker(const struct audio *audio, struct tracker *tracker)
{
    float padded[WINDOW + LAGS] = {0};
    for (int n = 0; n < WINDOW; n++) /* Hann's */
        padded[n] = tracker->window[n] =
            (float)(0.5 - 0.5 * fixed_cospi(2.0 * (n + 1) / (WINDOW + 1)));
    autocorrelate(padded, tracker->window_lags);
    for (int j = 0; j < REACH; j++) {
        double u = j + 0.5;
        tracker->halfway[j] = fixed_sinpi(u) / (PI * u) * (0.5 + 0.5 * fixed_cospi(u / REACH));
    }
    tracker->peak =
        peak_about(mean_of_samples(audio->samples, audio->count), audio->samples, audio->count);
}

/* Once the frame is full, it takes the place of the weakest voiced one, if it is stronger. */
static void add_candidate(struct frame *frame, double hertz, double correlation)
{
    double octaves = fixed_log(HIGHEST_PITCH / hertz) / LN_2;
    correlation = correlation > 1 ? 1 / correlation : correlation; /* the level was not steady */
    struct candidate found = {(float)hertz, (float)octaves,
                              (float)(correlation - COST_OF_LOWNESS * octaves)};
    if (frame->count < CANDIDATES) {
        frame->candidates[frame->count++] = found;
        return;
    }
    struct candidate *weakest = &frame->candidates[1];
    for (struct candidate *other = weakest; other < frame->candidates + CANDIDATES; other++)
        weakest = other->strength < weakest->strength ? other : weakest;
    if (found.strength > weakest->strength)
        *weakest = found;
}

/* Whole lags miss the top of a sharp peak, and a multiple of the period would then win. So a
 * parabola goes through the correlations at half lags. */
static void add_peaks(const struct tracker *tracker, const float lags[LAGS], struct frame *frame)
{
    double whole[LAGS], fine[2 * LAGS];
    for (size_t lag = 0; lag < LAGS; lag++)
        whole[lag] =
            (double)lags[lag] / lags[0] * tracker->window_lags[0] / tracker->window_lags[lag];
    for (size_t lag = SHORTEST_PERIOD - 1; lag <= LONGEST_PERIOD; lag++) {
        double between = 0;
        for (size_t j = 0; j < REACH; j++)
            between += tracker->halfway[j] * (whole[lag - j] + whole[lag + 1 + j]);
        fine[2 * lag] = whole[lag];
        fine[2 * lag + 1] = between;
    }
    for (int i = 2 * SHORTEST_PERIOD; i <= 2 * LONGEST_PERIOD; i++) {
        double rise = fine[i] - fine[i - 1], fall = fine[i] - fine[i + 1];
        if (!(fine[i] > VOICING / 2 && rise > 0 && fall >= 0))
            continue;
        double offset = (rise - fall) / (2 * (rise + fall)), hertz = 2 * RATE / (i + offset);
        if (hertz >= LOWEST_PITCH && hertz <= HIGHEST_PITCH)
            add_candidate(frame, hertz, fine[i] + (rise - fall) * offset / 4);
    }
}

static void find_candidates(const struct tracker *tracker, const float samples[WINDOW],
                            struct frame *frame)
{
    float x[WINDOW + LAGS] = {0}, lags[LAGS];
    double mean = mean_of_samples(samples + WINDOW / 2 - LONGEST_PERIOD, 2UL * LONGEST_PERIOD);
    double gain = tracker->peak > 0 ? 1 / tracker->peak : 0;
    for (size_t n = 0; n < WINDOW; n++)
        x[n] = (float)((samples[n] - mean) * gain) * tracker->window[n];
    double level = peak_about(0, x + (WINDOW - LONGEST_PERIOD) / 2, LONGEST_PERIOD);
    double unvoiced = VOICING + fmax(2 - level * (1 + VOICING) / SILENCE, 0);
    *frame = (struct frame){{{.strength = (float)unvoiced}}, .count = 1};
    if (unvoiced > 1 + 2 * COST_OF_SWITCH) /* no peak could be on the best path */
        return;
    autocorrelate(x, lags);
    add_peaks(tracker, lags, frame);
}

static double cost_of_step(const struct candidate *from, const struct candidate *to)
{
    if ((from->hertz > 0) != (to->hertz > 0))
        return COST_OF_SWITCH;
    return COST_OF_JUMP * fabsf(from->octaves - to->octaves);
}

/* Viterbi's algorithm. */
static void follow_best_path(struct frame *frames, struct pitch *pitch)
{
    double totals[2][CANDIDATES] = {0}; /* of even frames and of odd ones */
    size_t best = 0;
    for (size_t t = 0; t < pitch->frames; t++) {
        struct frame *frame = &frames[t];
        double *now = totals[t % 2], *earlier = totals[1 - t % 2];
        best = 0;
        for (size_t c = 0; c < frame->count; c++) {
            double most = t > 0 ? -INFINITY : 0;
            for (uint8_t b = 0; t > 0 && b < frame[-1].count; b++) {
                double total =
                    earlier[b] - cost_of_step(&frame[-1].candidates[b], &frame->candidates[c]);
                frame->before[c] = total > most ? b : frame->before[c];
                most = total > most ? total : most;
            }
            now[c] = most + frame->candidates[c].strength;
            best = now[c] > now[best] ? c : best;
        }
    }
    for (size_t t = pitch->frames; t-- > 0; best = frames[t].before[best])
        pitch->hertz[t] = frames[t].candidates[best].hertz;
}

static vl_status track_resampled(const struct audio *audio, struct pitch *pitch)
{
    if (audio->count < WINDOW)
        return VL_OK;
    size_t count = (audio->count - WINDOW) / HOP + 1, start = (audio->count - WINDOW) % HOP / 2;
    struct frame *frames = malloc(count * sizeof *frames);
    *pitch = (struct pitch){malloc(count * sizeof *pitch->hertz), count};
    vl_status status = frames && pitch->hertz ? VL_OK : FAIL_MEMORY();
    if (status == VL_OK) {
        struct tracker tracker;
        start_tracker(audio, &tracker);
        for (size_t t = 0; t < count; t++)
            find_candidates(&tracker, audio->samples + start + t * HOP, &frames[t]);
        follow_best_path(frames, pitch);
    }
    free(frames);
    return status;
}

vl_status track_pitch(const struct audio *audio, struct pitch *pitch)
{
    struct audio resampled;
    *pitch = (struct pitch){0};
    TRY(resample_sinc(*audio, RATE, &resampled));
    vl_status status = track_resampled(&resampled, pitch);
    audio_free(&resampled);
    return status;
}

void pitch_free(struct pitch *pitch)
{
    free(pitch->hertz);
    *pitch = (struct pitch){0};
}
