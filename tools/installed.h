/* What pull, convert and models share: converted files, and how they are announced. */
#ifndef TOOLS_INSTALLED_H
#define TOOLS_INSTALLED_H

#include "tools/cli.h"
#include "weights/catalogue.h"

/* Whether the file is a converted model that this version can run. */
bool is_converted(const char *path);

/* The entry as a new object. `path` is its converted file, or NULL if there is none. */
json_t *entry_json(const struct catalogue_entry *entry, const char *path);

/* Says where the model is, and what its licence is. */
void print_entry(const struct catalogue_entry *entry, const char *path);

#endif
