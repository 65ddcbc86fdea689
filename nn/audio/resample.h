/* Changing the sample rate. Each gives ceil(count * rate / from.rate) samples in new memory. */
#ifndef NN_AUDIO_RESAMPLE_H
#define NN_AUDIO_RESAMPLE_H

#include "nn/audio/decode.h"

/* torchaudio's default: a Hann-windowed sinc with 6 zero crossings and a roll-off of 0.99. */
vl_status resample_sinc(struct audio from, int rate, struct audio *to);

/* soxr at very high quality, and at high quality, which is librosa's default. */
vl_status resample_soxr(struct audio from, int rate, struct audio *to);
vl_status resample_soxr_hq(struct audio from, int rate, struct audio *to);

#endif
