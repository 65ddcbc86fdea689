/* What transformers makes of a Whisper's side files, as far as transcribing needs it. */
#include "weights/settings.h"

#include "weights/binder.h"

#include <string.h>

/* Each key of `usual`, a JSON object, must be absent, null or as it is there. */
static vl_status refuse_unusual(const json_t *object, const char *usual)
{
    json_t *values = json_loads(usual, 0, NULL), *value;
    vl_status status = values ? VL_OK : FAIL_MEMORY();
    const char *key;
    json_object_foreach(values, key, value)
    {
        const json_t *given = json_object_get(object, key);
        if (given && !json_is_null(given) && !json_equal(given, value) &&
            !(json_is_number(given) && json_is_number(value) &&
              json_number_value(given) == json_number_value(value)))
            status = FAIL(VL_ERROR_FORMAT, "voxleak's Whisper does not run with this %s", key);
    }
    json_decref(values);
    return status;
}

bool is_whisper(const json_t *settings)
{
    return strcmp(text_setting(settings, "model_type", ""), "whisper") == 0;
}

vl_status check_whisper_extractor(const json_t *extractor, const json_t *settings)
{
    const json_t *frames = json_object_get(settings, "max_source_positions");
    char usual[256];
    snprintf(usual, sizeof usual,
             "{\"feature_extractor_type\": \"WhisperFeatureExtractor\", \"sampling_rate\": 16000, "
             "\"n_fft\": 400, \"hop_length\": 160, \"padding_value\": 0, \"dither\": 0, "
             "\"padding_side\": \"right\", \"chunk_length\": %g}",
             frames ? json_number_value(frames) / 50 : 30);
    return refuse_unusual(extractor, usual);
}

/* "<|de|>" gives "de"; any other text stays as it is. */
static json_t *without_bars(const char *token)
{
    size_t length = strlen(token);
    bool has_bars = length > 4 && strncmp(token, "<|", 2) == 0;
    return has_bars ? json_stringn(token + 2, length - 4) : json_string(token);
}

/* An older model states its language and task as the ids that it forces after the start. */
static const json_t *forced_id(const json_t *generation, const json_t *settings, json_int_t place)
{
    const json_t *pairs = json_object_get(generation, "forced_decoder_ids");
    pairs = json_is_array(pairs) ? pairs : json_object_get(settings, "forced_decoder_ids");
    if (text_setting(generation, "language", NULL) || text_setting(generation, "task", NULL))
        return NULL;
    for (size_t i = 0; i < json_array_size(pairs); i++)
        if (json_integer_value(json_array_get(json_array_get(pairs, i), 0)) == place)
            return json_array_get(json_array_get(pairs, i), 1);
    return NULL;
}

static vl_status use_languages(const json_t *generation, json_t *settings)
{
    json_t *codes = json_array(), *ids = json_array(), *id;
    TRY(set_setting(settings, "languages", codes));
    TRY(set_setting(settings, "language_ids", ids));
    const char *token, *chosen = text_setting(generation, "language", "auto");
    json_t *by_token = json_object_get(generation, "lang_to_id");
    json_object_foreach(by_token, token, id)
    {
        if (json_array_append_new(codes, without_bars(token)) != 0 || json_array_append(ids, id))
            return FAIL_MEMORY();
        chosen = json_equal(id, forced_id(generation, settings, 1)) ? token : chosen;
    }
    TRY(set_setting(settings, "language", without_bars(chosen)));

    const json_t *tasks = json_object_get(generation, "task_to_id");
    if (json_equal(json_object_get(tasks, "translate"), forced_id(generation, settings, 2)))
        return FAIL(VL_ERROR_FORMAT, "forced_decoder_ids asks it to translate, not to transcribe");
    json_object_set(settings, "transcribe_token_id", json_object_get(tasks, "transcribe"));
    return VL_OK;
}

/* These are generation_config.json's alone, whatever config.json says. */
static vl_status use_generation(const json_t *generation, json_t *settings)
{
    static const char *const keys[] = {"eos_token_id",           "decoder_start_token_id",
                                       "no_timestamps_token_id", "suppress_tokens",
                                       "begin_suppress_tokens",  "num_beams"};
    enum { REQUIRED = 3 };
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        json_t *value = json_object_get(generation, keys[i]);
        if (i < REQUIRED && !json_is_integer(value))
            return FAIL(VL_ERROR_FORMAT,
                        "it is absent, or has no %s; take that of the model it was tuned from",
                        keys[i]);
        TRY(set_setting(settings, keys[i], value ? json_incref(value) : json_null()));
    }
    TRY(refuse_unusual(generation,
                       "{\"task\": \"transcribe\", \"return_timestamps\": false, \"do_sample\": "
                       "false, \"repetition_penalty\": 1, \"no_repeat_ngram_size\": 0, "
                       "\"length_penalty\": 1, \"early_stopping\": false, \"min_length\": 0}"));
    return use_languages(generation, settings);
}

vl_status settings_from_generation(const json_t *generation, json_t *vocabulary, json_t *settings)
{
    TRY(blame("config.json", refuse_unusual(settings, "{\"activation_function\": \"gelu\", "
                                                      "\"tie_word_embeddings\": true}")));
    TRY(blame("generation_config.json", use_generation(generation, settings)));
    if (json_object_size(vocabulary) == 0)
        return FAIL(VL_ERROR_FORMAT, "a Whisper needs vocab.json or tokenizer.json");
    TRY(blame("its vocabulary", set_by_index(settings, "vocabulary", vocabulary)));
    json_t *tokens = json_object_get(settings, "vocabulary");
    while ((json_int_t)json_array_size(tokens) >
               json_integer_value(json_object_get(settings, "eos_token_id")) &&
           json_array_size(tokens) > 0)
        json_array_remove(tokens, json_array_size(tokens) - 1);
    return VL_OK;
}
