/* Reading HyperPyYAML, in which a tag names a Python class or a reference. Tags are only data. */
#ifndef WEIGHTS_YAML_H
#define WEIGHTS_YAML_H

#include "base/file.h"

#include <yaml.h>

/* A node, past any `!ref <name>`. Without `node` it stands for something that is not given. */
struct yaml_value {
    yaml_document_t *document;
    const yaml_node_t *node;
};

/* After a success, the document is for yaml_document_delete. */
vl_status yaml_read(struct mapping file, yaml_document_t *document);
struct yaml_value yaml_root(yaml_document_t *document);

/* The items of a list or a mapping; a scalar has none. Only those of a mapping have a key. */
size_t yaml_count(struct yaml_value value);
struct yaml_value yaml_item(struct yaml_value value, size_t index);
const char *yaml_key(struct yaml_value value, size_t index);
struct yaml_value yaml_child(struct yaml_value value, const char *key);

/* The dotted path after "!new:", "!name:" or their kin; "" for plain data. */
const char *yaml_class(struct yaml_value value);

/* A scalar's text, or the last part of the path of a class that has no arguments; else "". */
const char *yaml_text(struct yaml_value value);

#endif
