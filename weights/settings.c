#include "weights/settings.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <yaml.h>

enum { MAX_YAML_SIZE = 128 << 10, MAX_YAML_DEPTH = 64 };

/* Takes over `value`, which is NULL if memory ran out. */
static vl_status set(json_t *settings, const char *key, json_t *value)
{
    return json_object_set_new(settings, key, value) == 0 ? VL_OK : FAIL_MEMORY();
}

/* ---- transformers ---- */

static vl_status parse_object(struct mapping file, json_t **object)
{
    json_error_t error;
    *object = json_loadb((const char *)file.bytes, file.size, 0, &error);
    if (!*object)
        return FAIL(VL_ERROR_FORMAT, "line %d: %s", error.line, error.text);
    if (json_is_object(*object))
        return VL_OK;
    json_decref(*object);
    return FAIL(VL_ERROR_FORMAT, "not a JSON object");
}

vl_status settings_from_config(struct mapping file, json_t *settings)
{
    json_t *config;
    TRY(parse_object(file, &config));
    return json_object_update_new(settings, config) == 0 ? VL_OK : FAIL_MEMORY();
}

vl_status settings_from_preprocessor(struct mapping file, json_t *settings)
{
    json_t *config;
    TRY(parse_object(file, &config));
    int normalise = true, rate = 16000; /* the defaults of transformers */
    bool proper =
        json_unpack(config, "{s?b, s?i}", "do_normalize", &normalise, "sampling_rate", &rate) == 0;
    json_decref(config);
    if (!proper || rate != 16000)
        return FAIL(VL_ERROR_FORMAT, "do_normalize must be true or false, and sampling_rate 16000");
    return set(settings, "do_normalize", json_boolean(normalise));
}

/* Turns {name: index} into a list of names under `key`, and releases it. */
static vl_status set_by_index(json_t *settings, const char *key, json_t *indices)
{
    size_t count = json_object_size(indices);
    json_t *names = json_array(), *index;
    vl_status status = set(settings, key, names);
    for (size_t i = 0; status == VL_OK && i < count; i++)
        if (json_array_append_new(names, json_null()) != 0)
            status = FAIL_MEMORY();
    const char *name;
    json_object_foreach(indices, name, index)
    {
        size_t place = (size_t)json_integer_value(index);
        if (status != VL_OK)
            break;
        if (!json_is_integer(index) || !json_is_null(json_array_get(names, place)))
            status = FAIL(VL_ERROR_FORMAT, "'%s' needs a number of its own below %zu", name, count);
        else if (json_array_set_new(names, place, json_string(name)) != 0)
            status = FAIL_MEMORY();
    }
    json_decref(indices);
    return status;
}

vl_status settings_from_vocabulary(struct mapping file, json_t *settings)
{
    json_t *ids;
    TRY(parse_object(file, &ids));
    return set_by_index(settings, "vocabulary", ids);
}

/* ---- SpeechBrain's labels: lines of 'name' => index, up to a row of equals signs ---- */

static bool parse_label(const char *line, json_t *indices)
{
    const char *arrow = strstr(line, " => ");
    if (!arrow)
        return false;
    size_t length = (size_t)(arrow - line);
    size_t quoted = length >= 2 && strchr("'\"", *line) && arrow[-1] == *line;
    char *end;
    long index = strtol(arrow + 4, &end, 10);
    size_t count = json_object_size(indices);
    json_object_setn_new(indices, line + quoted, length - 2 * quoted, json_integer(index));
    return end > arrow + 4 && end[strspn(end, " \t\r")] == '\0' &&
           json_object_size(indices) > count;
}

vl_status settings_from_labels(struct mapping file, json_t *settings)
{
    char *text = strndup((const char *)file.bytes, file.size), *rest = text;
    json_t *indices = json_object();
    vl_status status = text && indices ? VL_OK : FAIL_MEMORY();
    for (size_t number = 1; status == VL_OK && rest && *rest != '='; number++) {
        const char *line = strsep(&rest, "\n");
        if (line[strspn(line, " \t\r")] != '\0' && !parse_label(line, indices))
            status =
                FAIL(VL_ERROR_FORMAT, "line %zu: expected a new label, as in 'us' => 0", number);
    }
    if (status == VL_OK)
        status = set_by_index(settings, "labels", json_incref(indices));
    json_decref(indices);
    free(text);
    return status;
}

/* ---- SpeechBrain's hyperparams.yaml ---- */

static const char *scalar(const yaml_node_t *node)
{
    return node && node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value : "";
}

