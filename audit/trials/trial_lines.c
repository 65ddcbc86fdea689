#include "audit/trials/trial_lines.h"

#include "base/lines.h"
#include "base/table.h"

#include <ctype.h>
#include <stdint.h>
#include <string.h>
#include <strings.h>

enum { SAMPLE_LINES = 200, SAMPLE_BYTES = 1 << 20, MAX_TITLE_LINES = 20, MAX_FIELDS = 64 };

/* Where two separators do equally well, the earlier one is taken. */
static const char SEPARATORS[] = "\t;,| ";

/* A column's role is a letter: Enrolment, Test, Score, Label, or '-' for none. */
static const char *const ORDERS[] = {"ETL",  "LET",  "ETS",  "SET",  "ETSL", "ETLS",
                                     "LETS", "SETL", "SLET", "LSET", "SL",   "LS"};

static const struct {
    char role;
    const char *names;
} HEADINGS[] = {
    {'E', " enrol enroll enrolment enrollment enrol_id enroll_id enrolment_id enrollment_id "
          "enrol_utt enroll_utt ref ref_file reference model modelid model_id utt1 file1 id1 "},
    {'T', " test test_id test_utt test_file com com_file probe segment segmentid segment_id utt2 "
          "file2 id2 "},
    {'S', " score scores sc llr similarity cosine "},
    {'L', " label labels lab key target is_target targettype target_type truth ground_truth "
          "gt y_true true_label same_speaker is_same "},
};

static const char *const EXPECTED[] = {
    [LIST_OF_LABELS] = "`ENROL TEST target|nontarget` or `1|0 ENROL TEST`, or a header that names "
                       "enrol, test and label",
    [LIST_OF_SCORES] = "`ENROL TEST SCORE` or `SCORE ENROL TEST`, or a header that names enrol, "
                       "test and score",
    [LIST_OF_BOTH] = "`ENROL TEST SCORE LABEL` or `SCORE LABEL`, or a header that names score and "
                     "label; scores without labels need their trial list (--trials)",
};

struct layout {
    char separator;
    char roles[MAX_FIELDS + 1];
    size_t columns;
    const char *header; /* NULL if there is none */
};

/* The first lines, kept until their layout is known. */
struct sample {
    char *lines[SAMPLE_LINES];
    size_t numbers[SAMPLE_LINES], count;
    char *scratch; /* for a copy of any of them */
};

/* ---- One line ---- */

/* Gives 1 for a target, and 0 or -1 for a non-target. */
static bool parse_label(const char *text, int *sign)
{
    static const char *const WORDS[][2] = {
        {"nontarget", "target"}, {"0", "1"},    {"non-target", "target"}, {"false", "true"},
        {"imp", "tgt"},          {"no", "yes"}, {"impostor", "genuine"}};
    for (size_t i = 0; i < COUNT_OF(WORDS); i++)
        for (int is_target = 0; is_target < 2; is_target++)
            if ((text[0] | ' ') == WORDS[i][is_target][0] &&
                strcasecmp(text, WORDS[i][is_target]) == 0) {
                *sign = is_target;
                return true;
            }
    double number;
    if (!parse_number(text, &number))
        return false;
    *sign = (number > 0) - (number < 0);
    return number == 1 || number == 0 || number == -1;
}

/* A plain decimal of up to 15 digits, rounded exactly as strtod does it but several times as fast.
 * That is a sixth of the time that a long list takes. */
static bool parse_score(const char *text, double *score)
{
    const char *next = text + (*text == '-');
    uint64_t digits = 0, divisor = 1;
    int count = 0;
    for (; *next >= '0' && *next <= '9'; next++, count++)
        digits = 10 * digits + (uint64_t)(*next - '0');
    if (*next == '.')
        for (next++; *next >= '0' && *next <= '9'; next++, count++, divisor *= 10)
            digits = 10 * digits + (uint64_t)(*next - '0');
    if (*next || count > 19 || digits == 0 || digits >> 53 != 0)
        return parse_number(text, score);
    *score = (double)digits / (double)divisor; /* both are exact */
    *score = *text == '-' ? -*score : *score;
    return true;
}

