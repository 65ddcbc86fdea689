#include "base/table.h"

#include "base/lines.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_TITLE_LINES = 100, MAX_HEADER_BYTES = 1 << 15 };
enum { MAX_CELL_LINES = 100, MAX_CELL_BYTES = 1 << 16 }; /* of a cell with line breaks */

/* The more of these a line has, the likelier it is the header and not a title. */
#define USUAL_COLUMNS                                                                              \
    UTTERANCE_COLUMN "|" SPEAKER_COLUMN "|" PATH_COLUMN "|" TEXT_COLUMN "|sex|accent|age|label"

struct text_line {
    char *text;
    size_t number;
};

struct reader {
    struct pool *pool;
    struct table *table;
    struct text_line *lines;
    size_t line_count, next;
    char separator;
    bool plain_quotes;
    char comment; /* what the header began with, if that marks comments */
};

bool is_one_of(const char *name, const char *names)
{
    size_t length = strlen(name);
    for (const char *end; *names; names = end + (*end == '|')) {
        end = strchrnul(names, '|');
        if ((size_t)(end - names) == length && memcmp(names, name, length) == 0)
            return true;
    }
    return false;
}

char *column_name(char *heading)
{
    heading = trim(heading + strspn(heading, ";#"));
    for (char *c = heading; *c; c++)
        *c = (char)(strchr(" -;=", *c) ? '_' : tolower((unsigned char)*c));
    if (strcmp(heading, "gender") == 0)
        memcpy(heading, "sex", sizeof "sex");
    if (strcmp(heading, "accents") == 0)
        memcpy(heading, "accent", sizeof "accent");
    return heading;
}

int table_column(const struct table *table, const char *names)
{
    for (const char *end; *names; names = end + (*end == '|')) {
        end = strchrnul(names, '|');
        size_t length = (size_t)(end - names);
        for (int column = 0; column < table->column_count; column++)
            if (strncmp(table->names[column], names, length) == 0 && !table->names[column][length])
                return column;
    }
    return NO_COLUMN;
}

/* ---- Text that stays text ---- */

/* Apostrophes before a formula count too, so that adding one can always be undone. */
static bool looks_like_formula(const char *text)
{
    text += strspn(text, "' ");
    return *text && strchr("=+-@\t\r", *text);
}

void write_field(FILE *stream, const char *text, char separator)
{
    /* Where the comma is the decimal sign, a spreadsheet splits CSV at semicolons. */
    bool quoted = strpbrk(text, separator == '\t' ? "\"\t\r\n" : "\",;\t\r\n") != NULL;
    fputs(quoted ? "\"" : "", stream);
    fputs(looks_like_formula(text) ? "'" : "", stream);
    for (; *text; text++) {
        if (*text == '"')
            fputc('"', stream);
        fputc(*text, stream);
    }
    fputs(quoted ? "\"" : "", stream);
}

char *unguard_field(char *field)
{
    size_t length = strlen(field);
    if (length >= 3 && strncmp(field, "=\"", 2) == 0 && field[length - 1] == '"') {
        field[length - 1] = '\0';
        return field + 2;
    }
    return field + (field[0] == '\'' && looks_like_formula(field));
}

/* ---- Finding the header ---- */

/* The number of known names in a line, or 0 if none is a key. */
static int header_score(const char *line, char separator, const char *keys)
{
    char copy[MAX_HEADER_BYTES], *cells[MAX_COLUMNS];
    if (strlen(line) >= sizeof copy || (separator != ' ' && !strchr(line, separator)))
        return 0;
    size_t count =
        split_fields(memcpy(copy, line, strlen(line) + 1), separator, cells, MAX_COLUMNS);
    int key_count = 0, score = 0;
    for (size_t i = 0; i < count && i < MAX_COLUMNS; i++) {
        const char *name = column_name(cells[i]);
        key_count += is_one_of(name, keys);
        score += is_one_of(name, keys) || is_one_of(name, USUAL_COLUMNS);
    }
    bool is_prose = separator == ' ' && count > 2 && score < 2;
    return key_count > 0 && !is_prose ? score : 0;
}

static bool find_header(struct reader *reader, const char *separators, const char *keys)
{
    int best = 0;
    for (size_t i = 0; i < reader->line_count && i < MAX_TITLE_LINES; i++) {
        for (const char *separator = separators; *separator; separator++) {
            int score = header_score(reader->lines[i].text, *separator, keys);
            if (score > best) {
                best = score;
                reader->next = i;
                reader->separator = *separator;
            }
        }
    }
    return best > 0;
}

static vl_status no_header(const struct table *table, const char *keys)
{
    char names[256];
    snprintf(names, sizeof names, "%s", keys);
    for (char *bar = names; (bar = strchr(bar, '|'));)
        *bar = ' ';
    return FAIL(VL_ERROR_FORMAT, "%s: no header row; it needs a column named one of: %s",
                table->path, names);
}

