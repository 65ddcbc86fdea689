#include "nn/layers/attention.h"

#include "base/elementary.h"
#include "nn/layers/head.h"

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
    struct head *heads;      /* one for each thread */
};

static void prefetch_row(struct matrix x, size_t row)
{
    if (row < x.rows)
        prefetch_matrix(slice_rows(x, row, 1));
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
static void attend(const struct attention_job *job, const struct head *head, size_t number,
                   size_t first)
{
    const size_t frames = head->frames, width = job->width;
    struct matrix all_queries = slice_columns(job->queries, number * width, width);
    struct matrix queries = slice_rows(all_queries, first, QUERY_BLOCK);
    float gates[QUERY_BLOCK] = {0}, totals[QUERY_BLOCK];
    if (job->biases.data)
        position_gates(job, number, first, queries.rows, gates);

    score_queries(head, queries);
    for (size_t i = 0; i < queries.rows; i++) {
        struct adjustment adjustment = {head->key_scales, .gate = gates[i]};
        prefetch_row(all_queries, first + QUERY_BLOCK + i);
        if (job->biases.data) {
            adjustment.bias = row_of(job->biases, number) + frames - 1 - (first + i);
            prefetch_row(slice_columns(job->x, number * width, width), first + QUERY_BLOCK + i);
        }
        totals[i] = job->kernels->softmax_row(row_of(head->scores, i), frames, &adjustment);
    }
    mix_values(head, totals, queries);
}

static void attend_part(void *argument, size_t index, int thread)
{
    const struct attention_job *job = argument;
    const struct head *head = &job->heads[thread];
    const size_t number = index / job->parts, start = index % job->parts * job->part_rows;
    pack_head(head, slice_columns(job->keys, number * job->width, job->width),
              slice_columns(job->values, number * job->width, job->width));
    for (size_t first = start; first < min_size(start + job->part_rows, job->queries.rows);
         first += QUERY_BLOCK)
        attend(job, head, number, first);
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
    job.heads = new_bytes(pass, threads * sizeof *job.heads);
    for (size_t i = 0; i < threads; i++) {
        struct head head = new_head(pass, layer->projections.precision, frames, job.width);
        if (!pass->is_rehearsal)
            job.heads[i] = head;
    }
    run_tasks(pass, ATTENTION, layer->heads * job.parts, attend_part, &job);
    pass->operations += 4.0 * (double)frames * (double)frames * (double)channels;

    linear(pass, &layer->output, job.queries, (struct epilogue){.residual = h}, h);
    pass->used = mark;
}
