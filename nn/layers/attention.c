#include "nn/layers/attention.h"

#include "base/elementary.h"

#include <math.h>
#include <string.h>

enum { QUERY_BLOCK = 48, KEY_BLOCK = 256, ROWS_AHEAD = 8 };

/* Near distances have a bucket each; far ones share buckets on a log scale. */
static size_t distance_bucket(const struct relative_positions *positions, size_t distance)
{
    size_t half = positions->buckets / 2, exact = half / 2;
    if (distance < exact)
        return distance;
    if (distance >= positions->max_distance)
        return half - 1;
    double share = fixed_log((double)distance / (double)exact) /
                   fixed_log((double)positions->max_distance / (double)exact);
    /* Where the share falls on a bucket's edge, rounding must not put it just below. */
    return min_size(half - 1, exact + (size_t)(share * (double)(half - exact) + 1e-9));
}

struct matrix position_biases(struct pass *pass, const struct relative_positions *positions,
                              size_t heads, size_t frames)
{
    if (!positions->buckets)
        return (struct matrix){0};
    struct matrix biases = new_matrix(pass, heads, 2 * frames - 1);
    for (size_t distance = 0; distance < frames && !pass->is_rehearsal; distance++) {
        size_t earlier = distance_bucket(positions, distance),
               later = earlier + positions->buckets / 2;
        for (size_t head = 0; head < heads; head++) {
            float *centre = row_of(biases, head) + frames - 1;
            centre[distance] = positions->embedding[later * heads + head];
            *(centre - distance) = positions->embedding[earlier * heads + head];
        }
    }
    return biases;
}

struct attention_job {
    const struct kernels *kernels;
    const struct attention *layer;
    struct matrix x, biases, queries, keys, values;
    size_t width;            /* of a head */
    size_t parts, part_rows; /* each head's queries are shared among this many tasks */

    /* A row, or a block of rows, for each thread. */
    struct matrix key_panels, value_panels, scores, mixed;
};

/* One thread's view of one head. */
struct head {
    size_t index;
    float *key_panels, *value_panels;
    struct matrix scores, mixed;
};

static void prefetch_row(struct matrix x, size_t row)
{
    if (row < x.rows)
        prefetch_matrix(slice_rows(x, row, 1));
}

/* Keys become the weights of a layer with an output for each frame, and take the 1 / sqrt(width).
 */
static void pack_keys(struct matrix keys, float *panels)
{
    const float scale = 1 / sqrtf((float)keys.columns);
    for (size_t frame = 0; frame < round_up(keys.rows, PANEL); frame++) {
        float *lane = panels + panel_index(VL_FP32, keys.columns, frame, 0);
        const float *key = row_of(keys, min_size(frame, keys.rows - 1));
        prefetch_row(keys, frame + ROWS_AHEAD);
        for (size_t k = 0; k < keys.columns; k++)
            lane[k * PANEL] = key[k] * scale;
    }
}

/* Values become the weights of a layer with an input for each frame. */
static void pack_values(struct matrix values, float *panels)
{
    for (size_t frame = 0; frame < values.rows; frame++) {
        prefetch_row(values, frame + ROWS_AHEAD);
        for (size_t c = 0; c < values.columns; c += PANEL) {
            float *lanes = panels + panel_index(VL_FP32, values.rows, c, frame);
            const float *value = row_of(values, frame) + c;
            if (c + PANEL <= values.columns) {
                memcpy(lanes, value, PANEL * sizeof(float));
            } else {
                memset(lanes, 0, PANEL * sizeof(float));
                memcpy(lanes, value, (values.columns - c) * sizeof(float));
            }
        }
    }
}

static void position_gates(const struct attention_job *job, size_t head, size_t first, size_t count,
                           float gates[QUERY_BLOCK])
{
    const struct linear *gate = &job->layer->gate;
    struct matrix x =
        slice_columns(slice_rows(job->x, first, count), head * job->width, job->width);
    float pairs[QUERY_BLOCK * PANEL];
    struct epilogue sigmoid = {.bias = gate->bias, .first = SIGMOID};
    multiply_floats(job->kernels, x, panels_of(gate->panels, VL_FP32, job->width), &sigmoid,
                    (struct matrix){pairs, count, PANEL, PANEL});
    for (size_t i = 0; i < count; i++)
        gates[i] =
            pairs[i * PANEL] * (pairs[i * PANEL + 1] * job->layer->gate_constants[head] - 1) + 2;
}

