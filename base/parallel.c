#include "base/parallel.h"

#include "base/quota.h"
#include "base/sizes.h"

#include <omp.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { MAX_SHARES = 64 };

void parallel_for(int threads, size_t count, parallel_task *task, void *job)
{
    if (threads <= 1 || count <= 1) {
        for (size_t index = 0; index < count; index++)
            task(job, index, 0);
        return;
    }
#pragma omp parallel for num_threads(threads) schedule(dynamic)
    for (size_t index = 0; index < count; index++)
        task(job, index, omp_get_thread_num());
}

void parallel_sweep(int threads, size_t count, parallel_task *task, void *job)
{
    if (threads <= 1 || count <= 1) {
        parallel_for(1, count, task, job);
        return;
    }
    struct {
        _Alignas(CACHE_LINE) atomic_size_t next;
        size_t end;
    } shares[MAX_SHARES];
    const size_t share_count = threads < MAX_SHARES ? (size_t)threads : MAX_SHARES;
    for (size_t i = 0; i < share_count; i++) {
        atomic_init(&shares[i].next, count * i / share_count);
        shares[i].end = count * (i + 1) / share_count;
    }
#pragma omp parallel num_threads(threads)
    for (size_t turn = 0; turn < share_count; turn++) {
        int thread = omp_get_thread_num();
        size_t i = ((size_t)thread + turn) % share_count, index;
        while ((index = atomic_fetch_add(&shares[i].next, 1)) < shares[i].end)
            task(job, index, thread);
    }
}

/* OpenMP obeys the affinity mask by itself, but no quota. */
static int default_threads(void)
{
    int cores = omp_get_max_threads(), quota = getenv("OMP_NUM_THREADS") ? cores : quota_cores("");
    return cores < quota ? cores : quota;
}

int thread_count(int requested)
{
    int threads = requested > 0 ? requested : default_threads();
    return threads < MAX_THREADS ? threads : MAX_THREADS;
}
