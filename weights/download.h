/* Getting a model's files: from Hugging Face's cache if they are there, else from the network. */
#ifndef WEIGHTS_DOWNLOAD_H
#define WEIGHTS_DOWNLOAD_H

#include "weights/catalogue.h"
#include "weights/curl.h"

struct download_watcher {
    void (*advanced)(void *user, size_t bytes, size_t total); /* of one file; total may be 0 */
    void (*noted)(void *user, bool is_warning, const char *text);
    void *user;
};

struct download {
    const struct catalogue_entry *entry;
    const struct download_watcher *watcher;
    char folder[PATH_MAX]; /* what has arrived whole */

    /* Its own. */
    char workspace[PATH_MAX];
    char commit[COMMIT_DIGITS + 1]; /* once known, so that all files are of one revision */
    bool has_used_cache, is_offline;
    int lock;
};

/* Waits for other downloads. With `is_fresh`, a branch is not taken to be where the cache saw it.
 */
vl_status download_begin(const struct catalogue_entry *entry, bool is_fresh,
                         const struct download_watcher *watcher, struct download *download);

/* Retries, and resumes what an earlier attempt or run left. Without `found`, a file that the
 * publisher does not have is a failure. */
vl_status download_file(struct download *download, const struct remote_file *file, bool *found);

/* Removes the files, but for one that the next run can resume. Returns the status given. */
vl_status download_end(struct download *download, vl_status status);

/* Where a file is published. */
vl_status download_url(const struct catalogue_entry *entry, const struct remote_file *file,
                       char url[PATH_MAX]);

#endif
