/* A model as its authors publish it: a folder, a zip or one checkpoint, with its side files. */
#ifndef WEIGHTS_PUBLISHED_H
#define WEIGHTS_PUBLISHED_H

#include "weights/source.h"
#include "weights/tensors.h"

#include <jansson.h>

/* The usual names of SpeechBrain's label file. */
enum { LABEL_FILES = 5 };
extern const char *const label_files[LABEL_FILES];

struct published {
    const struct layout *layout;

    /* Of all its checkpoints together, under their own names, less the wrappers of training. */
    struct tensor_set tensors;

    /* What the side files say, as one object; a key is absent where they are silent.
     *   the keys of config.json, and the feature extractor's "do_normalize"
     *   "vocabulary"  a recogniser's tokens in id order, and their "spellings" if unusual
     *   "labels"      a classifier's classes or SpeechBrain's letters, an array in index order
     *   the settings that the table of hyperparams.c passes on */
    json_t *settings;

    json_t *sources; /* the SHA-256 of each file read, by file name */

    struct pool pool;
    struct source source; /* what the tensors point into */
};

/* Without an entry, the model's own files show its layout. A failure leaves nothing to close. */
vl_status published_open(const char *source, const struct catalogue_entry *entry,
                         struct published *published);

/* The same for a folder that holds only the side files so far. It has no tensors. */
vl_status published_preview(const char *folder, struct published *published);

void published_close(struct published *published);

#endif
