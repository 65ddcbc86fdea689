#include "nn/layers/pooling.h"

#include <math.h>

/* Narrower strips defeat the processor's prefetcher. */
enum { COLUMNS_PER_TASK = 256 };

struct pooling_job {
    const struct kernels *kernels;
    struct matrix x, logits;
    size_t sequences;
    float mean_divisor, variance_divisor, floor;
    struct matrix pooled;
};

static void pool_strip(void *argument, size_t index, int thread)
{
    const struct pooling_job *job = argument;
    (void)thread;
    size_t strips = divide_up(job->x.columns, COLUMNS_PER_TASK), sequence = index / strips;
    size_t first = index % strips * COLUMNS_PER_TASK;
    struct matrix x =
        slice_columns(share_of_rows(job->x, sequence, job->sequences), first, COLUMNS_PER_TASK);
    struct matrix weights = {0};
    if (job->logits.data) {
        weights = slice_columns(share_of_rows(job->logits, sequence, job->sequences), first,
                                COLUMNS_PER_TASK);
        job->kernels->softmax_columns(weights);
    }

    float *means = row_of(job->pooled, sequence) + first;
    job->kernels->sum_columns(x, weights, NULL, means);
    for (size_t c = 0; c < x.columns; c++)
        means[c] /= job->mean_divisor;
    if (job->pooled.columns == job->x.columns)
        return;

    float *deviations = means + job->x.columns;
    job->kernels->sum_columns(x, weights, means, deviations);
    for (size_t c = 0; c < x.columns; c++) {
        float variance = deviations[c] / job->variance_divisor;
        deviations[c] = sqrtf(variance < job->floor ? job->floor : variance);
    }
}

static struct matrix pool(struct pass *pass, struct pooling_job job, bool with_deviations)
{
    size_t channels = job.x.columns;
    job.kernels = pass->kernels;
    job.pooled = new_matrix(pass, job.sequences, with_deviations ? 2 * channels : channels);
    run_tasks(pass, POOLING, job.sequences * divide_up(channels, COLUMNS_PER_TASK), pool_strip,
              &job);
    return job.pooled;
}

struct matrix pool_means(struct pass *pass, struct matrix x)
{
    return pool_each_mean(pass, x, 1);
}

struct matrix pool_statistics(struct pass *pass, struct matrix x, size_t divisor, float floor)
{
    struct pooling_job job = {.x = x,
                              .sequences = 1,
                              .mean_divisor = (float)x.rows,
                              .variance_divisor = (float)divisor,
                              .floor = floor};
    return pool(pass, job, true);
}

struct matrix pool_attentively(struct pass *pass, struct matrix x, struct matrix logits,
                               float floor)
{
    return pool_each(pass, x, 1, logits, floor);
}

struct matrix pool_each_mean(struct pass *pass, struct matrix x, size_t sequences)
{
    size_t frames = x.rows / sequences;
    struct pooling_job job = {.x = x, .sequences = sequences, .mean_divisor = (float)frames};
    return pool(pass, job, false);
}

struct matrix pool_each(struct pass *pass, struct matrix x, size_t sequences, struct matrix logits,
                        float floor)
{
    size_t divisor = logits.data ? 1 : x.rows / sequences;
    struct pooling_job job = {.x = x,
                              .logits = logits,
                              .sequences = sequences,
                              .mean_divisor = (float)divisor,
                              .variance_divisor = (float)divisor,
                              .floor = floor};
    return pool(pass, job, true);
}

void standardise_by(struct pass *pass, struct matrix statistics, double epsilon, struct matrix x)
{
    if (pass->is_rehearsal)
        return;
    const size_t channels = statistics.columns / 2;
    double mean = 0, variance = 0;
    for (size_t c = 0; c < channels; c++)
        mean += statistics.data[c] / (double)channels;
    for (size_t c = 0; c < channels; c++) {
        double offset = statistics.data[c] - mean, deviation = statistics.data[channels + c];
        variance += (offset * offset + deviation * deviation) / (double)channels;
    }
    for (size_t row = 0; row < x.rows; row++)
        for (float *value = row_of(x, row); value < row_of(x, row) + x.columns; value++)
            *value = (float)((*value - mean) / sqrt(variance + epsilon));
}

void subtract_means(struct pass *pass, struct matrix x)
{
    struct matrix means = pool_means(pass, x);
    if (!pass->is_rehearsal)
        pass->kernels->rescale(means.data, means.columns, -1, means.data);
    elementwise(pass, x, (struct epilogue){.bias = means.data}, x);
}

void centre_row(struct pass *pass, struct matrix x)
{
    double sum = 0;
    for (size_t c = 0; c < x.columns && !pass->is_rehearsal; c++)
        sum += x.data[c];
    for (size_t c = 0; c < x.columns && !pass->is_rehearsal; c++)
        x.data[c] = (float)(x.data[c] - sum / (double)x.columns);
}
