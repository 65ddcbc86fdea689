/* Accent identification. */
#include "report/plots.h"
#include "report/tables.h"

/* The accent paper's Table 3 and its like: a system to a row, an accent to a column. */
static void add_accent_table(struct page *page, struct records results, struct table_plan plan,
                             const char *metric, enum cell_format format)
{
    struct records accents =
        records_distinct(&page->store, records_like(&page->store, results, LIKE(.metric = metric)),
                         LIKE(.group = ""));
    struct table_column *columns = new_columns(page, accents.count + 1);
    if (!columns)
        return;
    if (same(metric, "recall"))
        columns[plan.column_count++] = (struct table_column){"WAR", .metric = "war"};
    FOR_EACH(accent, accents)
        columns[plan.column_count++] = (struct table_column){
            group_name(page, accent->group, false), metric, format, NULL, {.group = accent->group}};
    plan.name = say(&page->store, "accent %s %s", metric, results.items[0]->model);
    plan.title = say(&page->store, "%s, by %s", plan.title, results.items[0]->model);
    plan.rows.system = "";
    plan.columns = columns;
    tabulate(page, results, &plan);
}

static void add_classifier(struct page *page, const char *model, struct records results)
{
    struct store *store = &page->store;
    start_part(page, "identification", "", false);
    add_accent_table(
        page, results,
        (struct table_plan){.title = "Recall of each accent, %",
                            .note = "With 95% intervals. WAR is the share of all utterances whose "
                                    "accent is named rightly. Lower hides more."},
        "recall", CELL_PERCENT);
    tabulate(
        page, records_like(store, results, LIKE(.group = "all")),
        &(struct table_plan){
            .name = say(store, "accent chance %s", model),
            .title = say(store, "Leakage or collapse, by %s", model),
            .note = "Chance is the WAR of the same predictions dealt out blindly. Mutual "
                    "information above its floor, with a small p, is leakage even where the labels "
                    "are wrong. A large share for one prediction is collapse.",
            .rows = {.system = ""},
            TABLE_COLUMNS(
                {"Speakers", "war", .format = CELL_SPEAKERS},
                {"Utterances", "war", .format = CELL_TRIALS}, {"WAR, %", .metric = "war"},
                {"UAR, %", .metric = "uar"}, {"Chance, %", .metric = "chance"},
                {"Largest accent, %", .metric = "majority"},
                {"Commonest prediction, %", .metric = "top_prediction_share"},
                {"bits", "mutual_information", CELL_DECIMAL, .above = "Mutual information"},
                {"floor", "mutual_information_floor", CELL_DECIMAL, .above = "Mutual information"},
                {"p", "mutual_information", CELL_P, .above = "Mutual information"})});

    start_part(page, "identification", "", false);
    FOR_EACH(system, page->systems)
        show_confusion(
            page, say(store, "confusion %s %s", system->system, model),
            say(store, "%s, by %s", system->system, model),
            "% of each true accent (row) given each label",
            records_like(store, page->confusion, LIKE(.system = system->system, .model = model)));

    start_part(page, "identification",
               say(store, "Recall beyond chance, precision and differences: %s", model), true);
    add_accent_table(
        page, results,
        (struct table_plan){.title = "Recall less the accent's share of all predictions, points",
                            .note = "Near 0, a high recall only means that the system makes "
                                    "everyone sound like that accent."},
        "recall_excess", CELL_POINTS);
    add_accent_table(page, results, (struct table_plan){.title = "Precision, %"}, "precision",
                     CELL_PERCENT);
    tabulate(
        page, records_like(store, results, LIKE(.metric = "war_difference")),
        &(struct table_plan){.name = say(store, "accent war differences %s", model),
                             .title = "Paired differences in WAR, percentage points",
                             .rows = {.system = "", .versus = ""},
                             TABLE_COLUMNS({"Difference", "war_difference", .format = CELL_POINTS},
                                           {"p", "war_difference", .format = CELL_P})});
}

void add_accent_identification(struct page *page)
{
    struct records results = records_like(&page->store, page->results, LIKE(.task = "accent-id"));
    FOR_EACH(classifier, records_distinct(&page->store, page->confusion, LIKE(.model = ""))) {
        struct records own = records_like(&page->store, results, LIKE(.model = classifier->model));
        if (own.count > 0)
            add_classifier(page, classifier->model, own);
    }
}
