/* What pull, convert and models share: converted files, and how they are announced. */
#ifndef TOOLS_INSTALLED_H
#define TOOLS_INSTALLED_H

#include "tools/cli.h"
#include "weights/catalogue.h"

/* Whether the file is a converted model that this version can run. */
bool is_converted(const char *path);

/* The flag --predicts, and its check. */
struct flag predicts_flag(const char **attribute);
vl_status check_attribute(const char *attribute);

/* The entry as a new object. `path` is its converted file, or NULL if there is none. */
json_t *entry_json(const struct catalogue_entry *entry, const char *path);

/* Says what voxleak took a model for, where no catalogue entry does. */
vl_status print_kind(const char *path);

/* Says where the model is, and what its licence is. */
void print_entry(const struct catalogue_entry *entry, const char *path);

#endif
