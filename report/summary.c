/* What the opening sentences say; their words are in summary.html. Also the record of the run. */
#include "report/plots.h"
#include "report/tables.h"

#include "metrics/gaps.h"
#include "results/verdict.h"

/* A result for the sentences; null if it has no value. */
static json_t *rate_view(struct page *page, const struct figure *row)
{
    if (isnan(row->value))
        return json_null();
    return json_pack("{ss ss ss ss ss ss sb sb}", "value", percent(page, row->value), "low",
                     percent(page, row->low), "high", percent(page, row->high), "model", row->model,
                     "attack", attack_name(row), "speakers", say(page->store, "%zu", row->speakers),
                     "few", row->speakers < FEW_SPEAKERS, attack_name(row), true);
}

/* The system's groups that are recognised, as a list in a sentence. */
static const char *recognised_groups(struct page *page, struct figures own)
{
    const char *list = "";
    FOR_EACH(row, own)
        if (row->verdict == VERDICT_RECOGNISED && is_one_group(row->group))
            list = say(page->store, "%s%s“%s”", list, *list ? ", " : "",
                       group_name(page, row->group, true));
    return list;
}

/* Null if the task has no verdict. */
static json_t *verdict_view(struct page *page, const char *system, enum task task)
{
    struct figures own = WHERE(page->sheets[SHEET_VERDICTS], .system = system, .task = task);
    const struct figure *row = FIRST(own, .group = &everyone);
    if (row == &no_figure)
        return json_null();
    const struct figure *control =
        isnan(row->value) || is_original(row) ? &no_figure : control_of(page->overall, row);
    const char *key = verdicts[row->verdict].key;
    return json_pack("{ss ss sb ss ss ss so ss ss sb}", "name", verdicts[row->verdict].name, "key",
                     key, key, true, "attribute", tasks[task].attribute, "cause", row->reason,
                     "remedy", row->remedy, "rate", rate_view(page, row), "control",
                     percent(page, control->value), "groups_recognised",
                     row->verdict == VERDICT_RECOGNISED ? "" : recognised_groups(page, own),
                     "inverted", row->scenario && row->low > 0.5);
}

/* The group with the lowest EER among those that fall significantly below the rest; NULL if none.
 */
static const struct figure *lowest_group(struct figures gaps, struct figures eers, double below_p)
{
    const struct figure *lowest = NULL;
    FOR_EACH(gap, gaps) {
        if (!(gap->p < below_p && gap->value <= 0))
            continue;
        const struct figure *eer = FIRST(eers, SAME_ATTACK(gap), .group = gap->group);
        if (!lowest || eer->value < lowest->value)
            lowest = eer;
    }
    return lowest;
}

static void add_least_protected(struct page *page, json_t *view, struct figures results,
                                const struct figure *attack)
{
    struct figures gaps = WHERE(results, .metric = METRIC_EER_GAP);
    struct figures own = WHERE(gaps, SAME_ATTACK(attack));
    struct figures eers = WHERE(results, .metric = METRIC_EER);
    const struct figure *found = lowest_group(own, eers, SIGNIFICANCE);
    found = found ? found : lowest_group(gaps, eers, SIGNIFICANCE);
    const struct figure *eer = found ? found : lowest_group(own, eers, INFINITY);
    page_set(page, view, "grouped", json_boolean(page->whole_count));
    if (!eer || isnan(eer->value))
        return;
    const struct figure *gap = FIRST(gaps, SAME_ATTACK(eer), .group = eer->group);
    json_t *group = page_set(page, view, "group", rate_view(page, eer));
    page_set(page, group, "label", json_string(group_name(page, eer->group, true)));
    page_set(page, group, "significant", json_boolean(found));
    page_set(page, group, "others",
             json_string(say(page->store, "%.1f", 100 * (eer->value - gap->value))));
}

