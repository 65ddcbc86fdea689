/* What the opening sentences say; their words are in summary.html. Also the record of the run. */
#include "report/plots.h"
#include "report/tables.h"

#include "metrics/gaps.h"
#include "results/results.h"

/* A result for the sentences; null if it has no value. */
static json_t *rate_view(struct page *page, const struct record *row)
{
    if (!*row->value)
        return json_null();
    bool judged = *row->low && !same(row->status, STATUS_TOO_FEW_SPEAKERS);
    return json_pack("{ss ss ss ss ss ss sb sb sb sb sb}", "value", percent(page, row->value),
                     "low", percent(page, row->low), "high", percent(page, row->high), "model",
                     row->model, "attack", attack_name(row), "speakers", row->speakers, "judged",
                     judged, "below_half", judged && number_in(row->high) < 0.5, "above_half",
                     judged && number_in(row->low) > 0.5, "few",
                     same(row->status, STATUS_FEW_SPEAKERS), attack_name(row), true);
}

/* The group with the lowest EER among those that fall significantly below the rest; NULL if none.
 */
static const struct record *lowest_group(struct records gaps, struct records eers, double below_p)
{
    const struct record *lowest = NULL;
    FOR_EACH(gap, gaps) {
        if (!(number_in(gap->p) < below_p && number_in(gap->value) <= 0))
            continue;
        const struct record *eer = record_like(eers, LIKE(SAME_ATTACK(gap), .group = gap->group));
        if (!lowest || number_in(eer->value) < number_in(lowest->value))
            lowest = eer;
    }
    return lowest;
}

static void add_least_protected(struct page *page, json_t *view, struct records results,
                                const struct record *attack)
{
    struct records gaps = records_like(&page->store, results, LIKE(.metric = "eer_gap"));
    struct records own = records_like(&page->store, gaps, LIKE(SAME_ATTACK(attack)));
    struct records eers = records_like(&page->store, results, LIKE(.metric = "eer"));
    const struct record *found = lowest_group(own, eers, SIGNIFICANCE);
    found = found ? found : lowest_group(gaps, eers, SIGNIFICANCE);
    const struct record *eer = found ? found : lowest_group(own, eers, INFINITY);
    page_set(page, view, "grouped",
             json_boolean(json_array_size(json_object_get(page->run, "groupings"))));
    if (!eer || !*eer->value)
        return;
    const struct record *gap = record_like(gaps, LIKE(SAME_ATTACK(eer), .group = eer->group));
    json_t *group = page_set(page, view, "group", rate_view(page, eer));
    page_set(page, group, "label", json_string(group_name(page, eer->group, true)));
    page_set(page, group, "significant", json_boolean(found));
    page_set(page, group, "others",
             json_string(
                 say(&page->store, "%.1f", 100 * (number_in(eer->value) - number_in(gap->value)))));
}

/* Adds the rates of a task, each beside the same model's on original speech. */
static void add_rates(struct page *page, json_t *view, const char *key,
                      const struct record *pattern)
{
    FOR_EACH(row, records_like(&page->store, page->overall, pattern)) {
        if (!*row->value)
            continue;
        const char *model = same(row->attacker, "retrained") ? NULL : row->model;
        const struct record *before =
            record_like(page->overall, LIKE(.system = ORIGINAL_SYSTEM, .model = model,
                                            .task = row->task, .metric = row->metric));
        const struct record *chance =
            record_like(page->overall, LIKE(SAME_CONDITION(row), .metric = "chance"));
        json_t *rate = page_append(page, view, key, rate_view(page, row));
        page_set(page, rate, "before",
                 json_string(is_original(row) ? "" : percent(page, before->value)));
        page_set(page, rate, "chance", json_string(percent(page, chance->value)));
    }
}

static void add_system(struct page *page, const char *system)
{
    const struct record *attack = strongest_attack(page, system, "speaker");
    struct records results =
        records_like(&page->store, page->results, LIKE(.system = system, .task = "speaker"));
    json_t *view = page_append(page, page->view, "findings", json_pack("{ss}", "system", system));
    page_set(page, view, "speaker_eer", rate_view(page, attack));
    page_set(page, view, "accent_eer", rate_view(page, strongest_attack(page, system, "accent")));
    if (!same(system, ORIGINAL_SYSTEM))
        page_set(
            page, view, "unprotected",
            json_string(percent(page, strongest_attack(page, ORIGINAL_SYSTEM, "speaker")->value)));
    page_set(page, view, "rank1",
             rate_view(page, record_like(results, LIKE(SAME_ATTACK(attack), .metric = "rank1"))));
    page_set(page, view, "guess",
             json_string(percent(page, record_like(results, LIKE(SAME_ATTACK(attack),
                                                                 .metric = "linkability_chance"))
                                           ->value)));
    add_least_protected(page, view, results, attack);
    add_rates(page, view, "wars", LIKE(.system = system, .metric = "war"));
    add_rates(page, view, "wers", LIKE(.system = system, .metric = "wer"));
}

static void add_headline_plot(struct page *page, const char *task, const char *title)
{
    struct records rows =
        records_like(&page->store, page->overall, LIKE(.task = task, .metric = "eer_strongest"));
    const char **labels = POOL_NEW(&page->store.pool, const char *, rows.count);
    page->store.failed |= !labels;
    if (!labels || rows.count == 0)
        return;
    for (size_t i = 0; i < rows.count; i++)
        labels[i] = rows.items[i]->system;
    struct plot plot =
        start_row_plot(page, title, "strongest attacker; further right is more private",
                       rate_axis("Equal error rate, %", rows, 0.55), labels, rows.count, 1);
    start_series(&plot, 0, "EER and 95% interval");
    for (size_t i = 0; i < rows.count; i++)
        draw_interval(&plot, i, 0, 1, rows.items[i]);
    draw_reference(&plot, "chance", 0.5, -INFINITY, 0.5, INFINITY);
    finish_plot(&plot, say(&page->store, "strongest %s", task));
}

