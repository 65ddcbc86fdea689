/* Binding gives a model its sizes and weights. Each model has one bind function, which serves to
 * convert a published checkpoint, to fill the architecture with seeded values, and to open a
 * converted file.
 *
 * The first failure stays in `status` and makes later calls harmless, so a bind function tests it
 * only before it relies on a pointer. */
#ifndef WEIGHTS_BINDER_H
#define WEIGHTS_BINDER_H

#include "nn/layers/linear.h"
#include "weights/tensors.h"

#include <jansson.h>

enum origin { PUBLISHED, SEEDED, CONVERTED };
enum { MAX_SIZE = 1 << 16 }; /* of any width or count in a config */

struct binder {
    enum origin origin;
    const struct tensor_set *tensors; /* unless SEEDED */
    json_t *config;                   /* each setting that is used ends up here */
    struct pool *pool;                /* lives as long as the model */
    vl_status status;

    size_t bytes; /* of the weights bound so far */

    const json_t *settings; /* as published, with much that is not used */
    bool *is_read;          /* for each published tensor */
    struct tensor *kept;    /* what a converted file will hold */
    size_t kept_count;
    bool needs_latest_format;
    struct reducible {
        struct linear *layer;
        const char *name;
        vl_precision narrowest;
    } * reducible; /* the layers that may run in integers */
    size_t reducible_count;
};

struct shape {
    int rank;
    size_t sizes[4];
};
#define SHAPE(...) ((struct shape){COUNT_OF(((size_t[]){__VA_ARGS__})), {__VA_ARGS__}})

/* Fails with this message unless the condition holds. Returns whether all is still well. */
PRINTF_LIKE(3) bool require(struct binder *binder, bool condition, const char *format, ...);

void *bind_memory(struct binder *binder, size_t count, size_t size);
PRINTF_LIKE(2) const char *bind_name(struct binder *binder, const char *format, ...);

/* ---- The published checkpoint; for other origins it is empty ---- */

bool has_tensor(const struct binder *binder, const char *name);

/* One of a tensor's sizes; a missing tensor is a failure. */
size_t tensor_size(struct binder *binder, const char *name, int axis);

/* How many of `prefix`0`suffix`, `prefix`1`suffix`... there are, by the highest number. */
size_t count_tensors(const struct binder *binder, const char *prefix, const char *suffix);

/* Marks the tensors that match a shell pattern as known and not needed. */
void skip_tensors(struct binder *binder, const char *pattern);

/* Fails if a tensor was neither read nor skipped. */
void require_all_read(struct binder *binder);

/* ---- Values ---- */

/* A published or seeded tensor, to be freed. NULL from a converted file, and after a failure. */
float *read_tensor(struct binder *binder, const char *name, struct shape shape);

/* Values of the converted model, with zeros up to a multiple of PANEL: a copy of `values`, or
 * those in the converted file. */
const float *keep_vector(struct binder *binder, const char *name, const float *values,
                         size_t count);

/* The same for weights [outputs][inputs][taps], which it puts in panels. */
const float *keep_panels(struct binder *binder, const char *name, const float *weights,
                         size_t outputs, size_t inputs, size_t taps);

/* A tensor that is kept as it was published. */
const float *bind_tensor(struct binder *binder, const char *name, struct shape shape);

#endif