static vl_status read_header(struct reader *reader)
{
    struct table *table = reader->table;
    const struct text_line *line = &reader->lines[reader->next++];
    bool has_quotes = strchr(line->text, '"') != NULL;
    if (strchr(";#", line->text[0]) && line->text[0] != reader->separator)
        reader->comment = line->text[0];

    char *cells[MAX_COLUMNS];
    size_t count = split_fields(line->text, reader->separator, cells, MAX_COLUMNS);
    if (count > MAX_COLUMNS)
        return FAIL(VL_ERROR_LIMIT, "%s:%zu: more than the limit of %d columns", table->path,
                    line->number, MAX_COLUMNS);
    if (!(table->names = POOL_NEW(reader->pool, const char *, count)))
        return VL_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++) {
        const char *name = column_name(cells[i]);
        for (size_t earlier = 0; *name && earlier < i; earlier++)
            if (strcmp(name, table->names[earlier]) == 0)
                return FAIL(VL_ERROR_FORMAT, "%s:%zu: columns %zu and %zu both mean '%s'; keep one",
                            table->path, line->number, earlier + 1, i + 1, name);
        table->names[table->column_count++] = name;
    }

    /* Between spaces, only the last column can hold several words: VCTK has two that do. */
    if (reader->separator == ' ' && count > 1 && strcmp(table->names[count - 1], "comments") == 0)
        table->column_count--;
    if (reader->separator == ' ' && count == 1) /* a list, whose items may be quoted */
        reader->separator = '\t';
    bool is_common_voice = reader->separator == '\t' && table_column(table, "client_id") == 0;
    reader->plain_quotes =
        reader->separator == ' ' || (!has_quotes && (is_common_voice || reader->separator == '|'));
    return VL_OK;
}

/* ---- Rows ---- */

/* A quoted cell may hold line breaks, which become spaces. In TSV, a quote that is not closed
 * before the next tab is plain text. */
static vl_status join_lines(struct reader *reader, struct text_line *line)
{
    enum quoting quoting = line_quoting(line->text, reader->separator);
    if (quoting != QUOTES_OPEN)
        return VL_OK;
    bool is_tsv = reader->separator == '\t';
    char *text = line->text;
    size_t next = reader->next;
    for (; quoting == QUOTES_OPEN && next < reader->line_count; next++) {
        const char *more = reader->lines[next].text;
        if (next - reader->next == MAX_CELL_LINES || strlen(text) > MAX_CELL_BYTES ||
            (is_tsv && more[strcspn(more, "\"\t")] == '\t'))
            break;
        if (!(text = pool_printf(reader->pool, "%s %s", text, more)))
            return VL_ERROR_MEMORY;
        quoting = line_quoting(text, reader->separator);
    }
    if (quoting == QUOTES_SOUND) {
        line->text = text;
        reader->next = next;
    } else if (!is_tsv) {
        return FAIL(VL_ERROR_FORMAT,
                    "%s:%zu: a quote is never closed; put the whole cell in quotes, and double "
                    "those inside it",
                    reader->table->path, line->number);
    }
    return VL_OK;
}

static bool repeats_header(const struct table *table, const char **cells)
{
    for (int i = 0; i < table->column_count; i++) {
        char heading[256];
        snprintf(heading, sizeof heading, "%s", cells[i]);
        if (strcmp(column_name(heading), table->names[i]) != 0)
            return false;
    }
    return true;
}

static vl_status read_row(struct reader *reader)
{
    struct table *table = reader->table;
    struct text_line line = reader->lines[reader->next++];
    char separator = reader->separator, *fields[MAX_COLUMNS];
    if (line.text[0] == reader->comment ||
        (strncmp(line.text, "# ", 2) == 0 && (separator == ' ' || !strchr(line.text, separator))))
        return VL_OK;
    if (!reader->plain_quotes)
        TRY(join_lines(reader, &line));

    size_t columns = (size_t)table->column_count;
    size_t count = !reader->plain_quotes ? split_fields(line.text, separator, fields, columns)
                   : separator == '\t'   ? split_plain(line.text, separator, fields, MAX_COLUMNS)
                                         : split_plain(line.text, separator, fields, columns);
    if (count > columns)
        return FAIL(VL_ERROR_FORMAT,
                    "%s:%zu: %zu cells under a header of %zu; name the column, or quote the cell "
                    "that holds the separator",
                    table->path, line.number, count, columns);
    if (count == 0)
        return VL_OK;
    const char **cells = POOL_NEW(reader->pool, const char *, columns);
    if (!cells)
        return VL_ERROR_MEMORY;
    for (size_t i = 0; i < columns; i++)
        cells[i] = i < count ? unguard_field(fields[i]) : "";
    if (!repeats_header(table, cells))
        table->rows[table->row_count++] = (struct row){cells, line.number};
    return VL_OK;
}

