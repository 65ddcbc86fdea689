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

/* These two work in place, and leave a peak of 1. The first moves the poles back. The second
 * moves them by the bilinear warp of vocal tract length normalisation: up, if `alpha` is positive.
 */
vl_status mcadams_undo(struct audio *audio, double alpha);
vl_status warp_formants(struct audio *audio, double alpha);

/* Uniform in [0.5, 0.9), and not to be guessed without the key. */
double mcadams_draw(const char *key, const char *name);

#endif
