#include "tools/installed.h"

#include "models/model.h"
#include "weights/config.h"

/* With a folder, so that the file is not taken for a catalogue name. */
static vl_status open_file(const char *path, vl_model **model)
{
    char file[PATH_MAX];
    TRY(path_printf(file, "%s%s", *path == '/' ? "" : "./", path));
    return vl_model_open(file, VL_FP32, model);
}

bool is_converted(const char *path)
{
    vl_model *model = NULL;
    bool opens = open_file(path, &model) == VL_OK;
    vl_model_close(model);
    return opens;
}

struct flag predicts_flag(const char **attribute)
{
    return (struct flag){"predicts", 0, "WHAT",
                         "accent, emotion, language or unknown (default: judge by the labels)",
                         .text = attribute};
}

vl_status check_attribute(const char *attribute)
{
    if (attribute && !is_known_attribute(attribute))
        return FAIL(VL_ERROR_ARGUMENT,
                    "--predicts is accent, emotion, language or unknown, not '%s'", attribute);
    return VL_OK;
}

vl_status print_kind(const char *path)
{
    vl_model *model;
    TRY(open_file(path, &model));
    const struct model_info *info = model_info(model);
    printf("  architecture: %s\n", info->architecture);
    if (vl_model_embedding_size(model) > 0)
        printf("  gives %s of %zu values\n", info->is_probe ? "a probe" : "an embedding",
               vl_model_embedding_size(model));
    if (info->attribute)
        printf("  gives one of %zu labels, taken for: %s (--predicts says otherwise)\n",
               vl_model_label_count(model), info->attribute);
    if (vl_model_transcribes(model))
        printf("  gives a transcript\n");
    vl_model_close(model);
    return VL_OK;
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
