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
    page->is_hidden = false;
}

void start_extra_part(struct page *page, const char *heading)
{
    start_part(page, heading, true);
    page->is_hidden = page->is_brief;
}

struct figures abridged(struct page *page, struct figures rows)
{
    struct figures kept = {0}, strongest = WHERE(page->overall, .metric = METRIC_EER_STRONGEST);
    FOR_EACH(row, rows)
        if (!page->is_brief || ANY(strongest, SAME_CONDITION(row)))
            figures_append(page->store, &kept, row);
    return kept;
}

struct figures chief_differences(struct page *page, struct figures rows)
{
    const char *choice = page->ranking.choice ? page->ranking.choice->system : NULL;
    struct figures kept = {0};
    FOR_EACH(row, rows)
        if (!page->is_brief || same(row->versus, ORIGINAL_SYSTEM) || same(row->versus, choice) ||
            same(row->system, choice))
            figures_append(page->store, &kept, row);
    return kept;
}

json_t *with_verdict(struct page *page, json_t *view, const struct figure *row)
{
    page_set(page, view, "name", json_string(verdicts[row->verdict].name));
    page_set(page, view, "key", json_string(verdicts[row->verdict].key));
    page_set(page, view, "trusted", json_boolean(same(row->label, CONTROLS_PASSED)));
    for (enum verdict each = 0; each < VERDICT_COUNT; each++)
        page_set(page, view, verdicts[each].key, json_boolean(each == row->verdict));
    return view;
}

json_t *rate_view(struct page *page, const struct figure *row)
{
    if (isnan(row->value))
        return json_null();
    return json_pack("{ss ss ss ss ss sI sb sb sb}", "value", percent(page->store, row->value),
                     "low", percent(page->store, row->low), "high", percent(page->store, row->high),
                     "model", row->model, "attack", attack_name(row), "speakers",
                     (json_int_t)row->speakers, "few", row->speakers < FEW_SPEAKERS, "retrained",
                     row->attacker == ATTACKER_RETRAINED, "original",
                     same(attack_name(row), ORIGINAL_SYSTEM));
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
    if (!page->is_hidden && !json_object_get(page->part, "plots") &&
        !json_object_get(page->part, "tables")) {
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