/* The result takes the place of the queries. */
static void attend(const struct attention_job *job, const struct head *head, size_t first)
{
    const size_t frames = job->keys.rows, width = job->width;
    struct matrix all_queries = slice_columns(job->queries, head->index * width, width);
    struct matrix queries = slice_rows(all_queries, first, QUERY_BLOCK);
    struct matrix scores = slice_rows(head->scores, 0, queries.rows),
                  mixed = slice_rows(head->mixed, 0, queries.rows);
    float gates[QUERY_BLOCK] = {0}, totals[QUERY_BLOCK];
    if (job->biases.data)
        position_gates(job, head->index, first, queries.rows, gates);

    for (size_t key = 0; key < frames; key += KEY_BLOCK)
        multiply_floats(job->kernels, queries,
                        panels_of(head->key_panels + key * width, VL_FP32, width), NULL,
                        slice_columns(scores, key, KEY_BLOCK));
    for (size_t i = 0; i < queries.rows; i++) {
        const float *bias =
            job->biases.data ? row_of(job->biases, head->index) + frames - 1 - (first + i) : NULL;
        totals[i] = job->kernels->softmax_row(row_of(scores, i), frames, bias, gates[i]);
        prefetch_row(all_queries, first + QUERY_BLOCK + i);
        if (bias)
            prefetch_row(slice_columns(job->x, head->index * width, width),
                         first + QUERY_BLOCK + i);
    }
    multiply_floats(job->kernels, scores, panels_of(head->value_panels, VL_FP32, frames), NULL,
                    mixed);
    for (size_t i = 0; i < queries.rows; i++)
        job->kernels->rescale(row_of(mixed, i), width, 1 / totals[i], row_of(queries, i));
}

static void attend_part(void *argument, size_t index, int thread)
{
    const struct attention_job *job = argument;
    size_t mine = (size_t)thread;
    struct head head = {index / job->parts, row_of(job->key_panels, mine),
                        row_of(job->value_panels, mine),
                        slice_rows(job->scores, mine * QUERY_BLOCK, QUERY_BLOCK),
                        slice_rows(job->mixed, mine * QUERY_BLOCK, QUERY_BLOCK)};
    pack_keys(slice_columns(job->keys, head.index * job->width, job->width), head.key_panels);
    pack_values(slice_columns(job->values, head.index * job->width, job->width), head.value_panels);

    size_t start = index % job->parts * job->part_rows;
    for (size_t first = start; first < min_size(start + job->part_rows, job->queries.rows);
         first += QUERY_BLOCK)
        attend(job, &head, first);
}

void add_attention(struct pass *pass, const struct attention *layer, struct matrix x,
                   struct matrix biases, struct matrix h)
{
    const size_t mark = pass->used, frames = x.rows, channels = x.columns,
                 threads = (size_t)pass->threads;
    struct matrix projected = project(pass, &layer->projections, x, PLAIN);

    struct attention_job job = {
        pass->kernels,
        layer,
        x,
        biases,
        .queries = slice_columns(projected, 0, channels),
        .keys = slice_columns(projected, channels, channels),
        .values = slice_columns(projected, 2 * channels, channels),
        .width = channels / layer->heads,
        .parts = min_size(divide_up(4 * threads, layer->heads), divide_up(frames, QUERY_BLOCK)),
    };
    observe(pass, job.queries, "%s.q_proj", layer->name);
    observe(pass, job.keys, "%s.k_proj", layer->name);
    observe(pass, job.values, "%s.v_proj", layer->name);

    job.part_rows = round_up(divide_up(frames, job.parts), QUERY_BLOCK);
    job.key_panels = new_matrix(pass, threads, round_up(frames, PANEL) * job.width);
    job.value_panels = new_matrix(pass, threads, frames * round_up(job.width, PANEL));
    job.scores = new_matrix(pass, threads * QUERY_BLOCK, frames);
    job.mixed = new_matrix(pass, threads * QUERY_BLOCK, job.width);
    run_tasks(pass, ATTENTION, layer->heads * job.parts, attend_part, &job);
    pass->operations += 4.0 * (double)frames * (double)frames * (double)channels;

    linear(pass, &layer->output, job.queries, (struct epilogue){.residual = h}, h);
    pass->used = mark;
}
