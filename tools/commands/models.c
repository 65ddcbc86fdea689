#include "tools/commands.h"
#include "tools/installed.h"

#include <glob.h>
#include <string.h>

static const char *state_of(const struct catalogue_entry *entry, const char *path)
{
    if (is_file(path))
        return is_converted(path) ? "ready" : "unreadable";
    return catalogue_download_size(entry) > 0 ? "not pulled" : "manual";
}

/* The catalogue, and then what has been pulled by its name on the hub. */
struct listing {
    struct catalogue_entry *entries;
    size_t count;
};

static vl_status add_entry(struct pool *pool, struct listing *listing, struct catalogue_entry entry)
{
    listing->entries = pool_grow(pool, listing->entries, listing->count, sizeof entry);
    if (!listing->entries)
        return FAIL_MEMORY();
    listing->entries[listing->count++] = entry;
    return VL_OK;
}

static vl_status list_models(struct pool *pool, struct listing *listing)
{
    for (size_t i = 0; catalogue_at(i); i++)
        TRY(add_entry(pool, listing, *catalogue_at(i)));
    char pattern[PATH_MAX];
    TRY(installed_path("*/*", pattern));
    size_t start = (size_t)(strrchr(pattern, '/') - 1 - pattern),
           ending = strlen(pattern + start) - 3;
    glob_t files = {0};
    vl_status status = VL_OK;
    glob(pattern, 0, NULL, &files);
    for (size_t i = 0; status == VL_OK && i < files.gl_pathc; i++) {
        const char *name = pool_strndup(pool, files.gl_pathv[i] + start,
                                        strlen(files.gl_pathv[i]) - start - ending);
        struct catalogue_entry entry;
        status = name ? hub_entry(name, pool, &entry) : FAIL_MEMORY();
        if (status == VL_OK)
            status = add_entry(pool, listing, entry);
    }
    globfree(&files);
    return status;
}

static vl_status print_table(const struct listing *listing)
{
    static const char row[] = "%-15s %-11s %8s  %s\n";
    printf(row, "name", "state", "download", "model");
    for (size_t i = 0; i < listing->count; i++) {
        const struct catalogue_entry *entry = &listing->entries[i];
        char path[PATH_MAX], size[32] = "-";
        TRY(catalogue_path(entry, path));
        if (catalogue_download_size(entry) > 0)
            snprintf(size, sizeof size, "%.0f MB", (double)catalogue_download_size(entry) / 1e6);
        printf(row, entry->name, state_of(entry, path), size, entry->summary);
    }
    printf(row, "fbank-stats", "built in", "-", "probe: statistics of the log-mel bands");
    printf(row, "MODEL:N", "-", "-",
           "probe: statistics of an encoder's hidden state N, as in asr:6");
    return VL_OK;
}

static vl_status list_entries(const struct listing *listing, json_t *list)
{
    for (size_t i = 0; i < listing->count; i++) {
        const struct catalogue_entry *entry = &listing->entries[i];
        char path[PATH_MAX];
        TRY(catalogue_path(entry, path));
        json_t *item = entry_json(entry, is_file(path) ? path : NULL);
        if (json_array_append_new(list, item) != 0 ||
            json_object_set_new(item, "state", json_string(state_of(entry, path))) != 0)
            return FAIL_MEMORY();
    }
    return VL_OK;
}

static enum exit_code run(struct call *call)
{
    parse_options(call, NULL, 0);
    if (call->operands.count > 0)
        return usage_error(call, "this takes no names; `voxleak inspect MODEL` describes one");
    struct listing listing = {0};
    vl_status status = list_models(&call->pool, &listing);
    if (status != VL_OK || !call->json)
        return exit_with(status == VL_OK ? print_table(&listing) : status);
    json_t *list = json_array();
    status = list_entries(&listing, list);
    if (status == VL_OK)
        status = print_json(json_incref(list));
    json_decref(list);
    return exit_with(status);
}

const struct command models_command = {
    "models",
    "",
    "List the models that have a name, and which of them are installed",
    "A model in the state 'manual' cannot be downloaded by a program: `voxleak pull NAME` says\n"
    "what to fetch. --json adds each one's licence and path.",
    run,
};
