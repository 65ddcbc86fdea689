#include "weights/hub.h"

#include <stdlib.h>
#include <string.h>

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

vl_status hub_url(const char *repository, const char *revision, const char *file,
                  char url[PATH_MAX])
{
    const char *hub = variable("HF_ENDPOINT");
    hub = hub ? hub : "https://huggingface.co";
    int length = (int)strlen(hub);
    return path_printf(url, "%.*s/%s/resolve/%s/%s", length - (hub[length - 1] == '/'), hub,
                       repository, revision, file);
}

char *hub_token(void)
{
    static const char space[] = " \t\r\n";
    const char *token = variable("HF_TOKEN");
    if (!token)
        return NULL;
    token += strspn(token, space);
    size_t length = strlen(token);
    while (length > 0 && strchr(space, token[length - 1]))
        length--;
    return length > 0 ? strndup(token, length) : NULL;
}

/* CACHE/models--OWNER--NAME/PART/REVISION, with the cache where huggingface_hub has it. */
static bool cache_path(const char *repository, const char *part, const char *revision,
                       char path[PATH_MAX])
{
    static const char *const places[][2] = {{"HF_HUB_CACHE", ""},
                                            {"HUGGINGFACE_HUB_CACHE", ""},
                                            {"HF_HOME", "/hub"},
                                            {"XDG_CACHE_HOME", "/huggingface/hub"},
                                            {"HOME", "/.cache/huggingface/hub"}};
    int owner = (int)strcspn(repository, "/");
    for (size_t i = 0; i < COUNT_OF(places); i++)
        if (variable(places[i][0]))
            return path_printf(path, "%s%s/models--%.*s--%s/%s/%s", variable(places[i][0]),
                               places[i][1], owner, repository, repository + owner + 1, part,
                               revision) == VL_OK;
    return false;
}

bool hub_cached_commit(const char *repository, const char *revision, char commit[COMMIT_DIGITS + 1])
{
    char path[PATH_MAX], text[COMMIT_DIGITS + 1] = "";
    struct mapping file;
    if (!cache_path(repository, "refs", revision, path) || mapping_open(path, &file) != VL_OK)
        return false;
    if (file.size >= COMMIT_DIGITS)
        memcpy(text, file.bytes, COMMIT_DIGITS);
    mapping_close(&file);
    if (!is_hex(text, COMMIT_DIGITS))
        return false;
    memcpy(commit, text, sizeof text);
    return true;
}

bool hub_has_snapshot(const char *repository, const char *commit)
{
    char folder[PATH_MAX];
    return cache_path(repository, "snapshots", commit, folder) && is_folder(folder);
}

static bool cache_holds(const char *repository, const char *part, const char *commit,
                        const char *file, char resolved[PATH_MAX])
{
    char folder[PATH_MAX], path[PATH_MAX];
    return cache_path(repository, part, commit, folder) &&
           path_printf(path, "%s/%s", folder, file) == VL_OK && is_file(path) &&
           realpath(path, resolved);
}

/* A snapshot holds links to blobs, and a large blob is named by its SHA-256. */
enum hub_copy hub_cached_file(const char *repository, const char *commit, const char *file,
                              char path[PATH_MAX], struct digest *sha256)
{
    *sha256 = (struct digest){""};
    if (!cache_holds(repository, "snapshots", commit, file, path))
        return cache_holds(repository, ".no_exist", commit, file, path) ? KNOWN_ABSENT : NOT_CACHED;
    const char *blob = strrchr(path, '/') + 1;
    if (is_hex(blob, sizeof sha256->hex - 1))
        memcpy(sha256->hex, blob, sizeof sha256->hex);
    return CACHED;
}
