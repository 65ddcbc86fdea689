/* The safetensors format. */
#ifndef WEIGHTS_SAFETENSORS_H
#define WEIGHTS_SAFETENSORS_H

#include "weights/tensors.h"

#include <jansson.h>

enum { MAX_SAFETENSORS_HEADER = 4 << 20 }; /* bytes */

/* Whether the bytes begin as a safetensors file does. */
bool is_safetensors(const uint8_t *bytes, size_t size);

/* The tensors point into `bytes`, and the set lives in `pool`. If `metadata` is not NULL it gets
 * the file's object of strings, perhaps empty, for the caller to release. Reads only the header. */
vl_status safetensors_parse(const uint8_t *bytes, size_t size, struct pool *pool,
                            struct tensor_set *set, json_t **metadata);

/* Writes row-major tensors in the order given, whole or not at all; strides are not read. The
 * header is padded so that the data starts on a multiple of 64 bytes. */
vl_status safetensors_write(const char *path, const struct tensor *tensors, size_t count,
                            const json_t *metadata);

#endif
