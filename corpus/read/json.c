/* JSON manifests. A record's keys are read as a table's headings are, but for
 *
 *     SpeechBrain  {"ID": {"wav": {"file": PATH, "start": SAMPLE, "stop": SAMPLE}, ...}, ...}
 *     NeMo         {"audio_filepath": PATH, "offset": SECONDS, "duration": SECONDS, "label": WHO}
 *     Lhotse       see lhotse.c
 */
#include "corpus/read/records.h"

#include <string.h>

struct reader {
    struct table_maker maker;
    struct lhotse lhotse;
    bool is_nemo;
};

/* SpeechBrain's part of a file, or the audio of a Hugging Face dataset. */
static vl_status add_file_object(struct table_maker *maker, const char *name, const json_t *object)
{
    const json_t *file = json_object_get(object, "file"), *start = json_object_get(object, "start");
    const json_t *stop = json_object_get(object, "stop");
    file = file ? file : json_object_get(object, "path");
    if (!json_is_string(file))
        return FAIL(VL_ERROR_FORMAT, "its %s is neither one path nor an object with one \"file\"",
                    name);
    TRY(maker_set_json(maker, name, file));
    if (!start && !stop)
        return VL_OK;
    TRY(start ? maker_set_json(maker, "start_sample", start)
              : maker_set(maker, "start_sample", "0"));
    return maker_set_json(maker, "stop_sample", stop ? stop : start);
}

static vl_status add_field(struct table_maker *maker, const char *name, const json_t *value)
{
    if (!json_is_object(value) && !json_is_array(value))
        return maker_set_json(maker, name, value);
    if (is_one_of(name, PATH_COLUMN))
        return add_file_object(maker, name, value);
    if (is_one_of(name,
                  UTTERANCE_COLUMN "|" SPEAKER_COLUMN "|channel|offset|duration|start|end|stop"))
        return FAIL(VL_ERROR_FORMAT, "its %s is a list or an object; give one value", name);
    /* Other structures are of no use, but segments are never passed over in silence. */
    bool holds_times = is_one_of(name, "segments|supervisions|timestamp|timestamps");
    return holds_times ? maker_set(maker, "times_in_a_list", "?") : VL_OK;
}

/* NeMo starts at 0 where it has no offset, reads on to the end for a duration of 0, and has words
 * of its own for no speaker and no text. */
static vl_status translate_nemo(json_t *record)
{
    const json_t *offset = json_object_get(record, "offset");
    const json_t *duration = json_object_get(record, "duration");
    const char *label = json_string_value(json_object_get(record, "label"));
    const char *text = json_string_value(json_object_get(record, "text"));
    if (json_is_number(duration) && json_number_value(duration) <= 0)
        json_object_del(record, "duration");
    if (label && strcmp(label, "infer") == 0)
        json_object_del(record, "label");
    if (text && strcmp(text, "-") == 0)
        json_object_del(record, "text");
    if ((offset && !json_is_null(offset)) || json_object_get(record, "start") ||
        json_object_get(record, "start_time"))
        return VL_OK;
    return json_object_set_new(record, "offset", json_integer(0)) == 0 ? VL_OK : FAIL_MEMORY();
}

static vl_status add_record(void *user, json_t *record, const char *id, size_t line)
{
    struct reader *reader = user;
    if (is_lhotse(record))
        return lhotse_add(&reader->lhotse, record, line);
    if (json_object_get(record, "audio_filepath") || json_object_get(record, "audio_filename")) {
        reader->is_nemo = true;
        TRY(translate_nemo(record));
    }
    if (id)
        TRY(maker_set(&reader->maker, "utt", id));
    const char *key;
    json_t *value;
    json_object_foreach(record, key, value)
    {
        char name[256];
        snprintf(name, sizeof name, "%s", key);
        TRY(add_field(&reader->maker, column_name(name), value));
    }
    return maker_end_row(&reader->maker, line);
}

/* NeMo's `label` is whatever class a model is to learn, which for a speaker model is the speaker.
 */
static vl_status take_label(struct table *table, const struct corpus_options *options,
                            struct problems *problems)
{
    int label = table_column(table, "label");
    if (label == NO_COLUMN || table_column(table, SPEAKER_COLUMN) != NO_COLUMN)
        return VL_OK;
    table->names[label] = "speaker";
    return options->audio_only
               ? VL_OK
               : problems_add(problems, PROBLEM_NOTICE,
                              "%s: its `label` is taken for the speaker, as NeMo's speaker models "
                              "take it; if it is another class, add a key `speaker`",
                              table->path);
}

vl_status json_table_read(struct pool *pool, const char *path, const struct corpus_options *options,
                          struct problems *problems, struct table *table)
{
    struct reader reader = {.lhotse.maker = &reader.maker};
    TRY(maker_start(&reader.maker, pool, path, table));
    vl_status status = json_records_read(path, add_record, &reader);
    json_decref(reader.lhotse.recordings);
    TRY(status);
    TRY(maker_finish(&reader.maker));
    return reader.is_nemo ? take_label(table, options, problems) : VL_OK;
}
