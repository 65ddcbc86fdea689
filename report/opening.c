/* The first screen: the answer, the ranking, and privacy against utility. Their markup is in
 * opening.html. */
#include "report/plots.h"
#include "report/tables.h"

enum { MOST_NAMED = 12 }; /* among more systems, the plot names only the efficient ones */

/* The group that is shown to fare worst; else what there is to say instead. */
static const char *least_protected(struct page *page, const struct standing *own)
{
    if (own->group != &no_figure)
        return group_name(page->store, own->group->group, true);
    return page->whole_count ? "none shown" : "not tested";
}

static const char *other_leaks(const struct standing *own)
{
    return *own->leaks       ? own->leaks
           : !own->is_probed ? "not tested"
           : *own->unsure    ? ""
                             : "none found";
}

static json_t *standing_view(struct page *page, const struct standing *own)
{
    struct store *store = page->store;
    const struct figure *verdict = own->verdict;
    const struct figure *change =
        FIRST(page->overall, SAME_CONDITION(own->cost), .versus = ORIGINAL_SYSTEM);
    /* clang-format off */
    return json_pack("{ss ss si ss ss so ss ss ss ss ss ss ss sb sb}",
        "system", own->system,
        "rank", own->rank ? say(store, "%zu", own->rank) : "–",
        "place", own == &page->ranking.original ? 0 : (int)(own - page->ranking.systems) + 1,
        "verdict", verdicts[verdict->verdict].name, "key", verdicts[verdict->verdict].key,
        "eer", rate_view(page, verdict),
        "leaks", other_leaks(own), "unsure", own->unsure,
        "group", least_protected(page, own), "group_eer", percent(store, own->group->value),
        "cost", percent(store, own->cost->value),
        "change", isnan(change->value) ? "" : say(store, "%+.1f", 100 * change->value),
        "untried", own == &page->ranking.original ? "" : own->untried,
        "chosen", own == page->ranking.choice && page->ranking.count > 1,
        "doubted", !own->rank && own != &page->ranking.original);
    /* clang-format on */
}

/* Systems whose verdicts have one cause share its paragraph. */
static void add_causes(struct page *page, json_t *view)
{
    struct figures rows =
        WHERE(page->sheets[SHEET_VERDICTS], .task = TASK_SPEAKER, .group = &everyone);
    FOR_EACH(row, rows) {
        const char *systems = systems_sharing_cause(rows, row);
        if (systems)
            page_append(page, view, "causes",
                        json_pack("{ss ss ss}", "systems", systems, "cause", row->reason, "remedy",
                                  row->remedy));
    }
}

static void draw_systems(struct plot *plot, const struct ranking *ranking, bool efficient)
{
    bool started = false;
    for (const struct standing *own = ranking->systems; own < ranking->systems + ranking->count;
         own++) {
        if (!own->rank || own->is_efficient != efficient || isnan(own->cost->value))
            continue;
        if (!started)
            start_series(plot, efficient ? 1 : 0,
                         efficient ? "no other is better at both" : "others");
        started = true;
        draw_cross(plot, own->cost, own->verdict, own->system,
                   efficient || ranking->count <= MOST_NAMED);
    }
}

static void add_trade_off(struct page *page)
{
    const struct ranking *ranking = &page->ranking;
    const struct standing *original = &ranking->original;
    struct figures costs = {0}, eers = {0};
    for (size_t i = 0; i <= ranking->count; i++) {
        const struct standing *own = i < ranking->count ? &ranking->systems[i] : original;
        if ((own->rank || own == original) && !isnan(own->cost->value)) {
            figures_append(page->store, &costs, own->cost);
            figures_append(page->store, &eers, own->verdict);
        }
    }
    if (costs.count <= !isnan(original->cost->value))
        return;
    const char *unit = costs.items[0]->metric == METRIC_CER ? "Characters" : "Words";
    struct plot plot = start_plot(
        page, "Privacy against utility", "with 95% intervals; the upper left is best",
        rate_axis(say(page->store, "%s %s, %%", unit,
                      costs.items[0]->metric == METRIC_WORDS_CHANGED ? "that change"
                                                                     : "recognised wrongly"),
                  costs, 0.05),
        rate_axis("Strongest attacker's EER, %", eers, 0.55));
    draw_reference(&plot, "chance", 0, 0.5, INFINITY, 0.5);
    draw_systems(&plot, ranking, true);
    if (!isnan(original->cost->value) && !isnan(original->verdict->value)) {
        start_series(&plot, 2, "original speech");
        draw_cross(&plot, original->cost, original->verdict, ORIGINAL_SYSTEM, true);
    }
    draw_systems(&plot, ranking, false);
    finish_plot(&plot, "trade-off");
}

