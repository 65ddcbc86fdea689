#include "tools/commands.h"

#include "corpus/extract/cache.h"

#include <string.h>

static vl_status print_object(const char *folder, const struct cache_shelf *shelves, size_t count,
                              bool erased)
{
    json_t *models = json_array();
    for (size_t i = 0; i < count; i++) {
        const struct cache_shelf *shelf = &shelves[i];
        json_t *item =
            json_pack("{ss ss sI sI}", "model", shelf->model, "precision", shelf->precision,
                      "entries", (json_int_t)shelf->entries, "bytes", (json_int_t)shelf->bytes);
        if (json_array_append_new(models, item) != 0) {
            json_decref(models);
            return FAIL_MEMORY();
        }
    }
    return print_json(json_pack("{so? sb so}", "folder", json_string(folder), "erased", erased,
                                "models", models));
}

static void print_table(const char *folder, const struct cache_shelf *shelves, size_t count,
                        bool erased)
{
    size_t entries = 0;
    if (count > 0)
        printf("%9s %9s  %-9s  %s\n", "entries", "MiB", "precision", "model");
    for (size_t i = 0; i < count; i++) {
        printf("%9zu %9.1f  %-9s  %s\n", shelves[i].entries, (double)shelves[i].bytes / 0x1p20,
               shelves[i].precision, shelves[i].model);
        entries += shelves[i].entries;
    }
    printf("%zu entr%s %s %s\n", entries, entries == 1 ? "y" : "ies", erased ? "erased from" : "in",
           folder);
}

static vl_status manage(struct call *call, const char *model, bool erase)
{
    char folder[PATH_MAX];
    struct cache_shelf *shelves;
    size_t listed, count = 0;
    TRY(cache_folder(folder));
    TRY(cache_list(&call->pool, &shelves, &listed));
    for (size_t i = 0; i < listed; i++)
        if (!model || strcmp(shelves[i].model, model) == 0)
            shelves[count++] = shelves[i];
    if (model && count == 0)
        return FAIL(VL_ERROR_FILE, "nothing is cached under '%s'; `voxleak cache` lists the names",
                    model);
    for (size_t i = 0; erase && i < count; i++)
        TRY(cache_erase(&shelves[i]));
    if (call->json)
        return print_object(folder, shelves, count, erase);
    print_table(folder, shelves, count, erase);
    return VL_OK;
}

static enum exit_code run(struct call *call)
{
    const char *model = NULL;
    bool erase = false;
    const struct flag flags[] = {
        {"erase", 0, NULL, "erase what is listed", .on = &erase},
        {"model", 'm', "MODEL", "only this model's entries", .text = &model},
    };
    parse_options(call, flags, COUNT_OF(flags));
    if (call->operands.count > 0)
        return usage_error(call, "cache takes no operand; --erase empties it");
    return exit_with(manage(call, model, erase));
}

const struct command cache_command = {
    .name = "cache",
    .arguments = "[--erase] [-m MODEL]",
    .summary = "Show or erase the cached embeddings and transcripts",
    .details = "Embeddings are biometric data. Only their owner can read the cache's files.",
    .run = run,
};
