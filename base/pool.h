/* Many allocations with one owner, freed together. A zeroed pool is empty. Not thread-safe.
 * Every function returns NULL, with the message set, when memory runs out. */
#ifndef BASE_POOL_H
#define BASE_POOL_H

#include "base/status.h"

struct pool {
    struct pool_block *newest;
};

/* Zeroed room for `count` items; a count of 0 is allowed. */
void *pool_alloc(struct pool *pool, size_t count, size_t size);
#define POOL_NEW(pool, type, count) ((type *)pool_alloc(pool, count, sizeof(type)))

/* Makes room for item number `count` in an array that is NULL or came from this function, and
 * that grows by one item at a time. Returns the array, which may have moved. New items are zero. */
void *pool_grow(struct pool *pool, void *items, size_t count, size_t size);

/* Appends an item to such an array, and gives a status. A failure leaves the array as it was. */
#define POOL_APPEND(pool, items, count, ...)                                                       \
    (pool_make_room(pool, (void *)&(items), count, sizeof(__typeof__(*(items))))                   \
         ? ((items)[(count)++] = (__VA_ARGS__), VL_OK)                                             \
         : VL_ERROR_MEMORY)
void *pool_make_room(struct pool *pool, void *address_of_items, size_t count, size_t size);

char *pool_strndup(struct pool *pool, const char *text, size_t length);
char *pool_strdup(struct pool *pool, const char *text);
PRINTF_LIKE(2) char *pool_printf(struct pool *pool, const char *format, ...);

/* Leaves the pool empty and ready for use. */
void pool_free(struct pool *pool);

#endif
