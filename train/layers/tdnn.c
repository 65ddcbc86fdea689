#include "train/layers/tdnn.h"

#include "nn/layers/pooling.h"

#include <stdlib.h>
#include <string.h>

/* ---- TDNN: convolution, ReLU, batch norm ---- */

struct fold_job {
    const struct step *step;
    const struct live_tdnn *layer;
    struct matrix frames, unfolded;
    enum arrival arrival;
};

/* The frame that a tap of output `frame` reads, reflected at both ends. */
static size_t tapped_frame(const struct live_tdnn *layer, size_t frame, size_t tap, size_t frames)
{
    long margin = (long)(layer->taps / 2 * layer->dilation), last = (long)frames - 1;
    return (size_t)(last - labs(last - labs((long)(frame + tap * layer->dilation) - margin)));
}

static void unfold_crop(void *argument, size_t crop, int thread)
{
    const struct fold_job *job = argument;
    (void)thread;
    struct matrix x = crop_of(job->step, job->frames, crop);
    struct matrix unfolded = crop_of(job->step, job->unfolded, crop);
    for (size_t frame = 0; frame < x.rows; frame++)
        for (size_t tap = 0; tap < job->layer->taps; tap++)
            memcpy(row_of(unfolded, frame) + tap * x.columns,
                   row_of(x, tapped_frame(job->layer, frame, tap, x.rows)),
                   x.columns * sizeof(float));
}

/* Each tap's gradient returns to the frame that it read. */
static void fold_crop(void *argument, size_t crop, int thread)
{
    const struct fold_job *job = argument;
    (void)thread;
    struct matrix dx = crop_of(job->step, job->frames, crop);
    struct matrix unfolded = crop_of(job->step, job->unfolded, crop);
    for (size_t frame = 0; job->arrival == REPLACE && frame < dx.rows; frame++)
        memset(row_of(dx, frame), 0, dx.columns * sizeof(float));
    for (size_t frame = 0; frame < dx.rows; frame++) {
        for (size_t tap = 0; tap < job->layer->taps; tap++) {
            struct matrix from =
                slice_columns(slice_rows(unfolded, frame, 1), tap * dx.columns, dx.columns);
            struct matrix to = slice_rows(dx, tapped_frame(job->layer, frame, tap, dx.rows), 1);
            job->step->pass->kernels->finish(from, &(struct epilogue){.residual = to}, to);
        }
    }
}

void tdnn_forward(const struct step *step, struct live_tdnn *layer, struct matrix x,
                  struct matrix y)
{
    if (layer->unfolds) {
        struct fold_job job = {step, layer, x,
                               .unfolded = new_matrix(step->pass, x.rows, layer->taps * x.columns)};
        run_tasks(step->pass, CONVOLUTION, step->crops, unfold_crop, &job);
        x = job.unfolded;
    }
    x = dense_forward(step, &layer->conv, x, layer->is_leaky ? LEAKY_RELU : RELU);
    norm_forward(step, &layer->norm, x, IDENTITY, y);
}

void tdnn_backward(const struct step *step, const struct live_tdnn *layer, struct matrix dy,
                   enum arrival arrival, struct matrix dx)
{
    norm_backward(step, &layer->norm, !layer->is_leaky, dy);
    if (layer->is_leaky)
        function_backward(step, LEAKY_RELU, layer->norm.x, dy);
    if (!layer->unfolds || !dx.data) {
        dense_backward(step, &layer->conv, dy, arrival, dx);
        return;
    }
    size_t mark = step->pass->used;
    struct fold_job job = {step, layer, dx, new_like(step, layer->conv.x), arrival};
    dense_backward(step, &layer->conv, dy, REPLACE, job.unfolded);
    run_tasks(step->pass, CONVOLUTION, step->crops, fold_crop, &job);
    step->pass->used = mark;
}

/* ---- Res2Net, in place. The first group of channels passes through, and feeds no other. ---- */

