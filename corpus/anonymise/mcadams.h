/* The McAdams anonymiser, baseline B2 of the VoicePrivacy Challenge (Patino et al., Interspeech
 * 2021). It is a baseline for audits, and weak protection. */
#ifndef CORPUS_ANONYMISE_MCADAMS_H
#define CORPUS_ANONYMISE_MCADAMS_H

#include "nn/audio/decode.h"

#include <stdint.h>

#define MCADAMS_FRAME_SECONDS 0.02

/* Raises the angle of each formant's pole to the power `alpha`. Writes audio->count samples with
 * a peak of 32766, the same on every CPU. */
vl_status mcadams(const struct audio *audio, double alpha, int16_t *output);

/* Uniform in [0.5, 0.9), and not to be guessed without the key. */
double mcadams_draw(const char *key, const char *name);

#endif
