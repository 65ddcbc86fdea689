#include "nn/audio/fft.h"

#include <fftw3.h>
#include <pthread.h>

static fftw_plan plan;
static pthread_once_t planned = PTHREAD_ONCE_INIT;

/* Timed plans and FFTW's SIMD code both change the last bits with the CPU. */
static void make_plan(void)
{
    double frame[FFT_SIZE];
    fftw_complex spectrum[FFT_BINS];
    plan = fftw_plan_dft_r2c_1d(FFT_SIZE, frame, spectrum,
                                FFTW_ESTIMATE | FFTW_NO_SIMD | FFTW_UNALIGNED);
}

void fft_prepare(void)
{
    pthread_once(&planned, make_plan);
}

void power_spectrum(double frame[FFT_SIZE], float power[FFT_BINS])
{
    fftw_complex spectrum[FFT_BINS];
    fft_prepare();
    fftw_execute_dft_r2c(plan, frame, spectrum);
    for (int k = 0; k < FFT_BINS; k++)
        power[k] = (float)(spectrum[k][0] * spectrum[k][0] + spectrum[k][1] * spectrum[k][1]);
}
