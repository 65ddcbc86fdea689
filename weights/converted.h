/* A converted model's file: safetensors, with everything else in its metadata. */
#ifndef WEIGHTS_CONVERTED_H
#define WEIGHTS_CONVERTED_H

#include "base/digest.h"
#include "base/file.h"
#include "weights/binder.h"

struct converted {
    struct tensor_set tensors;
    json_t *metadata;                  /* for the caller to release, even after a failure */
    const char *architecture, *config; /* in the metadata; the config is JSON */
    struct digest content_hash;        /* as the file states it */
};

/* Writes what the binder has kept. `sources` holds the hashes of the files that it came from. */
vl_status converted_write(const char *path, const char *architecture, const struct binder *binder,
                          const json_t *sources);

/* Reads only the header. The tensors point into `file`. */
vl_status converted_parse(struct mapping file, struct pool *pool, struct converted *converted);

/* Reads all the rest, and fails unless it has the stated hash. */
vl_status converted_verify(const struct converted *converted, struct pool *pool);

#endif
