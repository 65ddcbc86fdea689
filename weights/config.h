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

/* An array of exactly `count` strings, which must be there; `source` says where it comes from.
 * A seeded model's names are their numbers. */
const char **config_names(struct binder *binder, const char *key, size_t count, const char *source);

#endif
