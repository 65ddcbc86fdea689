/* Embeddings as text: a row for each utterance, with or without a header. */
#ifndef CORPUS_EXTRACT_VECTOR_TABLE_H
#define CORPUS_EXTRACT_VECTOR_TABLE_H

#include "corpus/extract/vectors.h"

/* Leaves out the columns that a header shows to be labels, such as `age`, and refuses one that
 * only its values give away. A missing value is NaN. */
vl_status vector_table_read(struct pool *pool, const char *path, struct embeddings *embeddings);

#endif
