/* The section on inferring attributes, and each system's sentences on it. */
#include "report/plots.h"
#include "report/tables.h"

void add_inference_verdicts(struct page *page, json_t *view, const char *system)
{
    FOR_EACH(row, WHERE(page->sheets[SHEET_VERDICTS], .system = system, .task = TASK_ATTRIBUTE)) {
        const struct figure *control = isnan(row->value) || is_original(row)
                                           ? &no_figure
                                           : control_of(page->sheets[SHEET_RESULTS], row);
        json_t *own = json_pack("{ss ss ss so ss ss}", "attribute", attribute_in(row), "cause",
                                row->reason, "remedy", row->remedy, "rate", rate_view(page, row),
                                "chance", percent(page->store, row->chance), "control",
                                percent(page->store, control->value));
        page_append(page, view, "inferred", with_verdict(page, own, row));
    }
}

static void add_attribute(struct page *page, struct figures results, const struct group *whole)
{
    struct store *store = page->store;
    const char *what = whole->attributes[0];
    struct figures own = WHERE(results, .group = whole), recalls = {0};
    start_part(page, "", false);
    TABULATE(page, WHERE(own, .metric = page->is_brief ? METRIC_UAR_STRONGEST : NO_METRIC),
             .name = say(store, "inferring %s", what), .title = say(store, "Inferring %s", what),
             .note = "With 95% intervals. UAR is the share of utterances that are named rightly, "
                     "averaged over the classes. The strongest's interval allows for the choice.",
             .rows = BY_SYSTEM | BY_MODEL,
             TABLE_COLUMNS({.metric = METRIC_UAR, CELL_SPEAKERS}, {.metric = METRIC_CHANCE},
                           {.metric = METRIC_UAR}, {.metric = METRIC_UAR_STRONGEST}));

    start_extra_part(page, say(store, "Each %s against the strongest attackers", what));
    FOR_EACH(best, WHERE(own, .metric = METRIC_UAR_STRONGEST)) {
        show_confusion(page, say(store, "inferring %s %s", what, best->system),
                       say(store, "%s, by %s", best->system, best->model),
                       say(store, "%% of each true %s (row) given each label", what),
                       WHERE(page->sheets[SHEET_CONFUSION], SUBJECT(*best)));
        FOR_EACH(row, WHERE(results, SAME_CONDITION(best), .metric = METRIC_RECALL))
            if (is_part_of(row->group, whole))
                figures_append(store, &recalls, row);
    }
    TABULATE(page, recalls, .name = say(store, "inferring %s recall", what),
             .title = say(store, "Recall of each %s", what), .rows = BY_SYSTEM | BY_GROUP,
             .group_heading = "Class",
             TABLE_COLUMNS({.metric = METRIC_RECALL, CELL_SPEAKERS}, {.metric = METRIC_RECALL}));
}

void add_inference(struct page *page)
{
    struct figures results = WHERE(page->sheets[SHEET_RESULTS], .task = TASK_ATTRIBUTE);
    start_section(page, "inference");
    FOR_EACH(first, figures_distinct(WHERE(results, .metric = METRIC_UAR), BY_GROUP))
        add_attribute(page, results, first->group);
}
