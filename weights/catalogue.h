/* The published models that voxleak knows by name. */
#ifndef WEIGHTS_CATALOGUE_H
#define WEIGHTS_CATALOGUE_H

#include "weights/file.h"

struct catalogue_entry {
    const char *name;
    const char *summary;
    const char *licence;
};

/* NULL if the name is not in the catalogue. */
const struct catalogue_entry *catalogue_find(const char *name);

/* Where `pull` keeps the converted model, whether or not it is there. */
vl_status catalogue_path(const struct catalogue_entry *entry, char path[PATH_MAX]);

#endif
