/* X, W' and Y are each cut into quarters:
 *
 *     X  [even, odd frames][first, second half of the inputs]
 *     W' [first, second half of the inputs][first, second half of the outputs]
 *     Y  [even, odd frames][first, second half of the outputs]
 *
 * Seven products of sums of quarters then give all of Y, in Winograd's form of the method, which
 * has the fewest sums. The sums of weights are made a chunk at a time, in cache, so the model takes
 * no more memory. */
#include "nn/layers/strassen.h"

/* With less, the sums cost what the eighth product would. */
enum { LEAST_ROWS = 128, LEAST_WIDTH = 768 };

/* No size here changes a bit of the result. */
enum {
    STRETCH_ROWS = 768,
    ROW_MULTIPLE = 12, /* whole tiles of pairs */
    BLOCK_COLUMNS = 64,
    STRIP_PAIRS = 8
};

/* An operand is a quarter, or else a sum: S1 to S4 of the inputs, and T of the weights. */
enum operand { Q11, Q12, Q21, Q22, QUARTERS, S1 = QUARTERS, S2, S3, S4, T = S1, INPUT_SUMS = 4 };
enum { M1, M2, M3, M4, M5, M6, M7, PRODUCTS };

/* first + sign * second; with no sign, just the first. */
struct sum {
    int first, sign, second;
};

static const struct sum input_sums[INPUT_SUMS] = {
    {Q21, +1, Q22}, {S1, -1, Q11}, {Q11, -1, Q21}, {Q12, -1, S2}};

/* Each sum of weights becomes T. In this order a step needs at most one quarter that is not in the
 * cache, and the step before it can `fetch` that. */
static const struct step {
    int product;
    enum operand input;
    struct sum weights;
    enum operand fetch;
} steps[PRODUCTS] = {
    {M1, Q11, {.first = Q11}, Q12}, {M5, S1, {Q12, -1, Q11}, Q22},  {M6, S2, {Q22, -1, T}, Q21},
    {M4, Q22, {T, -1, Q21}, Q21},   {M2, Q12, {.first = Q21}, Q12}, {M7, S3, {Q22, -1, Q12}, Q22},
    {M3, S4, {.first = Q22}, Q11},
};

/* Each replaces its `second` product. They leave the quarters of Y in `results`. */
static const struct sum merges[] = {{M1, +1, M2}, {M1, +1, M6}, {M6, +1, M7}, {M5, +1, M6},
                                    {M6, +1, M3}, {M7, -1, M4}, {M7, +1, M5}};
static const int results[QUARTERS] = {M2, M3, M4, M5};

/* The fewest, all of one size. */
static size_t chunks_of_half(size_t inputs)
{
    return divide_up(inputs, (size_t)2 * CHUNK);
}

bool suits_strassen(size_t rows, size_t inputs, size_t outputs)
{
    return rows >= LEAST_ROWS && min_size(inputs, outputs) >= LEAST_WIDTH &&
           inputs % (2 * chunks_of_half(inputs) * PANEL) == 0 && outputs % ((size_t)2 * PANEL) == 0;
}

struct strassen_job {
    const struct kernels *kernels;
    const float *panels;
    struct matrix x, y;
    struct epilogue epilogue;
    size_t pairs, chunks; /* of frames, and of half the inputs */
    size_t depth;         /* of a chunk */
    size_t block_pairs, column_blocks;
    float *inputs;                   /* [chunks][INPUT_SUMS][pairs][depth] */
    struct matrix weights, products; /* a row for each thread */
};

/* A last frame that has no partner is paired with itself. */
static float *input_of(const struct strassen_job *job, int operand, size_t pair, size_t chunk)
{
    if (operand >= S1)
        return job->inputs + ((chunk * INPUT_SUMS + operand - S1) * job->pairs + pair) * job->depth;
    return row_of(job->x, min_size(2 * pair + operand / 2, job->x.rows - 1)) +
           (operand % 2 * job->chunks + chunk) * job->depth;
}

