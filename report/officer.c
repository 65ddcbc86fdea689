/* The one-page summary for a data-protection officer; its words are in officer.html. It takes no
 * warning, cause or path from the audit, as those may name a speaker. */
#include "report/page.h"

enum { MOST_INFERENCES = 6 };

static json_t *line_up_view(struct page *page, const struct standing *own, enum metric metric)
{
    const struct figure *worst = &no_figure;
    FOR_EACH(row, WHERE(page->sheets[SHEET_POPULATION], .system = own->system, .metric = metric))
        if (!isnan(row->value) &&
            (row->at > worst->at || (row->at == worst->at && row->value > worst->value)))
            worst = row;
    if (worst == &no_figure)
        return json_null();
    double before = NAN;
    FOR_EACH(row, WHERE(page->sheets[SHEET_POPULATION], .system = ORIGINAL_SYSTEM, .metric = metric,
                        .at = worst->at))
        before = is_original(worst) ? NAN : fmax(before, row->value);
    return json_pack("{ss ss ss sI}", "value", percent(page->store, worst->value), "chance",
                     percent(page->store, worst->chance), "before", percent(page->store, before),
                     "people", (json_int_t)worst->at);
}

static void add_inferences(struct page *page, json_t *view, const char *system)
{
    size_t count = 0;
    for (int recognised = 1; recognised >= 0; recognised--) /* so that no leak is cut off */
        FOR_EACH(row, WHERE(page->sheets[SHEET_VERDICTS], .system = system))
            if (row->task != TASK_SPEAKER && is_task_verdict(row) &&
                (row->verdict == VERDICT_RECOGNISED) == recognised && count++ < MOST_INFERENCES)
                page_append(page, view, "inferences",
                            with_verdict(page,
                                         json_pack("{ss sb ss ss}", "attribute", attribute_in(row),
                                                   "by_pairs", row->metric != METRIC_UAR, "value",
                                                   percent(page->store, row->value), "chance",
                                                   percent(page->store, row->chance)),
                                         row));
    page_set(page, view, "more_inferences", json_boolean(count > MOST_INFERENCES));
}

void add_officer_summary(struct page *page)
{
    const struct ranking *ranking = &page->ranking;
    const struct standing *own = ranking->choice  ? ranking->choice
                                 : ranking->count ? ranking->systems
                                                  : &ranking->original;
    const struct figure *verdict = own->verdict;
    struct store *store = page->store;
    /* clang-format off */
    json_t *view = page_set(page, page->view, "officer", json_pack(
        "{ss sb sI so so so ss ss ss sb sb sb sb sb sb sb sI sI}",
        "system", own->system, "anonymised", ranking->count > 0,
        "others", (json_int_t)(ranking->count > 1 ? ranking->count - 1 : 0),
        "eer", rate_view(page, verdict),
        "linkability", line_up_view(page, own, METRIC_LINKABILITY),
        "singling_out", line_up_view(page, own, METRIC_SINGLING_OUT),
        "group", own->group == &no_figure ? "" : group_name(store, own->group->group, true),
        "cost", percent(store, own->cost->value),
        "cost_before", percent(store, ranking->count ? ranking->original.cost->value : NAN),
        "in_characters", own->cost->metric == METRIC_CER, "exposed_groups", *own->groups != '\0',
        "grouped", page->whole_count > 0, "retrained_for", own->is_retrained_for,
        "has_audio", own->has_audio, "probed", own->is_probed,
        "check_overruled", json_array_size(json_object_get(page->run, "overruled")) > 0,
        "rules", (json_int_t)own->rules, "rules_met", (json_int_t)own->rules_met));
    /* clang-format on */
    add_inferences(page, with_verdict(page, view, verdict), own->system);
}
