#include "nn/layers/linear.h"

#include "nn/layers/polyphase.h"
#include "nn/layers/strassen.h"

/* A task's part of the output. No size here changes a bit of the result. */
enum {
    BLOCK_COLUMNS = 128,
    BLOCK_ROWS = 288, /* few enough that each thread keeps to its own frames, layer after layer */
    LEAST_ROWS = 48,  /* that repay fetching the weights */
    TASKS_PER_THREAD = 8,
    ROWS_PER_TASK = 16 /* where rows are independent */
};

struct product_job {
    const struct kernels *kernels;
    struct product whole;
    struct epilogue epilogue;
    size_t block_rows, block_columns, column_blocks;
    struct matrix sums; /* a block for each thread */
};

static void multiply_block(void *argument, size_t index, int thread)
{
    const struct product_job *job = argument;
    size_t row = index / job->column_blocks * job->block_rows;
    size_t column = index % job->column_blocks * job->block_columns;
    struct epilogue epilogue = epilogue_from(job->epilogue, row, column);

    struct product block = job->whole;
    block.input += row * block.row_step;
    block.panels.data += column / PANEL * block.panels.step;
    if (column + 2 * job->block_columns <= block.output.columns) {
        block.next_panels = block.panels;
        block.next_panels.data += job->block_columns / PANEL * block.panels.step;
    }
    block.epilogue = &epilogue;
    block.output =
        slice_columns(slice_rows(block.output, row, job->block_rows), column, job->block_columns);
    block.sums = slice_rows(job->sums, (size_t)thread * job->block_rows, block.output.rows);
    block.sums.columns = block.output.columns;
    job->kernels->multiply(&block);
}

static void multiply(struct pass *pass, enum work kind, struct product whole,
                     struct epilogue epilogue)
{
    size_t rows = whole.output.rows, threads = (size_t)pass->threads;
    size_t wanted = threads > 1 ? TASKS_PER_THREAD * threads : 1;
    struct product_job job = {pass->kernels, whole, epilogue, .block_columns = BLOCK_COLUMNS};
    size_t row_blocks = divide_up(rows, BLOCK_ROWS);
    if (row_blocks * divide_up(whole.output.columns, BLOCK_COLUMNS) < wanted)
        job.block_columns /= 2;
    job.column_blocks = divide_up(whole.output.columns, job.block_columns);
    while (row_blocks * job.column_blocks < wanted && rows / (row_blocks + 1) >= LEAST_ROWS)
        row_blocks++;
    job.block_rows =
        round_up(divide_up(rows, row_blocks), pass->kernels->tile_rows[whole.precision]);
    job.sums = new_dense_matrix(pass, threads * job.block_rows, job.block_columns);
    run_tasks(pass, kind, divide_up(rows, job.block_rows) * job.column_blocks, multiply_block,
              &job);
}

struct quantise_job {
    const struct kernels *kernels;
    vl_precision precision;
    struct matrix x;
    char *rows;
    size_t row_size;
};

static void quantise_rows(void *argument, size_t index, int thread)
{
    const struct quantise_job *job = argument;
    (void)thread;
    const size_t row = index * ROWS_PER_TASK;
    job->kernels->quantise(job->precision, input_limit(job->precision),
                           slice_rows(job->x, row, ROWS_PER_TASK), job->rows + row * job->row_size);
}

static void direct_convolve(struct pass *pass, const struct linear *layer, struct matrix x,
                            size_t stride, size_t dilation, struct epilogue epilogue,
                            struct matrix y)
{
    size_t mark = pass->used, row_size = x.stride * sizeof(float);
    struct product product = {
        .precision = layer->precision,
        .input = (const char *)x.data,
        .taps = layer->taps,
        .depth = layer->inputs,
        .panels = panels_of(layer->panels, layer->precision, layer->taps * layer->inputs),
        .output = y,
    };
    if (layer->precision != VL_FP32) {
        row_size = quantised_size(layer->precision, x.columns);
        struct quantise_job job = {pass->kernels, layer->precision, x,
                                   new_bytes(pass, x.rows * row_size), row_size};
        run_tasks(pass, QUANTISING, divide_up(x.rows, ROWS_PER_TASK), quantise_rows, &job);
        product.input = job.rows;
    } else if (dilation * x.stride == x.columns) { /* the taps lie end to end */
        product.depth *= product.taps;
        product.taps = 1;
    }
    product.row_step = stride * row_size;
    product.tap_step = dilation * row_size;
    multiply(pass, layer->taps > 1 ? CONVOLUTION : LINEAR, product, epilogue);
    pass->used = mark;
}

