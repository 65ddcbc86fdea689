#include "nn/layers/cached_attention.h"

#include <math.h>
#include <string.h>

/* A head holds its keys, with an output for each frame, then its values, with an input for each. */
static size_t head_size(struct attention_cache cache)
{
    return cache.capacity * (cache.width + round_up(cache.width, PANEL));
}

static float *keys_of(struct attention_cache cache, size_t head)
{
    return cache.data + head * head_size(cache);
}

static float *values_of(struct attention_cache cache, size_t head)
{
    return keys_of(cache, head) + cache.capacity * cache.width;
}

struct attention_cache new_attention_cache(struct pass *pass, size_t heads, size_t width,
                                           size_t capacity)
{
    struct attention_cache cache = {heads, width, .capacity = round_up(capacity, PANEL)};
    cache.data = new_dense_matrix(pass, heads, head_size(cache)).data;
    return cache;
}

struct attention_cache share_of_heads(struct attention_cache cache, size_t index, size_t count)
{
    cache.heads /= count;
    cache.data = keys_of(cache, index * cache.heads);
    return cache;
}

struct cache_job {
    const struct kernels *kernels;
    struct attention_cache cache, copy;
    size_t frames; /* that the cache holds */
    struct matrix queries, keys, values;
    struct matrix scores, mixed; /* a row for each head and query */
};

static void append_to_head(void *argument, size_t head, int thread)
{
    const struct cache_job *job = argument;
    const struct attention_cache cache = job->cache;
    const float scale = 1 / sqrtf((float)cache.width);
    (void)thread;
    for (size_t row = 0, frame = job->frames; row < job->keys.rows; row++, frame++) {
        const float *key = row_of(job->keys, row) + head * cache.width,
                    *value = row_of(job->values, row) + head * cache.width;
        float *lane = keys_of(cache, head) + panel_index(VL_FP32, cache.width, frame, 0);
        if (frame % PANEL == 0) /* a product reads whole panels */
            memset(lane, 0, PANEL * cache.width * sizeof(float));
        for (size_t k = 0; k < cache.width; k++)
            lane[k * PANEL] = key[k] * scale;
        for (size_t c = 0; c < cache.width; c += PANEL) {
            float *lanes = values_of(cache, head) + panel_index(VL_FP32, cache.capacity, c, frame);
            memset(lanes, 0, PANEL * sizeof(float));
            memcpy(lanes, value + c, min_size(PANEL, cache.width - c) * sizeof(float));
        }
    }
}

void cache_frames(struct pass *pass, struct attention_cache cache, size_t first, struct matrix keys,
                  struct matrix values)
{
    struct cache_job job = {.cache = cache, .frames = first, .keys = keys, .values = values};
    run_tasks(pass, ATTENTION, cache.heads, append_to_head, &job);
}

static void copy_head(void *argument, size_t head, int thread)
{
    const struct cache_job *job = argument;
    const struct attention_cache from = job->cache, to = job->copy;
    (void)thread;
    memcpy(keys_of(to, head), keys_of(from, head),
           round_up(job->frames, PANEL) * from.width * sizeof(float));
    for (size_t c = 0; c < from.width; c += PANEL)
        memcpy(values_of(to, head) + c * to.capacity, values_of(from, head) + c * from.capacity,
               job->frames * PANEL * sizeof(float));
}

void copy_frames(struct pass *pass, struct attention_cache from, size_t frames,
                 struct attention_cache to)
{
    struct cache_job job = {.cache = from, .copy = to, .frames = frames};
    run_tasks(pass, ATTENTION, from.heads, copy_head, &job);
}

static void attend_with_head(void *argument, size_t head, int thread)
{
    const struct cache_job *job = argument;
    const struct attention_cache cache = job->cache;
    struct matrix queries = slice_columns(job->queries, head * cache.width, cache.width),
                  scores =
                      slice_columns(share_of_rows(job->scores, head, cache.heads), 0, job->frames),
                  mixed = share_of_rows(job->mixed, head, cache.heads);
    (void)thread;
    multiply_floats(job->kernels, queries, panels_of(keys_of(cache, head), VL_FP32, cache.width),
                    NULL, scores);
    float totals[MAX_CACHED_QUERIES];
    for (size_t i = 0; i < queries.rows; i++)
        totals[i] = job->kernels->softmax_row(row_of(scores, i), job->frames, NULL);
    multiply_floats(job->kernels, scores,
                    panels_of(values_of(cache, head), VL_FP32, cache.capacity), NULL, mixed);
    for (size_t i = 0; i < queries.rows; i++)
        job->kernels->rescale(row_of(mixed, i), cache.width, 1 / totals[i], row_of(queries, i));
}

void attend_to_cache(struct pass *pass, struct attention_cache cache, size_t frames,
                     struct matrix queries)
{
    /* The memory is that of a full cache, so one rehearsed step stands for all. */
    const size_t mark = pass->used, rows = cache.heads * queries.rows;
    struct cache_job job = {pass->kernels, cache, .frames = frames, .queries = queries};
    job.scores = new_matrix(pass, rows, cache.capacity);
    job.mixed = new_matrix(pass, rows, cache.width);
    run_tasks(pass, ATTENTION, cache.heads, attend_with_head, &job);
    pass->operations += 4.0 * (double)(rows * frames * cache.width);
    pass->used = mark;
}
