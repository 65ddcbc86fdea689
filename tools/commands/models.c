#include "tools/commands.h"
#include "tools/installed.h"

static const char *state_of(const struct catalogue_entry *entry, const char *path)
{
    if (is_file(path))
        return is_converted(path) ? "ready" : "unreadable";
    return catalogue_download_size(entry) > 0 ? "not pulled" : "manual";
}

static vl_status print_table(void)
{
    static const char row[] = "%-15s %-11s %8s  %s\n";
    printf(row, "name", "state", "download", "model");
    const struct catalogue_entry *entry;
    for (size_t i = 0; (entry = catalogue_at(i)); i++) {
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

static vl_status list_entries(json_t *list)
{
    const struct catalogue_entry *entry;
    for (size_t i = 0; (entry = catalogue_at(i)); i++) {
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
    if (!call->json)
        return exit_with(print_table());
    json_t *list = json_array();
    vl_status status = list_entries(list);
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
