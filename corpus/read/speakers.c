#include "corpus/read/speakers.h"

#include "base/names.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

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

vl_status unify_values(struct pool *pool, const struct attributes *attributes, size_t count,
                       const char **(*values_of)(const void *items, size_t index),
                       const void *items)
{
    const char ***cells = (const char ***)calloc(count + 1, sizeof *cells);
    vl_status status = cells ? VL_OK : FAIL_MEMORY();
    for (size_t attribute = 0; status == VL_OK && attribute < attributes->count; attribute++) {
        for (size_t i = 0; i < count; i++)
            cells[i] = &values_of(items, i)[attribute];
        status = unify_attribute(pool, attributes->names[attribute], cells, count);
    }
    free((void *)cells);
    return status;
}

/* ---- Finding a speaker ---- */

static int compare_loose_ids(const void *a, const void *b)
{
    return strcmp(((const struct speaker *)a)->keys.loose, ((const struct speaker *)b)->keys.loose);
}

static int compare_ids(const void *a, const void *b)
{
    const struct speaker *x = a, *y = b;
    int order = compare_loose_ids(a, b);
    return order ? order : strcmp(x->keys.strict, y->keys.strict);
}

static int compare_speakers(const void *a, const void *b)
{
    const struct speaker *x = a, *y = b;
    int order = compare_ids(a, b);
    return order ? order : (x->line > y->line) - (x->line < y->line);
}

static const struct speaker *find_by_keys(const struct speaker_table *table,
                                          struct speaker_keys keys)
{
    if (table->count == 0 || !keys.strict)
        return NULL;
    const struct speaker key = {.keys = keys}, *all = table->speakers;
    const struct speaker *found = bsearch(&key, all, table->count, sizeof key, compare_ids);
    if (found)
        return found;
    found = bsearch(&key, all, table->count, sizeof key, compare_loose_ids);
    if (!found || (found > all && compare_loose_ids(found - 1, &key) == 0) ||
        (found + 1 < all + table->count && compare_loose_ids(found + 1, &key) == 0))
        return NULL;
    return found;
}

/* TIMIT's folders put the sex before the id that its table gives: FCJF0 is CJF0. */
static const struct speaker *find_in_timit(const struct speaker_table *table, struct pool *scratch,
                                           const char *id)
{
    if (fnmatch("[fm][a-z][a-z][a-z][0-9]", id, FNM_CASEFOLD) != 0)
        return NULL;
    const struct speaker *found = find_by_keys(table, speaker_keys(scratch, id + 1));
    int sex = attribute_index(&table->attributes, "sex");
    const char *listed = found && sex != NO_ATTRIBUTE ? found->values[sex] : "";
    return !*listed || *listed == tolower((unsigned char)*id) ? found : NULL;
}

const struct speaker *speakers_find(const struct speaker_table *table, const char *id)
{
    struct pool scratch = {0};
    const struct speaker *found = find_by_keys(table, speaker_keys(&scratch, id));
    found = found ? found : find_in_timit(table, &scratch, id);
    pool_free(&scratch);
    return found;
}

/* ---- The speaker column ---- */

/* The first row in which two columns part ways: one has a value seen before, and the other not the
 * one seen with it. NULL if they are two names for the same people. */
static vl_status find_parting(const struct table *table, const int columns[2],
                              const struct row **parting)
{
    struct names seen[2] = {0};
    vl_status status = VL_OK;
    *parting = NULL;
    for (size_t i = 0; status == VL_OK && !*parting && i < table->row_count; i++) {
        const char **cells = table->rows[i].cells;
        uint32_t numbers[2] = {0};
        if (!*cells[columns[0]] || !*cells[columns[1]])
            continue;
        for (int side = 0; status == VL_OK && side < 2; side++) {
            const char *key = speaker_keys(&seen[side].pool, cells[columns[side]]).strict;
            status = key ? names_add(&seen[side], key, &numbers[side]) : VL_ERROR_MEMORY;
        }
        *parting = numbers[0] != numbers[1] ? &table->rows[i] : NULL;
    }
    pool_free(&seen[0].pool);
    pool_free(&seen[1].pool);
    return status;
}

vl_status check_speaker_columns(const struct table *table)
{
    int chosen = table_column(table, SPEAKER_COLUMN);
    for (int other = 0; other < table->column_count; other++) {
        const struct row *row = NULL;
        if (other != chosen && is_one_of(table->names[other], SPEAKER_COLUMN))
            TRY(find_parting(table, (int[]){chosen, other}, &row));
        if (row)
            return FAIL(VL_ERROR_FORMAT,
                        "%s:%zu: the columns %s and %s both mean the speaker, but divide the rows "
                        "differently; rename the one that is not the person",
                        table->path, row->line, table->names[chosen], table->names[other]);
    }
    return VL_OK;
}

/* ---- Reading a table ---- */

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
        const char **values = POOL_NEW(pool, const char *, width);
        if (!values)
            return VL_ERROR_MEMORY;
        for (size_t i = 0; i < width; i++)
            values[i] = row->cells[columns[i]];
        table->speakers[table->count++] =
            (struct speaker){.id = row->cells[key], .values = values, .line = row->line};
    }
    return VL_OK;
}

static vl_status sort_rows(struct pool *pool, const char *path, struct speaker_table *table)
{
    const char ***ids = POOL_NEW(pool, const char **, table->count);
    if (!ids)
        return VL_ERROR_MEMORY;
    for (size_t i = 0; i < table->count; i++)
        ids[i] = &table->speakers[i].id;
    struct speaker_spellings found;
    TRY(unify_speakers(ids, table->count, &found));
    for (struct speaker *row = table->speakers; row < table->speakers + table->count; row++) {
        if (!*row->id && found.unknown)
            return FAIL(VL_ERROR_FORMAT, "%s:%zu: the row names no speaker; '%s' means none", path,
                        row->line, found.unknown);
        if (!*row->id)
            return FAIL(VL_ERROR_FORMAT, "%s:%zu: the row names no speaker", path, row->line);
        row->keys = speaker_keys(pool, row->id);
        if (!row->keys.strict)
            return VL_ERROR_MEMORY;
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
    TRY(check_speaker_columns(&source));
    TRY(take_rows(pool, &source, key, table));
    TRY(sort_rows(pool, source.path, table));
    TRY(unify_values(pool, &table->attributes, table->count, speaker_values, table->speakers));
    TRY(merge_rows(source.path, other_key != NO_COLUMN && other_key != key, table));
    drop_unnamed_attributes(table);
    return VL_OK;
}
