/* Lhotse's manifests. An utterance is a supervision, or else a cut or recording that has none.
 *
 *     recording    id, duration, sources: [{type, channels, source}], transforms
 *     supervision  id, recording_id, start, duration, channel, speaker, gender, text, custom
 *     cut          id, type, start, duration, channel, recording, supervisions, custom
 *
 * Channels count from 0 across a recording's sources. A supervision in a cut is timed from the
 * cut's start, and may reach outside it. */
#include "corpus/read/records.h"

#include "base/file.h"
#include "corpus/read/times.h"

#include <math.h>
#include <string.h>

#define SAME_TIME 1e-6 /* seconds; less than a sample */

struct span {
    double start, end;
};

static const char *text_of(const json_t *record, const char *key)
{
    const char *text = json_string_value(json_object_get(record, key));
    return text ? text : "";
}

static bool is_cut(const json_t *record)
{
    return is_one_of(text_of(record, "type"), "MonoCut|MultiCut|MixedCut|PaddingCut|Cut");
}

static bool is_recording(const json_t *record)
{
    return json_is_array(json_object_get(record, "sources")) &&
           json_object_get(record, "sampling_rate");
}

/* A flat record may have a recording_id too, but then it has a path beside it. */
static bool is_supervision(const json_t *record)
{
    const char *key;
    json_t *value;
    json_object_foreach(
        (json_t *)record, key,
        value) if (!is_one_of(key,
                              "id|recording_id|start|duration|channel|text|language|speaker|gender|"
                              "custom|alignment")) return false;
    return json_object_get(record, "recording_id") != NULL;
}

bool is_lhotse(const json_t *record)
{
    return is_cut(record) || is_recording(record) || is_supervision(record);
}

static vl_status read_span(const json_t *record, struct span *span)
{
    const json_t *start = json_object_get(record, "start");
    const json_t *duration = json_object_get(record, "duration");
    if (!json_is_number(start) || !json_is_number(duration) || json_number_value(duration) < 0)
        return FAIL(VL_ERROR_FORMAT, "'%s' needs numbers for its start and duration",
                    text_of(record, "id"));
    *span = (struct span){json_number_value(start),
                          json_number_value(start) + json_number_value(duration)};
    return VL_OK;
}

/* ---- The audio ---- */

/* From 1 among a source's channels, or 0. */
static size_t position_in(const json_t *source, const json_t *channel)
{
    const json_t *channels = json_object_get(source, "channels");
    for (size_t i = 0; i < json_array_size(channels); i++)
        if (json_equal(json_array_get(channels, i), channel))
            return i + 1;
    return 0;
}

/* `channels` is one number, a list of them, or NULL for all. Several are averaged, which can be
 * done only if they are all the channels of one file. */
static vl_status add_source(struct table_maker *maker, const json_t *recording,
                            const json_t *channels)
{
    const json_t *sources = json_object_get(recording, "sources"), *source = NULL;
    const json_t *first = json_is_array(channels) ? json_array_get(channels, 0) : channels;
    for (size_t i = 0; !source && i < json_array_size(sources); i++)
        if (first ? position_in(json_array_get(sources, i), first) > 0
                  : json_array_size(sources) == 1)
            source = json_array_get(sources, i);
    const json_t *own = json_object_get(source, "channels");
    bool is_one = first && json_array_size(channels) <= 1;
    if (!source || (first && !is_one && !json_equal(channels, own)))
        return FAIL(VL_ERROR_FORMAT,
                    "no one file of the recording '%s' is its channel; choose one that the "
                    "recording has, as with to_mono()",
                    text_of(recording, "id"));
    if (is_one && json_array_size(own) > 1)
        TRY(maker_set_number(maker, "channel", (double)position_in(source, first)));

    const char *type = text_of(source, "type");
    if (!is_one_of(type, "file|command"))
        return FAIL(VL_ERROR_FORMAT,
                    "the recording '%s' has a source of type '%s'; write it to a file, as with "
                    "save_audios()",
                    text_of(recording, "id"), type);
    return maker_set(maker, strcmp(type, "file") == 0 ? "path" : COMMAND_COLUMN,
                     text_of(source, "source"));
}

static vl_status add_audio(struct table_maker *maker, const json_t *recording,
                           const json_t *channels, struct span span)
{
    const json_t *transforms = json_object_get(recording, "transforms");
    for (size_t i = 0; i < json_array_size(transforms); i++)
        if (strcmp(text_of(json_array_get(transforms, i), "name"), "Resample") != 0)
            return FAIL(VL_ERROR_FORMAT,
                        "the recording '%s' is changed by the transform '%s' as it is read; write "
                        "the result to files, as with save_audios()",
                        text_of(recording, "id"), text_of(json_array_get(transforms, i), "name"));
    if (json_is_object(recording)) { /* a cut of features alone still has its labels */
        TRY(add_source(maker, recording, channels));
        TRY(maker_set_json(maker, "recording", json_object_get(recording, "id")));
    }
    double duration = json_number_value(json_object_get(recording, "duration"));
    if (fabs(span.start) < SAME_TIME && fabs(span.end - duration) < SAME_TIME)
        return VL_OK;
    TRY(maker_set_number(maker, "start", span.start));
    return maker_set_number(maker, "end", span.end);
}

/* ---- The labels ---- */

static vl_status add_custom(struct table_maker *maker, const json_t *record)
{
    const char *key;
    json_t *value;
    json_object_foreach(json_object_get(record, "custom"), key, value)
    {
        char copy[256];
        snprintf(copy, sizeof copy, "%s", key);
        const char *name = column_name(copy);
        if (!is_one_of(name, "utt|recording|channel|" PATH_COLUMN) && !is_time_column(name))
            TRY(maker_set_json(maker, name, value));
    }
    return VL_OK;
}

