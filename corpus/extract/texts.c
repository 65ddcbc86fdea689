#include "corpus/extract/texts.h"

#include "base/lines.h"
#include "base/names.h"
#include "base/table.h"
#include "corpus/extract/ids.h"
#include "corpus/extract/text_reader.h"

#include <string.h>

enum { TOO_GOOD = 50 }; /* transcripts without one wrong letter */

struct listed_line {
    char *text;
    size_t number;
};

/* A file with no header. */
struct listing {
    struct listed_line *lines;
    size_t count;
    char separator;
};

static vl_status keep_line(struct pool *pool, const struct lines *lines, const char *text,
                           struct listing *listing)
{
    if (listing->count == MAX_LIST_ROWS)
        return FAIL(VL_ERROR_LIMIT, "%s: more than the limit of %d rows", lines->path,
                    MAX_LIST_ROWS);
    struct listed_line line = {pool_strdup(pool, text), lines->number};
    return line.text ? POOL_APPEND(pool, listing->lines, listing->count, line) : VL_ERROR_MEMORY;
}

/* Takes no more than the first `most` lines. */
static vl_status read_lines(const struct text_reader *reader, size_t most, struct listing *listing)
{
    struct lines lines;
    *listing = (struct listing){0};
    TRY(lines_open(&lines, reader->path));
    vl_status status = VL_OK;
    for (char *line; status == VL_OK && listing->count < most && (line = lines_next(&lines));)
        status = keep_line(reader->pool, &lines, line, listing);
    return lines_close(&lines, status);
}

/* What follows the id in most of the sample. */
static vl_status find_separator(const struct text_reader *reader, char *separator)
{
    static const char SEPARATORS[] = " \t,;|";
    size_t votes[sizeof SEPARATORS] = {0}, best = 0;
    for (size_t i = 0; i < reader->sample_count; i++) {
        const char *line = reader->sample[i] + strspn(reader->sample[i], " ");
        const char *word = pool_strndup(reader->pool, line, strcspn(line, " "));
        if (!word)
            return VL_ERROR_MEMORY;
        const char *found = strchr(line, '\t')                  ? "\t"
                            : corpus_find(reader->corpus, word) ? strchr(line, ' ')
                                                                : strpbrk(line, SEPARATORS);
        if (found)
            votes[strchr(SEPARATORS, *found) - SEPARATORS]++;
    }
    for (size_t i = 1; SEPARATORS[i]; i++)
        best = votes[i] > votes[best] ? i : best;
    *separator = SEPARATORS[best];
    return VL_OK;
}

static bool is_score(const char *text)
{
    return is_measure(text) || is_one_of(text, "0|1");
}

/* Returns how many columns the line has, but for the scores that may follow a label. */
static size_t split_line(enum text_kind kind, char separator, char *line, const char **id,
                         const char **value)
{
    if (separator == ' ' || !strchr(line, separator)) {
        *id = take_word(&line);
        *value = trim(line);
        return 2;
    }
    char *cells[MAX_COLUMNS];
    size_t count = split_fields(line, separator, cells, MAX_COLUMNS);
    *id = count > 0 ? unguard_field(cells[0]) : "";
    *value = count > 1 ? unguard_field(cells[1]) : "";
    while (kind == TEXT_LABEL && count > 2 && count <= MAX_COLUMNS && is_score(cells[count - 1]))
        count--;
    return count;
}

static const char *last_word(const char *text)
{
    const char *word = text + strlen(text);
    while (word > text && !strchr(" \t", word[-1]))
        word--;
    return word;
}

/* The values of the corpus's attributes are the first `count` names. */
struct known_labels {
    struct names names;
    size_t count;
};

static vl_status is_known(struct known_labels *known, const char *label, bool *found)
{
    uint32_t number;
    TRY(names_add(&known->names, label, &number));
    *found = number < known->count;
    return VL_OK;
}

/* The 1 of "Region 1" is no score, but that of "irish 1" is, beside "welsh 0.8". */
static vl_status drop_score(struct pool *pool, struct known_labels *known, bool all_scored,
                            const char **label)
{
    const char *word = last_word(*label);
    if (word == *label || !is_score(word))
        return VL_OK;
    char *bare = pool_strndup(pool, *label, (size_t)(word - *label));
    if (!bare)
        return VL_ERROR_MEMORY;
    bool whole_is_known, bare_is_known;
    TRY(is_known(known, *label, &whole_is_known));
    TRY(is_known(known, trim(bare), &bare_is_known));
    if (!whole_is_known && (bare_is_known || all_scored || is_measure(word)))
        *label = bare;
    return VL_OK;
}