/* A second column of labels may be the system's decisions. */
static vl_status take_label(const char *field, struct trial_line *line)
{
    int sign;
    if (!parse_label(field, &sign))
        return FAIL(VL_ERROR_FORMAT, "the label '%.80s' is not target, nontarget, 1, 0 or -1",
                    field);
    if (line->labelled && line->target != (sign > 0))
        return FAIL(VL_ERROR_FORMAT, "two columns of labels disagree; remove the one that is not "
                                     "the truth");
    line->labelled = true;
    line->target = sign > 0;
    line->negative = sign < 0;
    return VL_OK;
}

static vl_status parse_field(char role, const char *field, struct trial_line *line)
{
    if (role == 'S' && !parse_score(field, &line->score))
        return FAIL(VL_ERROR_FORMAT, "the score '%.80s' is not a finite number", field);
    if (role == 'L')
        return take_label(field, line);
    if ((role == 'E' || role == 'T') && !*field)
        return FAIL(VL_ERROR_FORMAT, "an id is empty");
    if (role == 'E' || role == 'T')
        *(role == 'E' ? &line->enrol : &line->test) = field;
    return VL_OK;
}

static vl_status parse_fields(const struct layout *layout, char **fields, size_t count,
                              struct trial_line *line)
{
    size_t columns = layout->columns;
    if (count > columns || (count < columns && !layout->header))
        return FAIL(VL_ERROR_FORMAT,
                    "%zu fields, where the list has %zu columns; a title needs a header below it, "
                    "and a field that holds the separator needs quotes",
                    count, columns);
    for (size_t i = 0; i < columns; i++)
        TRY(parse_field(layout->roles[i], i < count ? fields[i] : "", line));
    return VL_OK;
}

/* ---- Finding the layout ---- */

static bool suits(const char *roles, enum list_kind kind)
{
    bool ids = strchr(roles, 'E') && strchr(roles, 'T');
    bool score = strchr(roles, 'S'), label = strchr(roles, 'L');
    return kind == LIST_OF_LABELS   ? ids && label
           : kind == LIST_OF_SCORES ? ids && score
                                    : score && label;
}

static size_t split_copy(const struct sample *sample, size_t index, char separator, char **fields)
{
    memcpy(sample->scratch, sample->lines[index], strlen(sample->lines[index]) + 1);
    return split_fields(sample->scratch, separator, fields, MAX_FIELDS);
}

static char role_named(char *heading)
{
    char padded[32];
    snprintf(padded, sizeof padded, " %.29s ", column_name(heading));
    for (size_t i = 0; i < COUNT_OF(HEADINGS); i++)
        if (strstr(HEADINGS[i].names, padded))
            return HEADINGS[i].role;
    return '-';
}

/* False for a line that is no header. A second id or score of one role gets '?'. */
static bool name_columns(char **fields, size_t count, enum list_kind kind, char *roles)
{
    size_t others[MAX_FIELDS], other_count = 0;
    memset(roles, 0, MAX_FIELDS + 1);
    for (size_t i = 0; i < count; i++) {
        double number;
        if (parse_number(fields[i], &number))
            return false;
        char role = role_named(fields[i]);
        roles[i] = role != '-' && role != 'L' && strchr(roles, role) ? '?' : role;
        if (role == '-' && *fields[i])
            others[other_count++] = i;
    }
    /* Beside score and label, the only two other columns are the ids. But `A B target` is data. */
    bool is_data = strchr(roles, 'L') &&
                   strcmp(fields[strchr(roles, 'L') - roles], "target") == 0 && !strchr(roles, 'S');
    size_t named_ids = (strchr(roles, 'E') != NULL) + (strchr(roles, 'T') != NULL);
    for (size_t i = 0; !is_data && named_ids + other_count == 2 && i < other_count; i++)
        roles[others[i]] = strchr(roles, 'E') ? 'T' : 'E';
    return suits(roles, kind);
}

