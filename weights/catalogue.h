/* The published models that voxleak knows by name. */
#ifndef WEIGHTS_CATALOGUE_H
#define WEIGHTS_CATALOGUE_H

#include "base/file.h"

/* The names of a model's files. Any but the first checkpoint may be NULL. */
struct layout {
    const char *checkpoints[2]; /* alternatives, the preferred one first */
    const char *head;           /* a second checkpoint, beside the first */
    const char *labels;         /* SpeechBrain's list of classes */
    const char *hyperparams;    /* SpeechBrain's description of the model */
    bool transformers;          /* config.json and its companions apply */
};

struct remote_file {
    const char *name;
    size_t size;         /* in bytes; an estimate where there is no hash */
    const char *sha256;  /* NULL where none is known */
    bool is_unconfirmed; /* the hash is hearsay, so another one only draws a warning */
};

struct catalogue_entry {
    const char *name;
    const char *summary;
    const char *licence;
    const char *architecture; /* the entry that it converts as: itself, unless it is a variant */
    const struct layout *layout;

    /* It comes from a Hugging Face repository, else from `url`: the folder that holds its files,
     * or, if none are listed, a page where a person must fetch it. */
    const char *repository, *revision, *url;
    struct remote_file files[5]; /* up to the first without a name */
};

/* NULL past the last one. */
const struct catalogue_entry *catalogue_at(size_t index);

/* NULL if the name is not in the catalogue. */
const struct catalogue_entry *catalogue_find(const char *name);

/* The same, as a failure that lists the names. */
vl_status catalogue_require(const char *name, const struct catalogue_entry **entry);

/* Where `pull` keeps the converted model, whether or not it is there. */
vl_status catalogue_path(const struct catalogue_entry *entry, char path[PATH_MAX]);

/* The bytes that `pull` downloads; 0 if it cannot. */
size_t catalogue_download_size(const struct catalogue_entry *entry);

#endif
