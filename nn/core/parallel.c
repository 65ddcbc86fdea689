#include "nn/core/parallel.h"

#include <omp.h>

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

int thread_count(int requested)
{
    int threads = requested > 0 ? requested : omp_get_max_threads();
    return threads < MAX_THREADS ? threads : MAX_THREADS;
}
