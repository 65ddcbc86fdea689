#include "corpus/extract/vectors.h"

#include "base/lines.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

vl_status embeddings_append(struct pool *pool, struct embeddings *embeddings, const char *id,
                            size_t size, float **values)
{
    if (size == 0 || size > MAX_EMBEDDING_SIZE)
        return FAIL(VL_ERROR_LIMIT, "'%s' has %zu values, outside the limits of 1 to %d", id, size,
                    MAX_EMBEDDING_SIZE);
    if (embeddings->count > 0 && size != embeddings->size)
        return FAIL(VL_ERROR_FORMAT, "'%s' has %zu values, but '%s' has %zu", id, size,
                    embeddings->items[0].id, embeddings->size);
    *values = POOL_NEW(pool, float, size);
    struct embedding item = {pool_strdup(pool, id), *values};
    if (!item.id || !item.values)
        return VL_ERROR_MEMORY;
    embeddings->size = size;
    return POOL_APPEND(pool, embeddings->items, embeddings->count, item);
}

bool parse_value(const char *text, double *value)
{
    if (parse_number(text, value))
        return true;
    char *end;
    bool is_special = !isfinite(strtod(text, &end)) && !*end;
    *value = NAN;
    return is_special || !*text || strcmp(text, "NA") == 0;
}

const char *embedding_fault(const float *values, size_t size)
{
    double length = 0;
    for (size_t i = 0; i < size; i++)
        length += fabsf(values[i]);
    return length == 0 ? "is all zero" : !isfinite(length) ? "is not finite" : NULL;
}
