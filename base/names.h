/* A set of strings, numbered in order of first appearance. A zeroed set is empty. */
#ifndef BASE_NAMES_H
#define BASE_NAMES_H

#include "base/pool.h"

#include <stdint.h>

struct names {
    const char **items;
    size_t count;

    /* The set's own; pool_free(&names.pool) ends it. */
    struct pool pool;
    uint32_t *slots; /* a name's number plus 1, or 0 */
    size_t slot_count;
};

/* Gives the number of `name`, copying it in if it is new. */
vl_status names_add(struct names *names, const char *name, uint32_t *number);

bool names_hold(const struct names *names, const char *name);

/* Keeps the first in strcmp order, so that an example does not depend on the order of a list. */
void keep_first(const char **first, const char *text);

/* For hash tables, not for secrets. A hash may be the seed of the next. */
uint64_t hash_text(uint64_t seed, const char *text);

#endif
