#include "corpus/read/times.h"

#include "base/file.h"
#include "base/lines.h"
#include "nn/audio/channels.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { USUAL_RATE = 16000 };
enum { FEWEST_SAMPLES = 200 };  /* 25 ms at 8 kHz, which is too short for any model */
#define ROUNDING_SECONDS 0.0101 /* lists give a file's duration to as few as two decimals */

/* ---- Headings ---- */

enum role { ROLE_NONE, ROLE_START, ROLE_END, ROLE_OFFSET, ROLE_LENGTH, ROLE_VAGUE, ROLE_COUNT };

static const char *const role_words[ROLE_COUNT] = {
    [ROLE_NONE] = "",
    [ROLE_START] = "start|begin|beg|onset|starttime|begintime|tstart|tbeg|tmin|xmin",
    [ROLE_END] = "end|stop|finish|endtime|stoptime|tend|tmax|xmax",
    [ROLE_OFFSET] = "offset",
    [ROLE_LENGTH] = "duration|dur|tdur|length",
    [ROLE_VAGUE] = "timestamp|timestamps|timecode|times|interval|rttm",
};

struct heading {
    enum role role;
    enum time_unit unit;
    bool is_plain; /* it has no words but those of its role and unit: not start_frame */
};

/* Such as start, end_time, begin_time_(s), segment_start_ms or stop_sample. */
static struct heading read_heading(const char *name)
{
    char copy[256], *rest = copy;
    snprintf(copy, sizeof copy, "%s", name);
    struct heading heading = {.is_plain = true};
    for (const char *word; (word = strsep(&rest, "_.()[]"));) {
        enum role role = ROLE_COUNT - 1;
        while (role != ROLE_NONE && !is_one_of(word, role_words[role]))
            role--;
        if (is_one_of(word, "age|date|year|word|words"))
            return (struct heading){0};
        if (role != ROLE_NONE && heading.role == ROLE_NONE)
            heading.role = role;
        else if (is_one_of(word, "ms|msec|msecs|millis|milliseconds"))
            heading.unit = UNIT_MILLISECONDS;
        else if (is_one_of(word, "sample|samples"))
            heading.unit = UNIT_SAMPLES;
        else if (*word &&
                 !is_one_of(word, "time|t|in|s|sec|secs|seconds|seg|segment|utt|utterance"))
            heading.is_plain = false;
    }
    return heading;
}

bool is_time_column(const char *name)
{
    return read_heading(name).role != ROLE_NONE;
}

static bool is_filled(const struct table *table, int column)
{
    for (size_t i = 0; i < table->row_count; i++)
        if (*table->rows[i].cells[column])
            return true;
    return false;
}

/* The column with this very name, else the first that has the role. */
static struct time_column find_role(const struct table *table, enum role role, const char *name)
{
    int named = *name ? table_column(table, name) : NO_COLUMN;
    for (int column = 0; named == NO_COLUMN && column < table->column_count; column++) {
        struct heading heading = read_heading(table->names[column]);
        if (heading.role == role && heading.is_plain && is_filled(table, column))
            return (struct time_column){column, heading.unit};
    }
    return (struct time_column){named, UNIT_SECONDS};
}

static bool is_found(struct time_column column)
{
    return column.index != NO_COLUMN;
}

/* SpeechBrain's `start` and `stop` count samples, and others' count seconds. Fractions settle it,
 * and so does the duration that SpeechBrain always writes; otherwise the guess is told. */
static vl_status find_stop_unit(struct timing *timing, struct problems *problems)
{
    const struct table *table = timing->table;
    if (timing->start.index != table_column(table, "start") || !is_found(timing->end) ||
        timing->end.index != table_column(table, "stop"))
        return VL_OK;
    double longest = 0;
    for (const struct row *row = table->rows; row < table->rows + table->row_count; row++) {
        double start, stop;
        if (strchr(row->cells[timing->end.index], ':')) /* a clock */
            return VL_OK;
        if (!parse_number(row->cells[timing->start.index], &start) ||
            !parse_number(row->cells[timing->end.index], &stop))
            continue;
        if (start != floor(start) || stop != floor(stop))
            return VL_OK;
        longest = fmax(longest, stop - start);
    }
    bool in_samples = longest >= FEWEST_SAMPLES || longest == 0;
    timing->start.unit = timing->end.unit = in_samples ? UNIT_SAMPLES : UNIT_SECONDS;
    if (in_samples && table_column(table, "duration|length") != NO_COLUMN)
        return VL_OK;
    return problems_add(problems, PROBLEM_NOTICE,
                        "%s: start and stop are taken for %s; to state the unit, end their "
                        "headings in _s, _ms or _sample",
                        table->path,
                        in_samples ? "samples, as SpeechBrain writes them" : "seconds");
}

