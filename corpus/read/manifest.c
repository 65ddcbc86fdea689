/* Manifests: a table with a row for each utterance. Common Voice's and CommonAccent's are such. */
#include "corpus/read/layouts.h"

#include "base/file.h"
#include "base/lines.h"
#include "base/table.h"
#include "corpus/read/locate.h"

#include <string.h>

struct manifest {
    struct corpus *corpus;
    struct table table;
    int id, path, speaker, text, start, end; /* columns */
    int attributes[MAX_COLUMNS];
    struct locator locator;
};

static const char *cell(const struct row *row, int column)
{
    return column == NO_COLUMN ? "" : row->cells[column];
}

static bool ends_with(const char *text, const char *end)
{
    size_t length = strlen(text), end_length = strlen(end);
    return length >= end_length && strcasecmp(text + length - end_length, end) == 0;
}

/* A second column with one of `names` goes unused. That is no loss where it only repeats the end
 * of the first, as a file's name does its path. */
static vl_status warn_of_rivals(const struct table *table, const char *names,
                                struct problems *problems)
{
    int chosen = table_column(table, names);
    for (int other = 0; other < table->column_count; other++) {
        if (other == chosen || !is_one_of(table->names[other], names))
            continue;
        const struct row *row = table->rows, *end = row + table->row_count;
        while (row < end && ends_with(row->cells[chosen], row->cells[other]))
            row++;
        if (row < end)
            TRY(problems_add(problems, PROBLEM_WARNING,
                             "%s:%zu: the columns %s and %s differ, and %s is the one used",
                             table->path, row->line, table->names[chosen], table->names[other],
                             table->names[chosen]));
    }
    return VL_OK;
}

static vl_status find_columns(struct manifest *manifest)
{
    const struct table *table = &manifest->table;
    manifest->id = table_column(table, UTTERANCE_COLUMN);
    manifest->path = table_column(table, PATH_COLUMN);
    manifest->speaker = table_column(table, SPEAKER_COLUMN);
    manifest->text = table_column(table, TEXT_COLUMN);
    manifest->start = table_column(table, "start");
    manifest->end = table_column(table, "end");
    if (manifest->id == NO_COLUMN && manifest->path == NO_COLUMN)
        return FAIL(VL_ERROR_FORMAT, "%s: it needs a column named utt or path", table->path);
    if ((manifest->start == NO_COLUMN) != (manifest->end == NO_COLUMN))
        return FAIL(VL_ERROR_FORMAT, "%s: segments need both `start` and `end`, in seconds",
                    table->path);

    const char *names[MAX_COLUMNS];
    struct attributes attributes = {names, 0};
    for (int column = 0; column < table->column_count; column++) {
        if (column == manifest->id || column == manifest->path || column == manifest->speaker ||
            column == manifest->text || column == manifest->start || column == manifest->end ||
            !*table->names[column])
            continue;
        manifest->attributes[attributes.count] = column;
        names[attributes.count++] = table->names[column];
    }
    return corpus_widen(manifest->corpus, &attributes);
}

static vl_status find_bases(struct manifest *manifest, const struct corpus_options *options)
{
    struct pool *pool = &manifest->corpus->pool;
    const char *path = manifest->corpus->name;
    const char *folder = pool_strndup(pool, path, (size_t)(basename(path) - path));
    struct locator *locator = &manifest->locator;
    TRY(locator_start(locator, pool, &folder, 1, options));
    locator->root_first = !options->is_system;
    if (table_column(&manifest->table, "client_id") == NO_COLUMN)
        return VL_OK;
    for (size_t i = 0, count = locator->base_count; i < count; i++) { /* Common Voice */
        const char *clips = pool_printf(pool, "%sclips/", locator->bases[i]);
        if (!clips)
            return VL_ERROR_MEMORY;
        if (is_folder(clips)) {
            locator->bases[locator->base_count++] = locator->bases[i];
            locator->bases[i] = clips;
        }
    }
    return VL_OK;
}

static const char *without_placeholder(const char *path)
{
    static const char *const placeholders[] = {"$data_root", "${data_root}", "{data_root}"};
    for (size_t i = 0; i < COUNT_OF(placeholders); i++) {
        size_t length = strlen(placeholders[i]);
        if (strncmp(path, placeholders[i], length) == 0)
            return path + length + strspn(path + length, "/");
    }
    return path;
}

static vl_status set_path(const struct manifest *manifest, struct utterance *utterance,
                          const char *typed)
{
    struct pool *pool = &manifest->corpus->pool;
    if (strchr(typed, '\\')) { /* written on Windows */
        char *copy = pool_strdup(pool, typed);
        if (!(typed = copy))
            return VL_ERROR_MEMORY;
        while ((copy = strchr(copy, '\\')))
            *copy = '/';
    }
    typed = without_placeholder(typed);
    utterance->path = locate(&manifest->locator, typed);
    typed = without_ascent(typed);
    utterance->place = pool_strndup(pool, typed, (size_t)(path_extension(typed) - typed));
    return utterance->path && utterance->place ? VL_OK : VL_ERROR_MEMORY;
}

static vl_status read_row(const struct manifest *manifest, const struct row *row,
                          struct problems *problems)
{
    struct corpus *corpus = manifest->corpus;
    struct utterance *utterance = corpus_append(corpus, cell(row, manifest->id));
    if (!utterance)
        return VL_ERROR_MEMORY;
    utterance->list = manifest->table.path;
    utterance->line = row->line;
    utterance->speaker = cell(row, manifest->speaker);
    utterance->text = cell(row, manifest->text);
    for (size_t i = 0; i < corpus->attributes.count; i++)
        utterance->values[i] = row->cells[manifest->attributes[i]];
    if (*cell(row, manifest->path))
        TRY(set_path(manifest, utterance, cell(row, manifest->path)));
    if (manifest->id == NO_COLUMN)
        utterance->id = utterance->place;

    if (!*utterance->id) {
        TRY(utterance_problem(corpus, utterance, problems, PROBLEM_ERROR, "the row has no %s",
                              manifest->id == NO_COLUMN ? "path" : "id"));
        corpus->count--;
        return VL_OK;
    }
    if (manifest->path != NO_COLUMN && !utterance->path)
        return utterance_problem(corpus, utterance, problems, PROBLEM_ERROR, "'%s' has no path",
                                 utterance->id);
    const char *start = cell(row, manifest->start), *end = cell(row, manifest->end);
    return *start || *end ? set_segment(corpus, utterance, start, end, problems) : VL_OK;
}

vl_status manifest_read(struct corpus *corpus, const struct corpus_options *options,
                        struct problems *problems)
{
    struct manifest manifest = {.corpus = corpus};
    TRY(table_read(&corpus->pool, corpus->name, UTTERANCE_COLUMN "|" PATH_COLUMN, &manifest.table));
    TRY(find_columns(&manifest));
    TRY(find_bases(&manifest, options));
    if (!options->audio_only) {
        TRY(check_speaker_columns(&manifest.table));
        TRY(warn_of_rivals(&manifest.table, TEXT_COLUMN, problems));
    }
    TRY(warn_of_rivals(&manifest.table, PATH_COLUMN, problems));
    for (size_t i = 0; i < manifest.table.row_count; i++)
        TRY(read_row(&manifest, &manifest.table.rows[i], problems));
    if (manifest.id == NO_COLUMN)
        TRY(restore_extensions(corpus));
    return corpus_settle(corpus, problems);
}