static yaml_node_t *child(yaml_document_t *document, const yaml_node_t *mapping, const char *key)
{
    if (!mapping || mapping->type != YAML_MAPPING_NODE)
        return NULL;
    for (const yaml_node_pair_t *pair = mapping->data.mapping.pairs.start;
         pair < mapping->data.mapping.pairs.top; pair++)
        if (strcmp(scalar(yaml_document_get_node(document, pair->key)), key) == 0)
            return yaml_document_get_node(document, pair->value);
    return NULL;
}

/* An argument of a top-level object, through a `!ref <name>` if it is one; NULL if not given. */
static const yaml_node_t *argument(yaml_document_t *document, const char *object, const char *key)
{
    const yaml_node_t *root = yaml_document_get_root_node(document);
    const yaml_node_t *node = child(document, child(document, root, object), key);
    char name[128];
    if (sscanf(scalar(node), "<%127[^>]>", name) == 1 && child(document, root, name))
        return child(document, root, name);
    return node;
}

/* Settings that change the arithmetic and that no tensor's shape would reveal. */
static vl_status check_assumptions(yaml_document_t *document)
{
    static const struct {
        const char *object, *key, *value;
    } assumed[] = {
        {"embedding_model", "activation", "!name:torch.nn.ReLU"},
        {"compute_features", "sample_rate", "16000"},
        {"compute_features", "n_fft", "400"},
        {"compute_features", "win_length", "25"},
        {"compute_features", "hop_length", "10"},
        {"compute_features", "f_min", "0"},
        {"compute_features", "f_max", "8000"},
        {"mean_var_norm", "norm_type", "sentence"},
        {"mean_var_norm", "std_norm", "False"},
    };
    for (size_t i = 0; i < COUNT_OF(assumed); i++) {
        const yaml_node_t *node = argument(document, assumed[i].object, assumed[i].key);
        if (!node)
            continue;
        const char *value = *scalar(node) ? scalar(node) : (const char *)node->tag;
        if (strcasecmp(value, assumed[i].value) != 0)
            return FAIL(VL_ERROR_FORMAT, "%s has %s: %.60s, and only %s is supported",
                        assumed[i].object, assumed[i].key, value, assumed[i].value);
    }
    return VL_OK;
}

static vl_status read_dilations(yaml_document_t *document, json_t *settings)
{
    const yaml_node_t *list = argument(document, "embedding_model", "dilations");
    if (!list)
        return VL_OK;
    if (list->type != YAML_SEQUENCE_NODE)
        return FAIL(VL_ERROR_FORMAT, "the dilations are not a list");
    json_t *dilations = json_array();
    TRY(set(settings, "dilations", dilations));
    for (const yaml_node_item_t *item = list->data.sequence.items.start;
         item < list->data.sequence.items.top; item++) {
        char *end;
        long dilation = strtol(scalar(yaml_document_get_node(document, *item)), &end, 10);
        if (dilation < 1 || *end)
            return FAIL(VL_ERROR_FORMAT, "a dilation is not a positive whole number");
        if (json_array_append_new(dilations, json_integer(dilation)) != 0)
            return FAIL_MEMORY();
    }
    return VL_OK;
}

/* libyaml takes time quadratic in the number of anchors and in the depth of brackets. */
static vl_status check_yaml_limits(struct mapping file)
{
    if (file.size > MAX_YAML_SIZE)
        return FAIL(VL_ERROR_LIMIT, "larger than %d KiB", MAX_YAML_SIZE >> 10);
    for (size_t i = 0, depth = 0; i < file.size; i++) {
        depth += file.bytes[i] == '[' || file.bytes[i] == '{';
        depth -= depth > 0 && (file.bytes[i] == ']' || file.bytes[i] == '}');
        if (depth > MAX_YAML_DEPTH)
            return FAIL(VL_ERROR_LIMIT, "it nests deeper than %d", MAX_YAML_DEPTH);
    }
    return VL_OK;
}

vl_status settings_from_hyperparams(struct mapping file, json_t *settings)
{
    TRY(check_yaml_limits(file));
    yaml_parser_t parser;
    yaml_document_t document;
    if (!yaml_parser_initialize(&parser))
        return FAIL_MEMORY();
    yaml_parser_set_input_string(&parser, file.bytes, file.size);
    vl_status status = VL_OK;
    if (!yaml_parser_load(&parser, &document))
        status = FAIL(VL_ERROR_FORMAT, "line %zu: %s", parser.problem_mark.line + 1,
                      parser.problem ? parser.problem : "out of memory");
    yaml_parser_delete(&parser);
    TRY(status);

    status = check_assumptions(&document);
    if (status == VL_OK)
        status = read_dilations(&document, settings);
    yaml_document_delete(&document);
    return status;
}
