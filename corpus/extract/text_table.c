/* Transcripts and labels under a header, or in JSON. Such a table often holds the truth as well. */
#include "corpus/extract/text_reader.h"

#include "base/lines.h"
#include "corpus/extract/headings.h"
#include "corpus/extract/ids.h"
#include "corpus/read/records.h"

#include <string.h>

/* From the likeliest to be the output. */
enum role { ROLE_OUTPUT, ROLE_EITHER, ROLE_UNKNOWN, ROLE_TRUTH, ROLE_ID, ROLE_ASIDE };

#define OUTPUT_WORDS                                                                               \
    "pred|preds|predicted|prediction|predictions|hyp|hyps|hypothesis|hypotheses|asr|output|"       \
    "decoded|recognised|recognized|estimated"
#define TRUTH_WORDS                                                                                \
    "ref|refs|reference|references|truth|true|groundtruth|gt|gold|target|actual|expected"
#define SCORE_WORDS "prob|probability|score|conf|confidence|logprob|wer|cer|correct"

static const struct {
    const char *noun;
    const char *either; /* what both the truth and the output are called */
    const char *output; /* the name to advise */
} KINDS[] = {
    [TEXT_TRANSCRIPT] = {"transcript", TEXT_COLUMN, "hypothesis"},
    [TEXT_LABEL] = {"label", "label|class|category|accent|emotion", "prediction"},
};

/* ---- Finding the header ---- */

/* The last word says what a column is: `model_output` is an output, and `asr_model` a model. */
static bool is_aside(enum text_kind kind, const char *name)
{
    const char *last = strrchr(name, '_') ? strrchr(name, '_') + 1 : name;
    return describes_utterance(name) || describes_utterance(last) ||
           is_one_of(last, "id|ids|file|path|time|tokens") || heading_mentions(name, SCORE_WORDS) ||
           is_one_of(last, KINDS[kind == TEXT_LABEL ? TEXT_TRANSCRIPT : TEXT_LABEL].either);
}

static enum role role_named(enum text_kind kind, const char *name)
{
    if (is_one_of(name, NAME_COLUMN))
        return ROLE_ID;
    if (is_aside(kind, name))
        return ROLE_ASIDE;
    if (heading_mentions(name, TRUTH_WORDS))
        return ROLE_TRUTH;
    if (heading_mentions(name, OUTPUT_WORDS))
        return ROLE_OUTPUT;
    return is_one_of(name, KINDS[kind].either) ? ROLE_EITHER : ROLE_UNKNOWN;
}

/* A line, taken for a header. */
struct header {
    const char *names; /* for table_read */
    char separator;
    size_t score; /* its familiar names; 0 if it cannot be one */
};

/* Speech is full of words such as "text" and "name", so a header must begin as one does. */
static vl_status try_header(const struct text_reader *reader, size_t index, struct header *header)
{
    char *cells[MAX_COLUMNS], *line = pool_strdup(reader->pool, reader->sample[index]);
    if (!line)
        return VL_ERROR_MEMORY;
    size_t count = split_fields(line, header->separator, cells, MAX_COLUMNS), score = 0;
    if (count < 2 || count > MAX_COLUMNS)
        return VL_OK;
    bool is_title_or_id = strpbrk(cells[0], " 0123456789") != NULL;
    for (size_t i = 0; i < count; i++) {
        bool is_prose = strchr(cells[i], ' ') != strrchr(cells[i], ' ');
        cells[i] = column_name(cells[i]);
        score += !is_prose && role_named(reader->kind, cells[i]) != ROLE_UNKNOWN;
    }
    enum role first = role_named(reader->kind, cells[0]);
    bool has_rows =
        index + 1 < reader->sample_count && strchr(reader->sample[index + 1], header->separator);
    if (header->separator == ' '
            ? first != ROLE_ID || score < 2
            : (is_title_or_id && first == ROLE_UNKNOWN) || (!has_rows && first != ROLE_ID))
        return VL_OK;
    header->score = score;
    for (size_t i = 0; header->names && i < count; i++)
        if (*cells[i])
            header->names = pool_printf(reader->pool, "%s%s%s", header->names,
                                        *header->names ? "|" : "", cells[i]);
    return header->names ? VL_OK : VL_ERROR_MEMORY;
}

/* The first of the sample's lines to begin with an utterance's name, or the count of them. */
static vl_status find_first_row(const struct text_reader *reader, size_t *first)
{
    const char *names[SAMPLE_LINES];
    uint32_t rows[SAMPLE_LINES];
    for (size_t i = 0; i < reader->sample_count; i++) {
        const char *line = reader->sample[i] + strspn(reader->sample[i], " \"");
        size_t length = strcspn(line, strchr(line, '\t') ? "\t\"" : " ,;|\"");
        if (!(names[i] = pool_strndup(reader->pool, line, length)))
            return VL_ERROR_MEMORY;
    }
    TRY(match_utterances(names, reader->sample_count, reader->corpus, rows));
    for (*first = 0; *first < reader->sample_count && !is_matched(rows[*first]);)
        ++*first;
    return VL_OK;
}

