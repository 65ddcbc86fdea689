/* Where two traces part. */
#ifndef WEIGHTS_COMPARISON_H
#define WEIGHTS_COMPARISON_H

#include "weights/difference.h"
#include "weights/trace.h"

enum agreement { SAME, WITHIN, DIVERGENT, OTHER_SHAPE, NOT_KEPT };

struct compared {
    const char *name;
    enum agreement agreement;
    struct difference difference;
};

struct trace_comparison {
    struct trace a, b;
    double tolerance;
    struct compared *rows; /* the tensors that both have, in the order of A */
    size_t count, unmeasured;
    const char *first_divergent;
};

/* The caller sets the traces and the tolerance, and zeroes the rest. */
vl_status compare_traces(struct trace_comparison *comparison, struct pool *pool);

#endif
