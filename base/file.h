/* Files: mapped for reading, and written whole or not at all. */
#ifndef BASE_FILE_H
#define BASE_FILE_H

#include "base/status.h"

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct mapping {
    const uint8_t *bytes;
    size_t size;
};

/* Maps a regular file read-only. A zeroed mapping may be closed. */
vl_status mapping_open(const char *path, struct mapping *mapping);
void mapping_close(struct mapping *mapping);

/* A file that appears under its name only once it is complete and on disk. */
struct output {
    FILE *stream;
    char path[PATH_MAX], temporary[PATH_MAX];
};

enum access { ACCESS_USUAL, ACCESS_OWNER_ONLY };

/* Fails if the path is an input (see guard.h) or no regular file. For a command that opens its
 * output late: call it once the inputs are open, before the slow work. */
vl_status output_check(const char *path);

/* Checks the same, and makes missing folders on the way. */
vl_status output_open(struct output *output, const char *path, enum access access);

/* Publishes the file if `status` is VL_OK and every write succeeded, else discards it. Returns
 * the first failure, so: return output_close(&output, write_things(output.stream)); */
vl_status output_close(struct output *output, vl_status status);

/* The same without the wait for the disk, for a file whose damage by a power cut would be seen. */
vl_status output_close_unsynced(struct output *output, vl_status status);

vl_status make_folders(const char *path, enum access access);
bool is_folder(const char *path);
bool is_file(const char *path);

/* Formats a path, and fails rather than cut it short. */
PRINTF_LIKE(2) vl_status path_printf(char path[PATH_MAX], const char *format, ...);

/* Where models and caches live: under VOXLEAK_HOME, else the XDG folders. Makes nothing. */
vl_status models_folder(char path[PATH_MAX]);
vl_status cache_folder(char path[PATH_MAX]);

#endif
