#include "nn/layers/pass.h"

#include "base/clock.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { ALIGNMENT = 64, HUGE_PAGE = 2 << 20 };

const char *const work_names[WORK_KINDS] = {"front end",  "convolution", "linear",
                                            "attention",  "norm",        "pooling",
                                            "quantising", "elementwise"};

void pass_free(struct pass *pass)
{
    if (pass->arena)
        munmap(pass->arena, pass->capacity);
    pass->arena = NULL;
    pass->capacity = 0;
}

/* Straight from the system, so that it goes back there, and in huge pages where it has them:
 * they save a page fault for every 4 KiB, and most TLB misses. */
static vl_status reserve(struct pass *pass, size_t size)
{
    if (size <= pass->capacity)
        return VL_OK;
    pass_free(pass);
    size = round_up(size, HUGE_PAGE);
    void *arena = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (arena == MAP_FAILED)
        return FAIL(VL_ERROR_MEMORY, "out of memory: this recording needs %zu MiB; split it",
                    size >> 20);
    madvise(arena, size, MADV_HUGEPAGE);
    pass->arena = arena;
    pass->capacity = size;
    return VL_OK;
}

vl_status pass_run(struct pass *pass, void (*forward)(struct pass *pass, void *job), void *job)
{
    pass->is_rehearsal = true;
    pass->used = pass->peak = 0;
    forward(pass, job);
    TRY(reserve(pass, pass->peak));

    pass->is_rehearsal = false;
    pass->used = 0;
    pass->operations = 0;
    memset(pass->seconds, 0, sizeof pass->seconds);
    forward(pass, job);
    return pass->is_stopped ? FAIL(VL_ERROR_STOPPED, "the run was stopped") : VL_OK;
}

void *new_bytes(struct pass *pass, size_t size)
{
    static _Alignas(ALIGNMENT) char nowhere[ALIGNMENT];
    size_t offset = pass->used;
    pass->used += round_up(size, ALIGNMENT);
    if (pass->used > pass->peak)
        pass->peak = pass->used;
    if (pass->is_rehearsal)
        return nowhere;
    assert(pass->used <= pass->capacity);
    return pass->arena + offset;
}

struct matrix new_matrix(struct pass *pass, size_t rows, size_t columns)
{
    /* An odd number of cache lines spreads a column over all the sets of a cache. */
    size_t stride = (divide_up(columns, PANEL) | 1) * PANEL;
    return slice_columns(new_dense_matrix(pass, rows, stride), 0, columns);
}

struct matrix new_dense_matrix(struct pass *pass, size_t rows, size_t columns)
{
    return (struct matrix){new_bytes(pass, rows * columns * sizeof(float)), rows, columns, columns};
}

struct stoppable {
    const struct pass *pass;
    parallel_task *task;
    void *job;
};

static void run_unless_stopped(void *argument, size_t index, int thread)
{
    const struct stoppable *stoppable = argument;
    if (!atomic_load_explicit(&stoppable->pass->is_stopped, memory_order_relaxed))
        stoppable->task(stoppable->job, index, thread);
}

void run_tasks(struct pass *pass, enum work kind, size_t count, parallel_task *task, void *job)
{
    if (pass->is_rehearsal)
        return;
    double start = clock_seconds();
    parallel_sweep(pass->threads, count, run_unless_stopped, &(struct stoppable){pass, task, job});
    pass->is_rehearsal = pass->is_stopped;
    pass->seconds[kind] += clock_seconds() - start;
}

void observe(struct pass *pass, struct matrix tensor, const char *name, ...)
{
    if (!pass->observer || pass->is_rehearsal)
        return;
    char text[256];
    va_list arguments;
    va_start(arguments, name);
    vsnprintf(text, sizeof text, name, arguments);
    va_end(arguments);
    pass->observer(pass->user, text, tensor.data, tensor.rows, tensor.columns, tensor.stride);
}