static void fused_convolve(struct pass *pass, const struct linear *layer, struct matrix x,
                           size_t stride, size_t dilation, struct epilogue epilogue,
                           struct matrix y)
{
    epilogue.scale = layer->scale;
    epilogue.bias = layer->bias;
    if (layer->precision == VL_FP32 && layer->taps == 1 && stride == 1 &&
        suits_strassen(y.rows, layer->inputs, layer->outputs))
        strassen(pass, layer->panels, x, epilogue, y);
    else if (layer->taps == 3 && stride == 2 && dilation == 1 &&
             suits_polyphase(layer->precision, layer->inputs, layer->outputs))
        polyphase(pass, layer->precision, layer->panels, x, epilogue, y);
    else
        direct_convolve(pass, layer, x, stride, dilation, epilogue, y);
    pass->operations +=
        2.0 * (double)y.rows * (double)(layer->outputs * layer->inputs * layer->taps);
}

void convolve(struct pass *pass, const struct linear *layer, struct matrix x, size_t stride,
              size_t dilation, struct epilogue epilogue, struct matrix y)
{
    if (!pass->observer || !layer->name) {
        fused_convolve(pass, layer, x, stride, dilation, epilogue, y);
        return;
    }
    /* The same operations in two sweeps, to show what lies between them. */
    size_t mark = pass->used;
    struct matrix bare = new_matrix(pass, y.rows, y.columns);
    fused_convolve(pass, layer, x, stride, dilation, PLAIN, bare);
    observe(pass, bare, "%s", layer->name);
    elementwise(pass, bare, epilogue, y);
    pass->used = mark;
}

void linear(struct pass *pass, const struct linear *layer, struct matrix x,
            struct epilogue epilogue, struct matrix y)
{
    convolve(pass, layer, x, 1, 1, epilogue, y);
}

struct matrix project(struct pass *pass, const struct linear *layer, struct matrix x,
                      struct epilogue epilogue)
{
    struct matrix y = new_matrix(pass, x.rows, layer->outputs);
    linear(pass, layer, x, epilogue, y);
    return y;
}

void multiply_floats(const struct kernels *kernels, struct matrix x, struct panels panels,
                     const struct epilogue *epilogue, struct matrix y)
{
    struct product product = {
        .precision = VL_FP32,
        .input = (const char *)x.data,
        .row_step = x.stride * sizeof(float),
        .taps = 1,
        .depth = x.columns,
        .panels = panels,
        .sums = y,
        .epilogue = epilogue,
        .output = y,
    };
    kernels->multiply(&product);
}

struct elementwise_job {
    const struct kernels *kernels;
    struct matrix x, y;
    struct epilogue epilogue;
};

static void finish_rows(void *argument, size_t index, int thread)
{
    const struct elementwise_job *job = argument;
    (void)thread;
    size_t row = index * ROWS_PER_TASK;
    struct epilogue epilogue = epilogue_from(job->epilogue, row, 0);
    job->kernels->finish(slice_rows(job->x, row, ROWS_PER_TASK), &epilogue,
                         slice_rows(job->y, row, ROWS_PER_TASK));
}

void elementwise(struct pass *pass, struct matrix x, struct epilogue epilogue, struct matrix y)
{
    struct elementwise_job job = {pass->kernels, x, y, epilogue};
    run_tasks(pass, ELEMENTWISE, divide_up(y.rows, ROWS_PER_TASK), finish_rows, &job);
}
