#include "models/pull.h"
#include "tools/commands.h"
#include "tools/installed.h"
#include "tools/progress.h"

enum { LEAST_SHOWN = 1 << 22 }; /* bytes of a file that is worth a progress bar */

struct meter {
    const struct call *call;
    struct progress progress;
};

static void show_progress(void *user, size_t bytes, size_t total)
{
    struct meter *meter = user;
    if (total >= LEAST_SHOWN)
        progress_update(&meter->progress, (double)bytes / (double)total);
}

static void show_note(void *user, bool is_warning, const char *text)
{
    struct meter *meter = user;
    struct call call = *meter->call;
    call.quiet &= !is_warning;
    progress_end(&meter->progress);
    notice(&call, "%s%s: %s", is_warning ? "warning: " : "", meter->progress.label, text);
}

static vl_status install(const struct call *call, const struct catalogue_entry *entry,
                         struct pull_options options, const char *path)
{
    struct meter meter = {call, progress_start(entry->name, call->quiet)};
    if (catalogue_download_size(entry) > 0)
        notice(call, "%s: fetching %.0f MB", entry->name,
               (double)catalogue_download_size(entry) / 1e6);
    options.watcher = (struct download_watcher){show_progress, show_note, &meter};
    vl_status status = model_pull(entry, &options, path);
    progress_end(&meter.progress);
    return status;
}

/* `report` gets the entry under --json. */
static vl_status pull(struct call *call, const char *name, struct pull_options options,
                      json_t *report)
{
    struct catalogue_entry unlisted;
    const struct catalogue_entry *entry = catalogue_find(name);
    if (!entry) {
        TRY(hub_entry(name, &call->pool, &unlisted));
        entry = &unlisted;
    }
    char path[PATH_MAX];
    TRY(catalogue_path(entry, path));
    if (!options.is_fresh && is_converted(path))
        notice(call, "%s is already installed; --force downloads it again", entry->name);
    else
        TRY(blame(entry->name, install(call, entry, options, path)));
    if (call->json)
        return json_array_append_new(report, entry_json(entry, path)) == 0 ? VL_OK : FAIL_MEMORY();
    print_entry(entry, path);
    return entry == &unlisted ? print_kind(path) : VL_OK;
}

static enum exit_code run(struct call *call)
{
    struct pull_options options = {0};
    const struct flag flags[] = {
        {"force", 0, NULL, "download a model that is already installed", .on = &options.is_fresh},
        predicts_flag(&options.attribute),
    };
    parse_options(call, flags, COUNT_OF(flags));
    if (call->operands.count == 0)
        return usage_error(call, "name a model; `voxleak models` lists them");
    if (check_attribute(options.attribute) != VL_OK)
        return usage_error(call, "%s", vl_last_error());
    const struct catalogue_entry *entry;
    for (size_t i = 0; i < call->operands.count; i++)
        if (!is_hub_name(call->operands.items[i]) &&
            catalogue_require(call->operands.items[i], &entry) != VL_OK)
            return usage_error(call, "%s; or give OWNER/REPOSITORY[@REVISION]", vl_last_error());

    json_t *report = call->json ? json_array() : NULL;
    enum exit_code code = EXIT_OK;
    for (size_t i = 0; i < call->operands.count; i++)
        if (exit_with(pull(call, call->operands.items[i], options, report)) != EXIT_OK)
            code = EXIT_FAILED;
    return call->json && exit_with(print_json(report)) != EXIT_OK ? EXIT_FAILED : code;
}

const struct command pull_command = {
    "pull",
    "NAME...",
    "Download models from their publishers, check them and convert them",
    "NAME is one that `voxleak models` lists, or OWNER/REPOSITORY[@REVISION] on Hugging Face. A\n"
    "model that voxleak cannot run is refused before its weights are fetched.\n"
    "It needs the curl program, and honours HF_TOKEN, HF_ENDPOINT, https_proxy and no_proxy. It\n"
    "takes files from the Hugging Face cache where it can, and resumes a broken download. Where a\n"
    "download cannot be automatic, it says what to fetch.",
    run,
};
