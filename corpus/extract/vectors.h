/* Embeddings by id, as each reader of a format gathers them. */
#ifndef CORPUS_EXTRACT_VECTORS_H
#define CORPUS_EXTRACT_VECTORS_H

#include "base/pool.h"

#include <stdbool.h>

enum { MAX_EMBEDDING_SIZE = 1 << 15 };

struct embedding {
    const char *id;
    const float *values;
};

struct embeddings {
    struct embedding *items;
    size_t count, size;
    const char *warning;   /* of a column that was left out, or perhaps should be; or NULL */
    const char **archives; /* the files that an .scp points into */
    size_t archive_count;
};

/* Appends an item for the caller to fill. Refuses a size unlike the others'. */
vl_status embeddings_append(struct pool *pool, struct embeddings *embeddings, const char *id,
                            size_t size, float **values);

/* As parse_number, but NaN, infinity, NA and "" pass: they spoil one vector, and not the file. */
bool parse_value(const char *text, double *value);

/* Why nothing can be scored against a vector, such as "is all zero"; NULL if it is sound. */
const char *embedding_fault(const float *values, size_t size);

#endif
