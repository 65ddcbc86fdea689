/* From a publisher to an installed model. */
#include "models/pull.h"

#include "models/identify.h"
#include "models/model.h"
#include "weights/settings.h"

#include <string.h>

/* Bytes. A download ends at twice this. */
static const size_t LARGE_CHECKPOINT = (size_t)8 << 30;

/* Adds to the message of a failure how to get the model without `pull`. */
static vl_status explain_by_hand(const struct catalogue_entry *entry, vl_status status)
{
    set_message("%s\nTo get it by hand, download", vl_last_error());
    for (const struct remote_file *file = entry->files; file->name; file++) {
        char url[PATH_MAX];
        TRY(download_url(entry, file, url));
        set_message("%s\n  %s", vl_last_error(), url);
    }
    if (!entry->files[0].name)
        set_message("%s\n  %s", vl_last_error(), entry->url);
    return FAIL(status, "%s\n%s, then run\n  voxleak convert %s --as %s", vl_last_error(),
                entry->repository ? "into one folder" : "with a browser",
                entry->repository ? "FOLDER" : "FILE.zip", entry->name);
}

static vl_status pull_listed(struct download *download, const char *attribute, const char *path)
{
    const struct catalogue_entry *entry = download->entry;
    for (const struct remote_file *file = entry->files; file->name; file++) {
        vl_status status = download_file(download, file, NULL);
        if (status != VL_OK)
            return explain_by_hand(entry, status);
    }
    char source[PATH_MAX];
    TRY(path_printf(source, "%s/%s", download->folder,
                    entry->repository ? "" : entry->files[0].name));
    return model_convert(source, entry->name, attribute, path);
}

/* ---- Any model of the hub ---- */

static vl_status get_side_files(struct download *download, const char *const *names, size_t count,
                                bool *found_any)
{
    for (size_t i = 0; i < count; i++) {
        bool found;
        TRY(download_file(download, &(struct remote_file){names[i], .size = MAX_SIDE_FILE},
                          &found));
        *found_any |= found;
    }
    return VL_OK;
}

/* The first of the alternatives that the hub has. */
static vl_status get_checkpoint(struct download *download, const char *const *names, size_t count,
                                bool is_optional)
{
    for (size_t i = 0; i < count && names[i]; i++) {
        bool found;
        TRY(download_file(download, &(struct remote_file){names[i], .size = LARGE_CHECKPOINT},
                          &found));
        if (found)
            return VL_OK;
    }
    if (is_optional || !names[0])
        return VL_OK;
    return FAIL(VL_ERROR_FILE,
                "it has no %s%s%s; a checkpoint in shards, or under another name, is not fetched",
                names[0], names[1] ? " or " : "", names[1] ? names[1] : "");
}

/* hyperparams.yaml may give the label file a name of its own. */
static vl_status get_labels(struct download *download)
{
    bool found = false;
    TRY(get_side_files(download, label_files, LABEL_FILES, &found));
    struct published preview;
    TRY(published_preview(download->folder, &preview));
    const char *named = text_setting(preview.settings, "label_file", "");
    vl_status status = is_name_part(named) ? get_side_files(download, &named, 1, &found) : VL_OK;
    published_close(&preview);
    return status;
}

static vl_status get_description(struct download *download)
{
    static const char *const config = "config.json", *const hyperparams = "hyperparams.yaml";
    static const char *const companions[] = {
        "preprocessor_config.json", "processor_config.json",   "vocab.json",
        "tokenizer_config.json",    "special_tokens_map.json", "added_tokens.json",
        "generation_config.json",   "tokenizer.json"};
    bool has_config = false, has_hyperparams = false;
    TRY(get_side_files(download, &config, 1, &has_config));
    TRY(get_side_files(download, &hyperparams, 1, &has_hyperparams));
    if (!has_config && !has_hyperparams)
        return FAIL(VL_ERROR_FILE,
                    "the hub has no %s or %s for it; check the name and the revision", config,
                    hyperparams);
    TRY(get_side_files(download, companions, COUNT_OF(companions), &has_config));
    return has_hyperparams ? get_labels(download) : VL_OK;
}

static vl_status pull_any(struct download *download, const char *attribute, const char *path)
{
    TRY(get_description(download));
    struct published preview;
    const struct architecture *architecture;
    TRY(published_preview(download->folder, &preview));
    const struct layout *layout = preview.layout;
    vl_status status = identify(&preview, attribute, &architecture);
    published_close(&preview);
    TRY(status);

    TRY(get_checkpoint(download, layout->heads, COUNT_OF(layout->heads), layout->head_prefix));
    TRY(get_checkpoint(download, layout->checkpoints, COUNT_OF(layout->checkpoints), false));
    return model_convert(download->folder, NULL, attribute, path);
}

/* The folder is gone by the time that a message is read. */
static vl_status without_folder(const char *folder, vl_status status)
{
    const char *message = vl_last_error(), *at = strstr(message, folder);
    if (status == VL_OK || !at)
        return status;
    at += strlen(folder);
    return FAIL(status, "%s", at + strspn(at, "/: "));
}

vl_status model_pull(const struct catalogue_entry *entry, const struct pull_options *options,
                     const char *path)
{
    if (entry->layout && catalogue_download_size(entry) == 0)
        return explain_by_hand(entry, FAIL(VL_ERROR_FILE, "its host serves it only to a browser"));
    struct download download;
    TRY(download_begin(entry, options->is_fresh, &options->watcher, &download));
    vl_status status =
        (entry->layout ? pull_listed : pull_any)(&download, options->attribute, path);
    return download_end(&download, without_folder(download.folder, status));
}
