/* A file is the length of its header in 8 bytes, the header in JSON, then the tensors' data. */
#include "weights/safetensors.h"

#include "base/file.h"

#include <stdlib.h>
#include <string.h>

enum { LENGTH_SIZE = 8, DATA_ALIGNMENT = 64 };

static const char metadata_key[] = "__metadata__";
static const char *const dtype_names[] = {
    [DTYPE_F32] = "F32", [DTYPE_F64] = "F64",   [DTYPE_F16] = "F16", [DTYPE_BF16] = "BF16",
    [DTYPE_I64] = "I64", [DTYPE_I32] = "I32",   [DTYPE_I16] = "I16", [DTYPE_I8] = "I8",
    [DTYPE_U8] = "U8",   [DTYPE_BOOL] = "BOOL",
};

bool is_safetensors(const uint8_t *bytes, size_t size)
{
    return size > LENGTH_SIZE && bytes[LENGTH_SIZE] == '{';
}

static vl_status parse_dtype(const char *name, enum dtype *dtype)
{
    for (*dtype = 0; *dtype < COUNT_OF(dtype_names); ++*dtype)
        if (strcmp(name, dtype_names[*dtype]) == 0)
            return VL_OK;
    return FAIL(VL_ERROR_FORMAT, "the type %.20s is not supported", name);
}

static vl_status parse_shape(const json_t *shape, struct tensor *tensor)
{
    if (!json_is_array(shape) || json_array_size(shape) > MAX_RANK)
        return FAIL(VL_ERROR_FORMAT, "the shape is not a list of at most %d sizes", MAX_RANK);
    tensor->rank = (int)json_array_size(shape);
    for (int axis = 0; axis < tensor->rank; axis++) {
        const json_t *size = json_array_get(shape, (size_t)axis);
        if (!json_is_integer(size) || json_integer_value(size) < 0)
            return FAIL(VL_ERROR_FORMAT, "the shape holds something other than a size");
        tensor->shape[axis] = (size_t)json_integer_value(size);
    }
    tensor_make_row_major(tensor);
    return VL_OK;
}

/* `unclaimed` counts the bytes that no tensor has used yet, so that overlapping tensors cannot
 * make a small file describe a huge model. */
static vl_status parse_tensor(json_t *entry, struct mapping data, size_t *unclaimed,
                              struct tensor *tensor)
{
    const char *dtype;
    json_t *shape;
    json_int_t begin, end;
    if (json_unpack(entry, "{s:s, s:o, s:[II!]}", "dtype", &dtype, "shape", &shape, "data_offsets",
                    &begin, &end) != 0)
        return FAIL(VL_ERROR_FORMAT, "its entry lacks dtype, shape or data_offsets");
    TRY(parse_dtype(dtype, &tensor->dtype));
    TRY(parse_shape(shape, tensor));
    if (begin < 0 || end < begin || (size_t)end > data.size)
        return FAIL(VL_ERROR_FORMAT, "its data lies outside the file, which may be cut short");
    size_t size = (size_t)(end - begin);
    if (!tensor_fits(tensor, size) || tensor_elements(tensor) * dtype_size(tensor->dtype) != size)
        return FAIL(VL_ERROR_FORMAT, "its shape does not fit its %zu bytes", size);
    if (size > *unclaimed)
        return FAIL(VL_ERROR_FORMAT, "the tensors overlap");
    *unclaimed -= size;
    tensor->data = data.bytes + begin;
    return VL_OK;
}

static vl_status parse_header(json_t *header, struct mapping data, struct pool *pool,
                              struct tensor_set *set)
{
    *set = (struct tensor_set){POOL_NEW(pool, struct tensor, json_object_size(header)), 0};
    if (!set->items)
        return FAIL_MEMORY();
    size_t unclaimed = data.size;
    const char *name;
    json_t *entry;
    json_object_foreach(header, name, entry)
    {
        if (strcmp(name, metadata_key) == 0)
            continue;
        struct tensor *tensor = &set->items[set->count++];
        tensor->name = pool_strdup(pool, name);
        if (!tensor->name)
            return FAIL_MEMORY();
        TRY(blame(name, parse_tensor(entry, data, &unclaimed, tensor)));
    }
    return tensors_sort(set);
}

