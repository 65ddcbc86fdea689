#include "report/records.h"

#include "base/lines.h"
#include "base/table.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#define EMPTY(name) "",
static const struct record NO_RECORD = {FIELDS(EMPTY)};

#define DESCRIBE(name) {#name, offsetof(struct record, name)},
static const struct {
    const char *name;
    size_t offset;
} COLUMNS[] = {FIELDS(DESCRIBE)};

static const char *get_field(const struct record *record, size_t field)
{
    return *(const char *const *)((const char *)record + COLUMNS[field].offset);
}

static void set_field(struct record *record, size_t field, const char *text)
{
    *(const char **)((char *)record + COLUMNS[field].offset) = text;
}

const char *say(struct store *store, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *printed;
    int length = vasprintf(&printed, format, arguments);
    va_end(arguments);
    const char *text = length < 0 ? NULL : pool_strdup(&store->pool, printed);
    if (length >= 0)
        free(printed);
    store->failed |= !text;
    return text ? text : "";
}

/* Keeps a NULL behind the last item, for FOR_EACH. */
static void append(struct store *store, struct records *records, const struct record *row)
{
    const struct record **items = records->items;
    if (!items)
        items = pool_grow(&store->pool, NULL, 0, sizeof(void *));
    if (items)
        items = pool_grow(&store->pool, items, records->count + 1, sizeof(void *));
    store->failed |= !items;
    if (items) {
        items[records->count++] = row;
        records->items = items;
    }
}

vl_status records_read(struct store *store, const char *path, struct records *records)
{
    struct table table;
    TRY(table_read(&store->pool, path, "system", &table));
    struct record *rows = POOL_NEW(&store->pool, struct record, table.row_count);
    if (!rows)
        return VL_ERROR_MEMORY;
    int columns[COUNT_OF(COLUMNS)];
    for (size_t field = 0; field < COUNT_OF(COLUMNS); field++)
        columns[field] = table_column(&table, COLUMNS[field].name);

    *records = (struct records){0};
    for (size_t i = 0; i < table.row_count; i++) {
        for (size_t field = 0; field < COUNT_OF(COLUMNS); field++)
            set_field(&rows[i], field,
                      columns[field] == NO_COLUMN ? "" : table.rows[i].cells[columns[field]]);
        append(store, records, &rows[i]);
    }
    return VL_OK;
}

static bool matches(const struct record *row, const struct record *pattern)
{
    for (size_t field = 0; field < COUNT_OF(COLUMNS); field++) {
        const char *wanted = get_field(pattern, field);
        if (wanted && strcmp(get_field(row, field), wanted) != 0)
            return false;
    }
    return true;
}

struct records records_like(struct store *store, struct records from, const struct record *pattern)
{
    struct records found = {0};
    FOR_EACH(row, from)
        if (matches(row, pattern))
            append(store, &found, row);
    return found;
}

struct records records_distinct(struct store *store, struct records from,
                                const struct record *fields)
{
    struct records found = {0};
    FOR_EACH(row, from) {
        struct record key = record_key(row, fields);
        bool as_last =
            found.count > 0 && matches(found.items[found.count - 1], &key); /* a short cut */
        if (!as_last && !record_exists(record_like(found, &key)))
            append(store, &found, row);
    }
    return found;
}

const struct record *record_like(struct records from, const struct record *pattern)
{
    FOR_EACH(row, from)
        if (matches(row, pattern))
            return row;
    return &NO_RECORD;
}

bool record_exists(const struct record *row)
{
    return row != &NO_RECORD;
}

struct record record_key(const struct record *row, const struct record *fields)
{
    struct record key = {0};
    for (size_t field = 0; field < COUNT_OF(COLUMNS); field++)
        if (get_field(fields, field))
            set_field(&key, field, get_field(row, field));
    return key;
}

double number_in(const char *field)
{
    double number;
    return parse_number(field, &number) ? number : NAN;
}
