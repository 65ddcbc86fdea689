#include "base/pool.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Each allocation is its own block, so that the sanitisers see its bounds. */
struct pool_block {
    struct pool_block *older;
    _Alignas(max_align_t) char data[];
};

void *pool_alloc(struct pool *pool, size_t count, size_t size)
{
    struct pool_block *block = NULL;
    if (size == 0 || count <= (PTRDIFF_MAX - sizeof *block) / size)
        block = calloc(1, sizeof *block + count * size);
    if (!block) {
        set_message("out of memory");
        return NULL;
    }
    block->older = pool->newest;
    pool->newest = block;
    return block->data;
}

void *pool_grow(struct pool *pool, void *items, size_t count, size_t size)
{
    if (items && (count & (count - 1)) != 0) /* the capacity is the next power of two */
        return items;
    void *grown = pool_alloc(pool, count ? 2 * count : 1, size);
    if (grown && items)
        memcpy(grown, items, count * size);
    return grown;
}

void *pool_make_room(struct pool *pool, void *address_of_items, size_t count, size_t size)
{
    void *items;
    memcpy((void *)&items, address_of_items, sizeof items);
    if ((items = pool_grow(pool, items, count, size)))
        memcpy(address_of_items, (void *)&items, sizeof items);
    return items;
}

char *pool_strndup(struct pool *pool, const char *text, size_t length)
{
    length = strnlen(text, length);
    char *copy = pool_alloc(pool, length + 1, 1);
    return copy ? memcpy(copy, text, length) : NULL;
}

char *pool_strdup(struct pool *pool, const char *text)
{
    return pool_strndup(pool, text, strlen(text));
}

char *pool_printf(struct pool *pool, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);

    char *text = pool_alloc(pool, size, 1);
    if (text) {
        va_start(arguments, format);
        vsnprintf(text, size, format, arguments);
        va_end(arguments);
    }
    return text;
}

void pool_free(struct pool *pool)
{
    while (pool->newest) {
        struct pool_block *block = pool->newest;
        pool->newest = block->older;
        free(block);
    }
}
