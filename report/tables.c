#include "report/tables.h"

#include "metrics/gaps.h"
#include "results/results.h"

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
static const char *footnote_mark(struct page *page, json_t *table, const char *status)
{
    static const char *const MEANINGS[][2] = {
        {STATUS_FEW_SPEAKERS, "5 to 9 speakers: read with care"},
        {STATUS_TOO_FEW_SPEAKERS, "under 5 speakers: no verdict"},
        {STATUS_NEAR_CHANCE, "this threshold rejects nearly every trial, so all groups look alike"},
        {STATUS_INVERTED, "above 50% by more than chance: an attacker can turn the scores round"}};
    if (!*status || same(status, STATUS_OK))
        return "";
    for (size_t i = 0; i < COUNT_OF(MEANINGS); i++)
        status = same(status, MEANINGS[i][0]) ? MEANINGS[i][1] : status;
    const json_t *notes = json_object_get(table, "footnotes");
    size_t n = 0;
    while (n < json_array_size(notes) &&
           !same(json_string_value(json_object_get(json_array_get(notes, n), "text")), status))
        n++;
    const char *mark = say(&page->store, "%c", 'a' + (int)(n % 26));
    if (n == json_array_size(notes))
        page_append(page, table, "footnotes", json_pack("{ss ss}", "mark", mark, "text", status));
    return mark;
}

static const char *format_number(struct page *page, enum cell_format format, const char *field)
{
    double value = number_in(field);
    if (isnan(value))
        return "–";
    switch (format) {
    case CELL_PERCENT:
        return percent(page, field);
    case CELL_POINTS:
        return fabs(value) < 0.0005 ? "0.0" : say(&page->store, "%+.1f", 100 * value);
    case CELL_DECIMAL:
        return say(&page->store, "%.*f", fabs(value) < 0.1 && value != 0 ? 3 : 2, value);
    case CELL_P:
        return value < 0.001 ? "<0.001" : say(&page->store, "%.3f", value);
    default:
        return say(&page->store, "%.0f", value);
    }
}

static json_t *add_result_cell(struct page *page, json_t *table, json_t *row,
                               enum cell_format format, const struct record *result)
{
    const char *field = format == CELL_P          ? result->p
                        : format == CELL_SPEAKERS ? result->speakers
                        : format == CELL_TRIALS   ? result->trials
                                                  : result->value;
    json_t *cell = add_cell(page, row, "cells", format_number(page, format, field), false);
    if (format == CELL_P)
        page_set(page, cell, "strong", json_boolean(number_in(field) < SIGNIFICANCE));
    if (field != result->value)
        return cell;
    page_set(page, cell, "mark", json_string(footnote_mark(page, table, result->status)));
    if (*result->low) {
        page_set(page, cell, "low", json_string(format_number(page, format, result->low)));
        page_set(page, cell, "high", json_string(format_number(page, format, result->high)));
    }
    const struct record *strongest = strongest_attack(page, result->system, result->task);
    bool headline = same(result->metric, "eer") && same(result->group, "all") &&
                    !is_original(result) && same(strongest->model, result->model) &&
                    same(attack_name(strongest), attack_name(result));
    page_set(page, cell, "strong", json_boolean(headline));
    return cell;
}

/* ---- Tables of results ---- */

/* The headings of the label columns, and a row's labels under them. Returns how many. */
static size_t list_labels(struct page *page, const struct table_plan *plan,
                          const struct record *row, const char *labels[MAX_LABELS][2])
{
    const struct record *by = &plan->rows;
    const char *all[MAX_LABELS][3] = {
        {by->system, "System", row->system},
        {by->versus, "Against", row->versus},
        {by->model, "Model", row->model},
        {by->attacker, same(row->task, "asr") ? "Training" : "Attacker", attack_name(row)},
        {by->group, plan->group_heading ? plan->group_heading : "Group",
         strstr(row->group, "=*") ? "pooled" : group_name(page, row->group, false)}};
    size_t count = 0;
    for (size_t i = 0; i < MAX_LABELS; i++)
        if (all[i][0]) {
            labels[count][0] = all[i][1];
            labels[count++][1] = all[i][2];
        }
    return count;
}

static const struct record *result_for(struct records results, const struct table_column *column)
{
    struct record pattern = column->pattern;
    pattern.metric = column->metric;
    return record_like(results, &pattern);
}

static void add_headings(struct page *page, json_t *table, const struct table_plan *plan,
                         const struct record *any)
{
    const char *labels[MAX_LABELS][2];
    size_t count = list_labels(page, plan, any, labels);
    json_t *upper = json_object();
    bool has_upper = false;
    for (size_t i = 0; i < count + plan->column_count; i++) {
        const struct table_column *column = i < count ? NULL : &plan->columns[i - count];
        add_cell(page, table, "headings", column ? column->heading : labels[i][0], !column);
        add_upper_heading(page, upper, column && column->above ? column->above : "", i + 1);
        has_upper |= column && column->above;
    }
    page_set(page, table, "upper", has_upper ? json_incref(upper) : json_null());
    json_decref(upper);
}

/* How many columns from this one are the scenarios of one model. */
static size_t count_scenarios(const struct table_plan *plan, size_t first)
{
    size_t end = first + 1;
    while (end < plan->column_count && plan->columns[end].pattern.scenario &&
           same(plan->columns[end].pattern.model, plan->columns[first].pattern.model))
        end++;
    return end - first;
}

static void add_result_row(struct page *page, json_t *table, const struct table_plan *plan,
                           struct records own)
{
    json_t *row = page_append(page, table, "rows", json_object());
    const char *labels[MAX_LABELS][2];
    for (size_t i = 0, count = list_labels(page, plan, own.items[0], labels); i < count; i++)
        add_cell(page, row, "cells", labels[i][1], true);
    for (size_t i = 0, span; i < plan->column_count; i += span) {
        /* Original speech has one result for all of a model's scenarios. */
        struct table_column column = plan->columns[i];
        bool shared = plan->rows.system && is_original(own.items[0]) && column.pattern.scenario;
        span = shared ? count_scenarios(plan, i) : 1;
        if (shared)
            column.pattern.scenario = column.pattern.attacker = NULL;
        json_t *cell = add_result_cell(page, table, row, column.format, result_for(own, &column));
        if (span > 1)
            page_set(page, cell, "span", json_integer((json_int_t)span));
    }
}

struct table_column *new_columns(struct page *page, size_t count)
{
    struct table_column *columns = POOL_NEW(&page->store.pool, struct table_column, count);
    page->store.failed |= !columns;
    return columns;
}

void tabulate(struct page *page, struct records results, const struct table_plan *plan)
{
    struct table_column *columns = new_columns(page, plan->column_count);
    struct table_plan filled = *plan;
    filled.columns = columns;
    filled.column_count = 0;
    for (size_t i = 0; columns && i < plan->column_count; i++)
        if (record_exists(result_for(results, &plan->columns[i])))
            columns[filled.column_count++] = plan->columns[i];
    if (filled.column_count == 0)
        return;

    json_t *table = empty_table(plan->title, plan->note);
    add_headings(page, table, &filled, results.items[0]);
    FOR_EACH(first, records_distinct(&page->store, results, &plan->rows)) {
        struct record key = record_key(first, &plan->rows);
        struct records own = records_like(&page->store, results, &key);
        bool has_result = false;
        for (size_t i = 0; i < filled.column_count; i++)
            has_result |= record_exists(record_like(own, LIKE(.metric = columns[i].metric)));
        if (has_result)
            add_result_row(page, table, &filled, own);
    }
    show_table(page, plan->name, table);
}
