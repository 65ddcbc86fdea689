/* The side files of a published model. Each reader adds its keys to the settings of published.h.
 * A setting that changes the arithmetic is passed on, or refused by name. */
#ifndef WEIGHTS_SETTINGS_H
#define WEIGHTS_SETTINGS_H

#include "base/file.h"

#include <jansson.h>

enum { MAX_SIDE_FILE = 4 << 20 }; /* bytes */

typedef vl_status settings_reader(struct mapping file, json_t *settings);

/* ---- transformers ---- */

settings_reader settings_from_object;       /* any JSON object, as it is */
settings_reader settings_from_config;       /* config.json */
settings_reader settings_from_preprocessor; /* preprocessor_config.json */
settings_reader settings_from_processor;    /* processor_config.json */

/* The class that config.json says it was saved by; "" if it does not say. */
const char *saving_class(const json_t *settings);

/* Sets "labels" from config.json's id2label. */
vl_status settings_from_label_ids(json_t *settings);

/* The objects in the files of a Wav2Vec2CTCTokenizer; empty for a file that is absent. */
struct tokenizer_files {
    json_t *vocabulary, *config, *special_tokens, *added_tokens;
};

/* Comes after config.json. */
vl_status settings_from_tokenizer(const struct tokenizer_files *files, json_t *settings);

/* These come after config.json too. `vocabulary` is {token: id}. */
bool is_whisper(const json_t *settings);
vl_status check_whisper_extractor(const json_t *extractor, const json_t *settings);
vl_status settings_from_generation(const json_t *generation, json_t *vocabulary, json_t *settings);

/* ---- SpeechBrain ---- */

settings_reader settings_from_labels;      /* a CategoricalEncoder's file */
settings_reader settings_from_hyperparams; /* hyperparams.yaml; tags are data */

/* ---- For the readers ---- */

/* Takes over `value`, which is NULL if memory ran out. */
vl_status set_setting(json_t *settings, const char *key, json_t *value);

/* The string under `key`; `fallback` if there is none. */
const char *text_setting(const json_t *settings, const char *key, const char *fallback);

/* Turns {name: index} into a list of names under `key`. */
vl_status set_by_index(json_t *settings, const char *key, json_t *indices);

#endif
