/* Two neighbouring outputs read the rows x0 to x4, and share a product:
 *
 *     even = w0 x0 + w1 x1 + w2 x2 = w0 (x0 - x2) + w1 x1 + (w0 + w2) x2
 *     odd  = w0 x2 + w1 x3 + w2 x4 = w2 (x4 - x2) + w1 x3 + (w0 + w2) x2
 *
 * The sum of weights is made a chunk at a time, in cache. In int16 it is exact, and has twice the
 * usual range, so x2 gets half. */
#include "nn/layers/polyphase.h"

/* No size here changes a bit of the result. */
enum { BLOCK_COLUMNS = 128, BLOCK_PAIRS = 300, STRIP_PAIRS = 8 };

enum sum { EVEN, ODD, SHARED, SUMS };
enum { TAPS = 3, OUTER_TAPS = -1, CENTRE = 2, TERMS = 5 };

static const struct term {
    size_t row;
    bool less_centre;
    int tap;
    enum sum sum;
} terms[TERMS] = {{0, true, 0, EVEN},
                  {4, true, 2, ODD},
                  {CENTRE, false, OUTER_TAPS, SHARED},
                  {1, false, 1, EVEN},
                  {3, false, 1, ODD}};

bool suits_polyphase(vl_precision precision, size_t inputs, size_t outputs)
{
    return precision != VL_INT8 && inputs % ROTATION == 0 && outputs % PANEL == 0;
}

struct polyphase_job {
    const struct kernels *kernels;
    vl_precision precision;
    const char *panels;
    struct matrix x, y;
    struct epilogue epilogue;
    size_t pairs, block_pairs, column_blocks;
    char *inputs[TERMS]; /* a row for each pair; NULL where x itself serves */
    size_t row_size;
    struct matrix differences, weights, sums; /* a row for each thread */
};

/* Row `row` of the five, for some pairs. A last output may have no partner. */
static struct matrix rows_of_pairs(const struct polyphase_job *job, size_t row, size_t pair,
                                   size_t count)
{
    const size_t pairs = row > CENTRE ? job->y.rows / 2 : job->pairs;
    return (struct matrix){row_of(job->x, 4 * pair + row), min_size(count, pairs - pair),
                           job->x.columns, 4 * job->x.stride};
}

static void prepare_inputs(void *argument, size_t index, int thread)
{
    const struct polyphase_job *job = argument;
    const size_t pair = index * STRIP_PAIRS, width = job->x.columns;
    const struct matrix centres = rows_of_pairs(job, CENTRE, pair, STRIP_PAIRS);
    for (size_t i = 0; i < TERMS; i++) {
        if (!job->inputs[i])
            continue;
        char *input = job->inputs[i] + pair * job->row_size;
        struct matrix x = rows_of_pairs(job, terms[i].row, pair, STRIP_PAIRS);
        if (terms[i].less_centre) {
            float *to = job->precision == VL_FP32 ? (float *)input
                                                  : row_of(job->differences, (size_t)thread);
            const size_t stride = job->precision == VL_FP32 ? job->row_size / sizeof(float) : width;
            for (size_t r = 0; r < x.rows; r++)
                job->kernels->add(row_of(x, r), -1, row_of(centres, r), width, to + r * stride);
            x = (struct matrix){to, x.rows, width, stride};
        }
        if (job->precision != VL_FP32)
            job->kernels->quantise(VL_INT16, INT16_INPUT_LIMIT / (terms[i].sum == SHARED ? 2 : 1),
                                   x, input);
    }
}

/* A task's part of the output, and its scratch memory. */
struct block {
    size_t pair, column;
    char *weights;
    struct matrix sums[SUMS];
};

static struct panels tap_weights(const struct polyphase_job *job, int tap, size_t k, size_t column)
{
    const size_t depth = TAPS * job->x.columns;
    const size_t index = panel_index(job->precision, depth, column, tap * job->x.columns + k);
    return panels_of(job->panels + index * value_size(job->precision), job->precision, depth);
}

/* In runs of a known length, which compilers vectorise. */
static void add_int16(const int16_t *restrict a, const int16_t *restrict b, size_t count,
                      int16_t *restrict sums)
{
    for (size_t first = 0; first < count; first += ROTATION)
        for (size_t i = 0; i < ROTATION; i++)
            sums[first + i] = (int16_t)(a[first + i] + b[first + i]);
}

static struct panels outer_weights(const struct polyphase_job *job, const struct block *block,
                                   size_t k, size_t depth)
{
    const struct panels first = tap_weights(job, 0, k, block->column),
                        last = tap_weights(job, TAPS - 1, k, block->column),
                        sums = panels_of(block->weights, job->precision, depth);
    for (size_t i = 0; i < block->sums->columns / PANEL; i++) {
        const void *a = first.data + i * first.step, *b = last.data + i * last.step;
        void *sum = block->weights + i * sums.step;
        if (job->precision == VL_FP32)
            job->kernels->add(a, 1, b, depth * PANEL, sum);
        else
            add_int16(a, b, depth * PANEL, sum);
    }
    return sums;
}