static struct matrix group_of(const struct live_block *block, struct matrix x, size_t group)
{
    size_t width = x.columns / block->scale;
    return slice_columns(x, group * width, width);
}

static void res2net_forward(const struct step *step, struct live_block *block, struct matrix x)
{
    for (size_t j = 1; j < block->scale; j++) {
        struct matrix group = group_of(block, x, j);
        if (j > 1)
            deliver(step, group_of(block, x, j - 1), ACCUMULATE, group);
        tdnn_forward(step, &block->branches[j - 1], group, group);
    }
}

static void res2net_backward(const struct step *step, const struct live_block *block,
                             struct matrix gradient)
{
    for (size_t j = block->scale - 1; j >= 1; j--) {
        struct matrix group = group_of(block, gradient, j);
        tdnn_backward(step, &block->branches[j - 1], group, REPLACE, group);
        if (j > 1)
            deliver(step, group, ACCUMULATE, group_of(block, gradient, j - 1));
    }
}

/* ---- Squeeze and excitation: y = x * gates(x's mean over time) + residual ---- */

static void gate_forward(const struct step *step, struct live_block *block, struct matrix x,
                         struct matrix residual, struct matrix y)
{
    struct matrix means = pool_each_mean(step->pass, x, step->crops);
    struct matrix squeezed = dense_forward(step, &block->squeeze, means, RELU);
    block->gates = dense_forward(step, &block->excite, squeezed, SIGMOID);
    block->ungated = x;
    finish_crops(step, x, (struct crop_epilogue){.scale = block->gates, .residual = residual}, y);
}

/* The gradient at y becomes that at x. */
static void gate_backward(const struct step *step, const struct live_block *block,
                          struct matrix gradient)
{
    struct matrix dgates = sum_crops(step, block->ungated, gradient);
    struct matrix dsqueezed = new_like(step, block->excite.x), dmeans = new_like(step, dgates);
    function_backward(step, SIGMOID, block->gates, dgates);
    dense_backward(step, &block->excite, dgates, REPLACE, dsqueezed);
    function_backward(step, RELU, block->excite.x, dsqueezed);
    dense_backward(step, &block->squeeze, dsqueezed, REPLACE, dmeans);

    float per_frame = (float)step->crops / (float)gradient.rows;
    for (size_t crop = 0; crop < step->crops && !step->pass->is_rehearsal; crop++)
        step->pass->kernels->rescale(row_of(dmeans, crop), dmeans.columns, per_frame,
                                     row_of(dmeans, crop));
    finish_crops(step, gradient, (struct crop_epilogue){block->gates, .bias = dmeans}, gradient);
}

/* ---- The block ---- */

void block_forward(const struct step *step, struct live_block *block, struct matrix x,
                   struct matrix y)
{
    struct matrix inner = new_like(step, y), ungated = new_like(step, y);
    struct matrix residual =
        block->shortcut.weights ? dense_forward(step, &block->shortcut, x, IDENTITY) : x;
    tdnn_forward(step, &block->tdnn1, x, inner);
    res2net_forward(step, block, inner);
    tdnn_forward(step, &block->tdnn2, inner, ungated);
    gate_forward(step, block, ungated, residual, y);
}

void block_backward(const struct step *step, const struct live_block *block, struct matrix dy,
                    enum arrival arrival, struct matrix dx)
{
    size_t mark = step->pass->used;
    if (block->shortcut.weights)
        dense_backward(step, &block->shortcut, dy, arrival, dx);
    else
        deliver(step, dy, arrival, dx);
    gate_backward(step, block, dy);
    struct matrix dinner = block->ungated; /* whose values are no longer needed */
    tdnn_backward(step, &block->tdnn2, dy, REPLACE, dinner);
    res2net_backward(step, block, dinner);
    tdnn_backward(step, &block->tdnn1, dinner, ACCUMULATE, dx);
    step->pass->used = mark;
}
