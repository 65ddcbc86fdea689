#include "corpus/extract/cache.h"

#include "models/model.h"

#include <dirent.h>
#include <errno.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* An entry is the values as little-endian floats, the transcript, then a hash of its key and
 * those. The format's number is part of the folder's name, so formats never meet. */
enum { CACHE_FORMAT = 1, FOLDER_DIGITS = 32, MAX_ENTRY_BYTES = 1 << 24 };

static vl_status describe_model(const struct cache *cache, const struct model_info *info)
{
    char path[PATH_MAX];
    TRY(path_printf(path, "%s/model.json", cache->folder));
    if (is_file(path))
        return VL_OK;
    struct output output;
    TRY(output_open(&output, path, ACCESS_OWNER_ONLY));
    json_t *about = json_pack("{si si so? ss ss}", "format", CACHE_FORMAT, "arithmetic",
                              ARITHMETIC_VERSION, "model", json_string(info->name), "content_hash",
                              info->content_hash, "precision", precision_name(info->precision));
    vl_status status = about ? VL_OK : FAIL_MEMORY();
    json_dumpf(about, output.stream, JSON_INDENT(2));
    json_decref(about);
    return output_close(&output, status);
}

vl_status cache_shelve(const struct model_info *info, struct cache *cache)
{
    char root[PATH_MAX], identity[256];
    TRY(cache_folder(root));
    snprintf(identity, sizeof identity, "%d %d %s %s", CACHE_FORMAT, ARITHMETIC_VERSION,
             info->content_hash, precision_name(info->precision));
    struct digest digest = digest_bytes(identity, strlen(identity));
    TRY(path_printf(cache->folder, "%s/%.*s", root, FOLDER_DIGITS, digest.hex));
    return describe_model(cache, info);
}

vl_status cache_open(const vl_model *model, struct cache *cache)
{
    *cache =
        (struct cache){.value_count = vl_model_embedding_size(model) + vl_model_label_count(model)};
    return cache_shelve(model_info(model), cache);
}

struct digest cache_key(const struct digest *audio, double cut, bool at_hq)
{
    char identity[128];
    snprintf(identity, sizeof identity, "%s %.17g%s", audio->hex, cut, at_hq ? " HQ" : "");
    return digest_bytes(identity, strlen(identity));
}

static vl_status entry_path(const struct cache *cache, const struct digest *key,
                            char path[PATH_MAX])
{
    if (!*cache->folder)
        return FAIL(VL_ERROR_FILE, "the cache has no folder: set VOXLEAK_HOME");
    return path_printf(path, "%s/%.2s/%s", cache->folder, key->hex, key->hex);
}

static struct digest checksum(const struct cache *cache, const struct digest *key,
                              const float *values, const char *transcript)
{
    struct sha256_ctx hash;
    sha256_init(&hash);
    sha256_update(&hash, sizeof *key, (const uint8_t *)key);
    sha256_update(&hash, cache->value_count * sizeof *values, (const uint8_t *)values);
    sha256_update(&hash, strlen(transcript), (const uint8_t *)transcript);
    return digest_finish(&hash);
}

/* Read and not mapped: on NFS, a mapped file that another machine replaces kills the process. */
static char *read_entry(const struct cache *cache, const struct digest *key, FILE *stream,
                        float *values)
{
    struct stat info;
    struct digest stored;
    size_t fixed = cache->value_count * sizeof *values + sizeof stored;
    if (fstat(fileno(stream), &info) != 0 || (size_t)info.st_size < fixed ||
        info.st_size > MAX_ENTRY_BYTES)
        return NULL;
    size_t length = (size_t)info.st_size - fixed;
    char *transcript = calloc(length + 1, 1);
    if (transcript &&
        fread(values, sizeof *values, cache->value_count, stream) == cache->value_count &&
        fread(transcript, 1, length, stream) == length &&
        fread(&stored, sizeof stored, 1, stream)) {
        struct digest found = checksum(cache, key, values, transcript);
        if (memcmp(&found, &stored, sizeof stored) == 0)
            return transcript;
    }
    free(transcript);
    return NULL;
}

