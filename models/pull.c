/* From a publisher to an installed model. */
#include "models/pull.h"

#include "models/model.h"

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

static vl_status pull_listed(struct download *download, const char *path)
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
    return model_convert(source, entry->architecture, path);
}

vl_status model_pull(const struct catalogue_entry *entry, const struct pull_options *options,
                     const char *path)
{
    if (catalogue_download_size(entry) == 0)
        return explain_by_hand(entry, FAIL(VL_ERROR_FILE, "its host serves it only to a browser"));
    struct download download;
    TRY(download_begin(entry, options->is_fresh, &options->watcher, &download));
    return download_end(&download, pull_listed(&download, path));
}
