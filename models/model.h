/* What the audit and the commands know of a model, beyond the public API. */
#ifndef MODELS_MODEL_H
#define MODELS_MODEL_H

#include "base/status.h"

#include <jansson.h>
#include <stdbool.h>

/* Raised whenever a change moves any bit of a result, unless cache_key tells those results apart.
 */
enum { ARITHMETIC_VERSION = 3 };

struct model_info {
    const char *name;         /* as given to vl_model_open */
    const char *architecture; /* a name of models/architecture.c */
    const char *content_hash; /* of the weights, the config and a probe's layer; 64 hex digits */
    vl_precision precision;
    bool is_probe;
    bool resamples_at_hq; /* with soxr, audio that is not at MODEL_RATE */
    double min_seconds;   /* shorter audio is refused */
    double max_seconds;   /* longer audio is cut by default; INFINITY if it never is */

    /* What a classifier predicts: "accent", "emotion", "language" or "unknown". Else NULL. */
    const char *attribute;
};

const struct model_info *model_info(const vl_model *model);

/* Everything known of the model, as a new object: info, sizes, config, labels and sources. */
json_t *model_describe(const vl_model *model);

/* Reads a published model and writes the converted file. `name` is a catalogue name, or NULL to
 * tell the architecture from the model's own files. `attribute` says what a classifier predicts,
 * or is NULL to judge by its labels. */
vl_status model_convert(const char *source, const char *name, const char *attribute,
                        const char *path);

/* Opens a converted file whatever its content hash, so that a fuzzer gets past that check. */
vl_status model_open_unverified(const char *path, vl_precision precision, vl_model **model);

/* An architecture filled with seeded weights, for timing and for checking arithmetic. */
enum model_size { FULL_SIZE, SMALL_SIZE };
vl_status model_open_seeded(const char *name, enum model_size size, vl_precision precision,
                            vl_model **model);

/* "fp32", "int16" or "int8" */
const char *precision_name(vl_precision precision);

#endif
