/* Audio files to samples. A failure's message names the file, and leaves nothing to free. */
#ifndef NN_AUDIO_DECODE_H
#define NN_AUDIO_DECODE_H

#include "base/status.h"

#include <stdbool.h>
#include <stdint.h>

enum { MIN_SAMPLE_RATE = 1000, MAX_SAMPLE_RATE = 768000, MAX_AUDIO_SECONDS = 3600 };
#define MAX_AUDIO_BYTES (4LL << 30)

/* What a user should be told of a file that could be read. */
enum audio_remark {
    AUDIO_CHANNELS_DIFFER = 1, /* they were averaged, but hold different sounds */
    AUDIO_CHANNELS_CANCEL = 2, /* their average is far quieter than they are */
    AUDIO_FROM_MONO = 4,       /* a later channel was asked for, and `mono_will_do` */
    AUDIO_PAST_HEADER = 8      /* it holds more than its header says, and that was read too */
};

/* Mono, at the file's own rate; integer PCM is scaled to [-1, 1). */
struct audio {
    float *samples;
    size_t count;
    int rate;
    unsigned remarks; /* of enum audio_remark */
};

/* The part of a file that is wanted. {0} is all of it. */
struct segment {
    double start, end; /* seconds; an end of 0 is the recording's */
    int channel;       /* from 1; 0 averages them */
    bool mono_will_do; /* a file with one channel gives it, whichever is asked for */
    int64_t offset;    /* the byte at which the recording begins, as in Kaldi's FILE.ark:OFFSET */
};

/* Refuses a file that holds less than its header promises. The path
 * may be a pipe, or "-" for standard input. */
vl_status audio_read(const char *path, struct audio *audio);
vl_status audio_read_segment(const char *path, struct segment segment, struct audio *audio);

/* The same from an open file or pipe, which stays open. `name` is for messages. */
vl_status audio_read_descriptor(int descriptor, const char *name, struct segment segment,
                                struct audio *audio);

/* Some of the faults, and the duration, without decoding. The duration is for planning: where no
 * header gives it, it is a guess from the size. Not for a pipe. */
vl_status audio_probe(const char *path, struct segment segment, double *seconds);

void audio_free(struct audio *audio);

#endif