static vl_status find_times(struct timing *timing, struct problems *problems)
{
    const struct table *table = timing->table;
    const struct time_column none = {NO_COLUMN, UNIT_SECONDS};
    struct time_column offset = find_role(table, ROLE_OFFSET, "");
    timing->start = find_role(table, ROLE_START, "start");
    timing->end = find_role(table, ROLE_END, "end");
    timing->length = find_role(table, ROLE_LENGTH, "duration");
    if (is_found(timing->start) && !is_found(timing->end) &&
        strstr(table->names[timing->start.index], "onset"))
        timing->end = offset; /* as annotators use the word */
    bool runs_to_end = !is_found(timing->start) && is_found(offset);
    timing->start = runs_to_end ? offset : timing->start;
    if (!is_found(timing->start) || is_found(timing->end))
        timing->length = none;
    if (!runs_to_end &&
        is_found(timing->start) != (is_found(timing->end) || is_found(timing->length)))
        return FAIL(
            VL_ERROR_FORMAT,
            "%s: it has a column %s, but segments need both a start and an end or a "
            "duration; if the files are already cut, rename it",
            table->path,
            table->names[is_found(timing->start) ? timing->start.index : timing->end.index]);
    return find_stop_unit(timing, problems);
}

static vl_status warn_of_unused(const struct timing *timing, struct problems *problems)
{
    const struct table *table = timing->table;
    for (int column = 0; column < table->column_count; column++) {
        enum role role = read_heading(table->names[column]).role;
        bool is_old_speechbrain = strcmp(table->names[column], "wav_opts") == 0;
        if (((role == ROLE_NONE || role == ROLE_LENGTH) && !is_old_speechbrain) ||
            column == timing->start.index || column == timing->end.index ||
            !is_filled(table, column))
            continue;
        TRY(problems_add(problems, PROBLEM_WARNING,
                         "%s: the column %s seems to give times, but is not used: %s%s",
                         table->path, table->names[column],
                         is_found(timing->start)
                             ? "segments begin at "
                             : "whole files are read; for segments, give start and end",
                         is_found(timing->start) ? table->names[timing->start.index] : ""));
    }
    return VL_OK;
}

/* ---- Channels ---- */

int parse_channel(const char *text, int first)
{
    char name[8];
    snprintf(name, sizeof name, "%s", text);
    if (is_one_of(column_name(name), "a|l|left"))
        return 1;
    if (is_one_of(column_name(name), "b|r|right"))
        return 2;
    double number;
    if (!parse_number(text, &number) || number != floor(number) || fabs(number) > MAX_CHANNELS)
        return -1;
    return number < first ? 0 : (int)number - first + 1;
}

/* A column of words alone, such as "telephone" and "studio", is only an attribute. */
static vl_status find_channel(struct timing *timing)
{
    const struct table *table = timing->table;
    int column = table_column(table, "channel");
    timing->channel = NO_COLUMN;
    for (size_t i = 0; column != NO_COLUMN && i < table->row_count; i++) {
        int channel = parse_channel(table->rows[i].cells[column], 1);
        if (channel == 0) /* then the list's 1 is our 2, and no row can be trusted */
            return FAIL(VL_ERROR_FORMAT,
                        "%s:%zu: the channel is '%s', but channels count from 1, or are A and B; "
                        "add 1 to the column, or rename it",
                        table->path, table->rows[i].line, table->rows[i].cells[column]);
        timing->channel = channel > 0 ? column : timing->channel;
    }
    return VL_OK;
}

vl_status timing_find(const struct table *table, struct timing *timing, struct problems *problems)
{
    *timing = (struct timing){.table = table};
    TRY(find_channel(timing));
    TRY(find_times(timing, problems));
    return warn_of_unused(timing, problems);
}

/* ---- Rows ---- */

/* A number, or a clock's M:SS or H:MM:SS, with decimals or not. NaN if it is neither. */
static double parse_time(const char *text)
{
    char copy[64], *rest = copy;
    double time = 0, part;
    if (snprintf(copy, sizeof copy, "%s", text) >= (int)sizeof copy)
        return NAN;
    for (int count = 0; rest; count++) {
        const char *digits = strsep(&rest, ":");
        if (count == 3 || !parse_number(digits, &part) || (count > 0 && (part < 0 || part >= 60)) ||
            (rest && (digits[0] == '-' || part != floor(part))))
            return NAN;
        time = 60 * time + part;
    }
    return time;
}

/* To the nanosecond, so that 0.1 + 0.2 ends where 0.3 begins. An end of -1 is the recording's. */
static bool keep_times(struct utterance *utterance, double start, double end)
{
    start = round(start * 1e9) / 1e9;
    end = round(end * 1e9) / 1e9;
    if (!(start >= 0 && isfinite(start + end) && (end > start || end == -1)))
        return false;
    utterance->segment.start = start;
    utterance->segment.end = end == -1 ? 0 : end;
    if (has_times(utterance->segment) && *utterance->id)
        utterance->place = utterance->id;
    return true;
}

