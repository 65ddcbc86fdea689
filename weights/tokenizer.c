/* What transformers' Wav2Vec2CTCTokenizer makes of its files, as far as decoding needs it. */
#include "weights/settings.h"

#include "weights/binder.h"

#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

static const char added_key[] = "added_tokens_decoder";

/* A token is written as a string, or as {"content": string}. */
static const char *content(const json_t *token)
{
    return json_is_string(token) ? json_string_value(token) : text_setting(token, "content", NULL);
}

/* The two older files count only where tokenizer_config.json does not list the added tokens. */
static const char *special_token(const struct tokenizer_files *files, const char *key,
                                 const char *fallback)
{
    const char *token = NULL;
    if (!json_object_get(files->config, added_key))
        token = content(json_object_get(files->special_tokens, key));
    token = token ? token : content(json_object_get(files->config, key));
    return token ? token : fallback;
}

/* The number of tokens if it is not among them. */
static size_t id_of(const json_t *tokens, const char *token)
{
    size_t id = 0;
    while (id < json_array_size(tokens) &&
           strcmp(json_string_value(json_array_get(tokens, id)), token) != 0)
        id++;
    return id;
}

static vl_status put_token(json_t *tokens, double id, const char *token, const char *unknown)
{
    if (!token || !(id >= 0 && id < MAX_SIZE))
        return FAIL(VL_ERROR_FORMAT, "an added token lacks its text, or an id below %d", MAX_SIZE);
    while ((double)json_array_size(tokens) <= id)
        if (json_array_append_new(tokens, json_string(unknown)) != 0)
            return FAIL_MEMORY();
    return json_array_set_new(tokens, (size_t)id, json_string(token)) == 0 ? VL_OK : FAIL_MEMORY();
}

/* The listed tokens, then any special one that is still missing. */
static vl_status add_tokens(const struct tokenizer_files *files, json_t *tokens, size_t classes)
{
    static const char *const specials[][2] = {{"bos_token", "<s>"},
                                              {"eos_token", "</s>"},
                                              {"unk_token", "<unk>"},
                                              {"pad_token", "<pad>"}};
    const char *unknown = special_token(files, "unk_token", "<unk>"), *key;
    json_t *by_id = json_object_get(files->config, added_key), *value;
    json_t *listed = by_id ? by_id : files->added_tokens;
    json_object_foreach(listed, key, value)
    {
        TRY(by_id ? put_token(tokens, strtod(key, NULL), content(value), unknown)
                  : put_token(tokens, json_number_value(value), key, unknown));
    }
    for (size_t i = 0; i < COUNT_OF(specials); i++) {
        const char *token = special_token(files, specials[i][0], specials[i][1]);
        if (!json_is_null(json_object_get(files->config, specials[i][0])))
            TRY(put_token(tokens, (double)id_of(tokens, token), token, unknown));
    }
    if (json_array_size(tokens) < classes)
        TRY(put_token(tokens, (double)classes - 1, unknown, unknown));
    while (json_array_size(tokens) > classes)
        json_array_remove(tokens, json_array_size(tokens) - 1);
    return VL_OK;
}

/* Training took pad_token_id for the blank, and decoding takes pad_token. */
static vl_status find_blank(const struct tokenizer_files *files, const json_t *tokens,
                            size_t own_tokens, json_t *settings)
{
    const char *named = special_token(files, "pad_token", NULL), *pad = named ? named : "<pad>";
    const json_t *trained = json_object_get(settings, "pad_token_id");
    size_t id = id_of(tokens, pad);
    if ((!named && id >= own_tokens) || json_number_value(trained) == (double)id)
        return VL_OK;
    if (!json_is_number(trained))
        return set_setting(settings, "pad_token_id", json_integer((json_int_t)id));
    return FAIL(VL_ERROR_FORMAT,
                "the blank is ambiguous: pad_token_id in config.json is %g, but the tokenizer's "
                "pad_token, %s, has another id; correct one of them",
                json_number_value(trained), pad);
}

static utf8proc_int32_t lower_letter(utf8proc_int32_t letter, void *unused)
{
    (void)unused;
    return utf8proc_tolower(letter);
}

static vl_status spell(const struct tokenizer_files *files, const char *token, json_t **spelling)
{
    if (strcmp(token, special_token(files, "word_delimiter_token", "|")) == 0)
        token = text_setting(files->config, "replace_word_delimiter_char", " ");
    utf8proc_uint8_t *lower = NULL;
    if (json_is_true(json_object_get(files->config, "do_lower_case"))) {
        if (strstr(token, "Σ") || strstr(token, "İ")) /* Python does not map these one to one */
            return FAIL(VL_ERROR_FORMAT, "do_lower_case is not supported with the token %s", token);
        if (utf8proc_map_custom((const utf8proc_uint8_t *)token, 0, &lower, UTF8PROC_NULLTERM,
                                lower_letter, NULL) < 0)
            return FAIL_MEMORY();
    }
    *spelling = json_string(lower ? (const char *)lower : token);
    free(lower);
    return VL_OK;
}

/* Sets only what makes a difference to some transcript, so that a model keeps one hash. */
static vl_status set_spellings(const struct tokenizer_files *files, const json_t *tokens,
                               json_t *settings)
{
    json_t *spellings = json_array();
    TRY(set_setting(settings, "spellings", spellings));
    bool are_usual = true, has_marks = false;
    for (size_t id = 0; id < json_array_size(tokens); id++) {
        const char *token = json_string_value(json_array_get(tokens, id));
        json_t *spelling;
        TRY(spell(files, token, &spelling));
        if (json_array_append_new(spellings, spelling) != 0)
            return FAIL_MEMORY();
        const char *text = json_string_value(spelling);
        are_usual &= strcmp(text, strcmp(token, "|") == 0 ? " " : token) == 0;
        has_marks |= strpbrk(text, ".,?!'") != NULL;
    }
    if (are_usual)
        json_object_del(settings, "spellings");
    static const char tidy[] = "clean_up_tokenization_spaces";
    return set_setting(
        settings, tidy,
        json_boolean(has_marks && json_is_true(json_object_get(files->config, tidy))));
}

vl_status settings_from_tokenizer(const struct tokenizer_files *files, json_t *settings)
{
    const char *class = text_setting(files->config, "tokenizer_class",
                                     text_setting(settings, "tokenizer_class", NULL));
    if (class && strcmp(class, "Wav2Vec2CTCTokenizer") != 0 &&
        strcmp(class, "Wav2Vec2Tokenizer") != 0)
        return FAIL(VL_ERROR_FORMAT,
                    "tokenizer_class is %s, and only Wav2Vec2CTCTokenizer is supported", class);
    if (json_object_size(files->vocabulary) == 0)
        return VL_OK;

    const char *language = text_setting(files->config, "target_lang", NULL);
    json_t *ids = language ? json_object_get(files->vocabulary, language) : files->vocabulary;
    if (!json_is_object(ids) || json_is_object(json_object_iter_value(json_object_iter(ids))))
        return FAIL(VL_ERROR_FORMAT,
                    "target_lang in tokenizer_config.json names no language of vocab.json");
    TRY(blame("vocab.json", set_by_index(settings, "vocabulary", ids)));

    json_t *tokens = json_object_get(settings, "vocabulary");
    size_t own_tokens = json_array_size(tokens);
    size_t classes = (size_t)json_integer_value(json_object_get(settings, "vocab_size"));
    if (classes >= own_tokens) /* else binding says that they do not fit */
        TRY(add_tokens(files, tokens, classes));
    TRY(find_blank(files, tokens, own_tokens, settings));
    return set_spellings(files, tokens, settings);
}
