#include "nn/audio/channels.h"

#include "base/sizes.h"

/* A channel under -80 dBFS is unused, whatever its dither is like. */
static const double SILENT_POWER = 1e-8;

/* Below this correlation with the average, a channel has a sound of its own that is less than 14 dB
 * under the rest of it. Two talkers give 0.71 at most, however loud each is. */
static const double LEAST_CORRELATION = 0.98;

static void add_value(struct channel_sums *sums, double value, double average)
{
    sums->values += value;
    sums->squares += value * value;
    sums->products += value * average;
}

void mixer_add(struct mixer *mixer, const float *block, size_t count, float *mono)
{
    size_t channels = mixer->channels;
    if (mixer->chosen > 0 || channels == 1) {
        block += channels == 1 ? 0 : mixer->chosen - 1;
        for (size_t i = 0; i < count; i++)
            mono[i] = block[i * channels];
        return;
    }
    for (size_t i = 0; i < count; i++, block += channels) {
        double sum = 0; /* in double, so that equal channels give exactly that channel */
        for (size_t channel = 0; channel < channels; channel++)
            sum += block[channel];
        double average = sum / (double)channels;
        for (size_t channel = 0; channel < channels; channel++)
            add_value(&mixer->each[channel], block[channel], average);
        add_value(&mixer->average, average, average);
        mono[i] = (float)average;
    }
    mixer->count += count;
}

/* The mean of a product, less the product of the means. */
static double covariance(double products, double a_values, double b_values, double count)
{
    return (products - a_values * b_values / count) / count;
}

unsigned mixer_remarks(const struct mixer *mixer)
{
    if (mixer->count == 0)
        return 0;
    const struct channel_sums *average = &mixer->average;
    double count = (double)mixer->count, channels = (double)mixer->channels, total_power = 0;
    double average_power = covariance(average->squares, average->values, average->values, count);
    bool differ = false;
    for (const struct channel_sums *own = mixer->each; own < mixer->each + mixer->channels; own++) {
        double power = covariance(own->squares, own->values, own->values, count);
        double shared = covariance(own->products, own->values, average->values, count);
        if (power < SILENT_POWER)
            continue;
        total_power += power;
        differ |= shared <= 0 ||
                  shared * shared < LEAST_CORRELATION * LEAST_CORRELATION * power * average_power;
    }
    /* Unrelated channels leave total_power / channels^2 in their average. */
    if (average_power < total_power / (channels * channels) / 2)
        return AUDIO_CHANNELS_CANCEL;
    return differ ? AUDIO_CHANNELS_DIFFER : 0;
}

/* ---- Another channel's voice in a copy ---- */

enum { FRAMES_PER_SECOND = 20, MIN_FRAMES = 4 };

static double frame_power(const struct audio *audio, size_t frame)
{
    size_t first = frame * (size_t)audio->rate / FRAMES_PER_SECOND;
    size_t end = (frame + 1) * (size_t)audio->rate / FRAMES_PER_SECOND;
    struct channel_sums sums = {0};
    for (size_t i = first; i < end; i++)
        add_value(&sums, audio->samples[i], 0);
    return covariance(sums.squares, sums.values, sums.values, (double)(end - first));
}

static size_t frame_count(const struct audio *audio)
{
    return audio->count * FRAMES_PER_SECOND / (size_t)audio->rate;
}

/* The mean power, with each frame weighted by its own: pauses hardly count. */
static double speech_level(const struct audio *audio)
{
    struct channel_sums sums = {0};
    for (size_t i = 0; i < frame_count(audio); i++)
        add_value(&sums, frame_power(audio, i), 0);
    return sums.values > 0 ? sums.squares / sums.values : 0;
}

enum other_voice find_other_voice(const struct audio *chosen, const struct audio *mixed,
                                  const struct audio *copy)
{
    size_t frames = min_size(min_size(frame_count(chosen), frame_count(mixed)), frame_count(copy));
    size_t longest = max_size(frame_count(chosen), frame_count(copy));
    if (longest - frames > longest / 50 + 1) /* it does not keep its original's time */
        return OTHER_VOICE_UNKNOWN;

    /* The copy's mean power, by who is talking in the original. */
    enum { OWN, OTHER, NOBODY, UNCLEAR };
    double level = speech_level(chosen), power[UNCLEAR + 1] = {0};
    size_t count[UNCLEAR + 1] = {0};
    for (size_t i = 0; i < frames; i++) {
        double own = frame_power(chosen, i), all = frame_power(mixed, i);
        int talker = own > level / 10    ? OWN
                     : own > level / 100 ? UNCLEAR
                     : all > level / 50  ? OTHER
                     : all < level / 400 ? NOBODY
                                         : UNCLEAR;
        power[talker] += (frame_power(copy, i) - power[talker]) / (double)++count[talker];
    }
    if (count[OWN] < MIN_FRAMES || count[OTHER] < MIN_FRAMES || count[NOBODY] < MIN_FRAMES)
        return OTHER_VOICE_UNKNOWN;
    /* It is 6 dB over the copy's own noise, and less than 13 dB under the right voice. */
    return power[OTHER] > 4 * power[NOBODY] && power[OTHER] > power[OWN] / 20 ? OTHER_VOICE_HEARD
                                                                              : OTHER_VOICE_ABSENT;
}
