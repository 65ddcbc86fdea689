/* The log-mel filterbanks of SpeechBrain and of Whisper, for 16 kHz: 25 ms frames every 10 ms. */
#ifndef NN_AUDIO_FBANK_H
#define NN_AUDIO_FBANK_H

#include "nn/audio/fft.h"
#include "nn/layers/pass.h"

enum { FBANK_HOP = 160, MAX_BANDS = 256 };

struct fbank {
    size_t bands;
    bool is_whispers; /* it reflects the ends, and leaves out the last frame */
    double window[FFT_SIZE];
    struct filter {
        size_t first, count;     /* its bins */
        float weights[FFT_BINS]; /* from the first of them */
    } filters[MAX_BANDS];
};

void fbank_init(struct fbank *fbank, size_t bands);
void fbank_init_whisper(struct fbank *fbank, size_t bands);

/* A new [1 + samples / FBANK_HOP][bands] in dB, floored 80 dB under its largest value. */
struct matrix log_mel(struct pass *pass, const struct fbank *fbank, struct matrix samples);

#endif
