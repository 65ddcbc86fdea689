/* Remembering which files have been checked, so that each is read through once for each change.
 *
 * A record is an empty file, named after the checked one's inode, size and times. Records are kept
 * in the models folder or, where that cannot be written, in a private temporary folder. With
 * neither, nothing is remembered. */
#ifndef WEIGHTS_VERIFIED_H
#define WEIGHTS_VERIFIED_H

#include "base/file.h"

/* Names one state of a file. Empty if the file could change and keep the name. */
struct file_state {
    char name[128];
};

/* mapping_open, with the state of the file that was mapped. */
vl_status map_with_state(const char *path, struct mapping *file, struct file_state *state);

bool was_verified(const struct file_state *state);
void record_verified(const struct file_state *state);

#endif
