/* A .npy file is a magic string, a version, the length of a header, the header, then the data.
 * The header is a Python literal: {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), } */
#include "weights/npy.h"

#include <assert.h>
#include <ctype.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>

enum { MAGIC_SIZE = 6, VERSION_SIZE = 2, MAX_NPY_HEADER = 10000, DATA_ALIGNMENT = 64 };
enum { CHARACTER_SIZE = 4 }; /* NumPy's strings are UTF-32, padded with zeros to one width */

static const char magic[] = "\x93NUMPY", suffix[] = ".npy";
static const char *const type_codes[] = {
    [DTYPE_F32] = "f4", [DTYPE_F64] = "f8", [DTYPE_F16] = "f2",
    [DTYPE_I64] = "i8", [DTYPE_I32] = "i4", [DTYPE_I16] = "i2",
    [DTYPE_I8] = "i1",  [DTYPE_U8] = "u1",  [DTYPE_BOOL] = "b1",
};

static vl_status damaged_header(void)
{
    return FAIL(VL_ERROR_FORMAT, "the .npy header is damaged");
}

/* The text after 'key': in the header; "" if there is none. */
static const char *field(const char *header, const char *key)
{
    const char *at = strstr(header, key);
    return at ? at + strlen(key) + strspn(at + strlen(key), "'\": ") : "";
}

static vl_status parse_shape(const char *header, struct tensor *tensor)
{
    const char *at = field(header, "shape");
    if (*at++ != '(')
        return damaged_header();
    while (isdigit((unsigned char)*at)) {
        if (tensor->rank == MAX_RANK)
            return FAIL(VL_ERROR_LIMIT, "the array has more than %d axes", MAX_RANK);
        char *end;
        tensor->shape[tensor->rank++] = strtoull(at, &end, 10);
        at = end + strspn(end, "L, ");
    }
    const char *order = field(header, "fortran_order");
    if (*at != ')' || (*order != 'T' && *order != 'F'))
        return damaged_header();
    tensor_make_row_major(tensor);
    for (int axis = 0; *order == 'T' && axis < tensor->rank; axis++)
        tensor->strides[axis] = axis ? tensor->strides[axis - 1] * tensor->shape[axis - 1] : 1;
    return VL_OK;
}

static vl_status check_size(const struct tensor *tensor, size_t element_size, size_t size)
{
    if (!tensor_fits(tensor, size / element_size))
        return FAIL(VL_ERROR_FORMAT, "the array is cut short");
    return VL_OK;
}

/* Converts between encodings, into room that is known to be enough. */
static vl_status recode(const char *to, void *output, size_t room, const char *from,
                        const void *input, size_t size)
{
    iconv_t converter = iconv_open(to, from);
    if ((intptr_t)converter == -1)
        return FAIL_MEMORY();
    char *source = (char *)input, *target = output;
    iconv(converter, &source, &size, &target, &room);
    iconv_close(converter);
    return size == 0 ? VL_OK : FAIL(VL_ERROR_FORMAT, "a string is not valid Unicode");
}

/* `code` is U for characters or S for bytes, then the width. */
static vl_status parse_texts(const char *code, struct mapping data, struct pool *pool,
                             struct npy_array *array)
{
    size_t width = strtoull(code + 1, NULL, 10), count = tensor_elements(&array->tensor);
    if (width == 0 || width > data.size + MAX_NAME_LENGTH || array->tensor.rank > 1)
        return FAIL(VL_ERROR_FORMAT, "strings must form a list, with a width that fits the file");
    size_t size = *code == 'U' ? width * CHARACTER_SIZE : width;
    TRY(check_size(&array->tensor, size, data.size));
    const char **texts = POOL_NEW(pool, const char *, count);
    char *text = pool_alloc(pool, count, size + 1);
    if (!texts || !text)
        return FAIL_MEMORY();
    for (size_t i = 0; i < count; i++, text += size + 1) {
        texts[i] = memcpy(text, data.bytes + i * size, size);
        if (*code == 'U')
            TRY(recode("UTF-8", memset(text, 0, size), size, "UCS-4LE", data.bytes + i * size,
                       size));
    }
    array->texts = texts;
    return VL_OK;
}

static vl_status parse_data(const char *header, struct mapping data, struct pool *pool,
                            struct npy_array *array)
{
    const char *type = field(header, "descr");
    size_t length = strcspn(type, "'\"");
    bool little_endian = length > 2 && (*type == '<' || *type == '|');
    if (little_endian && (type[1] == 'U' || type[1] == 'S'))
        return parse_texts(type + 1, data, pool, array);
    for (enum dtype dtype = 0; little_endian && length == 3 && dtype < COUNT_OF(type_codes);
         dtype++)
        if (type_codes[dtype] && strncmp(type + 1, type_codes[dtype], 2) == 0) {
            array->tensor.dtype = dtype;
            array->tensor.data = data.bytes;
            return check_size(&array->tensor, dtype_size(dtype), data.size);
        }
    if (strncmp(type, "|O", 2) == 0)
        return FAIL(VL_ERROR_FORMAT,
                    "the array holds pickled Python objects; save plain numbers or strings");
    return FAIL(VL_ERROR_FORMAT, "the type '%.*s' is not supported; save the array as float32",
                (int)length, type);
}

