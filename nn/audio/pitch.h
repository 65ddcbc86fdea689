/* The pitch of speech, by Boersma's autocorrelation method (1993), with the settings that
 * VoicePrivacy 2022 gave Praat. */
#ifndef NN_AUDIO_PITCH_H
#define NN_AUDIO_PITCH_H

#include "nn/audio/decode.h"

enum { PITCH_RATE = 100 /* frames a second */, LOWEST_PITCH = 75, HIGHEST_PITCH = 500 /* Hz */ };

struct pitch {
    float *hertz;  /* [frames]; 0 where it is unvoiced */
    size_t frames; /* of 40 ms, centred in the audio; none if that is shorter */
};

/* The samples must be finite. The same bits on every CPU. Call pitch_free either way. */
vl_status track_pitch(const struct audio *audio, struct pitch *pitch);
void pitch_free(struct pitch *pitch);

#endif
