/* Audio files to samples. */
#ifndef NN_AUDIO_DECODE_H
#define NN_AUDIO_DECODE_H

#include "nn/core/status.h"

enum { MIN_SAMPLE_RATE = 1000, MAX_SAMPLE_RATE = 768000, MAX_AUDIO_SECONDS = 3600 };

/* Mono, at the file's own rate; integer PCM is scaled to [-1, 1). */
struct audio {
    float *samples;
    size_t count;
    int rate;
};

/* Averages the channels. A failure's message names the file, and leaves nothing to free. */
vl_status audio_read(const char *path, struct audio *audio);
void audio_free(struct audio *audio);

#endif
