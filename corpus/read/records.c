#include "corpus/read/records.h"

#include "base/lines.h"

#include <stdlib.h>
#include <string.h>

/* ---- Making a table ---- */

vl_status maker_start(struct table_maker *maker, struct pool *pool, const char *path,
                      struct table *table)
{
    *maker = (struct table_maker){.pool = pool, .table = table};
    *table = (struct table){.path = path, .names = POOL_NEW(pool, const char *, MAX_RECORD_KEYS)};
    return table->names ? VL_OK : VL_ERROR_MEMORY;
}

vl_status maker_set(struct table_maker *maker, const char *name, const char *text)
{
    struct table *table = maker->table;
    int column = 0;
    while (column < table->column_count && strcmp(table->names[column], name) != 0)
        column++;
    if (column == MAX_RECORD_KEYS)
        return FAIL(VL_ERROR_LIMIT, "more than the limit of %d different keys", MAX_RECORD_KEYS);
    if (column == table->column_count &&
        !(table->names[table->column_count++] = pool_strdup(maker->pool, name)))
        return VL_ERROR_MEMORY;

    char *copy = pool_strdup(maker->pool, text);
    if (!copy)
        return VL_ERROR_MEMORY;
    for (char *c = copy; (c = strpbrk(c, "\r\n"));) /* as in a table's cell */
        *c = ' ';
    copy = trim(copy);
    const char *earlier = maker->cells[column];
    if (earlier && *earlier && *copy && strcmp(earlier, copy) != 0)
        return FAIL(VL_ERROR_FORMAT, "two keys mean '%s', and give '%s' and '%s'; keep one", name,
                    earlier, copy);
    maker->cells[column] = earlier && *earlier ? earlier : copy;
    return VL_OK;
}

vl_status maker_set_number(struct table_maker *maker, const char *name, double number)
{
    char text[32];
    snprintf(text, sizeof text, "%.15g", number);
    return maker_set(maker, name, text);
}

