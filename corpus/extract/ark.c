/* Kaldi archives of vectors. Each record is a key, a space, then one of
 *
 *     "\0BFV \4" size values         binary float; DV is double
 *     "\0BFM \4" 1 "\4" size values  a matrix of one row; DM is double
 *     [ 0.5 -1 ... ]                text
 */
#include "corpus/extract/ark.h"

#include "base/lines.h"
#include "weights/tensors.h"

#include <ctype.h>
#include <string.h>

struct cursor {
    const uint8_t *at, *end;
};

static size_t bytes_left(const struct cursor *cursor)
{
    return (size_t)(cursor->end - cursor->at);
}

static bool take(struct cursor *cursor, const char *bytes, size_t size)
{
    if (bytes_left(cursor) < size || memcmp(cursor->at, bytes, size) != 0)
        return false;
    cursor->at += size;
    return true;
}

/* False if nothing else is left. */
static bool skip_spaces(struct cursor *cursor)
{
    while (cursor->at < cursor->end && isspace(*cursor->at))
        cursor->at++;
    return cursor->at < cursor->end;
}

static size_t skip_token(struct cursor *cursor)
{
    const uint8_t *start = cursor->at;
    while (bytes_left(cursor) > 0 && *cursor->at > ' ')
        cursor->at++;
    return (size_t)(cursor->at - start);
}

static vl_status truncated(const char *id)
{
    return FAIL(VL_ERROR_FORMAT, "'%s' is truncated or damaged", id);
}

static bool take_size(struct cursor *cursor, size_t *size)
{
    if (!take(cursor, "\4", 1) || bytes_left(cursor) < 4)
        return false;
    *size = read_little_endian(cursor->at, 4);
    cursor->at += 4;
    return true;
}

static vl_status read_binary(struct cursor *cursor, const char *id, struct pool *pool,
                             struct embeddings *embeddings)
{
    bool is_double = take(cursor, "D", 1), is_known = is_double || take(cursor, "F", 1);
    bool is_matrix = take(cursor, "M ", 2);
    if (!is_known || (!is_matrix && !take(cursor, "V ", 2)))
        return FAIL(VL_ERROR_FORMAT, "'%s' is not a float vector; write it uncompressed", id);
    size_t rows = 1;
    struct tensor tensor = {.dtype = is_double ? DTYPE_F64 : DTYPE_F32, .rank = 1, .strides = {1}};
    if ((is_matrix && !take_size(cursor, &rows)) || !take_size(cursor, &tensor.shape[0]) ||
        tensor.shape[0] > bytes_left(cursor) / dtype_size(tensor.dtype))
        return truncated(id);
    if (rows != 1)
        return FAIL(VL_ERROR_FORMAT, "'%s' has %zu rows; an embedding has one", id, rows);
    float *values;
    TRY(embeddings_append(pool, embeddings, id, tensor.shape[0], &values));
    tensor.data = cursor->at;
    tensor_to_float(&tensor, values);
    cursor->at += tensor.shape[0] * dtype_size(tensor.dtype);
    return VL_OK;
}

/* Counts the numbers, and stores them if `values` is not NULL. */
static vl_status read_numbers(struct cursor list, const char *id, float *values, size_t *count)
{
    for (*count = 0; skip_spaces(&list); ++*count) {
        char text[64] = "";
        const uint8_t *start = list.at;
        size_t length = skip_token(&list);
        memcpy(text, start, length < sizeof text ? length : 0);
        double value;
        if (!*text || !parse_value(text, &value))
            return FAIL(VL_ERROR_FORMAT, "value %zu of '%s' is not a number", *count + 1, id);
        if (values)
            values[*count] = (float)value;
    }
    return VL_OK;
}

static vl_status read_text(struct cursor *cursor, const char *id, struct pool *pool,
                           struct embeddings *embeddings)
{
    if (!skip_spaces(cursor) || !take(cursor, "[", 1))
        return FAIL(VL_ERROR_FORMAT, "not a Kaldi archive: no vector follows '%.60s'", id);
    struct cursor list = {cursor->at, memchr(cursor->at, ']', bytes_left(cursor))};
    if (!list.end)
        return truncated(id);
    cursor->at = list.end + 1;
    while (list.end > list.at && isspace(list.end[-1]))
        list.end--;
    if (skip_spaces(&list) && memchr(list.at, '\n', bytes_left(&list)))
        return FAIL(VL_ERROR_FORMAT, "'%s' has several rows; an embedding has one", id);
    size_t size;
    float *values;
    TRY(read_numbers(list, id, NULL, &size));
    TRY(embeddings_append(pool, embeddings, id, size, &values));
    return read_numbers(list, id, values, &size);
}

vl_status ark_parse_vector(const uint8_t *bytes, size_t size, const char *id, struct pool *pool,
                           struct embeddings *embeddings)
{
    struct cursor cursor = {bytes, bytes + size};
    return take(&cursor, "\0B", 2) ? read_binary(&cursor, id, pool, embeddings)
                                   : read_text(&cursor, id, pool, embeddings);
}

vl_status ark_parse(const uint8_t *bytes, size_t size, struct pool *pool,
                    struct embeddings *embeddings)
{
    *embeddings = (struct embeddings){0};
    struct cursor cursor = {bytes, bytes + size};
    take(&cursor, "\xef\xbb\xbf", 3);
    while (skip_spaces(&cursor)) {
        const char *key = (const char *)cursor.at;
        size_t length = skip_token(&cursor);
        if (length == 0 || !is_utf8(key, length))
            return FAIL(VL_ERROR_FORMAT, "not a Kaldi archive: no key at byte %td",
                        key - (const char *)bytes);
        const char *id = pool_strndup(pool, key, length);
        if (!id)
            return VL_ERROR_MEMORY;
        TRY(take(&cursor, " \0B", 3) ? read_binary(&cursor, id, pool, embeddings)
                                     : read_text(&cursor, id, pool, embeddings));
    }
    return VL_OK;
}