/* What the terms after this one will lack: in this chunk, the next, or the likely next block. */
static struct panels next_weights(const struct polyphase_job *job, const struct block *block,
                                  size_t k, size_t term)
{
    if (term + 2 < TERMS)
        return tap_weights(job, term == 0 ? TAPS - 1 : 1, k, block->column);
    if (k + CHUNK < job->x.columns)
        return tap_weights(job, 0, k + CHUNK, block->column);
    return tap_weights(job, 0, 0, (block->column + BLOCK_COLUMNS) % job->y.columns);
}

static void add_term(const struct polyphase_job *job, const struct block *block, size_t k, size_t i)
{
    const struct term *term = &terms[i];
    const struct matrix x = rows_of_pairs(job, term->row, block->pair, job->block_pairs);
    const size_t depth = min_size(CHUNK, x.columns - k);
    const char *input =
        job->inputs[i] ? job->inputs[i] + block->pair * job->row_size : (const char *)x.data;
    struct product product = {
        .precision = job->precision,
        .input = input + quantised_size(job->precision, k),
        .row_step = job->inputs[i] ? job->row_size : x.stride * sizeof(float),
        .taps = 1,
        .depth = depth,
        .panels = term->tap == OUTER_TAPS ? outer_weights(job, block, k, depth)
                                          : tap_weights(job, term->tap, k, block->column),
        .next_panels = next_weights(job, block, k, i),
        .sums = block->sums[term->sum],
        .continues = k > 0 || i >= SUMS,
    };
    if (x.rows > 0)
        job->kernels->multiply(&product);
}

static void merge_strip(const struct polyphase_job *job, const struct block *block, size_t first)
{
    const struct matrix shared = slice_rows(block->sums[SHARED], first, STRIP_PAIRS);
    for (enum sum sum = EVEN; sum <= ODD && first < block->sums[sum].rows; sum++) {
        const struct matrix own = slice_rows(block->sums[sum], first, STRIP_PAIRS);
        const size_t row = 2 * (block->pair + first) + sum;
        const struct matrix y = {row_of(job->y, row) + block->column, own.rows, own.columns,
                                 2 * job->y.stride};
        struct epilogue epilogue = epilogue_from(job->epilogue, row, block->column);
        epilogue.residual.stride *= 2;
        if (row + (size_t)4 * STRIP_PAIRS <= job->y.rows)
            prefetch_matrix((struct matrix){row_of(y, STRIP_PAIRS), y.rows, y.columns, y.stride});
        job->kernels->add(own.data, 1, shared.data, own.rows * own.columns, own.data);
        job->kernels->finish(own, &epilogue, y);
    }
}

static void multiply_block(void *argument, size_t index, int thread)
{
    const struct polyphase_job *job = argument;
    struct block block = {.pair = index / job->column_blocks * job->block_pairs,
                          .column = index % job->column_blocks * BLOCK_COLUMNS,
                          .weights = (char *)row_of(job->weights, (size_t)thread)};
    const size_t columns = min_size(BLOCK_COLUMNS, job->y.columns - block.column);
    for (enum sum sum = EVEN; sum < SUMS; sum++)
        block.sums[sum] =
            (struct matrix){row_of(job->sums, (size_t)thread) + sum * job->block_pairs * columns,
                            rows_of_pairs(job, terms[sum].row, block.pair, job->block_pairs).rows,
                            columns, columns};

    for (size_t k = 0; k < job->x.columns; k += CHUNK)
        for (size_t i = 0; i < TERMS; i++)
            add_term(job, &block, k, i);
    for (size_t first = 0; first < block.sums[SHARED].rows; first += STRIP_PAIRS)
        merge_strip(job, &block, first);
}

void polyphase(struct pass *pass, vl_precision precision, const void *panels, struct matrix x,
               struct epilogue epilogue, struct matrix y)
{
    const size_t mark = pass->used, threads = (size_t)pass->threads;
    struct polyphase_job job = {pass->kernels,
                                precision,
                                panels,
                                x,
                                y,
                                epilogue,
                                .pairs = divide_up(y.rows, 2),
                                .column_blocks = divide_up(y.columns, BLOCK_COLUMNS)};
    const size_t blocks =
        max_size(divide_up(job.pairs, BLOCK_PAIRS), divide_up(threads, job.column_blocks));
    job.block_pairs = round_up(divide_up(job.pairs, blocks), pass->kernels->tile_rows[precision]);
    job.row_size = quantised_size(precision, x.columns) + (precision == VL_FP32 ? CACHE_LINE : 0);
    for (size_t i = 0; i < TERMS; i++)
        if (precision != VL_FP32 || terms[i].less_centre)
            job.inputs[i] = new_bytes(pass, job.pairs * job.row_size);
    job.differences = new_matrix(pass, threads, STRIP_PAIRS * x.columns);
    job.weights = new_matrix(pass, threads, (size_t)CHUNK * BLOCK_COLUMNS);
    job.sums = new_matrix(pass, threads, SUMS * job.block_pairs * BLOCK_COLUMNS);
    run_tasks(pass, precision == VL_FP32 ? CONVOLUTION : QUANTISING,
              divide_up(job.pairs, STRIP_PAIRS), prepare_inputs, &job);
    run_tasks(pass, CONVOLUTION, divide_up(job.pairs, job.block_pairs) * job.column_blocks,
              multiply_block, &job);
    pass->used = mark;
}