static vl_status find_header(const struct text_reader *reader, struct header *best)
{
    size_t end;
    TRY(find_first_row(reader, &end));
    for (size_t i = 0; i < end; i++)
        for (const char *separator = "\t,;| "; *separator; separator++) {
            struct header header = {"", *separator, 0};
            TRY(try_header(reader, i, &header));
            if (header.score > best->score)
                *best = header;
            if (header.score > 0)
                break;
        }
    return VL_OK;
}

/* ---- Tables with a header ---- */

static void take_column(const struct table *table, int column, const char **cells)
{
    for (size_t i = 0; i < table->row_count; i++)
        cells[i] = table->rows[i].cells[column];
}

/* Its cells can overrule a column's name: `pred` may hold probabilities. */
static enum role role_of(enum text_kind kind, const struct table *table, int column)
{
    enum role role = role_named(kind, table->names[column]);
    if (role == ROLE_ASIDE && table->column_count == 2) /* such as predictions of `language` */
        role = ROLE_UNKNOWN;
    size_t filled = 0, numbers = 0, measures = 0;
    for (size_t i = 0; role <= ROLE_UNKNOWN && i < table->row_count; i++) {
        const char *cell = table->rows[i].cells[column];
        filled += *cell != '\0';
        measures += is_measure(cell);
        numbers += is_measure(cell) || parse_number(cell, &(double){0});
    }
    if (role > ROLE_UNKNOWN || numbers < filled)
        return role;
    if (kind == TEXT_TRANSCRIPT)
        return role == ROLE_UNKNOWN ? ROLE_ASIDE : role;
    return measures > filled / 2 || !*table->names[column] ? ROLE_ASIDE : role;
}

static vl_status match_column(const struct text_reader *reader, const struct table *table,
                              int column, size_t *matched)
{
    struct texts *texts = reader->texts;
    take_column(table, column, texts->ids);
    TRY(match_utterances(texts->ids, texts->count, reader->corpus, texts->rows));
    *matched = 0;
    for (size_t i = 0; i < texts->count; i++)
        *matched += is_matched(texts->rows[i]);
    return VL_OK;
}

/* `id` may only number the rows, beside `file`. With no such name, the first named column serves.
 */
static vl_status choose_ids(const struct text_reader *reader, const struct table *table,
                            enum role *roles)
{
    int best = NO_COLUMN;
    size_t most = 0, matched;
    for (int column = 0; column < table->column_count && most < table->row_count; column++) {
        if (roles[column] != ROLE_ID)
            continue;
        TRY(match_column(reader, table, column, &matched));
        if (best == NO_COLUMN || matched > most) {
            best = column;
            most = matched;
        }
    }
    if (best == NO_COLUMN)
        best = !*table->names[0] && table->column_count > 2 && roles[0] == ROLE_ASIDE;
    roles[best] = ROLE_ID;
    return match_column(reader, table, best, &matched);
}

static int find_role(const struct table *table, const enum role *roles, enum role role, int from)
{
    for (int column = from; column < table->column_count; column++)
        if (roles[column] == role)
            return column;
    return NO_COLUMN;
}

static vl_status unclear_output(const struct text_reader *reader, const struct table *table, int a,
                                int b)
{
    return FAIL(VL_ERROR_FORMAT,
                "%s: either of the columns '%s' and '%s' could be the model's output; name it, and "
                "no other, `%s`",
                reader->path, table->names[a], table->names[b], KINDS[reader->kind].output);
}

/* The one column of the likeliest role. A copy of the truth gives way to another of its role. */
static vl_status choose_output(const struct text_reader *reader, const struct table *table,
                               enum role *roles, int *chosen)
{
    *chosen = NO_COLUMN;
    for (enum role role = ROLE_OUTPUT; role <= ROLE_UNKNOWN && *chosen == NO_COLUMN; role++)
        *chosen = find_role(table, roles, role, 0);
    if (*chosen == NO_COLUMN)
        return FAIL(VL_ERROR_FORMAT, "%s: no column holds the model's %ss; name it `%s`",
                    reader->path, KINDS[reader->kind].noun, KINDS[reader->kind].output);
    enum role role = roles[*chosen];
    for (int other = *chosen; (other = find_role(table, roles, role, other + 1)) != NO_COLUMN;) {
        take_column(table, other, reader->texts->values);
        bool other_is_truth = texts_are_the_truth(reader);
        take_column(table, *chosen, reader->texts->values);
        if (role == ROLE_OUTPUT || texts_are_the_truth(reader) == other_is_truth)
            return unclear_output(reader, table, *chosen, other);
        *chosen = other_is_truth ? *chosen : other;
    }
    take_column(table, *chosen, reader->texts->values);