vl_status npy_parse(const uint8_t *bytes, size_t size, struct pool *pool, struct npy_array *array)
{
    *array = (struct npy_array){.tensor.name = ""};
    size_t start = MAGIC_SIZE + VERSION_SIZE;
    if (size < start + sizeof(uint32_t) || memcmp(bytes, magic, MAGIC_SIZE) != 0)
        return FAIL(VL_ERROR_FORMAT, "not a .npy file");
    size_t length_size = bytes[MAGIC_SIZE] == 1 ? sizeof(uint16_t) : sizeof(uint32_t);
    size_t length = read_little_endian(bytes + start, length_size);
    start += length_size;
    if (length > MAX_NPY_HEADER)
        return FAIL(VL_ERROR_LIMIT, "the header has %zu bytes; the limit is %d", length,
                    MAX_NPY_HEADER);
    if (length > size - start)
        return damaged_header();

    char header[MAX_NPY_HEADER + 1];
    memcpy(header, bytes + start, length);
    header[length] = '\0';
    start += length;
    TRY(parse_shape(header, &array->tensor));
    return parse_data(header, (struct mapping){bytes + start, size - start}, pool, array);
}

vl_status npz_parse(const uint8_t *bytes, size_t size, struct pool *pool, struct npy_array **arrays,
                    size_t *count)
{
    struct archive archive;
    TRY(archive_parse(bytes, size, pool, &archive));
    *count = archive.count;
    *arrays = POOL_NEW(pool, struct npy_array, archive.count);
    if (!*arrays)
        return FAIL_MEMORY();
    for (size_t i = 0; i < archive.count; i++) {
        const char *name = archive.entries[i].name, *dot = strrchr(name, '.');
        struct npy_array *array = &(*arrays)[i];
        struct mapping content;
        TRY(archive_read(&archive, &archive.entries[i], &content));
        TRY(blame(name, npy_parse(content.bytes, content.size, pool, array)));
        bool has_suffix = dot && strcmp(dot, suffix) == 0;
        array->tensor.name = has_suffix ? pool_strndup(pool, name, (size_t)(dot - name)) : name;
        if (!array->tensor.name)
            return FAIL_MEMORY();
    }
    return VL_OK;
}

static void write_header(FILE *stream, const char *code, const struct tensor *tensor)
{
    char header[512];
    int length = sprintf(header, "{'descr': '<%s', 'fortran_order': False, 'shape': (", code);
    for (int axis = 0; axis < tensor->rank; axis++)
        length += sprintf(header + length, "%s%zu", axis ? ", " : "", tensor->shape[axis]);
    length += sprintf(header + length, "%s), }", tensor->rank == 1 ? "," : "");
    int start = MAGIC_SIZE + VERSION_SIZE + sizeof(uint16_t);
    length = (start + length + DATA_ALIGNMENT) / DATA_ALIGNMENT * DATA_ALIGNMENT - start;
    fprintf(stream, "%s%c%c%c%c%-*s\n", magic, 1, 0, length % 256, length / 256, length - 1,
            header);
}

static vl_status write_texts(FILE *stream, const struct npy_array *array)
{
    size_t count = tensor_elements(&array->tensor), width = 1;
    for (size_t i = 0; i < count; i++)
        if (strlen(array->texts[i]) > width)
            width = strlen(array->texts[i]);
    char code[32];
    sprintf(code, "U%zu", width);
    write_header(stream, code, &array->tensor);

    size_t size = width * CHARACTER_SIZE;
    char *characters = malloc(size);
    vl_status status = characters ? VL_OK : FAIL_MEMORY();
    for (size_t i = 0; status == VL_OK && i < count; i++) {
        const char *text = array->texts[i];
        memset(characters, 0, size);
        status = blame(text, recode("UCS-4LE", characters, size, "UTF-8", text, strlen(text)));
        fwrite(characters, 1, size, stream);
    }
    free(characters);
    return status;
}

vl_status npy_write(FILE *stream, const struct npy_array *array)
{
    if (array->texts)
        return write_texts(stream, array);
    const struct tensor *tensor = &array->tensor;
    assert(type_codes[tensor->dtype]);
    write_header(stream, type_codes[tensor->dtype], tensor);
    if (tensor_elements(tensor) > 0)
        fwrite(tensor->data, dtype_size(tensor->dtype), tensor_elements(tensor), stream);
    return VL_OK;
}

vl_status npz_add(struct archive_writer *writer, const struct npy_array *array)
{
    char name[PATH_MAX], *bytes = NULL;
    size_t size = 0;
    TRY(path_printf(name, "%s%s", array->tensor.name, suffix));
    FILE *stream = open_memstream(&bytes, &size);
    if (!stream)
        return FAIL_MEMORY();
    vl_status status = npy_write(stream, array);
    bool failed = ferror(stream);
    if (fclose(stream) != 0 || failed)
        status = FAIL_MEMORY();
    if (status == VL_OK)
        status = archive_add(writer, name, bytes, size);
    free(bytes);
    return status;
}
