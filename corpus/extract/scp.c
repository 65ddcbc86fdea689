#include "corpus/extract/ark.h"

#include "base/file.h"
#include "base/table.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_RECIPE_DEPTH = 4 }; /* folders between a recipe and its list */

/* One line of the list. */
struct pointer {
    const struct entry *entry;
    const char *file; /* as written */
    size_t offset;
};

struct archive {
    const char *file; /* as written */
    const char *path;
    bool moved; /* found by the end of its path alone */
    struct mapping mapping;
};

static vl_status parse_pointer(struct pool *pool, const struct entry *entry,
                               struct pointer *pointer)
{
    const char *text = entry->value, *colon = strrchr(text, ':');
    size_t length = strlen(text);
    if (length == 0 || strchr("|]", text[length - 1]))
        return FAIL(VL_ERROR_FORMAT,
                    "expected an id and FILE:OFFSET; for a command or a range, write the vectors "
                    "out with copy-vector");
    *pointer = (struct pointer){entry, text, 0};
    if (!colon || !colon[1] || colon[1 + strspn(colon + 1, "0123456789")])
        return VL_OK;
    pointer->offset = strtoull(colon + 1, NULL, 10);
    pointer->file = pool_strndup(pool, text, (size_t)(colon - text));
    return pointer->file ? VL_OK : VL_ERROR_MEMORY;
}

static int by_file(const void *a, const void *b)
{
    const struct pointer *x = a, *y = b;
    int order = strcmp(x->file, y->file);
    return order ? order : (x->entry->line > y->entry->line) - (x->entry->line < y->entry->line);
}

static bool is_same_file(const char *a, const char *b)
{
    struct stat x, y;
    return stat(a, &x) == 0 && stat(b, &y) == 0 && x.st_dev == y.st_dev && x.st_ino == y.st_ino;
}

/* `file` under the folder that is `depth` above the list's. */
static bool exists_near(const char *list, int depth, const char *file, char path[PATH_MAX])
{
    return path_printf(path, "%.*s%.*s%s", (int)(basename(list) - list), list, 3 * depth,
                       "../../../../", file) == VL_OK &&
           is_file(path);
}

/* Kaldi's paths start where the recipe ran: here, or at or above the list. Two runs of one
 * extractor have the same names and offsets, so nothing would show that the wrong one was read. */
static vl_status locate(const char *list, struct archive *archive, char path[PATH_MAX])
{
    const char *file = archive->file;
    for (int depth = 0; file[0] != '/' && depth <= MAX_RECIPE_DEPTH; depth++) {
        if (!exists_near(list, depth, file, path))
            continue;
        if (is_file(file) && !is_same_file(file, path))
            return FAIL(VL_ERROR_FORMAT,
                        "both %s and %s exist; give the whole path of the one that is meant", file,
                        path);
        return VL_OK;
    }
    archive->moved = !is_file(file);
    for (const char *slash = file; archive->moved && (slash = strchr(slash, '/')); slash++)
        if (exists_near(list, 0, slash + 1, path))
            return VL_OK;
    return path_printf(path, "%s", file);
}

static vl_status open_archive(struct pool *pool, const char *list, const char *file,
                              struct archive *archive, struct embeddings *embeddings)
{
    char path[PATH_MAX];
    mapping_close(&archive->mapping);
    *archive = (struct archive){.file = file};
    TRY(locate(list, archive, path));
    if (!(archive->path = pool_strdup(pool, path)))
        return VL_ERROR_MEMORY;
    TRY(POOL_APPEND(pool, embeddings->archives, embeddings->archive_count, archive->path));
    return mapping_open(path, &archive->mapping);
}

/* Recipes rename the ids of a list, so only an archive in an unexpected place has to agree. */
static bool follows_its_id(const struct archive *archive, const struct pointer *pointer)
{
    size_t length = strlen(pointer->entry->key);
    return pointer->offset > length && memcmp(archive->mapping.bytes + pointer->offset - length - 1,
                                              pointer->entry->key, length) == 0;
}

static vl_status read_vector(struct pool *pool, const char *list, const struct pointer *pointer,
                             struct archive *archive, struct embeddings *embeddings)
{
    if (!archive->file || strcmp(archive->file, pointer->file) != 0)
        TRY(open_archive(pool, list, pointer->file, archive, embeddings));
    const struct mapping *file = &archive->mapping;
    if (pointer->offset >= file->size)
        return FAIL(VL_ERROR_FORMAT, "%s ends before byte %zu", archive->path, pointer->offset);
    if (archive->moved && pointer->offset > 0 && !follows_its_id(archive, pointer))
        return FAIL(VL_ERROR_FORMAT, "there is no %s, and %s has no '%s' at byte %zu",
                    archive->file, archive->path, pointer->entry->key, pointer->offset);
    return blame(archive->path,
                 ark_parse_vector(file->bytes + pointer->offset, file->size - pointer->offset,
                                  pointer->entry->key, pool, embeddings));
}

static vl_status at_line(const char *path, const struct entry *entry, vl_status status)
{
    return status == VL_OK ? VL_OK : FAIL(status, "%s:%zu: %s", path, entry->line, vl_last_error());
}

vl_status scp_read(struct pool *pool, const char *path, struct embeddings *embeddings)
{
    struct keyed_list list;
    TRY(keyed_list_read(pool, path, &list));
    struct pointer *pointers = POOL_NEW(pool, struct pointer, list.count);
    if (!pointers)
        return VL_ERROR_MEMORY;
    for (size_t i = 0; i < list.count; i++)
        TRY(at_line(path, &list.entries[i], parse_pointer(pool, &list.entries[i], &pointers[i])));
    qsort(pointers, list.count, sizeof *pointers, by_file);

    struct archive archive = {0};
    vl_status status = VL_OK;
    for (size_t i = 0; status == VL_OK && i < list.count; i++) {
        status = at_line(path, pointers[i].entry,
                         read_vector(pool, path, &pointers[i], &archive, embeddings));
        if (status == VL_OK && embeddings->size * list.count > MAX_SCP_VALUES)
            status = FAIL(VL_ERROR_LIMIT, "%s: more than the limit of %d values in all", path,
                          MAX_SCP_VALUES);
    }
    mapping_close(&archive.mapping);
    return status;
}
