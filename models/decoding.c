#include "models/decoding.h"

#include "nn/layers/cached_attention.h"

#include "weights/languages.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

_Static_assert((int)MAX_BEAMS <= (int)MAX_CACHED_QUERIES, "the beams are a step's queries");

static vl_status choose_language(struct decoding *decoding, const char *name)
{
    const char *code = language_code(name);
    decoding->language = NULL;
    for (size_t i = 0; i < decoding->languages.count; i++)
        if (strcmp(decoding->language_codes[i], code) == 0)
            decoding->language = &decoding->languages.ids[i];
    if (decoding->language || strcmp(name, "auto") == 0)
        return VL_OK;
    if (decoding->languages.count == 0)
        return strcmp(code, "en") == 0
                   ? VL_OK
                   : FAIL(VL_ERROR_ARGUMENT, "it knows only English, not '%s'", name);
    set_message("it knows no language '%s'; give auto, or one of", name);
    for (size_t i = 0; i < decoding->languages.count; i++)
        set_message("%s %s", vl_last_error(), decoding->language_codes[i]);
    return VL_ERROR_ARGUMENT;
}

static vl_status choose_beams(struct decoding *decoding, const char *number)
{
    decoding->beams = number[strspn(number, "0123456789")] ? 0 : strtoul(number, NULL, 10);
    if (decoding->beams < 1 || decoding->beams > MAX_BEAMS)
        return FAIL(VL_ERROR_ARGUMENT, "it takes 1 to %d beams, not '%s'", MAX_BEAMS, number);
    return VL_OK;
}

bool is_choice(const char *text)
{
    return fnmatch("language=*", text, FNM_PATHNAME) == 0 ||
           fnmatch("beams=*", text, FNM_PATHNAME) == 0;
}

vl_status decoding_choose(struct decoding *decoding, const char *choice)
{
    if (!decoding)
        return FAIL(VL_ERROR_ARGUMENT, "only a Whisper takes a language or beams");
    const char *value = strchr(choice, '=') + 1;
    return *choice == 'l' ? choose_language(decoding, value) : choose_beams(decoding, value);
}

static uint32_t bind_token(struct binder *binder, const char *key, size_t fallback, size_t count)
{
    double id = config_number(binder, key, (double)fallback);
    return require(binder, id < (double)count, "%s is not among the %zu tokens", key, count)
               ? (uint32_t)id
               : 0;
}

/* The fallbacks serve only seeded weights: a published model must state its tokens. */
void bind_decoding(struct binder *binder, size_t count, struct decoding *decoding)
{
    decoding->end = bind_token(binder, "eos_token_id", count - 3, count);
    decoding->start = bind_token(binder, "decoder_start_token_id", count - 2, count);
    decoding->no_timestamps = bind_token(binder, "no_timestamps_token_id", count - 1, count);
    decoding->spellings = config_names(binder, "vocabulary", decoding->end, "vocab.json");
    decoding->barred = config_tokens(binder, "suppress_tokens", count);
    decoding->barred_first = config_tokens(binder, "begin_suppress_tokens", count);

    decoding->languages = config_tokens(binder, "language_ids", count);
    if (decoding->languages.count > 0) {
        decoding->transcribe = bind_token(binder, "transcribe_token_id", count, count);
        decoding->language_codes =
            config_names(binder, "languages", decoding->languages.count, "generation_config.json");
    }
    decoding->beams = config_size(binder, "num_beams", 1);
    const char *language = config_text(binder, "language", "auto");
    if (require(binder, decoding->beams <= MAX_BEAMS, "num_beams is over %d", MAX_BEAMS))
        require(binder, choose_language(decoding, language) == VL_OK,
                "its language, %s, is not in its lang_to_id", language);
}
