/* SpeechBrain's hyperparams.yaml. Every argument of every module that runs is in the table below:
 * it is passed on as a setting, or must have the value that we implement, or cannot matter. */
#include "weights/settings.h"

#include "weights/yaml.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

struct argument {
    const char *key;
    const char *usual;    /* SpeechBrain's default; NULL if that needs no thought */
    const char *accepted; /* alternatives between bars; NULL for any */
    const char *setting;  /* the key that passes it on, if any */
};

struct class
{
    const char *names;    /* alternative ends of its dotted path */
    const char *harmless; /* arguments that shapes show, or that act only in training */
    struct argument arguments[11];
};

#define ACTIVATIONS "ReLU|LeakyReLU|GELU"
#define ENCODER_OPTIONS                                                                            \
    "save_path|freeze|freeze_feature_extractor|apply_spec_augment|pretrain|cache_dir|device"

/* clang-format off */
static const struct class fbank = {"Fbank",
    "n_mels|left_frames|right_frames|param_change_factor|param_rand_factor",
    {{"sample_rate", .accepted = "16000"}, {"n_fft", .accepted = "400"},
     {"win_length", .accepted = "25"}, {"hop_length", .accepted = "10"},
     {"f_min", .accepted = "0"}, {"f_max", .accepted = "8000|null|~"},
     {"filter_shape", .accepted = "triangular"}, {"requires_grad", .accepted = "False"},
     {"deltas", .accepted = "False"}, {"context", .accepted = "False"}}};

/* With std_norm, the divisor is n - 1 or n by SpeechBrain's version, which no file records. */
static const struct class normaliser = {"InputNormalization",
    "avg_factor|update_until_epoch|requires_grad|avoid_padding_norm|epsilon|device",
    {{"norm_type", "global", .accepted = "sentence"}, {"std_norm", "True", .accepted = "False"},
     {"mean_norm", .accepted = "True"}, {"length_dim", .accepted = "1"}}};

static const struct class ecapa = {"ECAPA_TDNN",
    "input_size|lin_neurons|channels|kernel_sizes|attention_channels|res2net_scale|se_channels|"
    "dropout|device",
    {{"activation", .accepted = "ReLU|LeakyReLU", "activation"},
     {"dilations", .setting = "dilations"},
     {"groups", .accepted = "1"}, {"global_context", .accepted = "True"}}};

static const struct class audio_normaliser = {"AudioNormalizer", "",
    {{"sample_rate", .accepted = "16000"}, {"mix", .accepted = "avg-to-mono"}}};

/* What may stand around a wav2vec2 encoder. The older class changed its default for output_norm. */
static const struct class encoder_modules[] = {
    {"Wav2Vec2|WavLM|HuBERT", ENCODER_OPTIONS,
     {{"source", "unnamed", .setting = "encoder_source"},
      {"output_norm", "False", "True|False", "output_norm"},
      {"output_all_hiddens", .accepted = "False"}}},
    {"HuggingFaceWav2Vec2", ENCODER_OPTIONS,
     {{"source", "unnamed", .setting = "encoder_source"},
      {"output_norm", "unstated", "True|False", "output_norm"},
      {"output_all_hiddens", .accepted = "False"}}},
    {"VanillaNN", "input_shape|dnn_blocks|dnn_neurons",
     {{"activation", "LeakyReLU", ACTIVATIONS, "activation"}}},
    {"linear.Linear", "input_size|input_shape|n_neurons|bias|max_norm|combine_dims", {{0}}},
    {"StatisticsPooling", "",
     {{"return_mean", .accepted = "True"}, {"return_std", "True", .accepted = "False"}}},
    {"AdaptivePool", "", {{"output_size", .accepted = "1"}}},
    {"Softmax|LogSoftmax|Dropout", "apply_log|dim|p", {{0}}},
};

static const struct class greedy_decoder = {"ctc_greedy_decode", "",
    {{"blank_id", "-1", .setting = "blank_index"}}};
