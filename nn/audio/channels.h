/* From several channels to one, and whether their average can stand for them. */
#ifndef NN_AUDIO_CHANNELS_H
#define NN_AUDIO_CHANNELS_H

#include "nn/audio/decode.h"

enum { MAX_CHANNELS = 1024 };

struct channel_sums {
    double values, squares, products; /* the last with the average */
};

struct mixer {
    /* Set by the caller; the rest starts as zero. */
    size_t channels;
    size_t chosen; /* from 1; 0 averages them */

    size_t count;
    struct channel_sums average, each[MAX_CHANNELS];
};

/* `block` is [count][channels]. */
void mixer_add(struct mixer *mixer, const float *block, size_t count, float *mono);

/* AUDIO_CHANNELS_CANCEL, AUDIO_CHANNELS_DIFFER or 0, for all that has been averaged. */
unsigned mixer_remarks(const struct mixer *mixer);

enum other_voice { OTHER_VOICE_UNKNOWN, OTHER_VOICE_ABSENT, OTHER_VOICE_HEARD };

/* Whether what should be a copy of one channel is loud while only another channel talks. `mixed` is
 * the average of them all. The copy may have any rate, level and timbre. */
enum other_voice find_other_voice(const struct audio *chosen, const struct audio *mixed,
                                  const struct audio *copy);

#endif
