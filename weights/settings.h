/* The side files of a published model. Each reader adds its keys to the settings of published.h. */
#ifndef WEIGHTS_SETTINGS_H
#define WEIGHTS_SETTINGS_H

#include "base/file.h"

#include <jansson.h>

enum { MAX_SIDE_FILE = 4 << 20 }; /* bytes */

typedef vl_status settings_reader(struct mapping file, json_t *settings);

settings_reader settings_from_config;       /* config.json */
settings_reader settings_from_preprocessor; /* preprocessor_config.json */
settings_reader settings_from_vocabulary;   /* vocab.json */
settings_reader settings_from_labels;       /* SpeechBrain's CategoricalEncoder */
settings_reader settings_from_hyperparams;  /* SpeechBrain's hyperparams.yaml; tags are data */

#endif