static const struct class letter_encoder = {"CTCTextEncoder", "", {{0}}};
/* clang-format on */

/* Whether `text`, or what follows one of its dots, is among the alternatives. */
static bool is_among(const char *text, const char *alternatives)
{
    size_t length = strlen(text);
    for (const char *word = alternatives; *word; word += *word == '|') {
        size_t size = strcspn(word, "|");
        if (size <= length && strncasecmp(text + length - size, word, size) == 0 &&
            (size == length || text[length - size - 1] == '.'))
            return true;
        word += size;
    }
    return false;
}

/* Takes 16000.0 for 16000. */
static bool is_accepted(const char *text, const char *alternatives)
{
    char *end, *accepted_end;
    double number = strtod(text, &end), accepted = strtod(alternatives, &accepted_end);
    if (end > text && !*end)
        return accepted_end > alternatives && number == accepted;
    return is_among(text, alternatives);
}

static json_t *as_json(const char *text)
{
    char *end;
    long number = strtol(text, &end, 10);
    if (is_among(text, "True|False"))
        return json_boolean(is_among(text, "True"));
    return end > text && !*end ? json_integer(number) : json_string(text);
}

/* Each item of a list must be accepted. */
static vl_status use_argument(const struct argument *argument, struct yaml_value value,
                              json_t *settings)
{
    if (!value.node && !argument->usual)
        return VL_OK;
    bool is_list = yaml_count(value) > 0 && !*yaml_class(value);
    json_t *list = is_list && argument->setting ? json_array() : NULL;
    if (list)
        TRY(set_setting(settings, argument->setting, list));
    for (size_t i = 0; i < (is_list ? yaml_count(value) : 1); i++) {
        const char *text =
            value.node ? yaml_text(is_list ? yaml_item(value, i) : value) : argument->usual;
        if (argument->accepted && !is_accepted(text, argument->accepted))
            return FAIL(VL_ERROR_FORMAT, "%s is %.60s%s, and only %s is supported", argument->key,
                        *text ? text : "not a plain value", value.node ? "" : " by default",
                        argument->accepted);
        if (list && json_array_append_new(list, as_json(text)) != 0)
            return FAIL_MEMORY();
        if (!list && argument->setting)
            TRY(set_setting(settings, argument->setting, as_json(text)));
    }
    return VL_OK;
}

static vl_status use_arguments(const struct class *class, struct yaml_value object,
                               json_t *settings)
{
    if (!is_among(yaml_class(object), class->names))
        return FAIL(VL_ERROR_FORMAT, "voxleak does not run %.100s here, only %s",
                    *yaml_class(object) ? yaml_class(object) : "plain data", class->names);
    for (size_t i = 0; i < yaml_count(object); i++) {
        const struct argument *known = class->arguments;
        while (known->key && strcmp(known->key, yaml_key(object, i)) != 0)
            known++;
        if (!known->key && !is_among(yaml_key(object, i), class->harmless))
            return FAIL(VL_ERROR_FORMAT, "voxleak does not know its argument '%.60s'",
                        yaml_key(object, i));
    }
    for (const struct argument *argument = class->arguments; argument->key; argument++)
        TRY(use_argument(argument, yaml_child(object, argument->key), settings));
    return VL_OK;
}

/* What SpeechBrain finds under this name: one of `modules`, else an object at the top. */
static struct yaml_value module(struct yaml_value root, const char *name)
{
    struct yaml_value listed = yaml_child(yaml_child(root, "modules"), name);
    return listed.node ? listed : yaml_child(root, name);
}

static vl_status use_module(struct yaml_value root, const char *name, const struct class *class,
                            json_t *settings)
{
    struct yaml_value object = module(root, name);
    return object.node ? blame(name, use_arguments(class, object, settings)) : VL_OK;
}

