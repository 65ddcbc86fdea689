#include "weights/trace.h"

#include "base/guard.h"
#include "weights/npy.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char listing_name[] = "trace.json", format_name[] = "voxleak-trace";

static vl_status tensor_path(const struct trace *trace, const char *name, char path[PATH_MAX])
{
    if (strchr(name, '/'))
        return FAIL(VL_ERROR_FORMAT, "%s: the tensor name %s holds a slash", trace->folder, name);
    return path_printf(path, "%s/%s.npy", trace->folder, name);
}

static struct trace_entry *new_entry(struct trace *trace, const char *name)
{
    struct trace_entry *entries =
        pool_grow(trace->pool, trace->entries, trace->count, sizeof *entries);
    name = pool_strdup(trace->pool, name);
    if (!entries || !name)
        return NULL;
    trace->entries = entries;
    entries[trace->count].name = name;
    return &entries[trace->count++];
}

const struct trace_entry *trace_find(const struct trace *trace, const char *name)
{
    for (size_t i = 0; i < trace->count; i++)
        if (strcmp(trace->entries[i].name, name) == 0)
            return &trace->entries[i];
    return NULL;
}

/* ---- Writing ---- */

static vl_status recognise_trace(struct output_folder *folder)
{
    char path[PATH_MAX];
    TRY(path_printf(path, "%s/%s", folder->path, listing_name));
    TRY(guard_check(path));
    struct pool pool = {0};
    struct trace old;
    bool is_trace = trace_read(folder->path, &pool, &old) == VL_OK;
    guard_release(path);
    vl_status status = is_trace ? folder_adopt(folder, listing_name) : VL_OK;
    for (size_t i = 0; is_trace && status == VL_OK && i < old.count; i++)
        if (old.entries[i].kept && path_printf(path, "%s.npy", old.entries[i].name) == VL_OK)
            status = folder_adopt(folder, path);
    pool_free(&pool);
    return status;
}

vl_status trace_folder_open(struct output_folder *folder, const char *path)
{
    static const struct folder_kind kind = {"trace", listing_name, ACCESS_OWNER_ONLY,
                                            .recognise = recognise_trace};
    TRY(folder_open(folder, path, &kind));
    vl_status status = folder_reserve(folder, listing_name);
    return status == VL_OK ? VL_OK : folder_close(folder, status);
}

static void summarise(const float *values, size_t count, struct trace_entry *entry)
{
    float least = INFINITY, greatest = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        if (!isfinite(values[i]))
            continue;
        least = values[i] < least ? values[i] : least;
        greatest = values[i] > greatest ? values[i] : greatest;
    }
    entry->least = least;
    entry->greatest = greatest;
    entry->sha256 = digest_bytes(values, count * sizeof *values);
}

/* Activations identify the speaker as an embedding does, so the files are their owner's alone. */
static vl_status keep_values(const struct trace *trace, const struct trace_entry *entry,
                             const float *values)
{
    const struct npy_array array = {
        .tensor = {.dtype = DTYPE_F32, .rank = 2, {entry->rows, entry->columns}, .data = values}};
    char path[PATH_MAX];
    struct output output;
    TRY(tensor_path(trace, entry->name, path));
    TRY(output_open(&output, path, ACCESS_OWNER_ONLY));
    return output_close(&output, npy_write(output.stream, &array));
}

vl_status trace_add(struct trace *trace, const char *name, const float *values, size_t rows,
                    size_t columns, size_t stride, bool keep)
{
    struct trace_entry *entry = new_entry(trace, name);
    float *dense = entry ? malloc(rows * columns * sizeof *dense) : NULL;
    if (!dense)
        return FAIL_MEMORY();
    for (size_t row = 0; row < rows; row++)
        memcpy(dense + row * columns, values + row * stride, columns * sizeof *dense);
    entry->rows = rows;
    entry->columns = columns;
    entry->kept = keep;
    summarise(dense, rows * columns, entry);
    vl_status status = keep ? keep_values(trace, entry, dense) : VL_OK;
    free(dense);
    return status;
}

json_t *trace_listing(const struct trace *trace, json_t *run)
{
    json_t *listing = json_pack("{s:s, s:i}", "format", format_name, "version", TRACE_VERSION);
    json_t *tensors = json_array();
    int failed = json_object_update(listing, run);
    for (size_t i = 0; i < trace->count; i++) {
        const struct trace_entry *entry = &trace->entries[i];
        failed |= json_array_append_new(
            tensors, json_pack("{s:s, s:[II], s:o?, s:o?, s:s, s:b}", "name", entry->name, "shape",
                               (json_int_t)entry->rows, (json_int_t)entry->columns, "min",
                               json_real(entry->least), "max", json_real(entry->greatest), "sha256",
                               entry->sha256.hex, "kept", entry->kept));
    }
    if (json_object_set_new(listing, "tensors", tensors) == 0 && !failed)
        return listing;
    json_decref(listing);
    return NULL;
}

