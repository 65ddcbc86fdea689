#include "models/timing.h"

#include "base/clock.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { PEAK_TRIES = 9 };

struct spin_job {
    const struct kernels *kernels;
    double operations[MAX_THREADS];
};

static void spin_for_a_while(void *argument, size_t index, int thread)
{
    struct spin_job *job = argument;
    (void)thread;
    double operations = 0;
    for (double end = clock_seconds() + 0.03; clock_seconds() < end;)
        operations += job->kernels->spin(1 << 14);
    job->operations[index] = operations;
}

double measure_peak(const struct kernels *kernels, int threads)
{
    double best = 0;
    for (int try = 0; try < PEAK_TRIES; try++) {
        struct spin_job job = {kernels, {0}};
        double start = clock_seconds(), operations = 0;
        parallel_for(threads, (size_t)threads, spin_for_a_while, &job);
        double seconds = clock_seconds() - start;
        for (int i = 0; i < threads; i++)
            operations += job.operations[i];
        best = operations / seconds > best ? operations / seconds : best;
    }
    return best;
}

static vl_status time_run(vl_context *context, struct audio clip, struct timed_run *run)
{
    double start = clock_seconds();
    TRY(vl_run(context, clip.samples, clip.count, clip.rate));
    run->seconds = clock_seconds() - start;
    memcpy(run->by_kind, context->pass.seconds, sizeof run->by_kind);
    return VL_OK;
}

static int quicker_first(const void *a, const void *b)
{
    const struct timed_run *x = a, *y = b;
    return (x->seconds > y->seconds) - (x->seconds < y->seconds);
}

vl_status time_runs(struct pool *pool, vl_context *context, struct audio clip, size_t count,
                    struct timing *result)
{
    TRY(vl_context_set_max_seconds(context, INFINITY));
    struct timed_run *runs = POOL_NEW(pool, struct timed_run, count);
    TRY(runs ? time_run(context, clip, runs) : VL_ERROR_MEMORY);
    result->first_seconds = runs->seconds;
    for (size_t i = 0; i < count; i++)
        TRY(time_run(context, clip, &runs[i]));
    qsort(runs, count, sizeof *runs, quicker_first);
    result->median = runs[count / 2];
    result->operations = context->pass.operations;
    result->scratch_bytes = context->pass.peak + clip.count * sizeof(float);
    return VL_OK;
}