static vl_status take_metadata(const json_t *header, json_t **metadata)
{
    json_t *stored = json_object_get(header, metadata_key), *value;
    const char *key;
    json_object_foreach(stored, key, value)
    {
        if (!json_is_string(value))
            return FAIL(VL_ERROR_FORMAT, "the metadata's %s is not a string", key);
    }
    *metadata = json_is_object(stored) ? json_incref(stored) : json_object();
    return *metadata ? VL_OK : FAIL_MEMORY();
}

vl_status safetensors_parse(const uint8_t *bytes, size_t size, struct pool *pool,
                            struct tensor_set *set, json_t **metadata)
{
    if (metadata)
        *metadata = NULL;
    if (!is_safetensors(bytes, size))
        return FAIL(VL_ERROR_FORMAT, "not a safetensors file");
    size_t length = read_little_endian(bytes, LENGTH_SIZE);
    if (length > MAX_SAFETENSORS_HEADER)
        return FAIL(VL_ERROR_LIMIT, "the header has %zu bytes; the limit is %d MiB", length,
                    MAX_SAFETENSORS_HEADER >> 20);
    if (length > size - LENGTH_SIZE)
        return FAIL(VL_ERROR_FORMAT, "the file is cut short within its header");

    json_error_t error;
    json_t *header =
        json_loadb((const char *)bytes + LENGTH_SIZE, length, JSON_REJECT_DUPLICATES, &error);
    if (!header)
        return FAIL(VL_ERROR_FORMAT, "the header is damaged: %s", error.text);
    struct mapping data = {bytes + LENGTH_SIZE + length, size - LENGTH_SIZE - length};
    vl_status status = parse_header(header, data, pool, set);
    if (status == VL_OK && metadata)
        status = take_metadata(header, metadata);
    json_decref(header);
    return status;
}

static size_t data_size(const struct tensor *tensor)
{
    return tensor_elements(tensor) * dtype_size(tensor->dtype);
}

static json_t *describe(const struct tensor *tensor, size_t offset)
{
    json_t *shape = json_array();
    for (int axis = 0; axis < tensor->rank; axis++)
        json_array_append_new(shape, json_integer((json_int_t)tensor->shape[axis]));
    size_t end = offset + data_size(tensor);
    return json_pack("{s:s, s:o, s:[II]}", "dtype", dtype_names[tensor->dtype], "shape", shape,
                     "data_offsets", (json_int_t)offset, (json_int_t)end);
}

/* For the caller to free; NULL if memory runs out. */
static char *format_header(const struct tensor *tensors, size_t count, const json_t *metadata)
{
    json_t *header = json_object();
    int failed = metadata && json_object_set_new(header, metadata_key, json_deep_copy(metadata));
    for (size_t i = 0, offset = 0; i < count; offset += data_size(&tensors[i++]))
        failed |= json_object_set_new(header, tensors[i].name, describe(&tensors[i], offset));
    char *text = failed ? NULL : json_dumps(header, JSON_COMPACT);
    json_decref(header);
    return text;
}

static vl_status write_contents(FILE *stream, const struct tensor *tensors, size_t count,
                                const json_t *metadata)
{
    char *header = format_header(tensors, count, metadata);
    if (!header)
        return FAIL_MEMORY();
    uint64_t length = strlen(header);
    length += -(LENGTH_SIZE + length) % DATA_ALIGNMENT;
    fwrite(&length, LENGTH_SIZE, 1, stream);
    fprintf(stream, "%-*s", (int)length, header);
    free(header);
    for (size_t i = 0; i < count; i++)
        if (data_size(&tensors[i]) > 0)
            fwrite(tensors[i].data, 1, data_size(&tensors[i]), stream);
    return VL_OK;
}

vl_status safetensors_write(const char *path, const struct tensor *tensors, size_t count,
                            const json_t *metadata)
{
    struct output output;
    TRY(output_open(&output, path, ACCESS_USUAL));
    return output_close(&output, write_contents(output.stream, tensors, count, metadata));
}
