/* How closely the pitch of an anonymised utterance follows that of its original. */
#ifndef METRICS_INTONATION_H
#define METRICS_INTONATION_H

#include "base/status.h"

#include <stddef.h>

enum intonation_outcome {
    INTONATION_COMPARED,
    INTONATION_UNVOICED, /* the original has too few voiced frames to judge by */
    INTONATION_MONOTONE, /* the original's pitch does not move */
    INTONATION_DEVOICED, /* too few of its voiced frames are voiced in the copy */
    INTONATION_FLATTENED /* over those, the copy's pitch does not move */
};

/* Pearson's correlations. Both are NaN where the original has no intonation to keep. */
struct intonation {
    enum intonation_outcome outcome;
    double voiced;     /* over the frames that are voiced in both; 0 if devoiced or flattened */
    double all_frames; /* with 0 Hz for the unvoiced ones, as in VoicePrivacy 2022's script */
    size_t frames;     /* voiced in both */
};

/* A track has a frame every 10 ms, in Hz, and 0 where it is unvoiced. The shorter is stretched to
 * the longer, and the copy is moved by the lag, of up to 10 s, with the greatest sum of products.
 * `lowest` is the tracker's limit: what stretching leaves below it is unvoiced. */
vl_status compare_intonation(const float *original, size_t original_count, const float *copy,
                             size_t copy_count, double lowest, struct intonation *intonation);

#endif