/* The classifier is only noted: it is no obstacle to a model that leaves it out. */
static vl_status read_ecapa(struct yaml_value root, json_t *settings)
{
    const char *norm = module(root, "mean_var_norm").node ? "mean_var_norm" : "mean_var_norm_input";
    TRY(use_module(root, "embedding_model", &ecapa, settings));
    if (module(root, "embedding_model").node)
        TRY(set_setting(settings, "is_ecapa", json_true()));
    TRY(use_module(root, "compute_features", &fbank, settings));
    TRY(use_module(root, norm, &normaliser, settings));
    if (module(root, "compute_features").node && !module(root, norm).node)
        return FAIL(VL_ERROR_FORMAT, "it has no mean_var_norm, and voxleak always applies one");
    struct yaml_value classifier = module(root, "classifier");
    if (!classifier.node)
        return VL_OK;
    TRY(set_setting(settings, "classifier_class", json_string(yaml_class(classifier))));
    return use_argument(&(struct argument){"activation", .setting = "classifier_activation"},
                        yaml_child(classifier, "activation"), settings);
}

enum { MAX_MODULES = 256 };

/* Containers may hold themselves, so `left` counts down the modules that may still be visited. */
static vl_status read_modules(struct yaml_value container, int *left, json_t *settings)
{
    for (size_t i = 0; i < yaml_count(container); i++) {
        struct yaml_value object = yaml_item(container, i);
        const char *name = yaml_key(container, i), *path = yaml_class(object);
        if (--*left < 0)
            return FAIL(VL_ERROR_LIMIT, "it has more than %d modules", MAX_MODULES);
        if (!*path || strstr(path, ".augment."))
            continue;
        if (is_among(path, "Sequential|LengthsCapableSequential")) {
            TRY(read_modules(object, left, settings));
            continue;
        }
        const struct class *class = encoder_modules, *end = class + COUNT_OF(encoder_modules);
        while (class < end && !is_among(path, class->names))
            class ++;
        if (class == end)
            return FAIL(VL_ERROR_FORMAT, "%s: voxleak does not run %.100s", name, path);
        TRY(blame(name, use_arguments(class, object, settings)));
    }
    return VL_OK;
}

static vl_status read_encoder_model(struct yaml_value root, json_t *settings)
{
    int left = MAX_MODULES;
    TRY(read_modules(yaml_child(root, "modules"), &left, settings));
    if (!yaml_child(root, "ctc_lin").node)
        return VL_OK;
    TRY(use_argument(&(struct argument){"blank_index", "0", .setting = "blank_index"},
                     yaml_child(root, "blank_index"), settings));
    TRY(use_module(root, "decoding_function", &greedy_decoder, settings));
    return use_module(root, "tokenizer", &letter_encoder, settings);
}

static vl_status read_label_file_name(struct yaml_value root, json_t *settings)
{
    struct yaml_value paths = yaml_child(yaml_child(root, "pretrainer"), "paths");
    const char *path = yaml_text(yaml_child(paths, "label_encoder"));
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    return *name ? set_setting(settings, "label_file", json_string(name)) : VL_OK;
}

static vl_status read_document(struct yaml_value root, json_t *settings)
{
    /* A recipe reads its audio at this rate, whatever its features are told. */
    TRY(use_argument(&(struct argument){"sample_rate", .accepted = "16000"},
                     yaml_child(root, "sample_rate"), settings));
    TRY(use_module(root, "audio_normalizer", &audio_normaliser, settings));
    TRY(read_label_file_name(root, settings));
    if (module(root, "embedding_model").node || !yaml_child(root, "modules").node)
        return read_ecapa(root, settings);
    return read_encoder_model(root, settings);
}

vl_status settings_from_hyperparams(struct mapping file, json_t *settings)
{
    yaml_document_t document;
    TRY(yaml_read(file, &document));
    vl_status status = read_document(yaml_root(&document), settings);
    yaml_document_delete(&document);
    return status;
}
