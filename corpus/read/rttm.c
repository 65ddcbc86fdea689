/* RTTM, in which NIST's evaluations and diarisers say who spoke when:
 *
 *     SPEAKER RECORDING CHANNEL START DURATION <NA> <NA> NAME <NA> <NA>
 */
#include "corpus/read/records.h"

#include "base/file.h"
#include "base/lines.h"
#include "base/paths.h"
#include "corpus/read/times.h"

#include <string.h>

enum { TYPE, RECORDING, CHANNEL, START, DURATION, NAME = 7, FEWEST_FIELDS, MOST_FIELDS = 10 };

#define OTHER_TYPES                                                                                \
    "segment|noscore|no_rt_metadata|lexeme|non_lex|non_speech|filler|edit|ip|su|cb|a/p|spkr_info"

struct rttm {
    struct table_maker maker;
    const struct locator *locator;
    char recording[PATH_MAX], file[PATH_MAX]; /* of the latest line */
    bool has_later_channel;
};

/* Leaves NAME.wav if there is none, to be reported where its audio is needed. */
static vl_status find_file(struct rttm *rttm, const char *recording)
{
    static const char *const endings[] = {"",     ".wav",  ".flac", ".sph", ".WAV",  ".mp3",
                                          ".ogg", ".opus", ".m4a",  ".mp4", ".webm", ".wav"};
    if (strcmp(recording, rttm->recording) == 0)
        return VL_OK;
    TRY(path_printf(rttm->recording, "%s", recording));
    for (size_t i = !has_audio_extension(recording); i < COUNT_OF(endings); i++) {
        TRY(path_printf(rttm->file, "%s%s", recording, endings[i]));
        const char *path = locate(rttm->locator, rttm->file);
        if (!path)
            return VL_ERROR_MEMORY;
        if (i == 0 || is_file(path))
            break;
    }
    return VL_OK;
}

static vl_status read_line(struct rttm *rttm, char *line, size_t number)
{
    char *fields[MOST_FIELDS];
    size_t count = split_fields(line, ' ', fields, MOST_FIELDS);
    if (count == 0 || strchr(";#", fields[TYPE][0]) ||
        is_one_of(column_name(fields[TYPE]), OTHER_TYPES))
        return VL_OK;
    double duration;
    if (strcmp(fields[TYPE], "speaker") != 0 || count < FEWEST_FIELDS || count > MOST_FIELDS ||
        !parse_number(fields[DURATION], &duration) || duration < 0 ||
        (count > FEWEST_FIELDS && !is_one_of(fields[FEWEST_FIELDS], "<NA>|NA") &&
         !parse_number(fields[FEWEST_FIELDS], &(double){0})))
        return FAIL(VL_ERROR_FORMAT, "expected SPEAKER RECORDING CHANNEL START DURATION <NA> <NA> "
                                     "NAME <NA> <NA>, with no space inside a name");
    if (duration == 0)
        return VL_OK;
    TRY(find_file(rttm, fields[RECORDING]));
    rttm->has_later_channel |= parse_channel(fields[CHANNEL], 1) > 1;
    const char *const cells[][2] = {{"channel", fields[CHANNEL]},     {"path", rttm->file},
                                    {"recording", fields[RECORDING]}, {"start", fields[START]},
                                    {"duration", fields[DURATION]},   {"speaker", fields[NAME]}};
    for (size_t i = 0; i < COUNT_OF(cells); i++)
        TRY(maker_set(&rttm->maker, cells[i][0], cells[i][1]));
    return maker_end_row(&rttm->maker, number);
}

/* Diarisers write a 1, or a 0, whatever they heard. So a list that has just one such value has made
 * no choice of channel. */
static void drop_idle_channel(const struct rttm *rttm, struct table *table)
{
    int column = table_column(table, "channel");
    for (size_t i = 0; i < table->row_count; i++)
        if (rttm->has_later_channel ||
            strcmp(table->rows[i].cells[column], table->rows[0].cells[column]) != 0)
            return;
    table->names[column] = "";
}

vl_status rttm_table_read(const struct locator *locator, const char *path, struct table *table)
{
    struct rttm rttm = {.locator = locator};
    struct lines lines;
    TRY(maker_start(&rttm.maker, locator->pool, path, table));
    TRY(lines_open(&lines, path));
    vl_status status = VL_OK;
    for (char *line; status == VL_OK && (line = lines_next(&lines));)
        status = read_line(&rttm, line, lines.number);
    if (status != VL_OK)
        set_message("%s:%zu: %s", path, lines.number, vl_last_error());
    TRY(lines_close(&lines, status));
    TRY(maker_finish(&rttm.maker));
    drop_idle_channel(&rttm, table);
    return VL_OK;
}
