#include "weights/yaml.h"

#include <string.h>

enum { MAX_YAML_SIZE = 128 << 10, MAX_YAML_DEPTH = 64, MAX_REFERENCES = 8 };

/* libyaml takes time quadratic in the number of anchors and in the depth of brackets. */
static vl_status check_limits(struct mapping file)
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

vl_status yaml_read(struct mapping file, yaml_document_t *document)
{
    TRY(check_limits(file));
    yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser))
        return FAIL_MEMORY();
    yaml_parser_set_input_string(&parser, file.bytes, file.size);
    vl_status status = VL_OK;
    if (!yaml_parser_load(&parser, document))
        status = FAIL(VL_ERROR_FORMAT, "line %zu: %s", parser.problem_mark.line + 1,
                      parser.problem ? parser.problem : "out of memory");
    yaml_parser_delete(&parser);
    return status;
}

struct yaml_value yaml_root(yaml_document_t *document)
{
    return (struct yaml_value){document, yaml_document_get_root_node(document)};
}

static bool is_a(const yaml_node_t *node, yaml_node_type_t type)
{
    return node && node->type == type;
}

static const char *scalar(const yaml_node_t *node)
{
    return is_a(node, YAML_SCALAR_NODE) ? (const char *)node->data.scalar.value : "";
}

size_t yaml_count(struct yaml_value value)
{
    const yaml_node_t *node = value.node;
    if (is_a(node, YAML_MAPPING_NODE))
        return (size_t)(node->data.mapping.pairs.top - node->data.mapping.pairs.start);
    if (is_a(node, YAML_SEQUENCE_NODE))
        return (size_t)(node->data.sequence.items.top - node->data.sequence.items.start);
    return 0;
}

const char *yaml_key(struct yaml_value value, size_t index)
{
    if (!is_a(value.node, YAML_MAPPING_NODE))
        return "";
    return scalar(
        yaml_document_get_node(value.document, value.node->data.mapping.pairs.start[index].key));
}

static const yaml_node_t *item_as_written(struct yaml_value value, size_t index)
{
    return yaml_document_get_node(value.document,
                                  is_a(value.node, YAML_MAPPING_NODE)
                                      ? value.node->data.mapping.pairs.start[index].value
                                      : value.node->data.sequence.items.start[index]);
}

static const yaml_node_t *child_as_written(struct yaml_value value, const char *key)
{
    for (size_t i = 0; i < yaml_count(value); i++)
        if (strcmp(yaml_key(value, i), key) == 0)
            return item_as_written(value, i);
    return NULL;
}

/* An expression, such as `<a> * 2`, stays as it is written. */
static struct yaml_value follow(yaml_document_t *document, const yaml_node_t *node)
{
    for (int step = 0; step < MAX_REFERENCES; step++) {
        char name[128];
        int length = 0;
        if (sscanf(scalar(node), "<%127[^>]>%n", name, &length) != 1 || scalar(node)[length] ||
            !child_as_written(yaml_root(document), name))
            break;
        node = child_as_written(yaml_root(document), name);
    }
    return (struct yaml_value){document, node};
}

struct yaml_value yaml_item(struct yaml_value value, size_t index)
{
    return follow(value.document, item_as_written(value, index));
}

struct yaml_value yaml_child(struct yaml_value value, const char *key)
{
    return follow(value.document, child_as_written(value, key));
}

const char *yaml_class(struct yaml_value value)
{
    const char *tag = value.node ? (const char *)value.node->tag : "";
    return *tag == '!' && strchr(tag, ':') ? strchr(tag, ':') + 1 : "";
}

const char *yaml_text(struct yaml_value value)
{
    const char *path = yaml_class(value), *dot = strrchr(path, '.');
    if (!*path)
        return scalar(value.node);
    return yaml_count(value) > 0 ? "" : dot ? dot + 1 : path;
}