static vl_status too_many_rows(const char *path)
{
    return FAIL(VL_ERROR_LIMIT, "%s: more than the limit of %d rows", path, MAX_LIST_ROWS);
}

/* A large file's rows are counted first, so that refusing it takes no memory. */
static vl_status check_row_count(const char *path)
{
    struct stat info;
    if (stat(path, &info) != 0 || info.st_size <= MAX_LIST_ROWS)
        return VL_OK;
    struct lines lines;
    TRY(lines_open(&lines, path));
    size_t count = 0;
    while (count <= MAX_LIST_ROWS && lines_next(&lines))
        count++;
    return lines_close(&lines, count > MAX_LIST_ROWS ? too_many_rows(path) : VL_OK);
}

static vl_status keep_line(struct reader *reader, const char *text, size_t number)
{
    if (reader->line_count == MAX_LIST_ROWS)
        return too_many_rows(reader->table->path);
    reader->lines =
        pool_grow(reader->pool, reader->lines, reader->line_count, sizeof *reader->lines);
    char *copy = pool_strdup(reader->pool, text);
    if (!reader->lines || !copy)
        return VL_ERROR_MEMORY;
    reader->lines[reader->line_count++] = (struct text_line){copy, number};
    return VL_OK;
}

static vl_status read_lines(struct reader *reader, const char *path)
{
    TRY(check_row_count(path));
    struct lines lines;
    TRY(lines_open(&lines, path));
    reader->table->path = pool_strdup(reader->pool, lines.path);
    vl_status status = reader->table->path ? VL_OK : VL_ERROR_MEMORY;
    for (char *line; status == VL_OK && (line = lines_next(&lines));)
        status = keep_line(reader, line, lines.number);
    return lines_close(&lines, status);
}

vl_status table_read(struct pool *pool, const char *path, const char *keys, struct table *table)
{
    *table = (struct table){0};
    struct reader reader = {.pool = pool, .table = table};
    TRY(read_lines(&reader, path));
    if (!find_header(&reader, "\t,;|", keys) && !find_header(&reader, " ", keys))
        return no_header(table, keys);
    TRY(read_header(&reader));
    if (!(table->rows = POOL_NEW(pool, struct row, reader.line_count - reader.next)))
        return VL_ERROR_MEMORY;
    while (reader.next < reader.line_count)
        TRY(read_row(&reader));
    return VL_OK;
}

/* ---- Keyed lists ---- */

static int compare_keys(const void *a, const void *b)
{
    return strcmp(((const struct entry *)a)->key, ((const struct entry *)b)->key);
}

static int compare_entries(const void *a, const void *b)
{
    const struct entry *x = a, *y = b;
    int order = compare_keys(a, b);
    return order ? order : (x->line > y->line) - (x->line < y->line);
}

static bool is_two_columns(const struct reader *reader)
{
    bool has_values = false;
    for (size_t i = 0; i < reader->line_count; i++) {
        const char *line = reader->lines[i].text, *tab = strchr(line, '\t');
        if (!tab || tab == line || strchr(tab + 1, '\t'))
            return false;
        has_values |= tab[1] != '\0';
    }
    return has_values;
}

vl_status keyed_list_read(struct pool *pool, const char *path, struct keyed_list *list)
{
    *list = (struct keyed_list){0};
    struct table names = {0};
    struct reader reader = {.pool = pool, .table = &names};
    TRY(read_lines(&reader, path));
    list->path = names.path;
    if (!(list->entries = POOL_NEW(pool, struct entry, reader.line_count)))
        return VL_ERROR_MEMORY;
    bool tabbed = is_two_columns(&reader);
    for (size_t i = 0; i < reader.line_count; i++) {
        char *rest = reader.lines[i].text;
        char *key = tabbed ? trim(strsep(&rest, "\t")) : take_word(&rest);
        list->entries[list->count++] = (struct entry){key, trim(rest), reader.lines[i].number};
    }
    qsort(list->entries, list->count, sizeof *list->entries, compare_entries);
    return VL_OK;
}

vl_status keyed_list_unique(const struct keyed_list *list)
{
    for (size_t i = 1; i < list->count; i++) {
        const struct entry *first = &list->entries[i - 1], *second = first + 1;
        if (strcmp(first->key, second->key) == 0 && strcmp(first->value, second->value) != 0)
            return FAIL(VL_ERROR_FORMAT, "%s:%zu: '%s' has another value on line %zu; keep one",
                        list->path, second->line, second->key, first->line);
    }
    return VL_OK;
}

const struct entry *keyed_list_find(const struct keyed_list *list, const char *key)
{
    if (list->count == 0)
        return NULL;
    return bsearch(&(struct entry){.key = key}, list->entries, list->count, sizeof *list->entries,
                   compare_keys);
}
