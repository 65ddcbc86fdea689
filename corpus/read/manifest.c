/* Manifests: a table with a row for each utterance. Common Voice's and CommonAccent's are such, and
 * JSON and RTTM are made into one. */
#include "corpus/read/layouts.h"

#include "base/file.h"
#include "base/lines.h"
#include "base/table.h"
#include "corpus/read/records.h"
#include "corpus/read/sources.h"
#include "corpus/read/times.h"

#include <string.h>

struct manifest {
    struct corpus *corpus;
    const struct corpus_options *options;
    struct table table;
    struct timing timing;
    int id, path, command, speaker, text; /* columns */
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
    manifest->command = table_column(table, COMMAND_COLUMN);
    if (manifest->id == NO_COLUMN && manifest->path == NO_COLUMN)
        return FAIL(VL_ERROR_FORMAT, "%s: it needs a column named utt or path", table->path);

    const char *names[MAX_COLUMNS];
    struct attributes attributes = {names, 0};
    for (int column = 0; column < table->column_count; column++) {
        if (column == manifest->id || column == manifest->path || column == manifest->speaker ||
            column == manifest->text || column == manifest->command ||
            column == manifest->timing.start.index || column == manifest->timing.end.index ||
            !*table->names[column])
            continue;
        manifest->attributes[attributes.count] = column;
        names[attributes.count++] = table->names[column];
    }
    return corpus_widen(manifest->corpus, &attributes);
}

/* The toolkits write paths from their working directory, which is mostly above their JSON. */
static vl_status find_bases(struct manifest *manifest, enum manifest_format format)
{
    struct pool *pool = &manifest->corpus->pool;
    const char *path = manifest->corpus->name;
    int length = (int)(basename(path) - path);
    const char *bases[5] = {pool_strndup(pool, path, (size_t)length), ""};
    size_t count = format == MANIFEST_JSON ? COUNT_OF(bases) : 1 + (length > 0);
    for (int up = 1; (size_t)up + 1 < count; up++)
        bases[up + 1] = pool_printf(pool, "%.*s%.*s", length, path, 3 * up, "../../../");
    TRY(locator_start(&manifest->locator, pool, bases, count, manifest->options));
    manifest->locator.root_first = !manifest->options->is_system;
    return VL_OK;
}

/* Common Voice keeps its audio there. */
static vl_status try_clips_first(struct locator *locator)
{
    for (size_t i = 0, count = locator->base_count; i < count; i++) {
        const char *clips = pool_printf(locator->pool, "%sclips/", locator->bases[i]);
        if (!clips)
            return VL_ERROR_MEMORY;
        if (is_folder(clips) && locator->base_count < MAX_BASES) {
            locator->bases[locator->base_count++] = locator->bases[i];
            locator->bases[i] = clips;
        }
    }
    return VL_OK;
}

static const char *without_placeholder(const char *path)
{
    static const char *const placeholders[] = {"$data_root", "${data_root}", "{data_root}",
                                               "$data_folder", "{data_folder}"};
    for (size_t i = 0; i < COUNT_OF(placeholders); i++) {
        size_t length = strlen(placeholders[i]);
        if (strncmp(path, placeholders[i], length) == 0)
            return path + length + strspn(path + length, "/");
    }
    return path;
}

static vl_status set_typed_path(const struct manifest *manifest, struct utterance *utterance,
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
    return set_path(&manifest->locator, utterance, without_placeholder(typed));
}

static vl_status read_row(struct manifest *manifest, const struct row *row,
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
    const char *path = cell(row, manifest->path), *command = cell(row, manifest->command);
    if (*path)
        TRY(set_typed_path(manifest, utterance, path));
    else if (*command)
        TRY(set_command(&manifest->locator, corpus, utterance, utterance->id, command,
                        manifest->options->allow_pipes, problems));
    if (manifest->id == NO_COLUMN)
        utterance->id = utterance->place;

    if (!*utterance->id) {
        TRY(utterance_problem(corpus, utterance, problems, PROBLEM_ERROR, "the row has no %s",
                              manifest->id == NO_COLUMN ? "path" : "id"));
        corpus->count--;
        return VL_OK;
    }
    if (manifest->path != NO_COLUMN && !*path && !*command)
        return utterance_problem(corpus, utterance, problems, PROBLEM_ERROR, "'%s' has no path",
                                 utterance->id);
    return timing_apply(&manifest->timing, row, corpus, utterance, problems);
}

/* PLACE-CHANNEL-START-END, with the times in milliseconds, and without what it does not have. */
static vl_status name_part(struct pool *pool, struct utterance *utterance)
{
    struct segment part = utterance->segment;
    char channel[16] = "", times[64] = "";
    if (part.channel > 0)
        snprintf(channel, sizeof channel, "-%d", part.channel);
    if (has_times(part))
        snprintf(times, sizeof times, part.end > 0 ? "-%08.0f-%08.0f" : "-%08.0f",
                 1000 * part.start, 1000 * part.end);
    utterance->id = utterance->place = pool_printf(pool, "%s%s%s", utterance->id, channel, times);
    return utterance->id ? VL_OK : VL_ERROR_MEMORY;
}

/* Rows without ids are named after their files, and several parts of one after their times too. */
static vl_status name_rows(struct corpus *corpus, bool always_by_times)
{
    struct utterance **order = corpus_by_id(corpus);
    if (!order)
        return VL_ERROR_MEMORY;
    for (size_t first = 0, end; first < corpus->count; first = end) {
        for (end = first + 1; end < corpus->count && !strcmp(order[first]->id, order[end]->id);)
            end++;
        for (size_t i = first; (always_by_times || end - first > 1) && i < end; i++)
            TRY(name_part(&corpus->pool, order[i]));
    }
    return restore_extensions(corpus);
}

static vl_status read_table(struct manifest *manifest, enum manifest_format format,
                            struct problems *problems)
{
    struct corpus *corpus = manifest->corpus;
    struct table *table = &manifest->table;
    TRY(find_bases(manifest, format));
    if (format == MANIFEST_JSON)
        TRY(json_table_read(&corpus->pool, corpus->name, manifest->options, problems, table));
    else if (format == MANIFEST_RTTM)
        TRY(rttm_table_read(&manifest->locator, corpus->name, table));
    else
        TRY(table_read(&corpus->pool, corpus->name, UTTERANCE_COLUMN "|" PATH_COLUMN, table));
    if (table_column(table, "client_id") != NO_COLUMN)
        TRY(try_clips_first(&manifest->locator));
    if (!manifest->options->audio_only) {
        TRY(check_speaker_columns(table));
        TRY(warn_of_rivals(table, TEXT_COLUMN, problems));
    }
    TRY(warn_of_rivals(table, PATH_COLUMN, problems));
    TRY(timing_find(table, &manifest->timing, problems));
    return find_columns(manifest);
}

vl_status manifest_read(struct corpus *corpus, enum manifest_format format,
                        const struct corpus_options *options, struct problems *problems)
{
    struct manifest manifest = {.corpus = corpus, .options = options};
    vl_status status = read_table(&manifest, format, problems);
    for (size_t i = 0; status == VL_OK && i < manifest.table.row_count; i++)
        status = read_row(&manifest, &manifest.table.rows[i], problems);
    pool_free(&manifest.timing.files.pool);
    TRY(status);
    if (manifest.id == NO_COLUMN)
        TRY(name_rows(corpus, format == MANIFEST_RTTM));
    return corpus_settle(corpus, problems);
}