    int rival = role == ROLE_EITHER ? find_role(table, roles, ROLE_UNKNOWN, 0) : NO_COLUMN;
    if (rival == NO_COLUMN)
        return VL_OK;
    if (texts_are_the_truth(reader))
        return unclear_output(reader, table, *chosen, rival);
    return problems_add(reader->problems, PROBLEM_WARNING,
                        "%s: the column '%s' is taken for the model's output, and not '%s'; a "
                        "column named `%s` would leave no doubt",
                        reader->path, table->names[*chosen], table->names[rival],
                        KINDS[reader->kind].output);
}

/* Between spaces, every word past the header's count falls into the last column. */
static vl_status check_spaced(const struct text_reader *reader, const struct table *table,
                              const enum role *roles, int chosen)
{
    int last = table->column_count - 1;
    bool is_only_text = chosen == last;
    for (int column = 0; column < last; column++)
        is_only_text &= roles[column] >= ROLE_ID;
    for (size_t i = 0; !is_only_text && i < table->row_count; i++)
        if (strchr(table->rows[i].cells[last], ' '))
            return FAIL(VL_ERROR_FORMAT,
                        "%s:%zu: spaces do not show where the column '%s' begins and ends; "
                        "separate the columns with tabs",
                        reader->path, table->rows[i].line, table->names[chosen]);
    return VL_OK;
}

static vl_status use_table(const struct text_reader *reader, const struct table *table,
                           bool is_spaced)
{
    TRY(texts_make_room(reader, table->row_count));
    if (table->row_count == 0)
        return VL_OK;
    if (table->column_count < 2)
        return FAIL(VL_ERROR_FORMAT, "%s: each row needs an id and a %s", reader->path,
                    KINDS[reader->kind].noun);
    reader->texts->count = table->row_count;
    for (size_t i = 0; i < table->row_count; i++)
        reader->texts->lines[i] = table->rows[i].line;
    enum role roles[MAX_COLUMNS] = {0};
    for (int column = 0; column < table->column_count; column++)
        roles[column] = role_of(reader->kind, table, column);
    int chosen;
    TRY(choose_ids(reader, table, roles));
    TRY(choose_output(reader, table, roles, &chosen));
    return is_spaced ? check_spaced(reader, table, roles, chosen) : VL_OK;
}

/* ---- JSON, whose keys are the header ---- */

struct record_reader {
    enum text_kind kind;
    struct table_maker maker;
};

/* An output that was passed over would leave the truth in its place. */
static vl_status add_record(void *user, json_t *record, const char *id, size_t line)
{
    struct record_reader *reader = user;
    if (id)
        TRY(maker_set(&reader->maker, "utt", id));
    for (void *at = json_object_iter(record); at; at = json_object_iter_next(record, at)) {
        char key[256];
        snprintf(key, sizeof key, "%s", json_object_iter_key(at));
        const char *name = column_name(key);
        const json_t *value = json_object_iter_value(at);
        if ((json_is_array(value) || json_is_object(value)) &&
            role_named(reader->kind, name) == ROLE_OUTPUT)
            return FAIL(VL_ERROR_FORMAT, "its %s is a list or an object; give one text", name);
        TRY(json_is_null(value) ? maker_set(&reader->maker, name, "")
                                : maker_set_json(&reader->maker, name, value));
    }
    return maker_end_row(&reader->maker, line);
}

static bool begins_json(const char *line)
{
    line += strspn(line, " \t");
    return *line == '{' || (*line == '[' && strchr("{]", line[1 + strspn(line + 1, " \t")]));
}

static vl_status read_json(const struct text_reader *reader, struct table *table)
{
    struct record_reader records = {.kind = reader->kind};
    TRY(maker_start(&records.maker, reader->pool, reader->path, table));
    TRY(json_records_read(reader->path, add_record, &records));
    return table->row_count > 0 ? maker_finish(&records.maker) : VL_OK;
}

vl_status text_table_read(const struct text_reader *reader, bool *has_header)
{
    struct table table;
    struct header header = {0};
    bool is_json = reader->sample_count > 0 && begins_json(reader->sample[0]);
    TRY(is_json ? read_json(reader, &table) : find_header(reader, &header));
    if (header.score > 0)
        TRY(table_read(reader->pool, reader->path, header.names, &table));
    *has_header = is_json || header.score > 0;
    return *has_header ? use_table(reader, &table, header.separator == ' ') : VL_OK;
}
