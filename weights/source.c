#include "weights/source.h"

#include "weights/checkpoint.h"

#include <errno.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_SEARCH_DEPTH = 6 };

/* SpeechBrain saves each checkpoint of a run in RUN/save/CKPT+<epoch or date>/. */
static const char epoch_prefix[] = "CKPT+", save_name[] = "save/";

/* Where the last part of path[0..length) begins; a slash at its end is not a division. */
static size_t last_part(const char *path, size_t length)
{
    const char *slash = length > 1 ? memrchr(path, '/', length - 1) : NULL;
    return slash ? (size_t)(slash - path) + 1 : 0;
}

/* Takes the last part off the folder path[0..length) if it begins with `prefix`. */
static size_t strip_folder(const char *path, size_t length, const char *prefix)
{
    size_t start = last_part(path, length);
    return strncmp(path + start, prefix, strlen(prefix)) == 0 ? start : length;
}

static size_t folder_length(const char *path)
{
    return last_part(path, strlen(path));
}

/* The length of the model's own folder, which holds the file or its CKPT+ folder. */
static size_t model_folder_length(const char *path)
{
    return strip_folder(path, folder_length(path), epoch_prefix);
}

const char *source_short_name(const char *path)
{
    return path + model_folder_length(path);
}

/* ---- Choosing the checkpoint ---- */

struct search {
    const struct layout *layout;
    size_t root_length;
    const char *best, *rival; /* the rival belongs to another model */
};

/* 0 for a file that is no checkpoint, and more for a preferred name. */
static size_t preference(const struct layout *layout, const char *path)
{
    for (size_t i = 0; i < COUNT_OF(layout->checkpoints) && layout->checkpoints[i]; i++)
        if (strcmp(path + folder_length(path), layout->checkpoints[i]) == 0)
            return COUNT_OF(layout->checkpoints) - i;
    return 0;
}

/* Between two of one model: as in VoicePrivacy, the highest CKPT+ folder, before the folder itself.
 */
static bool supersedes(const struct layout *layout, const char *path, const char *other)
{
    if (preference(layout, path) != preference(layout, other))
        return preference(layout, path) > preference(layout, other);
    bool has_epoch = strchr(source_short_name(path), '/'),
         other_has_epoch = strchr(source_short_name(other), '/');
    return has_epoch == other_has_epoch ? strverscmp(path, other) > 0 : has_epoch;
}

/* A model at the top of the source is the one meant, whatever lies further down. */
static void consider(struct search *search, const char *path)
{
    size_t length = model_folder_length(path);
    size_t best_length = search->best ? model_folder_length(search->best) : 0;
    if (search->best && length == best_length && strncmp(path, search->best, length) == 0) {
        if (supersedes(search->layout, path, search->best))
            search->best = path;
    } else if (!search->best || length <= search->root_length) {
        search->best = path;
        search->rival = NULL;
    } else if (best_length > search->root_length) {
        search->rival = path;
    }
}

static vl_status conclude(const struct search *search, struct source *source)
{
    const char *const *names = search->layout->checkpoints;
    if (!search->best) {
        set_message("%s: holds no %s", source->given, names[0]);
        for (size_t i = 1; i < COUNT_OF(search->layout->checkpoints) && names[i]; i++)
            set_message("%s or %s", vl_last_error(), names[i]);
        return FAIL(VL_ERROR_FILE, "%s; is it another model?", vl_last_error());
    }
    if (search->rival)
        return FAIL(VL_ERROR_FILE, "%s: holds several models, such as %s and %s; name one's folder",
                    source->given, search->best + search->root_length,
                    search->rival + search->root_length);
    source->checkpoint = search->best;
    return VL_OK;
}

