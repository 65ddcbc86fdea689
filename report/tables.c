#include "report/tables.h"

#include "metrics/gaps.h"

enum { MAX_LABELS = 5 };

/* ---- The view ---- */

static json_t *empty_table(const char *title, const char *note)
{
    return json_pack("{ss ss s[]}", "title", title, "note", note ? note : "", "rows");
}

static json_t *add_cell(struct page *page, json_t *row, const char *key, const char *text,
                        bool label)
{
    bool first = !json_object_get(row, key);
    return page_append(page, row, key,
                       json_pack("{ss sb sb}", "text", text, "label", label, "first", first));
}

json_t *new_table(struct page *page, const char *title, const char *note, size_t labels,
                  const char *const *headings)
{
    json_t *table = empty_table(title, note);
    for (size_t i = 0; headings[i]; i++)
        add_cell(page, table, "headings", headings[i], i < labels);
    return table;
}

void add_table_row(struct page *page, json_t *table, const char *const *cells)
{
    json_t *row = page_append(page, table, "rows", json_object());
    for (size_t i = 0; cells[i]; i++) {
        const json_t *heading = json_array_get(json_object_get(table, "headings"), i);
        add_cell(page, row, "cells", cells[i], json_is_true(json_object_get(heading, "label")));
    }
}

/* Adds a column to the upper line of headings, joining it to the last if they share theirs. */
static void add_upper_heading(struct page *page, json_t *upper, const char *text, size_t column)
{
    json_t *spans = json_object_get(upper, "spans");
    json_t *span = json_array_get(spans, json_array_size(spans) - 1);
    if (!span || !same(json_string_value(json_object_get(span, "text")), text)) {
        span = add_cell(page, upper, "spans", text, false);
        page_set(page, span, "from", json_integer((json_int_t)column));
    }
    json_int_t from = json_integer_value(json_object_get(span, "from"));
    page_set(page, span, "to", json_integer((json_int_t)column));
    page_set(page, span, "span", json_integer((json_int_t)column - from + 1));
}

/* ---- Cells ---- */

/* Each status but "ok" is a footnote, lettered in order of appearance. */
static const char *footnote_mark(struct page *page, json_t *table, const struct figure *result)
{
    const char *status =
        result->reason ? status_text(page->store, result) : statuses[result->status].meaning;
    if (!status)
        return "";
    const json_t *notes = json_object_get(table, "footnotes");
    size_t n = 0;
    while (n < json_array_size(notes) &&
           !same(json_string_value(json_object_get(json_array_get(notes, n), "text")), status))
        n++;
    const char *mark = say(page->store, "%c", 'a' + (int)(n % 26));
    if (n == json_array_size(notes))
        page_append(page, table, "footnotes", json_pack("{ss ss}", "mark", mark, "text", status));
    return mark;
}

static const char *format_number(struct page *page, enum unit unit, double value)
{
    if (isnan(value))
        return "–";
    switch (unit) {
    case UNIT_RATE:
        return percent(page->store, value);
    case UNIT_POINTS:
        return fabs(value) < 0.0005 ? "0.0" : say(page->store, "%+.1f", 100 * value);
    case UNIT_NUMBER:
        return say(page->store, "%.*f", fabs(value) < 0.1 && value != 0 ? 3 : 2, value);
    default:
        return say(page->store, "%.0f", value);
    }
}

static const char *cell_text(struct page *page, enum cell cell, const struct figure *result)
{
    if (cell == CELL_VALUE)
        return format_number(page, metrics[result->metric].unit, result->value);
    if (cell == CELL_P)
        return isnan(result->p)    ? "–"
               : result->p < 0.001 ? "<0.001"
                                   : say(page->store, "%.3f", result->p);
    size_t count = cell == CELL_SPEAKERS ? result->speakers : result->trials;
    return count ? say(page->store, "%zu", count) : "–";
}

static json_t *add_result_cell(struct page *page, json_t *table, json_t *row, enum cell shown,
                               const struct figure *result)
{
    json_t *cell = add_cell(page, row, "cells", cell_text(page, shown, result), false);
    if (shown == CELL_P)
        page_set(page, cell, "strong", json_boolean(result->p < SIGNIFICANCE));
    if (shown != CELL_VALUE)
        return cell;
    page_set(page, cell, "mark", json_string(footnote_mark(page, table, result)));
    if (!isnan(result->low)) {
        enum unit unit = metrics[result->metric].unit;
        page_set(page, cell, "low", json_string(format_number(page, unit, result->low)));
        page_set(page, cell, "high", json_string(format_number(page, unit, result->high)));
    }
    bool headline = result->metric == METRIC_EER && result->group == &everyone &&
                    !is_original(result) &&
                    ANY(page->overall, SAME_CONDITION(result), .metric = METRIC_EER_STRONGEST);
    page_set(page, cell, "strong", json_boolean(headline));
    return cell;
}

