/* Some recordings can only be decoded from their start. Each is decoded once into the scratch file,
 * where its segments find their samples until the process ends. Any thread may call these. */
#ifndef NN_AUDIO_FORMATS_DECODED_H
#define NN_AUDIO_FORMATS_DECODED_H

#include "nn/audio/formats/layout.h"

struct decoded {
    int rate, channels;
    int64_t length; /* samples in each channel */
    bool is_16_bit; /* else they are floats */
    off_t *pages;   /* where each lies in the scratch file */
};

/* The samples of one link, or with a `link` of NULL those that ffmpeg gives. NULL the first time,
 * and if damage or lack of room stops the decoding: then decode, and judge, the segment alone. */
const struct decoded *decoded_find(struct media *media, const struct layout *layout,
                                   const struct link *link);

/* Reads up to *count samples of each channel, and leaves how many: 0 only at the end. */
vl_status decoded_read(const struct decoded *decoded, int64_t first, float *samples, size_t *count);

#endif
