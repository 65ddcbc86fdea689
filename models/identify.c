#include "models/identify.h"

#include "models/encoder.h"
#include "weights/settings.h"

#include <fnmatch.h>
#include <string.h>

/* More classes than this are taken for the speakers of training. */
enum { MOST_CLASSES = 500 };

static bool matches(const char *pattern, const char *text)
{
    return fnmatch(pattern, text, FNM_CASEFOLD) == 0;
}

/* ---- transformers ---- */

/* By the end of a class's name, after that of its encoder. Later rows yield to earlier ones. */
static const struct head {
    const char *class, *architecture;
    const char *tensor; /* that no later head has */
} heads[] = {
    {"ForCTC", "asr", "lm_head.weight"},
    {"ForMaskedLM", "asr", "lm_head.weight"}, /* the former name */
    {"ForXVector", "x-vector", "tdnn.0.kernel.weight"},
    {"ForSequenceClassification", "classifier", "projector.weight"},
    {"ForPreTraining", "encoder", NULL},
    {"Model", "encoder", NULL},
};

static const struct head *head_of_class(const char *class)
{
    static const char *const encoders[] = {"Wav2Vec2", "WavLM", "Hubert"};
    for (size_t e = 0; e < COUNT_OF(encoders); e++)
        for (size_t i = 0; i < COUNT_OF(heads); i++)
            if (strncmp(class, encoders[e], strlen(encoders[e])) == 0 &&
                strcmp(class + strlen(encoders[e]), heads[i].class) == 0)
                return &heads[i];
    return NULL;
}

static const struct head *head_of_tensors(const struct tensor_set *tensors)
{
    const struct head *head = heads;
    while (head->tensor && !tensor_find(tensors, head->tensor))
        head++;
    return head;
}

/* config.json only records the class that last saved it, so the tensors have the last word. */
static vl_status identify_transformers(const struct published *published, const char **name)
{
    const json_t *settings = published->settings;
    if (!json_object_get(settings, "model_type"))
        return FAIL(VL_ERROR_FORMAT, "it has no hyperparams.yaml, and no config.json with a "
                                     "model_type; add that file, or give --as NAME");
    const char *class = saving_class(settings);
    if (is_whisper(settings)) {
        *name = "whisper";
        return !*class || strcmp(class, "WhisperForConditionalGeneration") == 0
                   ? VL_OK
                   : FAIL(VL_ERROR_FORMAT,
                          "config.json names the class %s; of Whisper's, voxleak runs "
                          "WhisperForConditionalGeneration",
                          class);
    }
    TRY(check_encoder_settings(settings));
    if (json_object_get(settings, "embd_size") && json_object_get(settings, "top_interm_size")) {
        *name = "w-nt";
        return VL_OK;
    }
    const struct head *head = head_of_class(class);
    if (*class && !head)
        return FAIL(VL_ERROR_FORMAT,
                    "config.json names the class %s; voxleak runs a bare encoder, ForCTC, "
                    "ForSequenceClassification and ForXVector",
                    class);
    if (!head || published->tensors.count > 0)
        head = head_of_tensors(&published->tensors);
    *name = head->architecture;

    const char *problem = text_setting(settings, "problem_type", "single_label_classification");
    if (strcmp(*name, "classifier") == 0 && strcmp(problem, "single_label_classification") != 0)
        return FAIL(VL_ERROR_FORMAT,
                    "problem_type in config.json is %s; voxleak's classifiers choose one label",
                    problem);
    if (strcmp(*name, "asr") == 0 && !json_object_get(settings, "vocabulary"))
        return FAIL(VL_ERROR_FORMAT, "a recogniser needs vocab.json, which is missing");
    return VL_OK;
}

/* ---- SpeechBrain ---- */

static vl_status identify_ecapa(const json_t *settings, const char *attribute, const char **name)
{
    const char *class = text_setting(settings, "classifier_class", NULL);
    size_t classes = json_array_size(json_object_get(settings, "labels"));
    bool classifies = class && classes > 0 && (attribute || classes <= MOST_CLASSES);
    *name = classifies ? "ecapa-classifier" : "ecapa-voxceleb";
    if (classifies && !matches("*ECAPA_TDNN.Classifier", class) &&
        !matches("*Xvector.Classifier", class))
        return FAIL(VL_ERROR_FORMAT,
                    "voxleak does not run its classifier, %s; `voxleak convert` with "
                    "--as ecapa-voxceleb takes the embedding alone",
                    class);
    return VL_OK;
}

static vl_status identify_recipe(const json_t *settings, const char **name)
{
    if (!json_object_get(settings, "encoder_source"))
        return FAIL(VL_ERROR_FORMAT, "hyperparams.yaml has neither an ECAPA_TDNN as its "
                                     "embedding_model, nor a wav2vec2 encoder among its modules");
    if (!json_object_get(settings, "labels"))
        return FAIL(VL_ERROR_FORMAT, "it needs its label file, such as label_encoder.txt");
    *name = json_object_get(settings, "blank_index") ? "speechbrain-asr" : "speechbrain-classifier";
    return check_encoder_settings(settings);
}

vl_status identify(const struct published *published, const char *attribute,
                   const struct architecture **architecture)
{
    const char *name;
    if (published->layout == &transformers_layout)
        TRY(identify_transformers(published, &name));
    else if (published->layout == &speechbrain_layout)
        TRY(identify_recipe(published->settings, &name));
    else
        TRY(identify_ecapa(published->settings, attribute, &name));
    *architecture = architecture_find(name);
    return VL_OK;
}

/* ---- What a classifier predicts ---- */

/* The labels that match one of the shell patterns, which end at NULL. */
static size_t count_matches(const json_t *labels, const char *const *patterns)
{
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(labels); i++) {
        const char *label = json_string_value(json_array_get(labels, i));
        const char *const *pattern = patterns;
        while (label && *pattern && !matches(*pattern, label))
            pattern++;
        count += label && *pattern;
    }
    return count;
}

/* Names such as "spanish" say nothing: they label languages and foreign accents alike. */
const char *guess_attribute(const json_t *settings)
{
    static const char *const emotions[] = {"ang*", "hap*",  "neu*", "sad*", "fea*", "dis*",
                                           "sur*", "calm*", "joy*", "exc*", "fru*", NULL};
    static const char *const accents[] = {"us",      "usa",      "american", "england",  "british",
                                          "canad*",  "austral*", "india*",   "scot*",    "irish",
                                          "ireland", "wales",    "new*land", "*africa*", NULL};
    static const char *const codes[] = {"en",  "eng",  "en:*", "de",  "deu",  "de:*", "fr",
                                        "fra", "fr:*", "es",   "spa", "es:*", NULL};
    const json_t *labels = json_object_get(settings, "labels");
    const char *file = text_setting(settings, "label_file", "");
    size_t half = json_array_size(labels) / 2;
    if (count_matches(labels, emotions) > half)
        return "emotion";
    if (matches("accent*", file) || count_matches(labels, accents) > half)
        return "accent";
    if (matches("language*", file) || count_matches(labels, codes) >= 3)
        return "language";
    return "unknown";
}
