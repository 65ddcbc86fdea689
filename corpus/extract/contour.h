/* How a recording's loudness and spectrum move in time. It shows, with no model, whether the audio
 * is speech and whether it is a copy of another, and it is small enough to keep for a corpus. */
#ifndef CORPUS_EXTRACT_CONTOUR_H
#define CORPUS_EXTRACT_CONTOUR_H

#include "nn/audio/decode.h"

#include <stdint.h>

enum { CONTOUR_RATE = 50 }; /* frames a second */

struct contour {
    uint8_t *levels; /* [frames]: quarters of a dB above the background */
    size_t frames;
    size_t
        loud_frames; /* near the level that one frame in 20 exceeds, and clear of the background */
    size_t start, end; /* the first of those, and one past the last */

    /* In dB: how far the balance of low and high frequencies wanders over the loud frames. It is
     * near 0 for noise of any colour and loudness, and for a tone. */
    double movement;
};

/* The same bits on every CPU. Call contour_free either way. */
vl_status contour_of(const struct audio *audio, struct contour *contour);
void contour_free(struct contour *contour);

#endif
