/* All three products are those of inference, with the operands rearranged:
 *
 *     y  = x W'      the panels hold W
 *     dx = dy W      the panels hold W'
 *     dW' = x' dy    the panels hold dy', and the sum runs over frames */
#include "train/layers/dense.h"

#include "base/random.h"

#include <string.h>

/* Both decide the order of a sum over frames. */
enum {
    STRETCH = 1024, /* frames in one product: they stay in cache, and suit Strassen's method */
    ROWS_PER_TASK = 32
};

void dense_init(struct dense *dense, struct parameters *all, const struct linear *layer,
                const char *name, enum learning learning)
{
    size_t outputs = layer->outputs, inputs = layer->inputs * layer->taps;
    *dense = (struct dense){
        .linear = {NULL, outputs, inputs, 1, VL_FP32, layer->panels, .bias = layer->bias},
        .weights = (float *)layer->panels,
        .bias = (float *)layer->bias,
    };
    if (learning == LEARNED)
        dense->dweights =
            add_parameter(all, name, "weight", dense->weights, round_up(outputs, PANEL) * inputs);
    if (dense->bias)
        dense->dbias = add_parameter(all, name, "bias", dense->bias, outputs);
}

void dense_draw(const struct dense *dense, double reach, uint64_t seed)
{
    uint64_t draws = 0;
    for (size_t output = 0; output < dense->linear.outputs; output++) {
        for (size_t input = 0; input < dense->linear.inputs; input++)
            *dense_weight(dense, output, input) =
                (float)(reach * (2 * random_unit(seed, draws++) - 1));
        if (dense->bias)
            dense->bias[output] = (float)(reach * (2 * random_unit(seed, draws++) - 1));
    }
}

struct matrix dense_forward(const struct step *step, struct dense *dense, struct matrix x,
                            enum function function)
{
    struct matrix y = new_matrix(step->pass, x.rows, dense->linear.outputs);
    linear(step->pass, &dense->linear, x, (struct epilogue){.first = function}, y);
    dense->x = x;
    return y;
}

struct layout_job {
    const struct kernels *kernels;
    struct matrix from, to;
    float *panels;
    const struct dense *dense;
};

/* The columns of `from` become the outputs of the panels. With to.data, each task also leaves the
 * sums of its rows there. */
static void pack_rows(void *argument, size_t index, int thread)
{
    const struct layout_job *job = argument;
    (void)thread;
    struct matrix rows = slice_rows(job->from, index * ROWS_PER_TASK, ROWS_PER_TASK);
    if (job->to.data)
        job->kernels->sum_columns(rows, (struct matrix){0}, NULL, row_of(job->to, index));
    for (size_t column = 0; column < rows.columns; column += PANEL) {
        float *to = job->panels + column * job->from.rows + index * ROWS_PER_TASK * PANEL;
        size_t count = rows.columns - column;
        for (size_t row = 0; row < rows.rows; row++, to += PANEL) {
            if (count >= PANEL) {
                memcpy(to, row_of(rows, row) + column, PANEL * sizeof *to);
            } else {
                memcpy(to, row_of(rows, row) + column, count * sizeof *to);
                memset(to + count, 0, (PANEL - count) * sizeof *to);
            }
        }
    }
}

static void pack(struct pass *pass, struct matrix x, struct matrix sums, float *panels)
{
    struct layout_job job = {pass->kernels, x, .to = sums};
    job.panels = panels;
    run_tasks(pass, ELEMENTWISE, divide_up(x.rows, ROWS_PER_TASK), pack_rows, &job);
}

static void transpose_rows(void *argument, size_t index, int thread)
{
    const struct layout_job *job = argument;
    (void)thread;
    job->kernels->transpose(slice_rows(job->from, index * ROWS_PER_TASK, ROWS_PER_TASK),
                            slice_columns(job->to, index * ROWS_PER_TASK, ROWS_PER_TASK));
}

static struct matrix transposed(struct pass *pass, struct matrix x)
{
    struct layout_job job = {pass->kernels, x, .to = new_matrix(pass, x.columns, x.rows)};
    run_tasks(pass, ELEMENTWISE, divide_up(x.rows, ROWS_PER_TASK), transpose_rows, &job);
    return job.to;
}

/* One panel of W' from a square of each panel of W. */
static void transpose_panel(void *argument, size_t index, int thread)
{
    const struct layout_job *job = argument;
    (void)thread;
    size_t outputs = job->dense->linear.outputs, input = index * PANEL;
    size_t inputs = min_size(PANEL, job->dense->linear.inputs - input);
    struct matrix panel = {job->panels + input * outputs, outputs, inputs, PANEL};
    if (inputs < PANEL)
        memset(panel.data, 0, outputs * PANEL * sizeof(float));
    for (size_t output = 0; output < outputs; output += PANEL) {
        struct matrix to = slice_rows(panel, output, PANEL);
        job->kernels->transpose(
            (struct matrix){dense_weight(job->dense, output, input), inputs, to.rows, PANEL}, to);
    }
}

static float *new_panels(struct pass *pass, size_t outputs, size_t inputs)
{
    return new_dense_matrix(pass, round_up(outputs, PANEL), inputs).data;
}

static void multiply(struct pass *pass, struct matrix x, const float *panels, enum arrival arrival,
                     struct matrix y)
{
    struct linear layer = {NULL, y.columns, x.columns, 1, VL_FP32, .panels = panels};
    linear(pass, &layer, x, arrival == ACCUMULATE ? (struct epilogue){.residual = y} : PLAIN, y);
}

static void input_gradient(struct pass *pass, const struct dense *dense, struct matrix dy,
                           enum arrival arrival, struct matrix dx)
{
    struct layout_job job = {pass->kernels, .panels = new_panels(pass, dx.columns, dy.columns),
                             .dense = dense};
    run_tasks(pass, ELEMENTWISE, divide_up(dx.columns, PANEL), transpose_panel, &job);
    multiply(pass, dy, job.panels, arrival, dx);
}

/* Returns partial sums of dy's rows, which cost little while those are in cache. */
static struct matrix weight_gradient(struct pass *pass, const struct dense *dense, struct matrix dy)
{
    struct matrix sums = new_matrix(pass, divide_up(dy.rows, ROWS_PER_TASK), dy.columns);
    struct matrix gradient = new_matrix(pass, dense->x.columns, dy.columns);
    for (size_t row = 0; row < dy.rows; row += STRETCH) {
        size_t mark = pass->used;
        struct matrix frames = slice_rows(dy, row, STRETCH);
        float *panels = new_panels(pass, frames.columns, frames.rows);
        pack(pass, frames, slice_rows(sums, row / ROWS_PER_TASK, STRETCH), panels);
        multiply(pass, transposed(pass, slice_rows(dense->x, row, STRETCH)), panels,
                 row > 0 ? ACCUMULATE : REPLACE, gradient);
        pass->used = mark;
    }
    pack(pass, gradient, (struct matrix){0}, dense->dweights);
    return sums;
}

void dense_backward(const struct step *step, const struct dense *dense, struct matrix dy,
                    enum arrival arrival, struct matrix dx)
{
    struct pass *pass = step->pass;
    size_t mark = pass->used;
    struct matrix sums = dense->dweights ? weight_gradient(pass, dense, dy)
                                         : sum_crops(step, dy, (struct matrix){0});
    if (dense->dbias && !pass->is_rehearsal)
        pass->kernels->sum_columns(sums, (struct matrix){0}, NULL, dense->dbias);
    pass->used = mark;
    if (dx.data)
        input_gradient(pass, dense, dy, arrival, dx);
    pass->used = mark;
}