/* ---- Tables of results ---- */

/* The headings of the label columns, and a row's labels under them. Returns how many. */
static size_t list_labels(struct page *page, const struct table_plan *plan,
                          const struct figure *row, const char *labels[MAX_LABELS][2])
{
    const char *all[MAX_LABELS][2] = {
        /* in the order of BY_SYSTEM to BY_GROUP */
        {"System", row->system},
        {"Against", row->versus},
        {"Model", row->model},
        {row->task == TASK_ASR ? "Training" : "Attacker", attack_name(row)},
        {plan->group_heading ? plan->group_heading : "Group",
         group_name(page->store, row->group, false)}};
    size_t count = 0;
    for (size_t i = 0; i < MAX_LABELS; i++)
        if (plan->rows & 1U << i)
            memcpy((void *)labels[count++], (void *)all[i], sizeof all[i]);
    return count;
}

static const struct figure *result_for(struct figures results, const struct table_column *column)
{
    struct figure pattern = column->pattern;
    pattern.metric = column->metric;
    return figure_like(results, &pattern);
}

static const char *heading_of(const struct table_column *column)
{
    const char *usual[] = {metrics[column->metric].heading, "p", "Speakers", "Trials"};
    return column->heading ? column->heading : usual[column->cell];
}

static void add_headings(struct page *page, json_t *table, const struct table_plan *plan,
                         const struct figure *any)
{
    const char *labels[MAX_LABELS][2];
    size_t count = list_labels(page, plan, any, labels);
    json_t *upper = json_object();
    bool has_upper = false;
    for (size_t i = 0; i < count + plan->column_count; i++) {
        const struct table_column *column = i < count ? NULL : &plan->columns[i - count];
        add_cell(page, table, "headings", column ? heading_of(column) : labels[i][0], !column);
        add_upper_heading(page, upper, column && column->above ? column->above : "", i + 1);
        has_upper |= column && column->above;
    }
    page_set(page, table, "upper", has_upper ? json_incref(upper) : json_null());
    json_decref(upper);
}

/* How many columns from this one are the scenarios of one model and attacker. */
static size_t count_scenarios(const struct table_plan *plan, size_t first)
{
    size_t end = first + 1;
    while (end < plan->column_count &&
           plan->columns[end].pattern.attacker == plan->columns[first].pattern.attacker &&
           same(plan->columns[end].pattern.model, plan->columns[first].pattern.model))
        end++;
    return end - first;
}

static void add_result_row(struct page *page, json_t *table, const struct table_plan *plan,
                           struct figures own)
{
    json_t *row = page_append(page, table, "rows", json_object());
    const char *labels[MAX_LABELS][2];
    for (size_t i = 0, count = list_labels(page, plan, own.items[0], labels); i < count; i++)
        add_cell(page, row, "cells", labels[i][1], true);
    for (size_t i = 0, span; i < plan->column_count; i += span) {
        /* Original speech has one result for all of an attacker's scenarios. */
        struct table_column column = plan->columns[i];
        bool shared =
            (plan->rows & BY_SYSTEM) && is_original(own.items[0]) && column.pattern.scenario;
        span = shared ? count_scenarios(plan, i) : 1;
        if (shared)
            column.pattern.scenario = NO_SCENARIO;
        json_t *cell = add_result_cell(page, table, row, column.cell, result_for(own, &column));
        if (span > 1)
            page_set(page, cell, "span", json_integer((json_int_t)span));
    }
}

void tabulate(struct page *page, struct figures results, const struct table_plan *plan)
{
    struct table_column *columns = STORE_NEW(page->store, struct table_column, plan->column_count);
    struct table_plan filled = *plan;
    filled.columns = columns;
    filled.column_count = 0;
    for (size_t i = 0; columns && i < plan->column_count; i++)
        if (result_for(results, &plan->columns[i]) != &no_figure)
            columns[filled.column_count++] = plan->columns[i];
    if (filled.column_count == 0)
        return;

    json_t *table = empty_table(plan->title, plan->note);
    add_headings(page, table, &filled, results.items[0]);
    FOR_EACH(first, figures_distinct(results, plan->rows)) {
        struct figure key = figure_key(first, plan->rows);
        struct figures own = figures_like(results, &key);
        bool has_result = false;
        for (size_t i = 0; i < filled.column_count; i++)
            has_result |= ANY(own, .metric = columns[i].metric);
        if (has_result)
            add_result_row(page, table, &filled, own);
    }
    show_table(page, plan->name, table);
}
