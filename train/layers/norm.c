/* Each crop is summed on its own in float, while it is in cache. The crops' sums are then joined in
 * double, in order. */
#include "train/layers/norm.h"

#include "nn/layers/pooling.h"

#include <math.h>

static const double MOMENTUM = 0.1;

void norm_init(struct live_norm *norm, struct parameters *all, struct batch_norm folded,
               const char *name, size_t channels, double epsilon)
{
    *norm = (struct live_norm){channels, epsilon, (float *)folded.scale,
                               .shift = (float *)folded.shift};
    norm->weight = parameters_memory(all, round_up(channels, PANEL), sizeof(float));
    norm->bias = parameters_memory(all, round_up(channels, PANEL), sizeof(float));
    norm->dweight = add_parameter(all, name, "norm.weight", norm->weight, channels);
    norm->dbias = add_parameter(all, name, "norm.bias", norm->bias, channels);
    norm->running_mean = add_statistic(all, name, "norm.running_mean", channels);
    norm->running_var = add_statistic(all, name, "norm.running_var", channels);
    for (size_t c = 0; all->status == VL_OK && c < channels; c++)
        norm->weight[c] = norm->running_var[c] = 1;
}

void norm_unfold(const struct live_norm *norm)
{
    for (size_t c = 0; c < norm->channels; c++) {
        double scale = norm->scale[c];
        norm->weight[c] = (float)(scale * sqrt(norm->running_var[c] + norm->epsilon));
        norm->bias[c] = (float)(norm->shift[c] + scale * norm->running_mean[c]);
    }
}

void norm_fold(const struct live_norm *norm)
{
    for (size_t c = 0; c < norm->channels; c++) {
        double scale = norm->weight[c] / sqrt(norm->running_var[c] + norm->epsilon);
        norm->scale[c] = (float)scale;
        norm->shift[c] = (float)(norm->bias[c] - scale * norm->running_mean[c]);
    }
}

static double column_sum(struct matrix x, size_t column)
{
    double sum = 0;
    for (size_t row = 0; row < x.rows; row++)
        sum += row_of(x, row)[column];
    return sum;
}

/* The batch's statistics from each crop's mean and deviation. A survey averages its batches. */
static void measure(const struct step *step, const struct live_norm *norm, struct matrix crops)
{
    double count = (double)norm->x.rows, share = step->survey ? 1 / (double)step->survey : MOMENTUM;
    for (size_t c = 0; c < norm->channels; c++) {
        double mean = column_sum(crops, c) / (double)crops.rows, variance = 0;
        for (size_t crop = 0; crop < crops.rows; crop++) {
            double offset = row_of(crops, crop)[c] - mean;
            double deviation = row_of(crops, crop)[norm->channels + c];
            variance += (offset * offset + deviation * deviation) / (double)crops.rows;
        }
        norm->mean[c] = (float)mean;
        norm->inverse_deviation[c] = (float)(1 / sqrt(variance + norm->epsilon));
        norm->running_mean[c] = (float)((1 - share) * norm->running_mean[c] + share * mean);
        norm->running_var[c] =
            (float)((1 - share) * norm->running_var[c] + share * variance * count / (count - 1));
    }
}

static float *new_vector(const struct step *step, const struct live_norm *norm)
{
    return new_matrix(step->pass, 1, norm->channels).data;
}

void norm_forward(const struct step *step, struct live_norm *norm, struct matrix x,
                  enum function function, struct matrix y)
{
    struct pass *pass = step->pass;
    norm->x = x;
    norm->mean = new_vector(step, norm);
    norm->inverse_deviation = new_vector(step, norm);

    size_t mark = pass->used;
    struct matrix crops = pool_each(pass, x, step->crops, (struct matrix){0}, 0);
    float *less_mean = new_vector(step, norm), *gain = new_vector(step, norm);
    if (!pass->is_rehearsal) {
        measure(step, norm, crops);
        for (size_t c = 0; c < norm->channels; c++) {
            less_mean[c] = -norm->mean[c];
            gain[c] = norm->weight[c] * norm->inverse_deviation[c];
        }
    }
    struct epilogue by_batch = {
        .bias = less_mean, .norm_scale = gain, .norm_shift = norm->bias, .last = function};
    struct epilogue by_model = {norm->scale, norm->shift, .last = function};
    elementwise(pass, x, step->survey ? by_model : by_batch, y);
    pass->used = mark;
}

struct norm_job {
    const struct step *step;
    const struct live_norm *norm;
    struct matrix gradient, sums, products;
    struct backflow flow;
};

static void correlate_crop(void *argument, size_t crop, int thread)
{
    const struct norm_job *job = argument;
    const struct step *step = job->step;
    (void)thread;
    step->pass->kernels->correlate_columns(crop_of(step, job->gradient, crop),
                                           crop_of(step, job->norm->x, crop), job->norm->mean,
                                           row_of(job->sums, crop), row_of(job->products, crop));
}

static void propagate_crop(void *argument, size_t crop, int thread)
{
    const struct norm_job *job = argument;
    const struct step *step = job->step;
    (void)thread;
    struct matrix gradient = crop_of(step, job->gradient, crop);
    step->pass->kernels->propagate(gradient, crop_of(step, job->norm->x, crop), &job->flow,
                                   gradient);
}

/* With r = 1 / deviation, h = r (x - mean) and n rows:
 *     dbias = sum dy,  dweight = sum dy h,  dx = weight r (dy - h dweight / n - dbias / n) */
void norm_backward(const struct step *step, const struct live_norm *norm, bool is_rectified,
                   struct matrix gradient)
{
    struct pass *pass = step->pass;
    size_t mark = pass->used;
    float *gain = new_vector(step, norm), *slope = new_vector(step, norm),
          *offset = new_vector(step, norm);
    struct norm_job job = {step, norm, gradient,
                           .flow = {gain, slope, norm->mean, offset, is_rectified}};
    job.sums = new_matrix(pass, step->crops, norm->channels);
    job.products = new_like(step, job.sums);
    run_tasks(pass, NORM, step->crops, correlate_crop, &job);
    for (size_t c = 0; c < norm->channels && !pass->is_rehearsal; c++) {
        double r = norm->inverse_deviation[c], count = (double)gradient.rows;
        double dbias = column_sum(job.sums, c), dweight = r * column_sum(job.products, c);
        norm->dbias[c] = (float)dbias;
        norm->dweight[c] = (float)dweight;
        gain[c] = (float)(norm->weight[c] * r);
        slope[c] = (float)(-gain[c] * r * dweight / count);
        offset[c] = (float)(-gain[c] * dbias / count);
    }
    run_tasks(pass, NORM, step->crops, propagate_crop, &job);
    pass->used = mark;
}
