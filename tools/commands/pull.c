#include "models/model.h"
#include "tools/commands.h"
#include "tools/installed.h"
#include "tools/progress.h"
#include "weights/download.h"

#include <fcntl.h>
#include <ftw.h>
#include <sys/file.h>
#include <unistd.h>

struct meter {
    struct progress progress;
    size_t received, expected;
};

static void advance(void *user, size_t bytes)
{
    struct meter *meter = user;
    meter->received += bytes;
    progress_update(&meter->progress, (double)meter->received / (double)meter->expected);
}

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

static vl_status download_and_convert(const struct call *call, const struct catalogue_entry *entry,
                                      const char *folder, const char *path)
{
    struct meter meter = {progress_start(entry->name, call->quiet), 0,
                          catalogue_download_size(entry)};
    notice(call, "%s: downloading %.0f MB", entry->name, (double)meter.expected / 1e6);
    vl_status status = VL_OK;
    for (const struct remote_file *file = entry->files; status == VL_OK && file->name; file++)
        status = download(entry, file, folder, &(struct download_watcher){advance, &meter});
    progress_end(&meter.progress);
    if (status != VL_OK)
        return explain_by_hand(entry, status);
    if (!entry->files[0].sha256)
        notice(call, "%s: no hash is known to check the download against", entry->name);

    if (entry->repository)
        return model_convert(folder, entry->architecture, path);
    char zip[PATH_MAX];
    TRY(path_printf(zip, "%s/%s", folder, entry->files[0].name));
    return model_convert(zip, entry->architecture, path);
}

static int remove_item(const char *path, const struct stat *info, int kind, struct FTW *place)
{
    (void)info, (void)kind, (void)place;
    return remove(path);
}

static void remove_folder(const char *path)
{
    nftw(path, remove_item, 1, FTW_DEPTH | FTW_PHYS);
}

/* Pulls take turns with one download folder, so each also clears up after any that was killed. */
static vl_status install(const struct call *call, const struct catalogue_entry *entry,
                         const char *path)
{
    if (catalogue_download_size(entry) == 0)
        return explain_by_hand(entry, FAIL(VL_ERROR_FILE, "its host serves it only to a browser"));
    char models[PATH_MAX], folder[PATH_MAX];
    TRY(models_folder(models));
    TRY(path_printf(folder, "%s/.download", models));
    TRY(make_folders(models, ACCESS_USUAL));
    int lock = open(models, O_RDONLY | O_CLOEXEC);
    flock(lock, LOCK_EX); /* where that is not possible, a clash fails cleanly */
    remove_folder(folder);
    vl_status status = download_and_convert(call, entry, folder, path);
    remove_folder(folder);
    close(lock);
    return status;
}

/* `report` gets the entry under --json. */
static vl_status pull(const struct call *call, const struct catalogue_entry *entry, bool force,
                      json_t *report)
{
    char path[PATH_MAX];
    TRY(catalogue_path(entry, path));
    if (!force && is_converted(path))
        notice(call, "%s is already installed; --force downloads it again", entry->name);
    else
        TRY(blame(entry->name, install(call, entry, path)));
    if (!call->json)
        print_entry(entry, path);
    else if (json_array_append_new(report, entry_json(entry, path)) != 0)
        return FAIL_MEMORY();
    return VL_OK;
}

static enum exit_code run(struct call *call)
{
    bool force = false;
    const struct flag flags[] = {
        {"force", 0, NULL, "download a model that is already installed", .on = &force},
    };
    parse_options(call, flags, COUNT_OF(flags));
    if (call->operands.count == 0)
        return usage_error(call, "name a model; `voxleak models` lists them");
    const struct catalogue_entry *entry;
    for (size_t i = 0; i < call->operands.count; i++)
        if (catalogue_require(call->operands.items[i], &entry) != VL_OK)
            return usage_error(call, "%s", vl_last_error());

    json_t *report = call->json ? json_array() : NULL;
    enum exit_code code = EXIT_OK;
    for (size_t i = 0; i < call->operands.count; i++)
        if (exit_with(pull(call, catalogue_find(call->operands.items[i]), force, report)) !=
            EXIT_OK)
            code = EXIT_FAILED;
    return call->json && exit_with(print_json(report)) != EXIT_OK ? EXIT_FAILED : code;
}

const struct command pull_command = {
    "pull",
    "NAME...",
    "Download models from their publishers, check them and convert them",
    "It needs the curl program, and honours HF_ENDPOINT, https_proxy and no_proxy. Where a\n"
    "download cannot be automatic, it says what to fetch. `voxleak models` lists the names.",
    run,
};