static void sum_inputs(void *argument, size_t index, int thread)
{
    const struct strassen_job *job = argument;
    (void)thread;
    size_t first = index * STRIP_PAIRS, end = min_size(first + STRIP_PAIRS, job->pairs);
    for (size_t pair = first; pair < end; pair++)
        for (size_t chunk = 0; chunk < job->chunks; chunk++)
            for (int i = 0; i < INPUT_SUMS; i++)
                job->kernels->add(input_of(job, input_sums[i].first, pair, chunk),
                                  (float)input_sums[i].sign,
                                  input_of(job, input_sums[i].second, pair, chunk), job->depth,
                                  input_of(job, S1 + i, pair, chunk));
}

/* A task's part of each quarter of Y, and its scratch memory. */
struct block {
    size_t pair, column;
    float *weights;
    struct matrix products[PRODUCTS];
};

static struct panels weight_quarter(const struct strassen_job *job, int quarter, size_t chunk,
                                    size_t column)
{
    size_t output = quarter % 2 * (job->y.columns / 2) + column;
    size_t k = (quarter / 2 * job->chunks + chunk) * job->depth;
    return panels_of(job->panels + panel_index(VL_FP32, job->x.columns, output, k), VL_FP32,
                     job->x.columns);
}

static struct panels weights_of(const struct strassen_job *job, const struct block *block,
                                int operand, size_t chunk)
{
    return operand == T ? panels_of(block->weights, VL_FP32, job->depth)
                        : weight_quarter(job, operand, chunk, block->column);
}

static struct panels summed_weights(const struct strassen_job *job, const struct block *block,
                                    struct sum sum, size_t chunk)
{
    const size_t count = job->depth * PANEL;
    struct panels first = weights_of(job, block, sum.first, chunk),
                  second = weights_of(job, block, sum.second, chunk);
    if (sum.sign == 0)
        return first;
    for (size_t i = 0; i < block->products->columns / PANEL; i++)
        job->kernels->add((const float *)(first.data + i * first.step), (float)sum.sign,
                          (const float *)(second.data + i * second.step), count,
                          block->weights + i * count);
    return weights_of(job, block, T, chunk);
}

/* What the step after this one will lack: in this chunk, the next, or the likely next block. */
static struct panels next_weights(const struct strassen_job *job, const struct block *block,
                                  size_t chunk, size_t step)
{
    size_t next = chunk + (step + 1 == PRODUCTS), column = block->column;
    if (next == job->chunks)
        column += BLOCK_COLUMNS;
    return weight_quarter(job, steps[step].fetch, next % job->chunks, column);
}

/* The part of Y's quarter that a strip of a product lands on. */
static struct matrix output_quarter(struct matrix y, int quarter, size_t pair, size_t column,
                                    struct matrix strip)
{
    size_t row = 2 * pair + quarter / 2;
    return (struct matrix){row_of(y, row) + column, min_size(strip.rows, (y.rows + 1 - row) / 2),
                           strip.columns, 2 * y.stride};
}

static void merge_strip(const struct strassen_job *job, const struct block *block, size_t first)
{
    struct matrix strips[PRODUCTS];
    for (size_t i = 0; i < PRODUCTS; i++)
        strips[i] = slice_rows(block->products[i], first, STRIP_PAIRS);
    for (const struct sum *sum = merges; sum < merges + COUNT_OF(merges); sum++)
        job->kernels->add(strips[sum->first].data, (float)sum->sign, strips[sum->second].data,
                          strips->rows * strips->columns, strips[sum->second].data);

    for (int quarter = 0; quarter < QUARTERS; quarter++) {
        size_t pair = block->pair + first;
        size_t column = quarter % 2 * (job->y.columns / 2) + block->column;
        struct epilogue epilogue = epilogue_from(job->epilogue, 2 * pair + quarter / 2, column);
        epilogue.residual.stride *= 2;
        if (2 * (pair + STRIP_PAIRS) + 1 < job->y.rows)
            prefetch_matrix(output_quarter(job->y, quarter, pair + STRIP_PAIRS, column, *strips));
        job->kernels->finish(strips[results[quarter]], &epilogue,
                             output_quarter(job->y, quarter, pair, column, *strips));
    }
}

