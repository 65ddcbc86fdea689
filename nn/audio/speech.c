/* Each 10 ms frame gets the power above the hum of the mains. A frame is sound if it stands out
 * from the floor, which is whatever has been steady for a while: silence, hiss, hum or a tone.
 * Sound is speech unless it is as brief as a click, or as faint as another channel's crosstalk. */
#include "nn/audio/speech.h"

#include "base/elementary.h"
#include "base/sizes.h"

#include <stdlib.h>
#include <string.h>

/* In frames. A reach is to either side. */
enum {
    FRAMES_PER_SECOND = 100,
    SMOOTHING_REACH = 2,
    STEADY_REACH = 75,
    SHORTEST_SPEECH = 10,
    LONGEST_KEPT_PAUSE = 100,
    KEPT_EDGE = 20
};

static const double HIGH_PASS_HZ = 200;
static const double ABOVE_FLOOR = 4;      /* 6 dB */
static const double LOUD_QUANTILE = 0.95; /* of the sound: the speaker's level */
static const double BELOW_LOUD = 1e-3;    /* -30 dB */

struct frames {
    size_t size, count; /* samples in each, but the last has the rest too */
    double *power, *floor, *scratch;
    bool *kept;
};

static size_t frame_end(const struct frames *frames, const struct audio *audio, size_t frame)
{
    return frame + 1 < frames->count ? (frame + 1) * frames->size : audio->count;
}

/* Two first-order high-pass filters in a row. */
static void measure_power(const struct audio *audio, const struct frames *frames, double *power)
{
    const double tiny = 1e-15; /* keeps a decay into digital silence from turning subnormal */
    double pole = 1 / (1 + 2 * PI * HIGH_PASS_HZ / audio->rate);
    double input = audio->samples[0], middle = 0, output = 0;
    for (size_t frame = 0, i = 0; frame < frames->count; frame++) {
        size_t first = i;
        double sum = 0;
        for (; i < frame_end(frames, audio, frame); i++) {
            double next = pole * (middle + (audio->samples[i] - input + tiny));
            output = pole * (output + (next - middle + tiny));
            input = audio->samples[i];
            middle = next;
            sum += output * output;
        }
        power[frame] = sum / (double)(i - first);
    }
}

enum summary { MEAN, LEAST, MOST };

static void slide(enum summary summary, size_t reach, const double *from, size_t count, double *to)
{
    for (size_t i = 0; i < count; i++) {
        size_t first = i > reach ? i - reach : 0, end = min_size(i + reach + 1, count);
        double value = from[first];
        for (size_t j = first + 1; j < end; j++)
            value = summary == MEAN    ? value + from[j]
                    : summary == LEAST ? (from[j] < value ? from[j] : value)
                                       : (from[j] > value ? from[j] : value);
        to[i] = summary == MEAN ? value / (double)(end - first) : value;
    }
}

static size_t run_end(const struct frames *frames, size_t first)
{
    size_t end = first;
    while (end < frames->count && frames->kept[end] == frames->kept[first])
        end++;
    return end;
}

static void drop_clicks(const struct frames *frames)
{
    for (size_t first = 0, end; first < frames->count; first = end)
        if ((end = run_end(frames, first)) - first < SHORTEST_SPEECH)
            memset(frames->kept + first, false, end - first);
}

static int compare_doubles(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static void drop_faint(const struct frames *frames)
{
    size_t count = 0;
    for (size_t i = 0; i < frames->count; i++)
        if (frames->kept[i])
            frames->scratch[count++] = frames->power[i];
    if (count == 0)
        return;
    qsort(frames->scratch, count, sizeof *frames->scratch, compare_doubles);
    double least = BELOW_LOUD * frames->scratch[(size_t)(LOUD_QUANTILE * (double)count)];
    for (size_t i = 0; i < frames->count; i++)
        frames->kept[i] &= frames->power[i] >= least;
}

/* Short pauses are part of speech, and the edges of long ones hold its quiet sounds. */
static void restore_short_pauses(const struct frames *frames)
{
    for (size_t first = 0, end; first < frames->count; first = end) {
        end = run_end(frames, first);
        if (end - first <= LONGEST_KEPT_PAUSE || end - first == frames->count) {
            memset(frames->kept + first, true, end - first);
            continue;
        }
        if (first > 0)
            memset(frames->kept + first, true, KEPT_EDGE);
        if (end < frames->count)
            memset(frames->kept + end - KEPT_EDGE, true, KEPT_EDGE);
    }
}

/* Free frames->power afterwards. */
static vl_status find_speech(const struct audio *audio, struct frames *frames)
{
    size_t size = (size_t)audio->rate / FRAMES_PER_SECOND, count = max_size(audio->count / size, 1);
    double *memory = calloc(count, 3 * sizeof(double) + sizeof(bool));
    if (!memory)
        return FAIL_MEMORY();
    *frames = (struct frames){
        size, count, memory, memory + count, memory + 2 * count, (bool *)(memory + 3 * count)};
    measure_power(audio, frames, frames->scratch);
    slide(MEAN, SMOOTHING_REACH, frames->scratch, count, frames->power);
    /* The highest level that holds throughout some stretch around the frame. */
    slide(LEAST, STEADY_REACH, frames->power, count, frames->scratch);
    slide(MOST, STEADY_REACH, frames->scratch, count, frames->floor);
    for (size_t i = 0; i < count; i++)
        frames->kept[i] = frames->power[i] > ABOVE_FLOOR * frames->floor[i];
    drop_clicks(frames);
    drop_faint(frames);
    drop_clicks(frames);
    restore_short_pauses(frames);
    return VL_OK;
}

/* Moves the speech to `kept`, which may be NULL or the audio's own samples. */
static vl_status gather_speech(const struct audio *audio, float *kept, size_t *count)
{
    struct frames frames;
    TRY(find_speech(audio, &frames));
    size_t total = 0;
    for (size_t i = 0; i < frames.count; i++) {
        size_t first = i * frames.size;
        size_t size = frames.kept[i] ? frame_end(&frames, audio, i) - first : 0;
        if (kept)
            memmove(kept + total, audio->samples + first, size * sizeof *kept);
        total += size;
    }
    free(frames.power);
    *count = total;
    return VL_OK;
}

vl_status drop_pauses(struct audio *audio)
{
    return gather_speech(audio, audio->samples, &audio->count);
}

vl_status count_speech(const struct audio *audio, size_t *count)
{
    return gather_speech(audio, NULL, count);
}
