/* Where a published model's files are: in a folder or in a zip. Both are read by path. */
#ifndef WEIGHTS_SOURCE_H
#define WEIGHTS_SOURCE_H

#include "weights/archive.h"
#include "weights/catalogue.h"

struct source {
    const char *given;      /* as the user named it */
    const char *checkpoint; /* the path of the main one: absolute, or within the zip */

    struct pool *pool;
    struct archive archive; /* has entries only if the files are in a zip */
    struct mapping *mappings;
    size_t mapping_count;
};

/* Finds the checkpoint in a folder or a zip, or takes the file given. Close the source whether
 * or not this succeeds. */
vl_status source_open(const char *given, const struct layout *layout, struct pool *pool,
                      struct source *source);
void source_close(struct source *source);

/* Looks beside the checkpoint, unless the name is absolute. With `or_above`, also looks in the
 * folders where a SpeechBrain run keeps what its checkpoints share. Sets *path to NULL if there is
 * no such file. */
vl_status source_find(const struct source *source, const char *name, bool or_above,
                      const char **path);

/* The content lasts until the source is closed. */
vl_status source_read(struct source *source, const char *path, struct mapping *content);

/* The path as it is worth recording: the file's name, after its CKPT+ folder if it has one. */
const char *source_short_name(const char *path);

#endif