static void multiply_block(void *argument, size_t index, int thread)
{
    const struct strassen_job *job = argument;
    struct block block = {.pair = index / job->column_blocks * job->block_pairs,
                          .column = index % job->column_blocks * BLOCK_COLUMNS,
                          .weights = row_of(job->weights, (size_t)thread)};
    size_t pairs = min_size(job->block_pairs, job->pairs - block.pair);
    size_t columns = min_size(BLOCK_COLUMNS, job->y.columns / 2 - block.column);
    for (size_t i = 0; i < PRODUCTS; i++)
        block.products[i] = (struct matrix){
            row_of(job->products, (size_t)thread) + i * pairs * columns, pairs, columns, columns};

    for (size_t chunk = 0; chunk < job->chunks; chunk++) {
        for (size_t step = 0; step < PRODUCTS; step++) {
            const enum operand input = steps[step].input;
            struct product product = {
                .precision = VL_FP32,
                .input = (const char *)input_of(job, input, block.pair, chunk),
                .row_step = (input >= S1 ? job->depth : 2 * job->x.stride) * sizeof(float),
                .taps = 1,
                .depth = job->depth,
                .panels = summed_weights(job, &block, steps[step].weights, chunk),
                .next_panels = next_weights(job, &block, chunk, step),
                .sums = block.products[steps[step].product],
                .continues = chunk > 0,
            };
            if (input == Q22) /* it serves only odd frames, of which there may be one fewer */
                product.sums.rows = min_size(pairs, job->x.rows / 2 - block.pair);
            if (product.sums.rows > 0)
                job->kernels->multiply(&product);
        }
    }
    for (size_t first = 0; first < pairs; first += STRIP_PAIRS)
        merge_strip(job, &block, first);
}

static void multiply_frames(struct pass *pass, struct strassen_job job)
{
    const size_t mark = pass->used, threads = (size_t)pass->threads, half = job.y.columns / 2;
    job.pairs = divide_up(job.x.rows, 2);
    job.column_blocks = divide_up(half, BLOCK_COLUMNS);
    job.block_pairs = divide_up(job.pairs, divide_up(threads, job.column_blocks));
    job.inputs = new_dense_matrix(pass, job.chunks * INPUT_SUMS * job.pairs, job.depth).data;
    job.weights = new_matrix(pass, threads, job.depth * BLOCK_COLUMNS);
    job.products = new_matrix(pass, threads, PRODUCTS * job.block_pairs * BLOCK_COLUMNS);
    run_tasks(pass, LINEAR, divide_up(job.pairs, STRIP_PAIRS), sum_inputs, &job);
    run_tasks(pass, LINEAR, divide_up(job.pairs, job.block_pairs) * job.column_blocks,
              multiply_block, &job);
    pass->used = mark;
}

/* A stretch of frames at a time, which bounds the memory of the summed inputs. */
void strassen(struct pass *pass, const float *panels, struct matrix x, struct epilogue epilogue,
              struct matrix y)
{
    size_t rows = round_up(divide_up(y.rows, divide_up(y.rows, STRETCH_ROWS)), ROW_MULTIPLE);
    size_t chunks = chunks_of_half(x.columns);
    for (size_t row = 0; row < y.rows; row += rows)
        multiply_frames(
            pass, (struct strassen_job){pass->kernels, panels, slice_rows(x, row, rows),
                                        slice_rows(y, row, rows), epilogue_from(epilogue, row, 0),
                                        .chunks = chunks, .depth = x.columns / 2 / chunks});
}