/* Adds the rates of a task, each beside the same model's on original speech. */
static void add_rates(struct page *page, json_t *view, const char *key,
                      const struct figure *pattern)
{
    FOR_EACH(row, figures_like(page->overall, pattern)) {
        if (isnan(row->value))
            continue;
        const char *model = row->attacker == ATTACKER_RETRAINED ? NULL : row->model;
        const struct figure *before =
            FIRST(page->overall, .system = ORIGINAL_SYSTEM, .model = model, .task = row->task,
                  .metric = row->metric);
        const struct figure *chance =
            FIRST(page->overall, SAME_CONDITION(row), .metric = METRIC_CHANCE);
        json_t *rate = page_append(page, view, key, rate_view(page, row));
        page_set(page, rate, "attribute", json_string(tasks[row->task].attribute));
        page_set(page, rate, "before",
                 json_string(is_original(row) ? "" : percent(page, before->value)));
        page_set(page, rate, "in_characters", json_boolean(row->metric == METRIC_CER));
        page_set(page, rate, "chance", json_string(percent(page, chance->value)));
    }
}

static void add_system(struct page *page, const char *system)
{
    const struct figure *attack = strongest_attack(page, system, TASK_SPEAKER);
    struct figures results =
        WHERE(page->sheets[SHEET_RESULTS], .system = system, .task = TASK_SPEAKER);
    json_t *view = page_append(page, page->view, "findings", json_pack("{ss}", "system", system));
    page_set(page, view, "speaker_verdict", verdict_view(page, system, TASK_SPEAKER));
    page_set(page, view, "accent_verdict", verdict_view(page, system, TASK_ACCENT));
    for (enum task task = 1; task < TASK_COUNT; task++)
        if (tasks[task].kind == OUTPUT_PREDICTIONS &&
            ANY(page->sheets[SHEET_VERDICTS], .task = task))
            page_append(page, view, "class_verdicts", verdict_view(page, system, task));
    page_set(page, view, "anonymised", json_boolean(!same(system, ORIGINAL_SYSTEM)));
    page_set(page, view, "measured", json_boolean(attack != &no_figure));
    page_set(page, view, "rank1",
             rate_view(page, FIRST(results, SAME_ATTACK(attack), .metric = METRIC_RANK1)));
    page_set(page, view, "guess",
             json_string(percent(
                 page,
                 FIRST(results, SAME_ATTACK(attack), .metric = METRIC_LINKABILITY_CHANCE)->value)));
    add_least_protected(page, view, results, attack);
    add_rates(page, view, "wars", LIKE(.system = system, .metric = METRIC_WAR));
    add_rates(page, view, "wers", LIKE(.system = system, .metric = METRIC_WER));
    add_rates(page, view, "wers", LIKE(.system = system, .metric = METRIC_CER));
}

static void add_headline_plot(struct page *page, enum task task, const char *title)
{
    struct figures rows = WHERE(page->overall, .task = task, .metric = METRIC_EER_STRONGEST);
    const char **labels = STORE_NEW(page->store, const char *, rows.count);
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
    finish_plot(&plot, say(page->store, "strongest %s", tasks[task].name));
}

/* Any value of run.json, as text. */
static const char *text_at(struct page *page, const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    if (json_is_number(value))
        return say(page->store, json_is_real(value) ? "%.4g" : "%.0f", json_number_value(value));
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
    return say(page->store, "%.1f%%", 100 * json_number_value(value));
}

static const char *outcome_of(struct page *page, const json_t *requirement)
{
    const char *outcome = text_at(page, requirement, "outcome");
    const char *cause = json_string_value(json_object_get(requirement, "cause"));
    return cause ? say(page->store, "%s. %s", outcome, cause) : outcome;
}

