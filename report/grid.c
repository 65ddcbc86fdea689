#include "report/grid.h"

#include "base/sizes.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

enum { NARROWEST = 40, WIDEST = 120, GAP = 2 };

/* COLUMNS, else the terminal's width. A file or a pipe gets the widest. */
static size_t line_width(FILE *stream)
{
    const char *given = getenv("COLUMNS");
    size_t width = given ? strtoul(given, NULL, 10) : 0;
    struct winsize window;
    if (width == 0 && ioctl(fileno(stream), TIOCGWINSZ, &window) == 0)
        width = window.ws_col;
    return width == 0 ? WIDEST : max_size(NARROWEST, min_size(width, WIDEST));
}

struct grid_cell {
    const char *row, *heading, *column;
    char text[48];
};

struct grid_column {
    const char *heading, *name;
    size_t width; /* with the gap before it */
    bool opens;   /* the first under its heading */
};

struct layout {
    const struct grid *grid;
    const char **rows;
    struct grid_column *columns;
    size_t row_count, column_count, label_width;
};

void grid_put(struct grid *grid, const char *row, const char *heading, const char *column,
              const char *format, ...)
{
    struct grid_cell cell = {row, heading, column, ""};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cell.text, sizeof cell.text, format, arguments);
    va_end(arguments);
    grid->failed |= POOL_APPEND(&grid->pool, grid->cells, grid->count, cell) != VL_OK;
}

void print_plain(FILE *stream, const char *text)
{
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        bool c1 = c[0] == 0xc2 && c[1] >= 0x80 && c[1] < 0xa0;
        fputc(*c < ' ' || *c == 0x7f || c1 ? '?' : *c, stream);
        c += c1;
    }
}

/* In characters of UTF-8. */
static size_t width_of(const char *text)
{
    size_t width = 0;
    for (; *text; text++)
        width += (*text & 0xc0) != 0x80;
    return width;
}

void print_wrapped(FILE *stream, const char *text)
{
    char word[MESSAGE_SIZE];
    size_t column = 0, limit = line_width(stream);
    for (size_t length; text && (length = strcspn(text += strspn(text, " "), " "));
         text += length) {
        snprintf(word, sizeof word, "%.*s", (int)length, text);
        bool fits = column + 1 + width_of(word) <= limit;
        fputs(column == 0 ? "" : fits ? " " : "\n  ", stream);
        column = (column == 0 ? 0 : fits ? column + 1 : 2) + width_of(word);
        print_plain(stream, word);
    }
    fputs(column ? "\n" : "", stream);
}

static void place_row(struct layout *layout, const char *row)
{
    for (size_t r = 0; r < layout->row_count; r++)
        if (strcmp(layout->rows[r], row) == 0)
            return;
    layout->rows[layout->row_count++] = row;
    layout->label_width = max_size(layout->label_width, width_of(row));
}

/* A new column goes after the last that has its heading. */
static void place_column(struct layout *layout, const struct grid_cell *cell)
{
    struct grid_column *columns = layout->columns;
    size_t at = layout->column_count, width = GAP + width_of(cell->text);
    bool opens = true;
    for (size_t c = 0; c < layout->column_count; c++) {
        if (strcmp(columns[c].heading, cell->heading) != 0)
            continue;
        if (strcmp(columns[c].name, cell->column) == 0) {
            columns[c].width = max_size(columns[c].width, width);
            return;
        }
        at = c + 1;
        opens = false;
    }
    memmove(columns + at + 1, columns + at, (layout->column_count++ - at) * sizeof *columns);
    columns[at] = (struct grid_column){cell->heading, cell->column,
                                       max_size(width, GAP + width_of(cell->column)), opens};
}

/* The width of the columns under the heading that opens at `first`; *end is the one after them. */
static size_t heading_width(const struct layout *layout, size_t first, size_t *end)
{
    size_t width = layout->columns[first].width;
    for (*end = first + 1; *end < layout->column_count && !layout->columns[*end].opens; ++*end)
        width += layout->columns[*end].width;
    return width;
}

static void print_right(FILE *stream, const char *text, size_t width)
{
    fprintf(stream, "%*s", (int)(width - width_of(text)), "");
    print_plain(stream, text);
}

static const char *text_at(const struct layout *layout, const char *row,
                           const struct grid_column *column)
{
    const struct grid *grid = layout->grid;
    for (const struct grid_cell *cell = grid->cells; cell < grid->cells + grid->count; cell++)
        if (strcmp(cell->row, row) == 0 && strcmp(cell->heading, column->heading) == 0 &&
            strcmp(cell->column, column->name) == 0)
            return cell->text;
    return "";
}

static void print_columns(const struct layout *layout, FILE *stream, size_t first, size_t end)
{
    const struct grid_column *columns = layout->columns;
    bool has_names = false;
    print_right(stream, "", layout->label_width);
    for (size_t c = first, next; c < end; c = next)
        print_right(stream, columns[c].heading, heading_width(layout, c, &next));
    fputc('\n', stream);
    for (size_t c = first; c < end; c++)
        has_names |= columns[c].name[0] != '\0';
    if (has_names) {
        print_right(stream, "", layout->label_width);
        for (size_t c = first; c < end; c++)
            print_right(stream, columns[c].name, columns[c].width);
        fputc('\n', stream);
    }
    for (size_t r = 0; r < layout->row_count; r++) {
        print_plain(stream, layout->rows[r]);
        print_right(stream, "", layout->label_width - width_of(layout->rows[r]));
        for (size_t c = first; c < end; c++)
            print_right(stream, text_at(layout, layout->rows[r], &columns[c]), columns[c].width);
        fputc('\n', stream);
    }
}

static void print_layout(struct layout *layout, FILE *stream)
{
    size_t first = 0, line = layout->label_width, limit = line_width(stream);
    for (size_t c = 0, next; c < layout->column_count; c = next) {
        size_t width = heading_width(layout, c, &next);
        size_t wanted =
            max_size(width + (next - c > 1), GAP + width_of(layout->columns[c].heading));
        layout->columns[c].width += wanted - width;
        if (line + wanted > limit && c > first) {
            print_columns(layout, stream, first, c);
            first = c;
            line = layout->label_width;
        }
        line += wanted;
    }
    print_columns(layout, stream, first, layout->column_count);
}

vl_status grid_print(struct grid *grid, FILE *stream, const char *title, const char *legend)
{
    struct layout layout = {.grid = grid,
                            .rows = POOL_NEW(&grid->pool, const char *, grid->count),
                            .columns = POOL_NEW(&grid->pool, struct grid_column, grid->count)};
    bool failed = grid->failed || !layout.rows || !layout.columns;
    if (!failed && grid->count > 0) {
        for (size_t i = 0; i < grid->count; i++) {
            place_row(&layout, grid->cells[i].row);
            place_column(&layout, &grid->cells[i]);
        }
        fprintf(stream, "%s\n", title);
        print_layout(&layout, stream);
        fprintf(stream, "%s%s\n", legend ? legend : "", legend ? "\n" : "");
    }
    pool_free(&grid->pool);
    *grid = (struct grid){0};
    return failed ? FAIL_MEMORY() : VL_OK;
}
