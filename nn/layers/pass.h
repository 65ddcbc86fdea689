/* One forward pass: its kernels, threads and scratch memory.
 *
 * A forward function runs twice. The rehearsal has no memory and runs no task: it only finds how
 * much memory the real run needs, which therefore cannot fail. So layers touch values only inside
 * the tasks that they give to run_tasks, or after testing is_rehearsal. */
#ifndef NN_LAYERS_PASS_H
#define NN_LAYERS_PASS_H

#include "base/parallel.h"
#include "nn/kernels/kernels.h"

#include <stdatomic.h>
#include <stdbool.h>

enum work {
    FRONT_END,
    CONVOLUTION,
    LINEAR,
    ATTENTION,
    NORM,
    POOLING,
    QUANTISING,
    ELEMENTWISE,
    WORK_KINDS
};

extern const char *const work_names[WORK_KINDS];

struct pass;

/* Is shown each hidden state of an encoder, in the rehearsal too, and may run layers on it. */
struct tap {
    void (*take)(struct pass *pass, const void *user, size_t state, struct matrix h);
    const void *user;
};

struct pass {
    const struct kernels *kernels;
    int threads;
    vl_observer *observer;
    void *user;
    struct tap tap;

    atomic_bool is_stopped; /* by any thread: what is left of the run is only rehearsed */
    bool is_rehearsal;
    char *arena;
    size_t capacity, peak;
    size_t used; /* set it back to an earlier value to free what came since */

    double seconds[WORK_KINDS];
    double operations; /* of the matrix products as the frameworks do them, 2 for a multiply-add */
};

/* Rehearses `forward`, grows the arena if need be, and runs it. */
vl_status pass_run(struct pass *pass, void (*forward)(struct pass *pass, void *job), void *job);
void pass_free(struct pass *pass);

/* Scratch memory, aligned to a cache line and not cleared. */
void *new_bytes(struct pass *pass, size_t size);
struct matrix new_matrix(struct pass *pass, size_t rows, size_t columns);

/* With no gap between the rows, so that several can be read as one. */
struct matrix new_dense_matrix(struct pass *pass, size_t rows, size_t columns);

void run_tasks(struct pass *pass, enum work kind, size_t count, parallel_task *task, void *job);

/* Shows a tensor to the observer, if there is one. */
PRINTF_LIKE(3) void observe(struct pass *pass, struct matrix tensor, const char *name, ...);

#endif
