/* The architectures by name. */
#ifndef MODELS_ARCHITECTURE_H
#define MODELS_ARCHITECTURE_H

#include "models/network.h"

struct architecture {
    const char *name; /* the catalogue's, where it has such a model */
    void (*bind)(struct binder *binder, struct network *network);

    /* Configs, in JSON, for seeded weights: the published size, and the smallest one that still
     * takes every path, the integer ones included. */
    const char *full_size, *small_size;
};

/* NULL past the last, or for an unknown name. */
const struct architecture *architecture_at(size_t index);
const struct architecture *architecture_find(const char *name);

#endif
