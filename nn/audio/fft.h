/* The power spectrum of one frame. */
#ifndef NN_AUDIO_FFT_H
#define NN_AUDIO_FFT_H

enum { FFT_SIZE = 400, FFT_BINS = FFT_SIZE / 2 + 1 };

/* Has FFTW plan now, once for the process. Otherwise the first spectrum does. */
void fft_prepare(void);

/* Unscaled; computed in double and rounded once. Any thread may call it. */
void power_spectrum(double frame[FFT_SIZE], float power[FFT_BINS]);

#endif