vl_status maker_set_json(struct table_maker *maker, const char *name, const json_t *value)
{
    char digits[32];
    snprintf(digits, sizeof digits, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    return json_is_string(value)    ? maker_set(maker, name, json_string_value(value))
           : json_is_integer(value) ? maker_set(maker, name, digits)
           : json_is_real(value)    ? maker_set_number(maker, name, json_real_value(value))
           : json_is_boolean(value) ? maker_set(maker, name, json_is_true(value) ? "true" : "false")
                                    : VL_OK;
}

/* A row's cells for today's columns, from the `count` that it has. NULL if memory runs out. */
static const char **fill_row(const struct table_maker *maker, const char *const *cells, int count)
{
    const char **row = POOL_NEW(maker->pool, const char *, (size_t)maker->table->column_count);
    for (int i = 0; row && i < maker->table->column_count; i++)
        row[i] = i < count && cells[i] ? cells[i] : "";
    return row;
}

vl_status maker_end_row(struct table_maker *maker, size_t line)
{
    struct table *table = maker->table;
    size_t count = table->row_count;
    if (count == MAX_LIST_ROWS)
        return FAIL(VL_ERROR_LIMIT, "more than the limit of %d rows", MAX_LIST_ROWS);
    const char **cells = fill_row(maker, maker->cells, table->column_count);
    if (!cells)
        return VL_ERROR_MEMORY;
    memset((void *)maker->cells, 0, sizeof maker->cells);
    TRY(POOL_APPEND(maker->pool, maker->widths, count, table->column_count));
    return POOL_APPEND(maker->pool, table->rows, table->row_count, (struct row){cells, line});
}

vl_status maker_finish(struct table_maker *maker)
{
    struct table *table = maker->table;
    for (size_t i = 0; i < table->row_count; i++)
        if (maker->widths[i] < table->column_count &&
            !(table->rows[i].cells = fill_row(maker, table->rows[i].cells, maker->widths[i])))
            return VL_ERROR_MEMORY;
    return table->row_count ? VL_OK : FAIL(VL_ERROR_FORMAT, "%s: it lists no audio", table->path);
}

/* ---- Reading JSON a value at a time ---- */

/* jansson parses. This only finds where each outermost value ends, so that JSON Lines of any length
 * need little memory, and on which line each record begins, which jansson does not keep. */
struct scanner {
    struct lines lines;
    char *text;
    size_t size, room;
    size_t line, first_line;
    struct pool pool;
    size_t *inner_lines, inner_count; /* of the objects just inside the value */
};

static vl_status keep_byte(struct scanner *scanner, char byte)
{
    if (scanner->size == MAX_JSON_VALUE_BYTES)
        return FAIL(VL_ERROR_LIMIT,
                    "%s:%zu: a JSON value is longer than the limit of %d bytes; use JSON Lines",
                    scanner->lines.path, scanner->first_line, MAX_JSON_VALUE_BYTES);
    if (scanner->size == scanner->room) {
        char *grown = realloc(scanner->text, scanner->room = 2 * scanner->room + 4096);
        if (!grown)
            return FAIL_MEMORY();
        scanner->text = grown;
    }
    scanner->text[scanner->size++] = byte;
    return VL_OK;
}

/* Leaves the size at 0 at the end of the file. */
static vl_status scan_value(struct scanner *scanner)
{
    static const char between[] = " \t\r\n\xef\xbb\xbf"; /* with a byte-order mark */
    bool in_string = false, escaped = false;
    pool_free(&scanner->pool);
    scanner->inner_lines = NULL;
    scanner->size = scanner->inner_count = 0;
    for (int depth = 0, byte; (byte = lines_byte(&scanner->lines)) != EOF;) {
        scanner->line += byte == '\n';
        if (depth == 0 && memchr(between, byte, sizeof between - 1))
            continue;
        if (depth == 0 && byte != '{' && byte != '[')
            return FAIL(VL_ERROR_FORMAT, "%s:%zu: not JSON in UTF-8: expected a record's '{'",
                        scanner->lines.path, scanner->line);
        scanner->first_line = depth == 0 ? scanner->line : scanner->first_line;
        TRY(keep_byte(scanner, (char)byte));
        if (in_string && byte == '\n') /* its quote is missing, as jansson will say */
            return VL_OK;
        if (!in_string && byte == '{' && depth == 1)
            TRY(POOL_APPEND(&scanner->pool, scanner->inner_lines, scanner->inner_count,
                            scanner->line));
        depth += in_string ? 0 : (byte == '{' || byte == '[') - (byte == '}' || byte == ']');
        in_string ^= byte == '"' && !escaped;
        escaped = in_string && byte == '\\' && !escaped;
        if (depth == 0)
            return VL_OK;
    }
    return scanner->lines.status;
}

static vl_status use_record(const struct scanner *scanner, record_user *use, void *user,
                            json_t *record, const char *key, size_t line)
{
    vl_status status = use(user, record, key, line);
    return status == VL_OK ? VL_OK
                           : FAIL(status, "%s:%zu: %s", scanner->lines.path, line, vl_last_error());
}

static vl_status use_value(const struct scanner *scanner, json_t *value, record_user *use,
                           void *user)
{
    if (json_is_array(value) && json_array_size(value) != scanner->inner_count)
        return FAIL(VL_ERROR_FORMAT, "%s:%zu: an item of the array is not a record in braces",
                    scanner->lines.path, scanner->first_line);
    if (json_is_object(value) && json_object_size(value) != scanner->inner_count)
        return use_record(scanner, use, user, value, NULL, scanner->first_line);
    void *member = json_object_iter(value);
    for (size_t i = 0; i < scanner->inner_count; i++) {
        json_t *record = member ? json_object_iter_value(member) : json_array_get(value, i);
        TRY(use_record(scanner, use, user, record, json_object_iter_key(member),
                       scanner->inner_lines[i]));
        member = json_object_iter_next(value, member);
    }
    return VL_OK;
}

static vl_status read_values(struct scanner *scanner, record_user *use, void *user)
{
    for (;;) {
        TRY(scan_value(scanner));
        if (scanner->size == 0)
            return VL_OK;
        json_error_t error;
        json_t *value = json_loadb(scanner->text, scanner->size, JSON_REJECT_DUPLICATES, &error);
        if (!value)
            return FAIL(VL_ERROR_FORMAT, "%s:%zu: not valid JSON: %s", scanner->lines.path,
                        scanner->first_line + (size_t)(error.line > 0 ? error.line - 1 : 0),
                        error.text);
        vl_status status = use_value(scanner, value, use, user);
        json_decref(value);
        TRY(status);
    }
}

vl_status json_records_read(const char *path, record_user *use, void *user)
{
    struct scanner scanner = {.line = 1};
    TRY(lines_open(&scanner.lines, path));
    vl_status status = read_values(&scanner, use, user);
    free(scanner.text);
    pool_free(&scanner.pool);
    return lines_close(&scanner.lines, status);
}
