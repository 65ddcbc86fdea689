/* Tables of results, for the page and for LaTeX. */
#ifndef REPORT_TABLES_H
#define REPORT_TABLES_H

#include "report/page.h"

/* What a column shows of a result. */
enum cell { CELL_VALUE /* with its interval, if it has one */, CELL_P, CELL_SPEAKERS, CELL_TRIALS };

struct table_column {
    enum metric metric;
    enum cell cell;
    const char *heading;   /* NULL for the metric's, or the cell's */
    const char *above;     /* a heading shared with its neighbours, or NULL */
    struct figure pattern; /* what else its results must match */
};

struct table_plan {
    const char *name, *title, *note;
    unsigned rows; /* the fields that tell rows apart; each is a column of labels */
    const char *group_heading;
    const struct table_column *columns;
    size_t column_count;
};

#define TABLE_COLUMNS(...)                                                                         \
    .columns = (const struct table_column[]){__VA_ARGS__},                                         \
    .column_count = COUNT_OF(((const struct table_column[]){__VA_ARGS__}))

/* Rows and columns with no result are left out, and so is a table with none. */
void tabulate(struct page *page, struct figures results, const struct table_plan *plan);

#define TABULATE(page, results, ...) tabulate(page, results, &(struct table_plan){__VA_ARGS__})

/* ---- A table made by hand, for show_table. The lists end in NULL. ---- */

/* The first `labels` columns hold text, and the others figures. */
json_t *new_table(struct page *page, const char *title, const char *note, size_t labels,
                  const char *const *headings);
void add_table_row(struct page *page, json_t *table, const char *const *cells);

#define TEXTS(...) ((const char *const[]){__VA_ARGS__, NULL})

#endif