/* In the ranking's order. */
static void add_strongest_plot(struct page *page, enum task task, const char *title)
{
    const struct ranking *ranking = &page->ranking;
    const char **labels = STORE_NEW(page->store, const char *, ranking->count + 1);
    struct figures rows = {0};
    for (size_t i = 0; labels && i <= ranking->count; i++) {
        labels[rows.count] = i < ranking->count ? ranking->systems[i].system : ORIGINAL_SYSTEM;
        const struct figure *row = FIRST(page->sheets[SHEET_VERDICTS], .system = labels[rows.count],
                                         .task = task, .group = &everyone);
        if (!isnan(row->value))
            figures_append(page->store, &rows, row);
    }
    if (rows.count == 0)
        return;
    struct plot plot =
        start_row_plot(page, title, "strongest attacker; further right is more private",
                       rate_axis("Equal error rate, %", rows, 0.55), labels, rows.count, 1);
    for (int failed = 0; failed <= 1; failed++) {
        const char *controls = failed ? CONTROLS_FAILED : CONTROLS_PASSED;
        if (ANY(rows, .label = controls))
            start_series(&plot, failed ? 4 : 0,
                         failed ? "a control failed: no evidence" : "EER and 95% interval");
        for (size_t i = 0; i < rows.count; i++)
            if (same(rows.items[i]->label, controls))
                draw_interval(&plot, i, 0, 1, rows.items[i]);
    }
    draw_reference(&plot, "chance", 0.5, -INFINITY, 0.5, INFINITY);
    finish_plot(&plot, say(page->store, "strongest %s", tasks[task].name));
}

/* In percent if the requirement was. */
static const char *required_figure(struct page *page, const json_t *requirement, const char *key)
{
    const json_t *value = json_object_get(requirement, key);
    if (!json_is_number(value) || !strchr(text_at(page, requirement, "text"), '%'))
        return text_at(page, requirement, key);
    if (is_plain_rule(requirement))
        return say(page->store, "%.2f", json_number_value(value));
    return say(page->store, "%.1f%%", 100 * json_number_value(value));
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
        const char *outcome = text_at(page, row, "outcome"), *cause = string_at(row, "cause");
        add_table_row(page, table,
                      TEXTS(text_at(page, row, "text"), text_at(page, row, "system"),
                            text_at(page, row, "group"),
                            cause ? say(page->store, "%s. %s", outcome, cause) : outcome,
                            text_at(page, row, "verdict"), required_figure(page, row, "value"),
                            required_figure(page, row, "low"), required_figure(page, row, "high")));
    }
    show_table(page, "requirements", table);
}

void add_opening(struct page *page)
{
    const struct ranking *ranking = &page->ranking;
    json_t *view =
        page_set(page, page->view, "opening",
                 json_pack("{ss ss sb sb}", "answer", ranking->answer, "reasons", ranking->reasons,
                           "good", ranking->is_good_enough, "in_characters",
                           ranking->original.cost->metric == METRIC_CER));
    for (size_t i = 0; i < ranking->count; i++)
        page_append(page, view, "standings", standing_view(page, &ranking->systems[i]));
    page_append(page, view, "standings", standing_view(page, &ranking->original));
    add_causes(page, view);

    start_section(page, "headline");
    add_trade_off(page);
    add_strongest_plot(page, TASK_SPEAKER, "Telling speakers apart");
    add_strongest_plot(page, TASK_ACCENT, "Telling accents apart");
    start_part(page, page->is_brief ? "Requirements" : "", page->is_brief);
    add_requirements(page);
}
