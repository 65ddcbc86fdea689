#include "train/layers/pooling.h"

#include "nn/layers/pooling.h"
#include "nn/layers/tdnn.h"

#include <math.h>

struct matrix pooling_forward(const struct step *step, struct live_pooling *layer, struct matrix x)
{
    struct pass *pass = step->pass;
    struct matrix context =
        pool_each(pass, x, step->crops, (struct matrix){0}, LEAST_POOLED_VARIANCE);
    struct matrix bias = dense_forward(step, &layer->context, context, IDENTITY);
    struct matrix rectified = dense_forward(step, &layer->frames, x, IDENTITY);
    finish_crops(step, rectified, (struct crop_epilogue){.bias = bias, .function = RELU},
                 rectified);
    struct matrix hidden = new_like(step, rectified);
    norm_forward(step, &layer->norm, rectified, TANH, hidden);
    layer->weights = dense_forward(step, &layer->conv, hidden, IDENTITY); /* logits so far */
    layer->pooled = pool_each(pass, x, step->crops, layer->weights, LEAST_POOLED_VARIANCE);
    return layer->pooled;
}

struct statistics_job {
    const struct step *step;
    struct matrix x, weights;
    struct matrix pooled, dpooled; /* the means, then the deviations */
    struct matrix variances, dx;
};

/* The gradient at each deviation becomes that at its variance, which is none at the floor. */
static void through_root(const float *deviations, size_t count, float *gradients)
{
    const float floor = sqrtf(LEAST_POOLED_VARIANCE);
    for (size_t c = 0; c < count; c++)
        gradients[c] = deviations[c] > floor ? gradients[c] / (2 * deviations[c]) : 0;
}

/* Sets dx, and turns the weights into the gradient of their logits. */
static void weighted_statistics_backward(void *argument, size_t crop, int thread)
{
    const struct statistics_job *job = argument;
    const struct step *step = job->step;
    (void)thread;
    size_t channels = job->x.columns;
    const float *mean = row_of(job->pooled, crop), *deviation = mean + channels;
    float *dmean = row_of(job->dpooled, crop), *variance = row_of(job->variances, crop);
    through_root(deviation, channels, dmean + channels);
    for (size_t c = 0; c < channels; c++)
        variance[c] = deviation[c] * deviation[c];
    step->pass->kernels->through_attention(
        crop_of(step, job->x, crop), &(struct moments){mean, variance, dmean, dmean + channels},
        crop_of(step, job->weights, crop), crop_of(step, job->dx, crop));
}

/* dx += (dmean + 2 dvariance (x - mean)) / frames */
static void plain_statistics_backward(void *argument, size_t crop, int thread)
{
    const struct statistics_job *job = argument;
    const struct kernels *kernels = job->step->pass->kernels;
    (void)thread;
    struct matrix x = crop_of(job->step, job->x, crop), dx = crop_of(job->step, job->dx, crop);
    const float *mean = row_of(job->pooled, crop);
    float *offset = row_of(job->dpooled, crop), *slope = offset + x.columns;
    through_root(mean + x.columns, x.columns, slope);
    kernels->rescale(offset, x.columns, 1 / (float)x.rows, offset);
    kernels->rescale(slope, x.columns, 2 / (float)x.rows, slope);
    kernels->propagate(dx, x, &(struct backflow){.slope = slope, .centre = mean, .offset = offset},
                       dx);
}

void pooling_backward(const struct step *step, const struct live_pooling *layer,
                      struct matrix dpooled, struct matrix dx)
{
    struct pass *pass = step->pass;
    size_t mark = pass->used;
    struct matrix x = layer->frames.x, hidden = layer->conv.x, dhidden = new_like(step, hidden);
    struct statistics_job job = {
        step, x, layer->weights, layer->pooled, dpooled, new_matrix(pass, step->crops, x.columns),
        dx};
    run_tasks(pass, POOLING, step->crops, weighted_statistics_backward, &job);
    dense_backward(step, &layer->conv, layer->weights, REPLACE, dhidden);
    function_backward(step, TANH, hidden, dhidden);
    norm_backward(step, &layer->norm, true, dhidden);
    dense_backward(step, &layer->frames, dhidden, ACCUMULATE, dx);

    job.pooled = layer->context.x;
    dense_backward(step, &layer->context, sum_crops(step, dhidden, (struct matrix){0}), REPLACE,
                   job.dpooled);
    run_tasks(pass, POOLING, step->crops, plain_statistics_backward, &job);
    pass->used = mark;
}
