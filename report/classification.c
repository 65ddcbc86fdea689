/* The section of a classification task, such as accent identification. */
#include "report/plots.h"
#include "report/tables.h"

/* The accent paper's Table 3 and its like: a system to a row, a class to a column. */
static void add_class_table(struct page *page, struct figures results, enum metric metric,
                            const char *title, const char *note)
{
    struct store *store = page->store;
    struct figures classes = figures_distinct(WHERE(results, .metric = metric), BY_GROUP);
    struct table_column *columns = STORE_NEW(store, struct table_column, classes.count + 1);
    const struct figure *any = results.items[0];
    size_t count = 0;
    if (!columns)
        return;
    if (metric == METRIC_RECALL)
        columns[count++] = (struct table_column){METRIC_WAR, .heading = "WAR"};
    FOR_EACH(class, classes)
        columns[count++] =
            (struct table_column){metric, .heading = group_name(page->store, class->group, false),
                                  .pattern.group = class->group};
    TABULATE(page, results,
             say(store, "%s %s %s", tasks[any->task].attribute, metrics[metric].name, any->model),
             say(store, "%s, by %s", title, any->model), note, BY_SYSTEM, .columns = columns,
             count);
}

static void add_classifier(struct page *page, const struct figure *classifier,
                           struct figures results)
{
    struct store *store = page->store;
    const char *model = classifier->model, *what = tasks[classifier->task].attribute;
    start_part(page, "", false);
    add_class_table(page, results, METRIC_RECALL, say(store, "Recall of each %s, %%", what),
                    say(store,
                        "With 95%% intervals. WAR is the share of all utterances whose %s is named "
                        "rightly. Lower hides more.",
                        what));
    TABULATE(
        page, WHERE(results, .group = &everyone), .name = say(store, "%s chance %s", what, model),
        .title = say(store, "Leakage or collapse, by %s", model),
        .note = "Chance is the WAR of the same predictions dealt out blindly. Mutual "
                "information above its floor, with a small p, is leakage even where the labels "
                "are wrong. A large share for one prediction is collapse.",
        .rows = BY_SYSTEM,
        TABLE_COLUMNS({.metric = METRIC_WAR, CELL_SPEAKERS},
                      {METRIC_WAR, CELL_TRIALS, .heading = "Utterances"}, {.metric = METRIC_WAR},
                      {.metric = METRIC_UAR}, {.metric = METRIC_CHANCE},
                      {METRIC_MAJORITY, .heading = say(store, "Largest %s, %%", what)},
                      {.metric = METRIC_TOP_PREDICTION_SHARE},
                      {METRIC_INFORMATION, .above = "Mutual information"},
                      {METRIC_INFORMATION_FLOOR, .above = "Mutual information"},
                      {METRIC_INFORMATION, CELL_P, .above = "Mutual information"}));

    start_part(page, page->is_brief ? "Confusion matrices" : "", page->is_brief);
    FOR_EACH(system, page->systems)
        show_confusion(page, say(store, "confusion %s %s", system->system, model),
                       say(store, "%s, by %s", system->system, model),
                       say(store, "%% of each true %s (row) given each label", what),
                       WHERE(page->sheets[SHEET_CONFUSION], .system = system->system,
                             .model = model, .task = classifier->task));

    start_part(page, say(store, "Recall beyond chance, precision and differences: %s", model),
               true);
    add_class_table(
        page, results, METRIC_RECALL_EXCESS,
        say(store, "Recall less the %s's share of all predictions, points", what),
        say(store,
            "Near 0, a high recall only means that the system makes everyone sound like that %s.",
            what));
    add_class_table(page, results, METRIC_PRECISION, "Precision, %", NULL);
    TABULATE(page, chief_differences(page, WHERE(results, .metric = METRIC_WAR_DIFFERENCE)),
             .name = say(store, "%s war differences %s", what, model),
             .title = "Paired differences in WAR, percentage points", .rows = BY_SYSTEM | BY_VERSUS,
             TABLE_COLUMNS({.metric = METRIC_WAR_DIFFERENCE},
                           {.metric = METRIC_WAR_DIFFERENCE, CELL_P}));
}

void add_classification(struct page *page, enum task task)
{
    const struct task_info *info = &tasks[task];
    struct figures cells = WHERE(page->sheets[SHEET_CONFUSION], .task = task);
    start_section(page, info->section);
    FOR_EACH(classifier, figures_distinct(cells, BY_MODEL)) {
        struct figures own =
            WHERE(page->sheets[SHEET_RESULTS], .model = classifier->model, .task = task);
        if (own.count > 0)
            add_classifier(page, classifier, own);
    }
    json_t *parts = json_object_get(json_object_get(page->view, info->section), "parts");
    if (parts)
        page_append(page, page->view, "classifications",
                    json_pack("{ss ss ss ss sO}", "id", info->section, "menu", info->menu,
                              "article", info->article, "attribute", info->attribute, "parts",
                              parts));
}
