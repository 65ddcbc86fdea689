/* Files of embeddings. The name's ending gives the format:
 *
 *     .tsv  a line for each utterance: its id, then the values
 *     .npz  an array for each utterance, named by its id; or, to read, `ids` and one matrix
 *     .ark  Kaldi's vectors; written binary, read binary or as text
 *     .scp  to read: Kaldi's list of places in archives
 */
#ifndef CORPUS_EXTRACT_EMBEDDINGS_H
#define CORPUS_EXTRACT_EMBEDDINGS_H

#include "corpus/extract/vectors.h"

#include <stdbool.h>

/* Whether embeddings can be written under this name. */
bool is_embedding_file(const char *path);

/* The items are in strcmp order of their ids, which are unique. Any may have an embedding_fault. */
vl_status embeddings_read(struct pool *pool, const char *path, struct embeddings *embeddings);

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