/* `utt1 utt2 target` is a header above `a b 1`, but a trial above `utt1 utt3 nontarget`. */
static bool resembles_next(const struct sample *sample, size_t index, char separator)
{
    char *fields[MAX_FIELDS];
    if (index + 1 == sample->count || split_copy(sample, index + 1, separator, fields) != 3)
        return false;
    size_t stem = strcspn(fields[0], "0123456789");
    return stem > 0 && fields[0][stem] &&
           !fields[0][stem + strspn(fields[0] + stem, "0123456789")] &&
           strncmp(sample->lines[index], fields[0], stem) == 0 &&
           isdigit((unsigned char)sample->lines[index][stem]) &&
           is_one_of(fields[2], "target|nontarget") && strstr(sample->lines[index], "target");
}

/* Returns the number of lines up to and with the header; 0 if there is none. */
static size_t find_header(const struct sample *sample, enum list_kind kind, struct layout *layout)
{
    char *fields[MAX_FIELDS];
    for (size_t i = 0; i < sample->count && i <= MAX_TITLE_LINES; i++)
        for (const char *separator = SEPARATORS; *separator; separator++) {
            size_t count = split_copy(sample, i, *separator, fields);
            if (count <= MAX_FIELDS && name_columns(fields, count, kind, layout->roles) &&
                !resembles_next(sample, i, *separator)) {
                layout->separator = *separator;
                layout->columns = count;
                layout->header = sample->lines[i];
                return i + 1;
            }
        }
    return 0;
}

/* How well some lines fit. Ids may be numbers too, so a label in words and a score with a fraction
 * count for more. */
static size_t evidence_for(const struct sample *sample, size_t count, const struct layout *layout)
{
    size_t evidence = 0;
    for (size_t i = 0; i < count; i++) {
        char *fields[MAX_FIELDS];
        size_t field_count = split_copy(sample, i, layout->separator, fields);
        if (parse_fields(layout, fields, field_count, &(struct trial_line){0}) != VL_OK)
            continue;
        evidence += 4;
        for (size_t f = 0; f < field_count; f++)
            evidence += (layout->roles[f] == 'L' && isalpha((unsigned char)fields[f][0])) ||
                        (layout->roles[f] == 'S' && strpbrk(fields[f], ".,"));
    }
    return evidence;
}

/* The layout that the first `count` lines fit best, and how many others they fit as well. */
static size_t guess_layout(const struct sample *sample, size_t count, enum list_kind kind,
                           struct layout *best)
{
    size_t most = 0, rivals = 0;
    *best = (struct layout){0};
    for (const char *separator = SEPARATORS; *separator; separator++)
        for (size_t i = 0; i < COUNT_OF(ORDERS); i++) {
            struct layout layout = {.separator = *separator, .columns = strlen(ORDERS[i])};
            memcpy(layout.roles, ORDERS[i], layout.columns);
            size_t evidence = suits(ORDERS[i], kind) ? evidence_for(sample, count, &layout) : 0;
            if (evidence > most) {
                most = evidence;
                rivals = 0;
                *best = layout;
            } else if (evidence == most && most > 0 && best->separator == *separator) {
                rivals++;
            }
        }
    return rivals;
}

