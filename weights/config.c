#include "weights/config.h"

#include <string.h>

static json_t *given(const struct binder *binder, const char *key)
{
    json_t *value = json_object_get(binder->config, key);
    value = value ? value : json_object_get(binder->settings, key);
    return json_is_null(value) ? NULL : value;
}

/* Takes over `fallback`. */
static json_t *setting(struct binder *binder, const char *key, json_t *fallback)
{
    json_t *value = given(binder, key);
    json_object_set(binder->config, key, value ? value : fallback);
    json_decref(fallback);
    return json_object_get(binder->config, key);
}

static size_t as_size(struct binder *binder, const char *key, const json_t *value)
{
    json_int_t size = json_integer_value(value);
    return require(binder, size >= 1 && size <= MAX_SIZE,
                   "the setting %s must be a whole number from 1 to %d", key, MAX_SIZE)
               ? (size_t)size
               : 1;
}

size_t config_size(struct binder *binder, const char *key, size_t fallback)
{
    return as_size(binder, key, setting(binder, key, json_integer((json_int_t)fallback)));
}

size_t config_item(struct binder *binder, const char *key, size_t index, size_t fallback)
{
    json_t *array = setting(binder, key, json_array());
    if (index == json_array_size(array))
        json_array_append_new(array, json_integer((json_int_t)fallback));
    return as_size(binder, key, json_array_get(array, index));
}

size_t config_count(const struct binder *binder, const char *key, size_t fallback)
{
    const json_t *array = given(binder, key);
    return json_is_array(array) ? json_array_size(array) : fallback;
}

double config_number(struct binder *binder, const char *key, double fallback)
{
    const json_t *value = setting(binder, key, json_real(fallback));
    double number = json_number_value(value);
    return require(binder, json_is_number(value) && number >= 0 && number <= MAX_SIZE,
                   "the setting %s must be a number from 0 to %d", key, MAX_SIZE)
               ? number
               : 0;
}

bool config_flag(struct binder *binder, const char *key, bool fallback)
{
    const json_t *value = setting(binder, key, json_boolean(fallback));
    require(binder, json_is_boolean(value), "the setting %s must be true or false", key);
    return json_is_true(value);
}

const char *config_text(struct binder *binder, const char *key, const char *fallback)
{
    const char *text = json_string_value(setting(binder, key, json_string(fallback)));
    return require(binder, text, "the setting %s must be text", key) ? text : "";
}

bool config_has_rare(struct binder *binder, const char *key)
{
    binder->needs_latest_format |= given(binder, key) != NULL;
    return given(binder, key) != NULL;
}

/* Takes over `usual`. */
static bool is_unusual(struct binder *binder, const char *key, json_t *usual)
{
    bool is_usual = json_equal(given(binder, key), usual);
    json_decref(usual);
    return !is_usual && config_has_rare(binder, key);
}

bool config_rare_flag(struct binder *binder, const char *key, bool usual)
{
    return is_unusual(binder, key, json_boolean(usual)) ? config_flag(binder, key, usual) : usual;
}

const char *config_rare_text(struct binder *binder, const char *key, const char *usual)
{
    return is_unusual(binder, key, json_string(usual)) ? config_text(binder, key, usual) : usual;
}

enum function config_activation(struct binder *binder, const char *key, const char *usual)
{
    static const char *const names[] = {
        [RELU] = "ReLU", [LEAKY_RELU] = "LeakyReLU", [GELU] = "GELU"};
    const char *name = config_rare_text(binder, key, usual);
    for (enum function function = RELU; function <= GELU; function++)
        if (strcmp(name, names[function]) == 0)
            return function;
    require(binder, false, "the setting %s must be ReLU, LeakyReLU or GELU", key);
    return IDENTITY;
}

bool is_known_attribute(const char *text)
{
    static const char *const attributes[] = {"accent", "emotion", "language", "unknown"};
    for (size_t i = 0; i < COUNT_OF(attributes); i++)
        if (strcmp(text, attributes[i]) == 0)
            return true;
    return false;
}

const char *config_attribute(struct binder *binder, const char *usual)
{
    const char *attribute = config_rare_text(binder, "predicts", usual);
    require(binder, is_known_attribute(attribute), "a classifier cannot predict '%s'", attribute);
    return attribute;
}

struct tokens config_tokens(struct binder *binder, const char *key, size_t limit)
{
    const json_t *array = setting(binder, key, json_array());
    require(binder, json_is_array(array), "the setting %s must be a list", key);
    struct tokens tokens = {bind_memory(binder, json_array_size(array) + 1, sizeof(uint32_t)), 0};
    while (tokens.ids && tokens.count < json_array_size(array)) {
        const json_t *id = json_array_get(array, tokens.count);
        if (!require(binder, json_is_integer(id) && (size_t)json_integer_value(id) < limit,
                     "the setting %s must list whole numbers below %zu", key, limit))
            break;
        tokens.ids[tokens.count++] = (uint32_t)json_integer_value(id);
    }
    return tokens;
}

static json_t *numerals(size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, json_sprintf("%zu", i));
    return array;
}

const char **config_names(struct binder *binder, const char *key, size_t count, const char *source)
{
    json_t *array = setting(binder, key, binder->origin == SEEDED ? numerals(count) : NULL);
    require(binder, json_is_array(array), "%s is missing; put it beside the checkpoint", source);
    require(binder, json_array_size(array) == count,
            "%s has %zu entries, but the checkpoint has %zu classes", source,
            json_array_size(array), count);
    const char **names = bind_memory(binder, count, sizeof *names);
    for (size_t i = 0; names && i < count; i++) {
        names[i] = json_string_value(json_array_get(array, i));
        require(binder, names[i], "entry %zu of %s is not text", i, source);
    }
    return names;
}
