#include "nn/audio/fbank.h"

#include "base/elementary.h"

#include <math.h>

enum { FRAMES_PER_TASK = 32 };

static const double NYQUIST_HZ = 8000, MEL_CORNER_HZ = 700;
static const float LEAST_ENERGY = 1e-10F, RANGE_DB = 80;

/* Points evenly spaced in mel, from 0 Hz to the Nyquist frequency at bands + 1. */
static double band_point(size_t index, size_t bands)
{
    double top = fixed_log(1 + NYQUIST_HZ / MEL_CORNER_HZ);
    return MEL_CORNER_HZ * (fixed_exp(top * (double)index / (double)(bands + 1)) - 1);
}

static void begin(struct fbank *fbank, size_t bands, bool is_whispers, double mean, double swing)
{
    fft_prepare(); /* while the model opens, as a host that also uses FFTW is promised */
    fbank->bands = bands;
    fbank->is_whispers = is_whispers;
    for (int n = 0; n < FFT_SIZE; n++)
        fbank->window[n] = mean - swing * fixed_cospi(2.0 * n / FFT_SIZE);
}

/* A triangle that reaches `below` and `above` its centre, all in Hz. */
static void set_filter(struct filter *filter, double centre, double below, double above,
                       double height)
{
    filter->first = filter->count = 0;
    for (size_t bin = 0; bin < FFT_BINS; bin++) {
        double offset = (double)bin * NYQUIST_HZ / (FFT_BINS - 1) - centre,
               weight = 1 - fabs(offset) / (offset < 0 ? below : above);
        if (weight > 0) {
            filter->first = bin - filter->count;
            filter->weights[filter->count++] = (float)(weight * height);
        }
    }
}

/* A Hamming window. Unlike HTK's and Kaldi's, the triangles are symmetric in Hz. */
void fbank_init(struct fbank *fbank, size_t bands)
{
    begin(fbank, bands, false, 0.54, 0.46);
    for (size_t band = 0; band < bands; band++) {
        double centre = band_point(band + 1, bands), reach = centre - band_point(band, bands);
        set_filter(&fbank->filters[band], centre, reach, reach, 1);
    }
}

/* The same on Slaney's scale: linear up to 1000 Hz, its 15th mel, and logarithmic from there. */
static double slaney_point(size_t index, size_t bands)
{
    double step = fixed_log(6.4) / 27, top = 15 + fixed_log(NYQUIST_HZ / 1000) / step,
           mel = top * (double)index / (double)(bands + 1);
    return mel < 15 ? mel * 1000 / 15 : 1000 * fixed_exp((mel - 15) * step);
}

/* A Hann window, and triangles of equal area. */
void fbank_init_whisper(struct fbank *fbank, size_t bands)
{
    begin(fbank, bands, true, 0.5, 0.5);
    for (size_t band = 0; band < bands; band++) {
        double low = slaney_point(band, bands), centre = slaney_point(band + 1, bands),
               high = slaney_point(band + 2, bands);
        set_filter(&fbank->filters[band], centre, centre - low, high - centre, 2 / (high - low));
    }
}

struct fbank_job {
    const struct kernels *kernels;
    const struct fbank *fbank;
    struct matrix samples, decibels;
    float *peaks; /* one for each task */
    float floor;
};

/* `index` has wrapped if it lies before the start. */
static float beyond_the_ends(const struct fbank *fbank, struct matrix samples, size_t index)
{
    size_t mirrored = index > SIZE_MAX / 2 ? -index : 2 * (samples.rows - 1) - index;
    return fbank->is_whispers ? samples.data[mirrored] : 0;
}

static void frame_energies(const struct fbank *fbank, struct matrix samples, size_t frame,
                           float *energies)
{
    /* The frame is centred on its hop. */
    double windowed[FFT_SIZE];
    size_t start = frame * FBANK_HOP - FFT_SIZE / 2; /* may wrap below zero */
    for (size_t n = 0; n < FFT_SIZE; n++)
        windowed[n] = fbank->window[n] * (start + n < samples.rows
                                              ? samples.data[start + n]
                                              : beyond_the_ends(fbank, samples, start + n));

    float power[FFT_BINS];
    power_spectrum(windowed, power);
    for (size_t band = 0; band < fbank->bands; band++) {
        const struct filter *filter = &fbank->filters[band];
        double energy = 0;
        for (size_t i = 0; i < filter->count; i++)
            energy += (double)power[filter->first + i] * filter->weights[i];
        energies[band] = energy > LEAST_ENERGY ? (float)energy : LEAST_ENERGY;
    }
}

static void measure_frames(void *argument, size_t index, int thread)
{
    const struct fbank_job *job = argument;
    (void)thread;
    struct matrix block = slice_rows(job->decibels, index * FRAMES_PER_TASK, FRAMES_PER_TASK);
    for (size_t row = 0; row < block.rows; row++)
        frame_energies(job->fbank, job->samples, index * FRAMES_PER_TASK + row, row_of(block, row));

    size_t count = block.rows * block.columns;
    job->kernels->finish(block, &(struct epilogue){.first = LOG}, block);
    job->kernels->rescale(block.data, count, (float)(10 / LN_10), block.data);
    float peak = -INFINITY;
    for (size_t i = 0; i < count; i++)
        peak = block.data[i] > peak ? block.data[i] : peak;
    job->peaks[index] = peak;
}

static void floor_frames(void *argument, size_t index, int thread)
{
    const struct fbank_job *job = argument;
    (void)thread;
    struct matrix block = slice_rows(job->decibels, index * FRAMES_PER_TASK, FRAMES_PER_TASK);
    const float floor = job->floor;
    for (size_t i = 0; i < block.rows * block.columns; i++)
        block.data[i] = block.data[i] > floor ? block.data[i] : floor;
}

struct matrix log_mel(struct pass *pass, const struct fbank *fbank, struct matrix samples)
{
    size_t frames = !fbank->is_whispers + samples.rows / FBANK_HOP,
           tasks = divide_up(frames, FRAMES_PER_TASK);
    struct fbank_job job = {pass->kernels, fbank, samples,
                            new_dense_matrix(pass, frames, fbank->bands), .floor = -INFINITY};
    job.peaks = new_matrix(pass, 1, tasks).data;
    run_tasks(pass, FRONT_END, tasks, measure_frames, &job);
    for (size_t i = 0; i < tasks && !pass->is_rehearsal; i++)
        job.floor = fmaxf(job.floor, job.peaks[i] - RANGE_DB);
    run_tasks(pass, FRONT_END, tasks, floor_frames, &job);
    if (!fbank->is_whispers)
        observe(pass, job.decibels, "compute_features");
    return job.decibels;
}
