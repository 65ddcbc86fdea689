#include "corpus/read/speakers.h"

#include "base/table.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <utf8proc.h>

#define SPEAKER_ID_COLUMN SPEAKER_COLUMN "|voxceleb1_id|voxceleb2_id|reader|id"

int attribute_index(const struct attributes *attributes, const char *name)
{
    char typed[256];
    snprintf(typed, sizeof typed, "%s", name);
    name = column_name(typed);
    for (size_t i = 0; i < attributes->count; i++)
        if (strcmp(attributes->names[i], name) == 0)
            return (int)i;
    return NO_ATTRIBUTE;
}

/* A cell, and what its spellings share: no letter case, one form of each letter, no full stop. */
struct spelling {
    const char **cell;
    char *key;
};

static vl_status find_key(struct spelling *spelling)
{
    spelling->key = (char *)utf8proc_NFKC_Casefold((const utf8proc_uint8_t *)*spelling->cell);
    if (!spelling->key)
        return FAIL(VL_ERROR_FORMAT, "the label '%.80s' is not UTF-8 text", *spelling->cell);
    size_t length = strlen(spelling->key);
    if (length > 1 && spelling->key[length - 1] == '.')
        spelling->key[length - 1] = '\0';
    return VL_OK;
}

static const char *usual_spelling(const char *name, struct spelling spelling)
{
    const char *value = *spelling.cell, *key = spelling.key;
    if (is_one_of(key, "n/a|#n/a|null|nan|unk|unknown|-|?") || strcmp(value, "NA") == 0)
        return "";
    if (strcmp(name, "sex") != 0)
        return value;
    if (is_one_of(key, "f|female|female_feminine|woman"))
        return "f";
    if (is_one_of(key, "m|male|male_masculine|man"))
        return "m";
    return strcmp(key, "do_not_wish_to_say") == 0 ? "" : value;
}

/* Among those of one key, the shortest comes first, and then lower case. */
static int compare_spellings(const void *a, const void *b)
{
    const struct spelling *x = a, *y = b;
    int order = strcmp(x->key, y->key);
    if (order != 0)
        return order;
    size_t x_length = strlen(*x->cell), y_length = strlen(*y->cell);
    return x_length != y_length ? (x_length > y_length) - (x_length < y_length)
                                : strcmp(*y->cell, *x->cell);
}

static vl_status unify_spellings(const char *name, struct spelling *spellings, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        TRY(find_key(&spellings[i]));
        *spellings[i].cell = usual_spelling(name, spellings[i]);
        if (!**spellings[i].cell)
            spellings[i].key[0] = '\0';
    }
    qsort(spellings, count, sizeof *spellings, compare_spellings);
    for (size_t i = 1; i < count; i++)
        if (strcmp(spellings[i - 1].key, spellings[i].key) == 0)
            *spellings[i].cell = *spellings[i - 1].cell;
    return VL_OK;
}

vl_status unify_values(const struct attributes *attributes, size_t count,
                       const char **(*values_of)(const void *items, size_t index),
                       const void *items)
{
    struct spelling *spellings = calloc(count + 1, sizeof *spellings);
    vl_status status = spellings ? VL_OK : FAIL_MEMORY();
    for (size_t attribute = 0; status == VL_OK && attribute < attributes->count; attribute++) {
        for (size_t i = 0; i < count; i++)
            spellings[i] = (struct spelling){.cell = &values_of(items, i)[attribute]};
        status = unify_spellings(attributes->names[attribute], spellings, count);
        for (size_t i = 0; i < count; i++)
            free(spellings[i].key);
    }
    free(spellings);
    return status;
}

static const char *loosen(const char *id)
{
    id += tolower((unsigned char)id[0]) == 'p' && isdigit((unsigned char)id[1]);
    while (id[0] == '0' && isdigit((unsigned char)id[1]))
        id++;
    return id;
}

static int compare_loose_ids(const void *a, const void *b)
{
    return strcasecmp(loosen(((const struct speaker *)a)->id),
                      loosen(((const struct speaker *)b)->id));
}

static int compare_ids(const void *a, const void *b)
{
    int order = compare_loose_ids(a, b);
    return order ? order : strcmp(((const struct speaker *)a)->id, ((const struct speaker *)b)->id);
}

static int compare_speakers(const void *a, const void *b)
{
    const struct speaker *x = a, *y = b;
    int order = compare_ids(a, b);
    return order ? order : (x->line > y->line) - (x->line < y->line);
}

const struct speaker *speakers_find(const struct speaker_table *table, const char *id)
{
    if (table->count == 0)
        return NULL;
    const struct speaker key = {.id = id}, *all = table->speakers;
    const struct speaker *found = bsearch(&key, all, table->count, sizeof key, compare_ids);
    if (found)
        return found;
    found = bsearch(&key, all, table->count, sizeof key, compare_loose_ids);
    if (!found || (found > all && compare_loose_ids(found - 1, &key) == 0) ||
        (found + 1 < all + table->count && compare_loose_ids(found + 1, &key) == 0))
        return NULL;
    return found;
}