vl_status trace_finish(const struct trace *trace, const json_t *listing)
{
    char path[PATH_MAX];
    struct output output;
    TRY(path_printf(path, "%s/%s", trace->folder, listing_name));
    TRY(output_open(&output, path, ACCESS_OWNER_ONLY));
    json_dumpf(listing, output.stream, JSON_INDENT(2));
    fputc('\n', output.stream);
    return output_close(&output, VL_OK);
}

/* ---- Reading ---- */

static vl_status parse_entry(json_t *item, struct trace *trace)
{
    const char *name, *sha256;
    json_int_t rows, columns;
    int kept;
    if (json_unpack(item, "{s:s, s:[II!], s:s, s:b}", "name", &name, "shape", &rows, &columns,
                    "sha256", &sha256, "kept", &kept) != 0 ||
        rows < 0 || columns < 0 || strlen(sha256) != 2 * SHA256_DIGEST_SIZE)
        return FAIL(VL_ERROR_FORMAT, "tensor %zu lacks a proper name, shape, sha256 or kept",
                    trace->count + 1);
    if (trace_find(trace, name))
        return FAIL(VL_ERROR_FORMAT, "two tensors are named %s", name);
    struct trace_entry *entry = new_entry(trace, name);
    if (!entry)
        return FAIL_MEMORY();
    entry->rows = (size_t)rows;
    entry->columns = (size_t)columns;
    entry->kept = kept;
    memcpy(entry->sha256.hex, sha256, sizeof entry->sha256.hex);
    return VL_OK;
}

static vl_status parse_listing(json_t *listing, struct trace *trace)
{
    const char *format;
    int version;
    json_t *tensors;
    if (json_unpack(listing, "{s:s, s:i, s:o}", "format", &format, "version", &version, "tensors",
                    &tensors) != 0 ||
        strcmp(format, format_name) != 0)
        return FAIL(VL_ERROR_FORMAT, "not the listing of a trace");
    if (version != TRACE_VERSION)
        return FAIL(VL_ERROR_FORMAT, "a trace of version %d; this voxleak reads version %d",
                    version, TRACE_VERSION);
    for (size_t i = 0; i < json_array_size(tensors); i++)
        TRY(parse_entry(json_array_get(tensors, i), trace));
    return VL_OK;
}

vl_status trace_read(const char *folder, struct pool *pool, struct trace *trace)
{
    *trace = (struct trace){.folder = folder, .pool = pool};
    char path[PATH_MAX];
    TRY(path_printf(path, "%s/%s", folder, listing_name));
    if (!is_file(path))
        return FAIL(VL_ERROR_FILE, "%s: holds no %s; `voxleak trace -o` makes one", folder,
                    listing_name);
    struct mapping file;
    TRY(mapping_open(path, &file));
    bool too_large = file.size > MAX_TRACE_LISTING;
    json_t *listing = too_large ? NULL : json_loadb((const char *)file.bytes, file.size, 0, NULL);
    mapping_close(&file);
    if (too_large)
        return FAIL(VL_ERROR_LIMIT, "%s: larger than %d MiB", path, MAX_TRACE_LISTING >> 20);
    vl_status status = parse_listing(listing, trace);
    json_decref(listing);
    return blame(path, status);
}

static vl_status parse_values(struct mapping file, const struct trace_entry *entry,
                              struct pool *pool, double **values)
{
    struct npy_array array;
    TRY(npy_parse(file.bytes, file.size, pool, &array));
    const struct tensor *tensor = &array.tensor;
    size_t count = tensor_elements(tensor);
    if (array.texts || tensor->rank != 2 || tensor->shape[0] != entry->rows ||
        tensor->shape[1] != entry->columns ||
        strcmp(digest_bytes(tensor->data, count * dtype_size(tensor->dtype)).hex,
               entry->sha256.hex) != 0)
        return FAIL(VL_ERROR_FORMAT, "not the tensor that %s lists; make the trace again",
                    listing_name);
    *values = POOL_NEW(pool, double, count);
    if (!*values)
        return FAIL_MEMORY();
    tensor_to_double(tensor, *values);
    return VL_OK;
}

vl_status trace_values(const struct trace *trace, const struct trace_entry *entry,
                       struct pool *pool, double **values)
{
    char path[PATH_MAX];
    struct mapping file;
    TRY(tensor_path(trace, entry->name, path));
    TRY(mapping_open(path, &file));
    vl_status status = parse_values(file, entry, pool, values);
    mapping_close(&file);
    return blame(path, status);
}
