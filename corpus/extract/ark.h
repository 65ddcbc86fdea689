/* Kaldi's vectors: archives, and the .scp lists that point into them. */
#ifndef CORPUS_EXTRACT_ARK_H
#define CORPUS_EXTRACT_ARK_H

#include "corpus/extract/vectors.h"

#include <stdint.h>

/* Over all of an .scp's vectors: its lines may point at the same bytes again and again. */
enum { MAX_SCP_VALUES = 1 << 30 };

vl_status ark_parse(const uint8_t *bytes, size_t size, struct pool *pool,
                    struct embeddings *embeddings);

/* Appends the one vector that `bytes` begin with. */
vl_status ark_parse_vector(const uint8_t *bytes, size_t size, const char *id, struct pool *pool,
                           struct embeddings *embeddings);

/* Lines of `ID FILE:OFFSET`, or `ID FILE` for a file of one vector. It runs no command. */
vl_status scp_read(struct pool *pool, const char *path, struct embeddings *embeddings);

#endif
