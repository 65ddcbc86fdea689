/* A model's settings while it is bound. Each comes from the config or the published settings, else
 * from the fallback; either way the config then holds it, so a converted file needs no fallbacks.
 */
#ifndef WEIGHTS_CONFIG_H
#define WEIGHTS_CONFIG_H

#include "weights/binder.h"

/* From 1 to MAX_SIZE, even after a failure. */
size_t config_size(struct binder *binder, const char *key, size_t fallback);

/* The same for an item of an array. Ask for the items in order. */
size_t config_item(struct binder *binder, const char *key, size_t index, size_t fallback);

/* The length of an array. */
size_t config_count(const struct binder *binder, const char *key, size_t fallback);

double config_number(struct binder *binder, const char *key, double fallback);
bool config_flag(struct binder *binder, const char *key, bool fallback);
const char *config_text(struct binder *binder, const char *key, const char *fallback);

/* A rare setting is one that the first format lacks. It enters the config, and so the content
 * hash, only where it differs from the usual value. */
bool config_rare_flag(struct binder *binder, const char *key, bool usual);
const char *config_rare_text(struct binder *binder, const char *key, const char *usual);
bool config_has_rare(struct binder *binder, const char *key); /* if so, go on to read it */

/* A rare setting that names a class of torch.nn: ReLU, LeakyReLU or GELU. */
enum function config_activation(struct binder *binder, const char *key, const char *usual);

/* The rare setting "predicts": what a classifier's labels are values of. */
const char *config_attribute(struct binder *binder, const char *usual);
bool is_known_attribute(const char *text);

struct tokens {
    uint32_t *ids;
    size_t count;
};

/* An array of ids below `limit`; empty if it is absent. */
struct tokens config_tokens(struct binder *binder, const char *key, size_t limit);

/* An array of exactly `count` strings, which must be there; `source` says where it comes from.
 * A seeded model's names are their numbers. */
const char **config_names(struct binder *binder, const char *key, size_t count, const char *source);

#endif