/* A spk2X file as a table of the columns `speaker` and X. */
static vl_status read_kaldi_list(struct pool *pool, const char *path, const char *attribute,
                                 struct table *table)
{
    struct keyed_list list;
    TRY(keyed_list_read(pool, path, &list));
    char *name = pool_strndup(pool, attribute, strcspn(attribute, "."));
    const char **cells = POOL_NEW(pool, const char *, 2 * (list.count + 1));
    *table =
        (struct table){list.path, cells, 2, POOL_NEW(pool, struct row, list.count), list.count};
    if (!name || !cells || !table->rows)
        return VL_ERROR_MEMORY;
    cells[0] = "speaker";
    cells[1] = column_name(name);
    for (size_t i = 0; i < list.count; i++) {
        cells += 2;
        cells[0] = list.entries[i].key;
        cells[1] = list.entries[i].value;
        table->rows[i] = (struct row){cells, list.entries[i].line};
    }
    return VL_OK;
}

static vl_status take_rows(struct pool *pool, const struct table *source, int key,
                           struct speaker_table *table)
{
    int columns[MAX_COLUMNS];
    size_t width = 0;
    const char **names = POOL_NEW(pool, const char *, (size_t)source->column_count);
    table->speakers = POOL_NEW(pool, struct speaker, source->row_count);
    if (!names || !table->speakers)
        return VL_ERROR_MEMORY;
    for (int column = 0; column < source->column_count; column++) {
        const char *name = source->names[column];
        if (column != key && *name &&
            !is_one_of(name, UTTERANCE_COLUMN "|" PATH_COLUMN "|" TEXT_COLUMN)) {
            columns[width] = column;
            names[width++] = name;
        }
    }
    table->attributes = (struct attributes){names, width};

    for (const struct row *row = source->rows; row < source->rows + source->row_count; row++) {
        if (!*row->cells[key])
            return FAIL(VL_ERROR_FORMAT, "%s:%zu: the row names no speaker", source->path,
                        row->line);
        const char **values = POOL_NEW(pool, const char *, width);
        if (!values)
            return VL_ERROR_MEMORY;
        for (size_t i = 0; i < width; i++)
            values[i] = row->cells[columns[i]];
        table->speakers[table->count++] = (struct speaker){row->cells[key], values, row->line};
    }
    qsort(table->speakers, table->count, sizeof *table->speakers, compare_speakers);
    return VL_OK;
}

static const char **speaker_values(const void *speakers, size_t index)
{
    return ((const struct speaker *)speakers)[index].values;
}

/* Leaves one row for each speaker. A manifest has many, and a column of it that varies within a
 * speaker, such as the duration, is no attribute of speakers: it loses its name. */
static vl_status merge_rows(const char *path, bool is_manifest, struct speaker_table *table)
{
    size_t kept = 0;
    for (const struct speaker *row = table->speakers; row < table->speakers + table->count; row++) {
        if (kept == 0 || strcmp(table->speakers[kept - 1].id, row->id) != 0) {
            table->speakers[kept++] = *row;
            continue;
        }
        struct speaker *first = &table->speakers[kept - 1];
        for (size_t i = 0; i < table->attributes.count; i++) {
            const char *name = table->attributes.names[i];
            if (!*first->values[i])
                first->values[i] = row->values[i];
            if (!*row->values[i] || strcmp(first->values[i], row->values[i]) == 0)
                continue;
            if (!is_manifest || is_one_of(name, "sex|accent"))
                return FAIL(
                    VL_ERROR_FORMAT, "%s:%zu: speaker '%s' has %s '%s' here and '%s' from line %zu",
                    path, row->line, row->id, name, row->values[i], first->values[i], first->line);
            table->attributes.names[i] = "";
        }
    }
    table->count = kept;
    return VL_OK;
}

static void drop_unnamed_attributes(struct speaker_table *table)
{
    size_t kept = 0;
    for (size_t attribute = 0; attribute < table->attributes.count; attribute++) {
        if (!*table->attributes.names[attribute])
            continue;
        for (size_t i = 0; i < table->count; i++)
            table->speakers[i].values[kept] = table->speakers[i].values[attribute];
        table->attributes.names[kept++] = table->attributes.names[attribute];
    }
    table->attributes.count = kept;
}

vl_status speakers_read(struct pool *pool, const char *path, struct speaker_table *table)
{
    *table = (struct speaker_table){0};
    struct table source;
    const char *name = basename(path);
    if (strncmp(name, "spk2", 4) == 0 && !strcasestr(name, ".csv") && !strcasestr(name, ".tsv"))
        TRY(read_kaldi_list(pool, path, name + 4, &source));
    else
        TRY(table_read(pool, path, SPEAKER_ID_COLUMN, &source));
    int key = table_column(&source, SPEAKER_ID_COLUMN);
    int other_key = table_column(&source, PATH_COLUMN "|" UTTERANCE_COLUMN);
    if (key == NO_COLUMN)
        return FAIL(VL_ERROR_FORMAT, "%s: it needs a column named speaker", source.path);
    TRY(take_rows(pool, &source, key, table));
    TRY(unify_values(&table->attributes, table->count, speaker_values, table->speakers));
    TRY(merge_rows(source.path, other_key != NO_COLUMN && other_key != key, table));
    drop_unnamed_attributes(table);
    return VL_OK;
}
