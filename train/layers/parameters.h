/* What training changes, and Adam, which changes it. */
#ifndef TRAIN_LAYERS_PARAMETERS_H
#define TRAIN_LAYERS_PARAMETERS_H

#include "base/pool.h"
#include "nn/layers/pass.h"

struct parameter {
    const char *name; /* upstream's, but for the two parts of `asp.tdnn`'s weight */
    size_t count;     /* a multiple of PANEL; the padding stays zero */
    float *values;
    float *gradient, *mean, *square; /* NULL for a running statistic, which has no gradient */
};

/* The first failure stays in `status`, and later calls then return NULL. */
struct parameters {
    struct pool pool;
    struct parameter *items;
    size_t count;
    vl_status status;
};

/* Zeroed memory that lasts as long as the parameters. */
void *parameters_memory(struct parameters *all, size_t count, size_t size);

/* Lists MODULE.MEMBER, whose values are the caller's. Returns the room for its gradient. */
float *add_parameter(struct parameters *all, const char *module, const char *member, float *values,
                     size_t count);

/* Lists new values that the optimiser leaves alone, and returns them. */
float *add_statistic(struct parameters *all, const char *module, const char *member, size_t count);

struct update {
    size_t number; /* from 1 */
    double rate;
    double decay;    /* this share of each value joins its gradient, after the clipping */
    double max_norm; /* of all the gradients together; INFINITY for no clipping */
};

/* Returns the gradients' norm. If that is not finite, nothing is changed. */
double adam_update(struct pass *pass, const struct parameters *all, struct update update);

#endif