/* Sets *skipped to the number of lines above the data. */
static vl_status find_layout(const struct sample *sample, const char *path, enum list_kind kind,
                             struct layout *layout, size_t *skipped)
{
    struct layout above;
    *skipped = find_header(sample, kind, layout);
    if (*skipped > 0) {
        size_t number = sample->numbers[*skipped - 1];
        if (strchr(layout->roles, '?'))
            return FAIL(VL_ERROR_FORMAT,
                        "%s:%zu: two columns of the header mean the same; rename "
                        "the one that is not wanted",
                        path, number);
        guess_layout(sample, *skipped - 1, kind, &above);
        if (above.separator)
            return FAIL(VL_ERROR_FORMAT,
                        "%s:%zu: a header below the first trial; move it to the "
                        "top",
                        path, number);
        return VL_OK;
    }
    if (guess_layout(sample, sample->count, kind, layout) > 0)
        return FAIL(VL_ERROR_FORMAT,
                    "%s: its columns can be read in more than one order; add a "
                    "header that names them: enrol, test, score, label",
                    path);
    if (!layout->separator)
        return FAIL(VL_ERROR_FORMAT, "%s:%zu: expected %s", path, sample->numbers[0],
                    EXPECTED[kind]);
    return VL_OK;
}

/* ---- Reading ---- */

static vl_status take_sample(struct pool *pool, struct lines *lines, struct sample *sample)
{
    size_t bytes = 0;
    for (char *line;
         sample->count < SAMPLE_LINES && bytes < SAMPLE_BYTES && (line = lines_next(lines));
         sample->count++) {
        bytes += strlen(line);
        sample->numbers[sample->count] = lines->number;
        sample->lines[sample->count] = pool_strdup(pool, line);
        if (!sample->lines[sample->count])
            return VL_ERROR_MEMORY;
    }
    TRY(lines->status);
    if (sample->count == 0)
        return FAIL(VL_ERROR_FORMAT, "%s: the list is empty", lines->path);
    sample->scratch = pool_alloc(pool, bytes + 1, 1);
    return sample->scratch ? VL_OK : VL_ERROR_MEMORY;
}

struct reading {
    struct layout layout;
    const char *path;
    trial_line_user *use;
    void *user;
    bool nontargets[2]; /* whether any was labelled 0, and any -1 */
};

static vl_status read_line(struct reading *reading, char *text, size_t number)
{
    const struct layout *layout = &reading->layout;
    if (layout->header && strcmp(text, layout->header) == 0) /* files get joined with cat */
        return VL_OK;
    char *fields[MAX_FIELDS];
    size_t count = split_fields(text, layout->separator, fields, MAX_FIELDS);
    if (count == 0)
        return VL_OK;
    struct trial_line line = {.path = reading->path, .number = number};
    vl_status status = parse_fields(layout, fields, count, &line);
    if (status != VL_OK)
        return FAIL(status, "%s:%zu: %s", reading->path, number, vl_last_error());
    reading->nontargets[line.negative] |= line.labelled && !line.target;
    if (reading->nontargets[0] && reading->nontargets[1])
        return FAIL(VL_ERROR_FORMAT,
                    "%s:%zu: the list has three labels, so -1 or 0 may mean unknown; remove such "
                    "trials, or spell all non-targets alike",
                    reading->path, number);
    if (!line.enrol || !line.test)
        line.enrol = line.test = NULL;
    return reading->use(reading->user, &line);
}

static vl_status read_all(struct pool *pool, struct lines *lines, enum list_kind kind,
                          struct reading *reading)
{
    struct sample sample = {0};
    size_t skipped;
    TRY(take_sample(pool, lines, &sample));
    TRY(find_layout(&sample, lines->path, kind, &reading->layout, &skipped));
    for (size_t i = skipped; i < sample.count; i++)
        TRY(read_line(reading, sample.lines[i], sample.numbers[i]));
    for (char *line; (line = lines_next(lines));)
        TRY(read_line(reading, line, lines->number));
    return VL_OK;
}

vl_status read_trial_lines(const char *path, enum list_kind kind, trial_line_user *use, void *user)
{
    struct lines lines;
    TRY(lines_open(&lines, path));
    struct pool pool = {0};
    struct reading reading = {.path = lines.path, .use = use, .user = user};
    vl_status status = read_all(&pool, &lines, kind, &reading);
    pool_free(&pool);
    return lines_close(&lines, status);
}
