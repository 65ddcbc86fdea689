/* The published models that voxleak knows by name. */
#ifndef WEIGHTS_CATALOGUE_H
#define WEIGHTS_CATALOGUE_H

#include "base/file.h"
#include "base/pool.h"

/* The names of a model's files. Each list holds alternatives, the preferred one first. */
struct layout {
    const char *checkpoints[4];
    const char *heads[2];    /* a second checkpoint, beside the first */
    const char *head_prefix; /* if set, the head may be absent, and this keeps its names apart */
    bool has_labels;         /* in a file of SpeechBrain's */
    bool has_hyperparams;
    bool has_config; /* config.json and its companions */
};

/* Of any model that transformers saved; of SpeechBrain's on a wav2vec2 encoder; and of its
 * ECAPA-TDNN with the classifier, if there is one. */
extern const struct layout transformers_layout, speechbrain_layout, ecapa_classifier_layout;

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
    const char *architecture; /* a name of models/architecture.c */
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

/* The same for any name that `pull` takes. */
vl_status installed_path(const char *name, char path[PATH_MAX]);

/* Whether the name is OWNER/REPOSITORY or OWNER/REPOSITORY@REVISION. */
bool is_hub_name(const char *name);
bool is_name_part(const char *text); /* one of those three, or a file of a repository */

/* An entry for such a name. It has no architecture, layout or files: those show in the download. */
vl_status hub_entry(const char *name, struct pool *pool, struct catalogue_entry *entry);

/* The bytes that `pull` downloads; 0 if it cannot. */
size_t catalogue_download_size(const struct catalogue_entry *entry);

#endif
