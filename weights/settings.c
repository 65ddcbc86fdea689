#include "weights/settings.h"

#include "weights/binder.h"

#include <string.h>

vl_status set_setting(json_t *settings, const char *key, json_t *value)
{
    return json_object_set_new(settings, key, value) == 0 ? VL_OK : FAIL_MEMORY();
}

const char *text_setting(const json_t *settings, const char *key, const char *fallback)
{
    const char *text = json_string_value(json_object_get(settings, key));
    return text ? text : fallback;
}

vl_status set_by_index(json_t *settings, const char *key, json_t *indices)
{
    size_t count = json_object_size(indices);
    json_t *names = json_array(), *index;
    TRY(set_setting(settings, key, names));
    for (size_t i = 0; i < count; i++)
        if (json_array_append_new(names, json_null()) != 0)
            return FAIL_MEMORY();
    const char *name;
    json_object_foreach(indices, name, index)
    {
        size_t place = (size_t)json_integer_value(index);
        if (!json_is_integer(index) || !json_is_null(json_array_get(names, place)))
            return FAIL(VL_ERROR_FORMAT, "'%s' needs a number of its own below %zu", name, count);
        if (json_array_set_new(names, place, json_string(name)) != 0)
            return FAIL_MEMORY();
    }
    return VL_OK;
}

/* A tokenizer states its longest input as an integer of 31 digits, which only a real can hold. */
static json_t *load_json(struct mapping file, json_error_t *error)
{
    json_t *value = json_loadb((const char *)file.bytes, file.size, 0, error);
    if (!value && json_error_code(error) == json_error_numeric_overflow)
        return json_loadb((const char *)file.bytes, file.size, JSON_DECODE_INT_AS_REAL, error);
    return value;
}

static vl_status use_object(struct mapping file, vl_status use(json_t *object, json_t *settings),
                            json_t *settings)
{
    json_error_t error;
    json_t *object = load_json(file, &error);
    vl_status status = !object ? FAIL(VL_ERROR_FORMAT, "line %d: %s", error.line, error.text)
                       : json_is_object(object) ? use(object, settings)
                                                : FAIL(VL_ERROR_FORMAT, "not a JSON object");
    json_decref(object);
    return status;
}

static vl_status use_all(json_t *object, json_t *settings)
{
    return json_object_update(settings, object) == 0 ? VL_OK : FAIL_MEMORY();
}

/* A config that transformers wrote leaves to its defaults what it does not say. These are the two
 * that no shape shows, and that we would otherwise judge by the shapes. */
static vl_status use_config(json_t *config, json_t *settings)
{
    if (json_object_get(config, "model_type")) {
        TRY(set_setting(settings, "num_attention_heads", json_integer(12)));
        TRY(set_setting(settings, "do_stable_layer_norm", json_false()));
    }
    return use_all(config, settings);
}

const char *saving_class(const json_t *settings)
{
    const char *class =
        json_string_value(json_array_get(json_object_get(settings, "architectures"), 0));
    return class ? class : "";
}

vl_status settings_from_label_ids(json_t *settings)
{
    const json_t *names = json_object_get(settings, "id2label");
    json_int_t stated = json_integer_value(json_object_get(settings, "num_labels"));
    size_t count = json_is_object(names)              ? json_object_size(names)
                   : stated > 0 && stated <= MAX_SIZE ? (size_t)stated
                                                      : 2;
    json_t *labels = json_array();
    TRY(set_setting(settings, "labels", labels));
    for (size_t i = 0; i < count; i++) {
        char id[32];
        snprintf(id, sizeof id, "%zu", i);
        const json_t *name = json_object_get(names, id);
        if (json_is_object(names) && !json_is_string(name) && !json_is_integer(name))
            return FAIL(VL_ERROR_FORMAT, "id2label in config.json has no label for class %zu", i);
        json_t *label = json_is_string(name) ? json_copy((json_t *)name)
                        : name ? json_sprintf("%" JSON_INTEGER_FORMAT, json_integer_value(name))
                               : json_sprintf("LABEL_%zu", i);
        if (json_array_append_new(labels, label) != 0)
            return FAIL_MEMORY();
    }
    return VL_OK;
}

static vl_status use_extractor(json_t *extractor, json_t *settings)
{
    static const char usual[] = "Wav2Vec2FeatureExtractor";
    if (is_whisper(settings))
        return check_whisper_extractor(extractor, settings);
    const char *type = usual;
    int normalise = true;
    double rate = 16000, channels = 1;
    json_error_t error;
    if (json_unpack_ex(extractor, &error, 0, "{s?s, s?b, s?F, s?F}", "feature_extractor_type",
                       &type, "do_normalize", &normalise, "sampling_rate", &rate, "feature_size",
                       &channels) != 0)
        return FAIL(VL_ERROR_FORMAT,
                    "do_normalize must be true or false, and sampling_rate a number: %s",
                    error.text);
    if (strcmp(type, usual) != 0)
        return FAIL(VL_ERROR_FORMAT, "feature_extractor_type is %s, and only %s is supported", type,
                    usual);
    if (rate != 16000 || channels != 1)
        return FAIL(VL_ERROR_FORMAT,
                    "sampling_rate is %g and feature_size %g; only 16000 and 1 are supported", rate,
                    channels);
    return set_setting(settings, "do_normalize", json_boolean(normalise));
}

static vl_status use_processor(json_t *processor, json_t *settings)
{
    json_t *extractor = json_object_get(processor, "feature_extractor");
    extractor = extractor ? extractor : json_object_get(processor, "audio_processor");
    return extractor && !json_is_null(extractor) ? use_extractor(extractor, settings) : VL_OK;
}

vl_status settings_from_object(struct mapping file, json_t *settings)
{
    return use_object(file, use_all, settings);
}

vl_status settings_from_config(struct mapping file, json_t *settings)
{
    return use_object(file, use_config, settings);
}

vl_status settings_from_preprocessor(struct mapping file, json_t *settings)
{
    return use_object(file, use_extractor, settings);
}

vl_status settings_from_processor(struct mapping file, json_t *settings)
{
    return use_object(file, use_processor, settings);
}
