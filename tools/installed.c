#include "tools/installed.h"

#include "base/guard.h"

bool is_converted(const char *path)
{
    char file[PATH_MAX]; /* with a folder, so that it is not taken for a catalogue name */
    vl_model *model = NULL;
    bool was_input = is_guarded(path);
    bool opens = path_printf(file, "%s%s", *path == '/' ? "" : "./", path) == VL_OK &&
                 vl_model_open(file, VL_FP32, &model) == VL_OK;
    vl_model_close(model);
    if (!was_input)
        guard_release(path);
    return opens;
}

json_t *entry_json(const struct catalogue_entry *entry, const char *path)
{
    return json_pack("{s:s, s:s, s:s, s:I, s:s?}", "name", entry->name, "summary", entry->summary,
                     "licence", entry->licence, "download_bytes",
                     (json_int_t)catalogue_download_size(entry), "path", path);
}

void print_entry(const struct catalogue_entry *entry, const char *path)
{
    printf("%s: %s\n  licence of the published weights: %s\n", entry->name, path, entry->licence);
    fflush(stdout);
}
