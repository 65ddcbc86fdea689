/* Downloading a model and converting it. */
#ifndef MODELS_PULL_H
#define MODELS_PULL_H

#include "weights/download.h"

struct pull_options {
    bool is_fresh;         /* ask the hub where a branch is, even if its cache has seen it */
    const char *attribute; /* as for model_convert */
    struct download_watcher watcher;
};

/* Writes the converted file to `path`, or nothing. */
vl_status model_pull(const struct catalogue_entry *entry, const struct pull_options *options,
                     const char *path);

#endif