static vl_status search_folder(char *folder, const struct layout *layout, struct source *source)
{
    struct search search = {.layout = layout, .root_length = strlen(folder) + 1};
    FTS *walk = fts_open((char *[]){folder, NULL}, FTS_LOGICAL, NULL);
    if (!walk)
        return FAIL_MEMORY();
    vl_status status = VL_OK;
    for (FTSENT *entry; status == VL_OK && (entry = fts_read(walk));) {
        if (entry->fts_level == MAX_SEARCH_DEPTH || (entry->fts_level && *entry->fts_name == '.'))
            fts_set(walk, entry, FTS_SKIP);
        if (entry->fts_info == FTS_D || entry->fts_info == FTS_DP ||
            !preference(layout, entry->fts_path))
            continue;
        const char *path = pool_strdup(source->pool, entry->fts_path);
        if (path)
            consider(&search, path);
        else
            status = FAIL_MEMORY();
    }
    fts_close(walk);
    TRY(status);
    return conclude(&search, source);
}

static vl_status search_archive(const struct layout *layout, struct source *source)
{
    struct search search = {.layout = layout};
    for (size_t i = 0; i < source->archive.count; i++)
        if (preference(layout, source->archive.entries[i].name))
            consider(&search, source->archive.entries[i].name);
    return conclude(&search, source);
}

/* ---- Opening and reading ---- */

static vl_status resolve(const char *path, char resolved[PATH_MAX])
{
    if (!realpath(path, resolved))
        return FAIL_ERRNO("%s: cannot open", path);
    return VL_OK;
}

static vl_status open_file(const struct layout *layout, struct source *source)
{
    struct mapping file;
    TRY(source_read(source, source->given, &file));
    if (is_archive(file.bytes, file.size)) {
        TRY(blame(source->given,
                  archive_parse(file.bytes, file.size, source->pool, &source->archive)));
        if (!checkpoint_pickle(&source->archive))
            return search_archive(layout, source);
        source->archive = (struct archive){0};
    }

    /* Only the folder is resolved: in a download cache, the file is a link to a nameless blob. */
    char folder[PATH_MAX], resolved[PATH_MAX];
    size_t length = folder_length(source->given);
    TRY(path_printf(folder, "%.*s.", (int)length, source->given));
    TRY(resolve(folder, resolved));
    const char *name = source->given + length;
    for (size_t i = 0; i < COUNT_OF(layout->heads); i++)
        if (layout->heads[i] && strcmp(name, layout->heads[i]) == 0)
            name = layout->checkpoints[0];
    source->checkpoint = pool_printf(source->pool, "%s/%s", resolved, name);
    return source->checkpoint ? VL_OK : FAIL_MEMORY();
}

vl_status source_open(const char *given, const struct layout *layout, struct pool *pool,
                      struct source *source)
{
    *source = (struct source){.given = given, .pool = pool};
    if (!is_folder(given))
        return open_file(layout, source);
    char folder[PATH_MAX];
    TRY(resolve(given, folder));
    return search_folder(folder, layout, source);
}

void source_close(struct source *source)
{
    while (source->mapping_count > 0)
        mapping_close(&source->mappings[--source->mapping_count]);
}

vl_status source_find(const struct source *source, const char *name, bool or_above,
                      const char **path)
{
    const char *checkpoint = source->checkpoint;
    if (*name == '/') {
        *path = !source->archive.entries && is_file(name) ? pool_strdup(source->pool, name) : NULL;
        return VL_OK;
    }
    size_t model = model_folder_length(checkpoint);
    size_t folders[] = {folder_length(checkpoint), model,
                        strip_folder(checkpoint, model, save_name)};
    for (size_t i = 0; i < (or_above ? COUNT_OF(folders) : 1); i++) {
        *path = pool_printf(source->pool, "%.*s%s", (int)folders[i], checkpoint, name);
        if (!*path)
            return FAIL_MEMORY();
        if (source->archive.entries ? archive_find(&source->archive, *path) != NULL
                                    : is_file(*path))
            return VL_OK;
    }
    *path = NULL;
    return VL_OK;
}

vl_status source_read(struct source *source, const char *path, struct mapping *content)
{
    if (source->archive.entries)
        return archive_read(&source->archive, archive_find(&source->archive, path), content);
    struct mapping *mappings =
        pool_grow(source->pool, source->mappings, source->mapping_count, sizeof *mappings);
    if (!mappings)
        return FAIL_MEMORY();
    source->mappings = mappings;
    TRY(mapping_open(path, content));
    mappings[source->mapping_count++] = *content;
    return VL_OK;
}
