/* Tables of results, for the page and for LaTeX. */
#ifndef REPORT_TABLES_H
#define REPORT_TABLES_H

#include "report/page.h"

/* What a column shows of a result. */
enum cell_format {
    CELL_PERCENT, /* the value, with its interval if it has one */
    CELL_POINTS,  /* the same with a sign, for a difference of rates */
    CELL_DECIMAL,
    CELL_COUNT,
    CELL_P,
    CELL_SPEAKERS,
    CELL_TRIALS
};

struct table_column {
    const char *heading, *metric;
    enum cell_format format;
    const char *above;     /* a heading shared with its neighbours, or NULL */
    struct record pattern; /* what else its results must match */
};

struct table_plan {
    const char *name, *title, *note;
    struct record rows; /* sets the fields that tell rows apart; each is a column of labels */
    const char *group_heading;
    const struct table_column *columns;
    size_t column_count;
};

#define TABLE_COLUMNS(...)                                                                         \
    .columns = (const struct table_column[]){__VA_ARGS__},                                         \
    .column_count = COUNT_OF(((const struct table_column[]){__VA_ARGS__}))
#define BY_ATTACK .model = "", .scenario = "", .attacker = ""

/* Rows and columns with no result are left out, and so is a table with none. */
void tabulate(struct page *page, struct records results, const struct table_plan *plan);

/* Room for columns that depend on the results. NULL once memory has run out. */
struct table_column *new_columns(struct page *page, size_t count);

/* ---- A table made by hand, for show_table. The lists end in NULL. ---- */

/* The first `labels` columns hold text, and the others figures. */
json_t *new_table(struct page *page, const char *title, const char *note, size_t labels,
                  const char *const *headings);
void add_table_row(struct page *page, json_t *table, const char *const *cells);

#define TEXTS(...) ((const char *const[]){__VA_ARGS__, NULL})

#endif
