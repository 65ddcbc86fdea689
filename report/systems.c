/* Each system in sentences, whose words are in systems.html. */
#include "report/plots.h"
#include "report/tables.h"

/* The system's groups that are recognised, as a list in a sentence. */
static const char *recognised_groups(struct page *page, struct figures own)
{
    const char *list = "";
    FOR_EACH(row, own)
        if (row->verdict == VERDICT_RECOGNISED && is_one_group(row->group))
            list = say(page->store, "%s%s“%s”", list, *list ? ", " : "",
                       group_name(page->store, row->group, true));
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
    json_t *view = json_pack("{ss ss ss so ss ss sb}", "attribute", attribute_in(row), "cause",
                             row->reason, "remedy", row->remedy, "rate", rate_view(page, row),
                             "control", percent(page->store, control->value), "groups_recognised",
                             row->verdict == VERDICT_RECOGNISED ? "" : recognised_groups(page, own),
                             "inverted", row->metric != METRIC_UAR && row->low > 0.5);
    return with_verdict(page, view, row);
}

static void add_least_protected(struct page *page, json_t *view, struct figures results,
                                const struct standing *own)
{
    struct figures gaps = WHERE(results, .metric = METRIC_EER_GAP);
    const struct figure *eer = own->group != &no_figure
                                   ? own->group
                                   : lowest_group(WHERE(gaps, SAME_ATTACK(own->verdict)),
                                                  WHERE(results, .metric = METRIC_EER), INFINITY);
    page_set(page, view, "grouped", json_boolean(page->whole_count));
    if (isnan(eer->value))
        return;
    const struct figure *gap = FIRST(gaps, SAME_ATTACK(eer), .group = eer->group);
    json_t *group = page_set(page, view, "group", rate_view(page, eer));
    page_set(page, group, "label", json_string(group_name(page->store, eer->group, true)));
    page_set(page, group, "significant", json_boolean(eer == own->group));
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
                 json_string(is_original(row) ? "" : percent(page->store, before->value)));
        page_set(page, rate, "in_characters", json_boolean(row->metric == METRIC_CER));
        page_set(page, rate, "chance", json_string(percent(page->store, chance->value)));
    }
}

static void add_system(struct page *page, const struct standing *own, size_t place)
{
    const char *system = own->system;
    const struct figure *attack = strongest_attack(page, system, TASK_SPEAKER);
    struct figures results =
        WHERE(page->sheets[SHEET_RESULTS], .system = system, .task = TASK_SPEAKER);
    json_t *view =
        page_append(page, page->view, "findings",
                    json_pack("{ss sb sI sb sb}", "system", system, "chosen",
                              own == page->ranking.choice, "place", (json_int_t)place,
                              "retrained_for", own->is_retrained_for, "has_audio", own->has_audio));
    page_set(page, view, "speaker_verdict", verdict_view(page, system, TASK_SPEAKER));
    page_set(page, view, "accent_verdict", verdict_view(page, system, TASK_ACCENT));
    for (enum task task = 1; task < TASK_COUNT; task++)
        if (tasks[task].kind == OUTPUT_PREDICTIONS && !tasks[task].is_utility &&
            ANY(page->sheets[SHEET_VERDICTS], .task = task))
            page_append(page, view, "class_verdicts", verdict_view(page, system, task));
    add_inference_verdicts(page, view, system);
    page_set(page, view, "anonymised", json_boolean(!same(system, ORIGINAL_SYSTEM)));
    page_set(page, view, "measured", json_boolean(attack != &no_figure));
    page_set(page, view, "undoing", json_string(describe_undoing(page->store, page->run, system)));
    page_set(page, view, "rank1",
             rate_view(page, FIRST(results, SAME_ATTACK(attack), .metric = METRIC_RANK1)));
    page_set(page, view, "guess",
             json_string(percent(
                 page->store,
                 FIRST(results, SAME_ATTACK(attack), .metric = METRIC_LINKABILITY_CHANCE)->value)));
    add_least_protected(page, view, results, own);
    add_rates(page, view, "wars", LIKE(.system = system, .metric = METRIC_WAR));
    add_rates(page, view, "wers", LIKE(.system = system, .metric = METRIC_WER));
    add_rates(page, view, "wers", LIKE(.system = system, .metric = METRIC_CER));
    double pitch = FIRST(page->overall, .system = system, .metric = METRIC_PITCH)->value;
    page_set(page, view, "pitch_correlation",
             json_string(isnan(pitch) ? "" : say(page->store, "%.2f", pitch)));

    start_section(page, "ladder");
    add_ladder(page, system);
    json_t *ladder = json_object_get(page->view, "ladder");
    page_set(page, view, "ladder", ladder ? json_incref(ladder) : json_null());
    json_object_del(page->view, "ladder");
}

static void add_verdict_table(struct page *page)
{
    json_t *table =
        new_table(page, "Verdicts", NULL, 5,
                  TEXTS("System", "Task", "Group", "Verdict", "Cause, and what would settle it"));
    FOR_EACH(row, page->sheets[SHEET_VERDICTS])
        add_table_row(
            page, table,
            TEXTS(row->system, tasks[row->task].name, group_name(page->store, row->group, true),
                  verdicts[row->verdict].name,
                  *row->reason ? say(page->store, "%s %s", row->reason, row->remedy) : ""));
    start_section(page, "verdicts");
    start_part(page, "The verdict for each system, task and group", true);
    show_table(page, "verdicts", table);
}

void add_systems(struct page *page)
{
    const struct ranking *ranking = &page->ranking;
    for (size_t i = 0; i < ranking->count; i++)
        add_system(page, &ranking->systems[i], i + 1);
    if (ranking->count == 0)
        add_system(page, &ranking->original, 1);
    add_verdict_table(page);
}
