#include "corpus/extract/embeddings.h"

#include "base/paths.h"
#include "base/table.h"
#include "corpus/extract/ark.h"
#include "corpus/extract/vector_table.h"
#include "weights/npy.h"

#include <stdlib.h>
#include <string.h>

bool is_embedding_file(const char *path)
{
    return has_extension(path, ".tsv|.npz|.ark");
}

/* ---- Reading ---- */

/* A vector, in however many dimensions of size 1 it is wrapped. */
static vl_status append_array(struct pool *pool, struct embeddings *embeddings, const char *id,
                              const struct npy_array *array)
{
    const struct tensor *tensor = &array->tensor;
    if (array->texts || tensor->rank == 0 ||
        tensor_elements(tensor) != tensor->shape[tensor->rank - 1])
        return FAIL(VL_ERROR_FORMAT,
                    "'%s' is not a vector; save one for each id, or the ids as strings and one "
                    "matrix",
                    id);
    float *values;
    TRY(embeddings_append(pool, embeddings, id, tensor_elements(tensor), &values));
    tensor_to_float(tensor, values);
    return VL_OK;
}

static vl_status append_rows(struct pool *pool, struct embeddings *embeddings,
                             const struct npy_array *ids, const struct npy_array *matrix)
{
    size_t count = tensor_elements(&ids->tensor);
    if (matrix->texts || matrix->tensor.rank < 2 || matrix->tensor.shape[0] != count)
        return FAIL(VL_ERROR_FORMAT, "'%s' is not a matrix with a row for each of the %zu in '%s'",
                    matrix->tensor.name, count, ids->tensor.name);
    struct npy_array row = *matrix;
    row.tensor.shape[0] = 1;
    size_t stride = row.tensor.strides[0] * dtype_size(row.tensor.dtype);
    for (size_t i = 0; i < count; i++) {
        row.tensor.data = (const uint8_t *)matrix->tensor.data + i * stride;
        TRY(append_array(pool, embeddings, ids->texts[i], &row));
    }
    return VL_OK;
}

static vl_status read_arrays(const struct mapping *file, struct pool *scratch, struct pool *pool,
                             struct embeddings *embeddings)
{
    struct npy_array *arrays;
    size_t count;
    TRY(npz_parse(file->bytes, file->size, scratch, &arrays, &count));
    for (size_t i = 0; count == 2 && i < 2; i++)
        if (arrays[i].texts)
            return append_rows(pool, embeddings, &arrays[i], &arrays[1 - i]);
    for (size_t i = 0; i < count; i++)
        TRY(append_array(pool, embeddings, arrays[i].tensor.name, &arrays[i]));
    return VL_OK;
}

static vl_status read_binary(struct pool *pool, const char *path, struct embeddings *embeddings)
{
    struct mapping file;
    struct pool scratch = {0};
    TRY(mapping_open(path, &file));
    vl_status status = has_extension(path, ".ark")
                           ? ark_parse(file.bytes, file.size, pool, embeddings)
                           : read_arrays(&file, &scratch, pool, embeddings);
    pool_free(&scratch);
    mapping_close(&file);
    return blame(path, status);
}

static int compare_ids(const void *a, const void *b)
{
    return strcmp(((const struct embedding *)a)->id, ((const struct embedding *)b)->id);
}

static vl_status sort_and_check(struct embeddings *embeddings)
{
    if (embeddings->count == 0)
        return FAIL(VL_ERROR_FORMAT, "no embeddings in it; each is an id, then its values");
    qsort(embeddings->items, embeddings->count, sizeof *embeddings->items, compare_ids);
    for (size_t i = 1; i < embeddings->count; i++)
        if (compare_ids(&embeddings->items[i - 1], &embeddings->items[i]) == 0)
            return FAIL(VL_ERROR_FORMAT, "duplicate id '%s'", embeddings->items[i].id);
    return VL_OK;
}

vl_status embeddings_read(struct pool *pool, const char *path, struct embeddings *embeddings)
{
    *embeddings = (struct embeddings){0};
    if (has_extension(path, ".tsv|.csv|.txt"))
        TRY(vector_table_read(pool, path, embeddings));
    else if (has_extension(path, ".scp"))
        TRY(scp_read(pool, path, embeddings));
    else if (is_embedding_file(path))
        TRY(read_binary(pool, path, embeddings));
    else
        return FAIL(VL_ERROR_ARGUMENT,
                    "%s: a file of embeddings ends in .tsv, .csv, .npz, .ark or .scp", path);
    return blame(path, sort_and_check(embeddings));
}

/* ---- Writing ---- */

struct embedding_writer {
    enum { FORMAT_TSV, FORMAT_NPZ, FORMAT_ARK } format;
    struct output output;
    struct archive_writer archive;
};

vl_status embedding_id_check(const char *path, const char *id)
{
    if (has_extension(path, ".ark") && strchr(id, ' '))
        return FAIL(VL_ERROR_FORMAT,
                    "%s: Kaldi allows no space in an id, as in '%s'; use .tsv or .npz", path, id);
    return VL_OK;
}

static vl_status start_file(const char *path, struct embedding_writer *writer)
{
    if (strcmp(path, "-") == 0) {
        writer->output.stream = stdout;
        return VL_OK;
    }
    if (!is_embedding_file(path))
        return FAIL(VL_ERROR_ARGUMENT, "%s: a file of embeddings ends in .tsv, .npz or .ark", path);
    writer->format = has_extension(path, ".npz")   ? FORMAT_NPZ
                     : has_extension(path, ".ark") ? FORMAT_ARK
                                                   : FORMAT_TSV;
    TRY(output_open(&writer->output, path, ACCESS_OWNER_ONLY));
    if (writer->format != FORMAT_NPZ)
        return VL_OK;
    vl_status status = blame(path, archive_begin(writer->output.stream, &writer->archive));
    return status == VL_OK ? VL_OK : output_close(&writer->output, status);
}

vl_status embedding_writer_open(const char *path, struct embedding_writer **writer)
{
    if (!(*writer = calloc(1, sizeof **writer)))
        return FAIL_MEMORY();
    vl_status status = start_file(path, *writer);
    if (status != VL_OK) {
        free(*writer);
        *writer = NULL;
    }
    return status;
}

vl_status embedding_writer_add(struct embedding_writer *writer, const char *id, const float *values,
                               size_t size)
{
    FILE *stream = writer->output.stream;
    TRY(embedding_id_check(writer->output.path, id));
    if (writer->format == FORMAT_NPZ) {
        const struct npy_array array = {.tensor = {id, DTYPE_F32, 1, {size}, {1}, values}};
        return blame(writer->output.path, npz_add(&writer->archive, &array));
    }
    if (writer->format == FORMAT_ARK) {
        fputs(id, stream);
        fwrite(" \0BFV \4", 1, 7, stream);
        fwrite(&(uint32_t){(uint32_t)size}, sizeof(uint32_t), 1, stream);
        fwrite(values, sizeof *values, size, stream);
        return VL_OK;
    }
    write_field(stream, id, '\t');
    for (size_t i = 0; i < size; i++)
        fprintf(stream, "\t%.9g", values[i]); /* nine digits give a float back exactly */
    fputc('\n', stream);
    return VL_OK;
}

vl_status embedding_writer_close(struct embedding_writer *writer, vl_status status)
{
    if (writer->format == FORMAT_NPZ)
        status = archive_end(&writer->archive, status);
    if (writer->output.stream != stdout)
        status = output_close(&writer->output, status);
    free(writer);
    return status;
}