/* Any value of run.json, as text. */
static const char *text_at(struct page *page, const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    if (json_is_number(value))
        return say(&page->store, json_is_real(value) ? "%.4g" : "%.0f", json_number_value(value));
    if (json_is_boolean(value))
        return json_is_true(value) ? "yes" : "no";
    return json_is_string(value) ? json_string_value(value) : "–";
}

/* One of run.json's arrays of objects, as a table of text. */
static void add_run_table(struct page *page, const char *name, const char *title,
                          const char *const *keys, const char *const *headings)
{
    const json_t *array = json_object_get(page->run, name);
    if (json_array_size(array) == 0)
        return;
    json_t *table = new_table(page, title, NULL, SIZE_MAX, headings);
    for (size_t i = 0; i < json_array_size(array); i++) {
        const char *cells[8] = {NULL};
        for (size_t k = 0; keys[k]; k++)
            cells[k] = text_at(page, json_array_get(array, i), keys[k]);
        add_table_row(page, table, cells);
    }
    show_table(page, name, table);
}

/* In percent if the requirement was. */
static const char *required_figure(struct page *page, const json_t *requirement, const char *key)
{
    const json_t *value = json_object_get(requirement, key);
    if (!json_is_number(value) || !strchr(text_at(page, requirement, "text"), '%'))
        return text_at(page, requirement, key);
    return say(&page->store, "%.1f%%", 100 * json_number_value(value));
}

static void add_requirements(struct page *page)
{
    const json_t *requirements = json_object_get(page->run, "requirements");
    if (json_array_size(requirements) == 0)
        return;
    json_t *table =
        new_table(page, "Requirements", "Low and high are the 95% interval.", 4,
                  TEXTS("Requirement", "System", "Group", "Outcome", "Value", "Low", "High"));
    for (size_t i = 0; i < json_array_size(requirements); i++) {
        const json_t *row = json_array_get(requirements, i);
        add_table_row(page, table,
                      TEXTS(text_at(page, row, "text"), text_at(page, row, "system"),
                            text_at(page, row, "group"), text_at(page, row, "outcome"),
                            required_figure(page, row, "value"), required_figure(page, row, "low"),
                            required_figure(page, row, "high")));
    }
    show_table(page, "requirements", table);
}

void add_summary(struct page *page)
{
    FOR_EACH(system, page->systems)
        if (!is_original(system) || page->systems.count == 1)
            add_system(page, system->system);
    start_part(page, "headline", "", false);
    add_headline_plot(page, "speaker", "Telling speakers apart");
    add_headline_plot(page, "accent", "Telling accents apart");
    add_requirements(page);
}

/* As a POSIX shell reads it back. */
static const char *shell_word(struct page *page, const char *word)
{
    static const char PLAIN[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
                                "%+,-./:=@_";
    if (*word && !word[strspn(word, PLAIN)])
        return word;
    const char *done = "";
    for (const char *quote; (quote = strchr(word, '\'')); word = quote + 1)
        done = say(&page->store, "%s%.*s'\\''", done, (int)(quote - word), word);
    return say(&page->store, "'%s%s'", done, word);
}

void add_run_record(struct page *page)
{
    json_t *command = json_object_get(page->run, "command");
    for (size_t i = 0; i < json_array_size(command); i++) {
        const char *word = json_string_value(json_array_get(command, i));
        page_append(page, page->view, "shell_words",
                    json_string(shell_word(page, word ? word : "")));
    }
    if (page->exclusions.count > 0) {
        json_t *table =
            new_table(page, "Utterances left out", NULL, 3, TEXTS("System", "Utterance", "Reason"));
        FOR_EACH(row, page->exclusions)
            add_table_row(page, table, TEXTS(row->system, row->utterance, row->reason));
        start_part(page, "exclusions", "", false);
        show_table(page, "exclusions", table);
    }
    start_part(page, "record", "Models, systems and inputs", true);
    add_run_table(page, "models", "Models", TEXTS("name", "imported", "standardised", "sha256"),
                  TEXTS("Model", "Imported", "Standardised", "SHA-256"));
    add_run_table(page, "systems", "Systems", TEXTS("name", "level", "separate_enrolment"),
                  TEXTS("System", "Anonymised per", "Separate enrolment"));
    add_run_table(page, "inputs", "Inputs", TEXTS("role", "path", "sha256"),
                  TEXTS("Role", "Path", "SHA-256"));
    add_run_table(page, "accent_labels", "Accent labels", TEXTS("model", "accent", "label"),
                  TEXTS("Model", "The corpus's accent", "The model's label"));

    start_part(page, "record", "Settings", true);
    json_t *settings = json_object_get(page->run, "settings");
    json_t *table = new_table(page, "Settings", NULL, 2, TEXTS("Setting", "Value"));
    for (void *at = json_object_iter(settings); at; at = json_object_iter_next(settings, at))
        add_table_row(
            page, table,
            TEXTS(json_object_iter_key(at), text_at(page, settings, json_object_iter_key(at))));
    show_table(page, "settings", table);
}