vl_status set_times(const struct corpus *corpus, struct utterance *utterance, const char *start,
                    const char *end, struct problems *problems)
{
    if (keep_times(utterance, parse_time(start), parse_time(end)))
        return VL_OK;
    return utterance_problem(corpus, utterance, problems, PROBLEM_ERROR,
                             "'%s' runs from '%s' to '%s'; give a start and a later end",
                             utterance->id, start, end);
}

/* A file that is not there is reported if its audio is needed. Until then any rate will do, as its
 * times only tell which segments overlap. */
static vl_status find_rate(struct timing *timing, const struct utterance *utterance, int *rate)
{
    *rate = USUAL_RATE;
    if (!utterance->path || !is_file(utterance->path))
        return VL_OK;
    size_t known = timing->files.count;
    uint32_t number;
    TRY(names_add(&timing->files, utterance->path, &number));
    if (number == known)
        TRY(POOL_APPEND(&timing->files.pool, timing->rates, known, 0));
    if (timing->rates[number] == 0 || utterance->segment.offset > 0) {
        struct audio audio;
        struct segment opening = {.end = 0.01, .offset = utterance->segment.offset};
        TRY(audio_read_segment(utterance->path, opening, &audio));
        timing->rates[number] = audio.rate;
        audio_free(&audio);
    }
    *rate = timing->rates[number];
    return VL_OK;
}

static const char *time_cell(const struct row *row, struct time_column column)
{
    return is_found(column) ? row->cells[column.index] : "";
}

static double seconds_in(const struct row *row, struct time_column column, int rate)
{
    double time = parse_time(time_cell(row, column));
    return time == -1                         ? time
           : column.unit == UNIT_SAMPLES      ? time / rate
           : column.unit == UNIT_MILLISECONDS ? time / 1000
                                              : time;
}

/* A duration from 0 is mostly the file's own, rounded. */
static bool lasts(const struct utterance *utterance, double seconds)
{
    double own;
    return utterance->path && is_file(utterance->path) &&
           audio_probe(utterance->path, (struct segment){.offset = utterance->segment.offset},
                       &own) == VL_OK &&
           fabs(own - seconds) < ROUNDING_SECONDS;
}

static bool read_times(const struct timing *timing, const struct row *row, int rate,
                       struct utterance *utterance)
{
    double start = seconds_in(row, timing->start, rate);
    if (is_found(timing->end)) {
        double end = seconds_in(row, timing->end, rate);
        bool is_open = timing->end.unit == UNIT_SAMPLES && /* as SpeechBrain has it */
                       (end == start || !*time_cell(row, timing->end));
        return keep_times(utterance, start, is_open ? -1 : end);
    }
    double length = *time_cell(row, timing->length) ? seconds_in(row, timing->length, rate) : -1;
    bool is_open = length == -1 || (start == 0 && lasts(utterance, length));
    return (is_open || length > 0) && keep_times(utterance, start, is_open ? -1 : start + length);
}

vl_status timing_apply(struct timing *timing, const struct row *row, const struct corpus *corpus,
                       struct utterance *utterance, struct problems *problems)
{
    const char *channel = timing->channel == NO_COLUMN ? "" : row->cells[timing->channel];
    if (*channel && parse_channel(channel, 1) < 0)
        return utterance_problem(corpus, utterance, problems, PROBLEM_ERROR,
                                 "'%s' has the channel '%s'; give a number from 1, or A or B",
                                 utterance->id, channel);
    if (*channel) { /* lists keep the side of a call after the file has been split */
        utterance->segment.channel = parse_channel(channel, 1);
        utterance->segment.mono_will_do = true;
    }

    struct time_column second = is_found(timing->end) ? timing->end : timing->length;
    if (!*time_cell(row, timing->start) && !*time_cell(row, timing->end))
        return VL_OK;
    int rate = 0;
    if (timing->start.unit == UNIT_SAMPLES || second.unit == UNIT_SAMPLES) {
        vl_status status = find_rate(timing, utterance, &rate);
        if (status != VL_OK)
            return is_machine_fault(status)
                       ? status
                       : utterance_problem(corpus, utterance, problems, PROBLEM_ERROR, "%s",
                                           vl_last_error());
    }
    if (read_times(timing, row, rate, utterance))
        return VL_OK;
    return utterance_problem(corpus, utterance, problems, PROBLEM_ERROR,
                             "'%s' runs from '%s' %s '%s'; give a start and a later end",
                             utterance->id, time_cell(row, timing->start),
                             is_found(timing->end) ? "to" : "for", time_cell(row, second));
}
