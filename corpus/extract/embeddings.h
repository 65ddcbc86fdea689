/* Files of embeddings. The name's ending gives the format:
 *
 *     .tsv  a line for each utterance: its id, then the values
 *     .npz  an array for each utterance, named by its id; or, to read, `ids` and one matrix
 *     .ark  Kaldi's vectors; written binary, read binary or as text
 */
#ifndef CORPUS_EXTRACT_EMBEDDINGS_H
#define CORPUS_EXTRACT_EMBEDDINGS_H

#include "base/pool.h"

#include <stdbool.h>
#include <stdint.h>

enum { MAX_EMBEDDING_SIZE = 1 << 15 };

struct embedding {
    const char *id;
    const float *values; /* finite, and not all zero */
};

struct embeddings {
    struct embedding *items; /* in strcmp order of their ids, which are unique */
    size_t count, size;
};

bool is_embedding_file(const char *path);
vl_status embeddings_read(struct pool *pool, const char *path, struct embeddings *embeddings);

/* The reader of .ark files. It leaves the items in the file's order, and unchecked. */
vl_status ark_parse(const uint8_t *bytes, size_t size, struct pool *pool,
                    struct embeddings *embeddings);

/* Appends an item for the caller to fill. Refuses a size unlike the others'. */
vl_status embeddings_append(struct pool *pool, struct embeddings *embeddings, const char *id,
                            size_t size, float **values);

/* NULL if there is no such id. */
const float *embeddings_find(const struct embeddings *embeddings, const char *id);

/* Writes in constant memory, for the owner's eyes only. "-" is TSV on standard output. */
struct embedding_writer;
vl_status embedding_writer_open(const char *path, struct embedding_writer **writer);
vl_status embedding_writer_add(struct embedding_writer *writer, const char *id, const float *values,
                               size_t size);

/* Fails if the file's format cannot hold the id. */
vl_status embedding_id_check(const char *path, const char *id);

/* As output_close: the file appears only if `status` is VL_OK. */
vl_status embedding_writer_close(struct embedding_writer *writer, vl_status status);

#endif
