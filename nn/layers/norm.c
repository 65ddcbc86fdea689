#include "nn/layers/norm.h"

#include <math.h>

enum { ROWS_PER_TASK = 8 };

struct norm_job {
    const struct kernels *kernels;
    const struct layer_norm *norm;
    enum function activation;
    struct matrix x, y;
};

static void normalise_rows(void *argument, size_t index, int thread)
{
    const struct norm_job *job = argument;
    (void)thread;
    struct matrix x = slice_rows(job->x, index * ROWS_PER_TASK, ROWS_PER_TASK);
    struct matrix y = slice_rows(job->y, index * ROWS_PER_TASK, ROWS_PER_TASK);
    job->kernels->standardise(x, job->norm->epsilon, y);
    struct epilogue affine = {job->norm->weight, job->norm->bias, .first = job->activation};
    job->kernels->finish(y, &affine, y);
}

void layer_norm(struct pass *pass, const struct layer_norm *norm, struct matrix x,
                enum function activation, struct matrix y)
{
    struct norm_job job = {pass->kernels, norm, pass->observer ? IDENTITY : activation, x, y};
    run_tasks(pass, NORM, divide_up(x.rows, ROWS_PER_TASK), normalise_rows, &job);
    observe(pass, y, "%s", norm->name);
    if (job.activation != activation)
        elementwise(pass, y, (struct epilogue){.first = activation}, y);
}

/* An output channel is w . window, so its mean is w . (the windows' mean) and its variance is
 * w' (the windows' covariance) w. */
struct window_job {
    struct matrix windows; /* [steps][taps] */
    double *means, *covariance;
};

static void average_tap(void *argument, size_t j, int thread)
{
    const struct window_job *job = argument;
    (void)thread;
    double sum = 0;
    for (size_t t = 0; t < job->windows.rows; t++)
        sum += row_of(job->windows, t)[j];
    job->means[j] = sum / (double)job->windows.rows;
}

static void covary_taps(void *argument, size_t index, int thread)
{
    const struct window_job *job = argument;
    (void)thread;
    size_t taps = job->windows.columns, j = index / taps, k = index % taps;
    if (k > j)
        return;
    double sum = 0;
    for (size_t t = 0; t < job->windows.rows; t++) {
        const float *window = row_of(job->windows, t);
        sum += (window[j] - job->means[j]) * (window[k] - job->means[k]);
    }
    job->covariance[j * taps + k] = job->covariance[k * taps + j] = sum / (double)job->windows.rows;
}

struct batch_norm time_norm(struct pass *pass, const struct layer_norm *norm,
                            const struct linear *conv, struct matrix samples, size_t stride)
{
    size_t taps = conv->taps;
    struct window_job job = {
        .windows = {samples.data, (samples.rows - taps) / stride + 1, taps, stride}};
    job.means = new_bytes(pass, taps * sizeof(double));
    job.covariance = new_bytes(pass, taps * taps * sizeof(double));
    run_tasks(pass, NORM, taps, average_tap, &job);
    run_tasks(pass, NORM, taps * taps, covary_taps, &job);

    float *scale = new_matrix(pass, 1, conv->outputs).data;
    float *shift = new_matrix(pass, 1, conv->outputs).data;
    for (size_t c = 0; c < conv->outputs && !pass->is_rehearsal; c++) {
        const float *weights = (const float *)conv->panels + panel_index(VL_FP32, taps, c, 0);
        double mean = conv->bias ? conv->bias[c] : 0, variance = 0;
        for (size_t j = 0; j < taps; j++) {
            mean += weights[j * PANEL] * job.means[j];
            for (size_t k = 0; k < taps; k++)
                variance += job.covariance[j * taps + k] * weights[j * PANEL] * weights[k * PANEL];
        }
        scale[c] = (float)(norm->weight[c] / sqrt(fabs(variance) + norm->epsilon));
        shift[c] = (float)(norm->bias[c] - mean * scale[c]);
    }
    return (struct batch_norm){scale, shift};
}

void softmax(struct pass *pass, struct matrix x)
{
    if (!pass->is_rehearsal)
        pass->kernels->rescale(x.data, x.columns,
                               1 / pass->kernels->softmax_row(x.data, x.columns, NULL), x.data);
}

void scale_to_unit_length(struct pass *pass, struct matrix x)
{
    if (pass->is_rehearsal)
        return;
    double squares = 0;
    for (size_t i = 0; i < x.columns; i++)
        squares += (double)x.data[i] * x.data[i];
    pass->kernels->rescale(x.data, x.columns, (float)(1 / fmax(sqrt(squares), 1e-12)), x.data);
}