static vl_status drop_scores(const struct text_reader *reader, struct known_labels *known)
{
    const struct corpus *corpus = reader->corpus;
    const struct texts *texts = reader->texts;
    for (size_t i = 0; i < corpus->count; i++)
        for (size_t a = 0; a < corpus->attributes.count; a++)
            TRY(names_add(&known->names, corpus->utterances[i].values[a], &(uint32_t){0}));
    known->count = known->names.count;

    bool all_scored = true, any_measure = false;
    for (size_t i = 0; i < texts->count; i++) {
        all_scored &= !is_matched(texts->rows[i]) || is_score(last_word(texts->values[i]));
        any_measure |= is_measure(last_word(texts->values[i]));
    }
    for (size_t i = 0; i < texts->count; i++)
        TRY(drop_score(reader->pool, known, all_scored && any_measure, &texts->values[i]));
    return VL_OK;
}

/* A time before the words, or a confidence after them, would count as an inserted word. */
static vl_status refuse_measures(const struct text_reader *reader)
{
    const struct texts *texts = reader->texts;
    size_t matched = 0, measured = 0, example = 0;
    for (size_t i = 0; i < texts->count; i++) {
        if (!is_matched(texts->rows[i]))
            continue;
        char first[64];
        const char *text = texts->values[i];
        snprintf(first, sizeof first, "%.*s", (int)strcspn(text, " \t"), text);
        const char *said = reader->corpus->utterances[texts->rows[i]].text;
        matched++;
        if ((is_measure(first) || is_measure(last_word(text))) && !strpbrk(said, "0123456789") &&
            measured++ == 0)
            example = i;
    }
    if (measured < 2 || 10 * measured < 9 * matched)
        return VL_OK;
    return FAIL(VL_ERROR_FORMAT,
                "%s:%zu: the lines seem to hold a column of times or scores beside the words; "
                "remove it, or separate the columns with tabs under a header",
                reader->path, texts->lines[example]);
}

static vl_status read_listing(const struct text_reader *reader)
{
    struct texts *texts = reader->texts;
    struct listing listing;
    TRY(read_lines(reader, SIZE_MAX, &listing));
    TRY(find_separator(reader, &listing.separator));
    TRY(texts_make_room(reader, listing.count));
    size_t *columns = POOL_NEW(reader->pool, size_t, listing.count);
    if (!columns)
        return VL_ERROR_MEMORY;
    for (size_t i = 0; i < listing.count; i++, texts->count++) {
        char *line = listing.lines[i].text;
        texts->lines[i] = listing.lines[i].number;
        if (!strchr(" \t", listing.separator) &&
            line_quoting(line, listing.separator) == QUOTES_OPEN)
            return FAIL(VL_ERROR_FORMAT, "%s:%zu: a cell of several lines needs a header above it",
                        reader->path, texts->lines[i]);
        columns[i] =
            split_line(reader->kind, listing.separator, line, &texts->ids[i], &texts->values[i]);
    }
    TRY(match_utterances(texts->ids, texts->count, reader->corpus, texts->rows));
    for (size_t i = 0; i < texts->count; i++)
        if (is_matched(texts->rows[i]) && columns[i] > 2)
            return FAIL(VL_ERROR_FORMAT,
                        "%s:%zu: %zu columns, and no header that names the model's output; add "
                        "one with `id` and `prediction`, or quote a cell that holds the separator",
                        reader->path, texts->lines[i], columns[i]);

    if (listing.separator != ' ')
        return VL_OK;
    if (reader->kind == TEXT_TRANSCRIPT)
        return refuse_measures(reader);
    struct known_labels known = {0};
    vl_status status = drop_scores(reader, &known);
    pool_free(&known.names.pool);
    return status;
}

/* The wrong file or column gives a WER of 0 or of 100%. */
static vl_status warn_of_extremes(const struct text_reader *reader)
{
    const struct texts *texts = reader->texts;
    size_t empty = 0;
    while (empty < texts->count && !*texts->values[empty])
        empty++;
    if (empty < texts->count && (texts->count < TOO_GOOD || !texts_are_the_truth(reader)))
        return VL_OK;
    return problems_add(reader->problems, PROBLEM_WARNING,
                        "%s: every transcript is %s; is this the recogniser's output?",
                        reader->path,
                        empty == texts->count ? "empty" : "its reference, to the letter");
}

vl_status texts_read(struct pool *pool, const char *path, enum text_kind kind,
                     const struct corpus *corpus, struct problems *problems, struct texts *texts)
{
    struct text_reader reader = {pool, path, kind, corpus, problems, .texts = texts};
    struct listing start;
    TRY(read_lines(&reader, SAMPLE_LINES, &start));
    for (; reader.sample_count < start.count; reader.sample_count++)
        reader.sample[reader.sample_count] = start.lines[reader.sample_count].text;
    bool has_header;
    TRY(text_table_read(&reader, &has_header));
    if (!has_header)
        TRY(read_listing(&reader));
    if (texts->count == 0)
        return FAIL(VL_ERROR_FORMAT, "%s: it has no rows", path);
    return kind == TEXT_TRANSCRIPT ? warn_of_extremes(&reader) : VL_OK;
}
