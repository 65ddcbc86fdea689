/* A table for a terminal, filled cell by cell. Rows and columns appear as they are first named. */
#ifndef REPORT_GRID_H
#define REPORT_GRID_H

#include "base/pool.h"

#include <stdbool.h>
#include <stdio.h>

/* A zeroed grid is empty. It borrows the names. */
struct grid {
    struct pool pool;
    struct grid_cell *cells;
    size_t count;
    bool failed; /* memory ran out */
};

/* A column has a heading and, unless `column` is "", a sub-heading. */
PRINTF_LIKE(5)
void grid_put(struct grid *grid, const char *row, const char *heading, const char *column,
              const char *format, ...);

/* Prints a grid that has cells, between its title and its legend, and empties it. Columns that do
 * not fit the line go on below. `legend` may be NULL. */
vl_status grid_print(struct grid *grid, FILE *stream, const char *title, const char *legend);

/* Prints users' text with '?' for each control character, which could drive the terminal. */
void print_plain(FILE *stream, const char *text);

/* The same as a paragraph, whose later lines are indented. "" prints nothing. */
void print_wrapped(FILE *stream, const char *text);

#endif