bool cache_load(const struct cache *cache, const struct digest *key, float *values,
                char **transcript)
{
    char path[PATH_MAX];
    FILE *stream = entry_path(cache, key, path) == VL_OK ? fopen(path, "rbe") : NULL;
    if (!stream)
        return false;
    *transcript = read_entry(cache, key, stream, values);
    fclose(stream);
    return *transcript != NULL;
}

vl_status cache_store(const struct cache *cache, const struct digest *key, const float *values,
                      const char *transcript)
{
    char path[PATH_MAX];
    struct output output;
    TRY(entry_path(cache, key, path));
    TRY(output_open(&output, path, ACCESS_OWNER_ONLY));
    struct digest sum = checksum(cache, key, values, transcript);
    fwrite(values, sizeof *values, cache->value_count, output.stream);
    fputs(transcript, output.stream);
    fwrite(&sum, sizeof sum, 1, output.stream);
    return output_close_unsynced(&output, VL_OK); /* the disk can take longer than the model did */
}

/* ---- Showing and erasing ---- */

static bool is_hash(const char *name, size_t digits)
{
    return strlen(name) == digits && strspn(name, "0123456789abcdef") == digits;
}

/* Counts what a shelf holds, and erases it if asked. It follows no links. */
static vl_status walk_shelf(struct cache_shelf *shelf, bool erase)
{
    FTS *tree = fts_open((char *[]){(char *)shelf->folder, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    if (!tree)
        return FAIL_ERRNO("%s: cannot list", shelf->folder);
    vl_status status = VL_OK;
    for (FTSENT *entry; (entry = fts_read(tree));) {
        if (entry->fts_info == FTS_F) {
            shelf->entries += is_hash(entry->fts_name, sizeof(struct digest) - 1);
            shelf->bytes += (uint64_t)entry->fts_statp->st_size;
        }
        if (erase && entry->fts_info != FTS_D && remove(entry->fts_path) != 0 && errno != ENOENT &&
            status == VL_OK)
            status = FAIL_ERRNO("%s: cannot erase", entry->fts_path);
    }
    fts_close(tree);
    return status;
}

static const char *text_or_unknown(struct pool *pool, const json_t *about, const char *key)
{
    const char *text = json_string_value(json_object_get(about, key));
    return text ? pool_strdup(pool, text) : "unknown";
}

static vl_status read_shelf(struct pool *pool, const char *root, const char *name,
                            struct cache_shelf *shelf)
{
    char path[PATH_MAX];
    TRY(path_printf(path, "%s/%s/model.json", root, name));
    json_t *about = json_load_file(path, 0, NULL);
    *shelf = (struct cache_shelf){.folder = pool_printf(pool, "%s/%s", root, name),
                                  .model = text_or_unknown(pool, about, "model"),
                                  .precision = text_or_unknown(pool, about, "precision")};
    json_decref(about);
    if (!shelf->folder || !shelf->model || !shelf->precision)
        return VL_ERROR_MEMORY;
    return walk_shelf(shelf, false);
}

static int compare_shelves(const void *a, const void *b)
{
    const struct cache_shelf *x = a, *y = b;
    int order = strcmp(x->model, y->model);
    order = order ? order : strcmp(x->precision, y->precision);
    return order ? order : strcmp(x->folder, y->folder);
}

vl_status cache_list(struct pool *pool, struct cache_shelf **shelves, size_t *count)
{
    *shelves = NULL;
    *count = 0;
    char root[PATH_MAX];
    TRY(cache_folder(root));
    DIR *folder = opendir(root);
    if (!folder)
        return errno == ENOENT ? VL_OK : FAIL_ERRNO("%s: cannot list", root);
    vl_status status = VL_OK;
    for (const struct dirent *entry; status == VL_OK && (entry = readdir(folder));) {
        if (!is_hash(entry->d_name, FOLDER_DIGITS))
            continue;
        *shelves = pool_grow(pool, *shelves, *count, sizeof **shelves);
        status = *shelves ? read_shelf(pool, root, entry->d_name, &(*shelves)[(*count)++])
                          : VL_ERROR_MEMORY;
    }
    closedir(folder);
    if (status == VL_OK && *count > 0)
        qsort(*shelves, *count, sizeof **shelves, compare_shelves);
    return status;
}

vl_status cache_erase(const struct cache_shelf *shelf)
{
    return walk_shelf(&(struct cache_shelf){.folder = shelf->folder}, true);
}
