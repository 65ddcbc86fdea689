#include "report/page.h"

#include "report/template.h"

#include <ctype.h>

enum { MAX_FILE_STEM = 120 };

json_t *page_set(struct page *page, json_t *object, const char *key, json_t *value)
{
    bool failed = json_object_set_new(object, key, value) != 0;
    page->store->failed |= failed;
    return failed ? NULL : value;
}

json_t *page_append(struct page *page, json_t *object, const char *key, json_t *value)
{
    json_t *array = json_object_get(object, key);
    bool failed = json_array_append_new(array ? array : page_set(page, object, key, json_array()),
                                        value) != 0;
    page->store->failed |= failed;
    return failed ? NULL : value;
}

void start_section(struct page *page, const char *name)
{
    page->section = name;
    start_part(page, "", false);
}

void start_part(struct page *page, const char *heading, bool folded)
{
    json_decref(page->part);
    page->part = json_pack("{ss sb}", "heading", heading, "folded", folded);
}

/* Names come from users, so a file's keeps only their letters and digits, and is made unique. */
static const char *file_name(struct page *page, const char *folder, const char *name,
                             const char *extension)
{
    char stem[MAX_FILE_STEM + 1] = "";
    for (size_t length = 0; *name && length < MAX_FILE_STEM; name++) {
        bool plain = isascii(*name) && isalnum(*name);
        if (plain || (length > 0 && stem[length - 1] != '-' && name[1]))
            stem[length++] = plain ? (char)tolower(*name) : '-';
    }
    const char *file = say(page->store, "%s/%s.%s", folder, stem, extension);
    for (size_t copy = 2, taken = page->files.count; !page->store->failed; copy++) {
        uint32_t number;
        page->store->failed = names_add(&page->files, file, &number) != VL_OK;
        if (page->files.count > taken)
            break;
        file = say(page->store, "%s/%s-%zu.%s", folder, stem, copy, extension);
    }
    return file;
}

static void show(struct page *page, const char *key, const char *template, const char *file,
                 json_t *view)
{
    if (!json_object_get(page->part, "plots") && !json_object_get(page->part, "tables")) {
        json_t *section = json_object_get(page->view, page->section);
        section = section ? section : page_set(page, page->view, page->section, json_object());
        page_append(page, section, "parts", json_incref(page->part));
    }
    page_set(page, view, "file", json_string(file));
    view = page_append(page, page->part, key, view);
    const char *path = say(page->store, "%s/%s", page->folder, file);
    if (page->status == VL_OK && !page->store->failed)
        page->status = template_write(template, view, path);
}

void show_table(struct page *page, const char *name, json_t *table)
{
    show(page, "tables", "table.tex", file_name(page, "tables", name, "tex"), table);
}

void show_plot(struct page *page, const char *name, json_t *plot)
{
    show(page, "plots", "plot.svg", file_name(page, "figures", name, "svg"), plot);
}

const char *group_name(struct page *page, const struct group *group, bool in_full)
{
    if (!is_one_group(group))
        return group->count ? "pooled" : group->name;
    const char *name = "";
    for (size_t a = 0; a < group->count; a++)
        name = say(page->store, "%s%s%s%s%s", name, a ? ", " : "",
                   in_full ? group->attributes[a] : "", in_full ? ": " : "", group->values[a]);
    return name;
}

const char *percent(struct page *page, double rate)
{
    return isnan(rate) ? "" : say(page->store, "%.1f", 100 * rate);
}

const struct figure *strongest_attack(const struct page *page, const char *system, enum task task)
{
    return FIRST(page->overall, .system = system, .task = task, .metric = METRIC_EER_STRONGEST);
}

const char *baseline_model(const struct page *page, const struct figure *attack)
{
    bool is_comparable = is_original(attack) ||
                         ANY(page->overall, SAME_CONDITION(attack), .versus = ORIGINAL_SYSTEM);
    return is_comparable ? attack->model
                         : strongest_attack(page, ORIGINAL_SYSTEM, attack->task)->model;
}