static void add_requirements(struct page *page)
{
    const json_t *requirements = json_object_get(page->run, "requirements");
    if (json_array_size(requirements) == 0)
        return;
    json_t *table = new_table(
        page, "Requirements", "Low and high are the 95% interval.", 5,
        TEXTS("Requirement", "System", "Group", "Outcome", "Verdict", "Value", "Low", "High"));
    for (size_t i = 0; i < json_array_size(requirements); i++) {
        const json_t *row = json_array_get(requirements, i);
        add_table_row(page, table,
                      TEXTS(text_at(page, row, "text"), text_at(page, row, "system"),
                            text_at(page, row, "group"), outcome_of(page, row),
                            text_at(page, row, "verdict"), required_figure(page, row, "value"),
                            required_figure(page, row, "low"), required_figure(page, row, "high")));
    }
    show_table(page, "requirements", table);
}

static void add_verdict_table(struct page *page)
{
    json_t *table =
        new_table(page, "Verdicts", NULL, 5,
                  TEXTS("System", "Task", "Group", "Verdict", "Cause, and what would settle it"));
    FOR_EACH(row, page->sheets[SHEET_VERDICTS])
        add_table_row(
            page, table,
            TEXTS(row->system, tasks[row->task].name, group_name(page, row->group, true),
                  verdicts[row->verdict].name,
                  *row->reason ? say(page->store, "%s %s", row->reason, row->remedy) : ""));
    start_part(page, "The verdict for each system, task and group", true);
    show_table(page, "verdicts", table);
}

void add_summary(struct page *page)
{
    FOR_EACH(system, page->systems)
        if (!is_original(system) || page->systems.count == 1)
            add_system(page, system->system);
    start_section(page, "headline");
    add_headline_plot(page, TASK_SPEAKER, "Telling speakers apart");
    add_headline_plot(page, TASK_ACCENT, "Telling accents apart");
    add_requirements(page);
    add_verdict_table(page);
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
        done = say(page->store, "%s%.*s'\\''", done, (int)(quote - word), word);
    return say(page->store, "'%s%s'", done, word);
}

void add_run_record(struct page *page)
{
    json_t *command = json_object_get(page->run, "command");
    for (size_t i = 0; i < json_array_size(command); i++) {
        const char *word = json_string_value(json_array_get(command, i));
        page_append(page, page->view, "shell_words",
                    json_string(shell_word(page, word ? word : "")));
    }
    if (page->sheets[SHEET_EXCLUSIONS].count > 0) {
        json_t *table =
            new_table(page, "Utterances left out", NULL, 3, TEXTS("System", "Utterance", "Reason"));
        FOR_EACH(row, page->sheets[SHEET_EXCLUSIONS])
            add_table_row(page, table, TEXTS(row->system, row->item, row->reason));
        start_section(page, "exclusions");
        show_table(page, "exclusions", table);
    }
    start_section(page, "record");
    start_part(page, "Models, systems and inputs", true);
    add_run_table(page, "models", "Models", TEXTS("name", "imported", "standardised", "sha256"),
                  TEXTS("Model", "Imported", "Standardised", "SHA-256"));
    add_run_table(page, "systems", "Systems", TEXTS("name", "level", "separate_enrolment"),
                  TEXTS("System", "Anonymised per", "Separate enrolment"));
    add_run_table(page, "inputs", "Inputs", TEXTS("role", "path", "sha256"),
                  TEXTS("Role", "Path", "SHA-256"));
    add_run_table(page, "accent_labels", "Accent labels", TEXTS("model", "accent", "label"),
                  TEXTS("Model", "The corpus's accent", "The model's label"));

    start_part(page, "Settings", true);
    json_t *settings = json_object_get(page->run, "settings");
    json_t *table = new_table(page, "Settings", NULL, 2, TEXTS("Setting", "Value"));
    for (void *at = json_object_iter(settings); at; at = json_object_iter_next(settings, at))
        add_table_row(
            page, table,
            TEXTS(json_object_iter_key(at), text_at(page, settings, json_object_iter_key(at))));
    show_table(page, "settings", table);
}
