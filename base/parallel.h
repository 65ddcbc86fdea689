/* Threads. The project's only OpenMP is behind these calls. */
#ifndef BASE_PARALLEL_H
#define BASE_PARALLEL_H

#include <stddef.h>

enum { MAX_THREADS = 1024 };

/* `thread`, below the count asked for, only picks scratch memory: no result may depend on it. */
typedef void parallel_task(void *job, size_t index, int thread);

/* Runs tasks 0 to count - 1, handing them out in that order as threads come free. Inside another
 * parallel_for it runs on the calling thread alone. */
void parallel_for(int threads, size_t count, parallel_task *task, void *job);

/* The same for tasks over neighbouring memory: each thread works through a share of its own, whose
 * data it is likely to have in cache from the last sweep, and only then helps the others. */
void parallel_sweep(int threads, size_t count, parallel_task *task, void *job);

/* `requested` if it is positive, else OMP_NUM_THREADS, else the cores that this process may use,
 * within any CPU quota. */
int thread_count(int requested);

#endif
