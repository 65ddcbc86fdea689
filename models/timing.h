/* How fast a model runs, and how fast the machine could. */
#ifndef MODELS_TIMING_H
#define MODELS_TIMING_H

#include "models/handles.h"
#include "nn/audio/decode.h"

struct timed_run {
    double seconds, by_kind[WORK_KINDS];
};

struct timing {
    const char *name;
    bool is_seeded;
    double open_seconds, first_seconds, operations;
    size_t weight_bytes, scratch_bytes;
    struct timed_run median;
};

/* Operations a second. The best of a few tries: other work on the machine can only lower it. */
double measure_peak(const struct kernels *kernels, int threads);

/* A first run, then the median of `count` more. */
vl_status time_runs(struct pool *pool, vl_context *context, struct audio clip, size_t count,
                    struct timing *result);

#endif