static vl_status add_labels(struct table_maker *maker, const json_t *supervision, bool with_text)
{
    TRY(maker_set_json(maker, "speaker", json_object_get(supervision, "speaker")));
    TRY(maker_set_json(maker, "sex", json_object_get(supervision, "gender")));
    TRY(maker_set_json(maker, "language", json_object_get(supervision, "language")));
    TRY(maker_set_json(maker, "text", with_text ? json_object_get(supervision, "text") : NULL));
    return add_custom(maker, supervision);
}

/* ---- Cuts ---- */

/* What a cut holds of a longer supervision is named after both, and has no text. */
static vl_status add_supervised(struct table_maker *maker, const json_t *cut, struct span whole,
                                const json_t *supervision, size_t line)
{
    struct span own;
    TRY(read_span(supervision, &own));
    own = (struct span){whole.start + own.start, whole.start + own.end};
    struct span held = {fmax(own.start, whole.start), fmin(own.end, whole.end)};
    bool is_clipped = held.end - held.start < own.end - own.start - SAME_TIME;
    if (is_clipped && held.end - held.start < SAME_TIME)
        return VL_OK;
    char id[PATH_MAX];
    TRY(path_printf(id, "%s-%s", text_of(cut, "id"), text_of(supervision, "id")));
    TRY(is_clipped ? maker_set(maker, "utt", id)
                   : maker_set_json(maker, "utt", json_object_get(supervision, "id")));
    const json_t *channels = json_object_get(cut, "channel");
    if (json_array_size(channels) > 1 && json_object_get(supervision, "channel"))
        channels = json_object_get(supervision, "channel");
    TRY(add_audio(maker, json_object_get(cut, "recording"), channels, held));
    TRY(add_labels(maker, supervision, !is_clipped));
    TRY(add_custom(maker, cut));
    return maker_end_row(maker, line);
}

static vl_status add_cut(struct table_maker *maker, const json_t *cut, size_t line)
{
    if (is_one_of(text_of(cut, "type"), "MixedCut|PaddingCut"))
        return FAIL(VL_ERROR_FORMAT,
                    "'%s' is a %s, which no file holds; write it to one, as with save_audios()",
                    text_of(cut, "id"), text_of(cut, "type"));
    struct span span;
    TRY(read_span(cut, &span));
    const json_t *supervisions = json_object_get(cut, "supervisions");
    for (size_t i = 0; i < json_array_size(supervisions); i++)
        TRY(add_supervised(maker, cut, span, json_array_get(supervisions, i), line));
    if (json_array_size(supervisions) > 0)
        return VL_OK;
    TRY(maker_set_json(maker, "utt", json_object_get(cut, "id")));
    TRY(add_audio(maker, json_object_get(cut, "recording"), json_object_get(cut, "channel"), span));
    TRY(add_custom(maker, cut));
    return maker_end_row(maker, line);
}

/* ---- Supervisions, with their recordings in a file beside them ---- */

static vl_status keep_recording(void *recordings, json_t *record, const char *key, size_t line)
{
    (void)key, (void)line;
    const char *id = text_of(record, "id");
    if (!is_recording(record) || json_object_get(recordings, id))
        return FAIL(VL_ERROR_FORMAT, "expected a recording, with an id of its own");
    if (json_object_size(recordings) == MAX_LIST_ROWS)
        return FAIL(VL_ERROR_LIMIT, "more than the limit of %d rows", MAX_LIST_ROWS);
    return json_object_set(recordings, id, record) == 0 ? VL_OK : FAIL_MEMORY();
}

static vl_status read_recordings(struct lhotse *lhotse)
{
    const char *own = lhotse->maker->table->path, *word = strstr(basename(own), "supervisions");
    char path[PATH_MAX] = "";
    if (word)
        TRY(path_printf(path, "%.*srecordings%s", (int)(word - own), own,
                        word + strlen("supervisions")));
    if (!is_file(path))
        return FAIL(VL_ERROR_FORMAT,
                    "Lhotse's supervisions need their recordings beside them, in a file that has "
                    "'recordings' in its name where this one has 'supervisions'; or give cuts");
    if (!(lhotse->recordings = json_object()))
        return FAIL_MEMORY();
    return json_records_read(path, keep_recording, lhotse->recordings);
}

static vl_status add_supervision(struct lhotse *lhotse, const json_t *supervision)
{
    if (!lhotse->recordings)
        TRY(read_recordings(lhotse));
    const char *name = text_of(supervision, "recording_id");
    const json_t *recording = json_object_get(lhotse->recordings, name);
    if (!recording)
        return FAIL(VL_ERROR_FORMAT, "there is no recording '%s'", name);
    struct span span;
    TRY(read_span(supervision, &span));
    TRY(add_audio(lhotse->maker, recording, json_object_get(supervision, "channel"), span));
    return add_labels(lhotse->maker, supervision, true);
}

vl_status lhotse_add(struct lhotse *lhotse, const json_t *record, size_t line)
{
    if (is_cut(record))
        return add_cut(lhotse->maker, record, line);
    struct span whole = {0, json_number_value(json_object_get(record, "duration"))};
    TRY(maker_set_json(lhotse->maker, "utt", json_object_get(record, "id")));
    TRY(is_recording(record) ? add_audio(lhotse->maker, record, NULL, whole)
                             : add_supervision(lhotse, record));
    return maker_end_row(lhotse->maker, line);
}
