/* Downloads, through the curl program, which brings the user's certificates and proxy settings. */
#ifndef WEIGHTS_DOWNLOAD_H
#define WEIGHTS_DOWNLOAD_H

#include "weights/catalogue.h"

struct download_watcher {
    void (*received)(void *user, size_t bytes); /* called with the size of each new piece */
    void *user;
};

/* Where a file of the catalogue is published. HF_ENDPOINT stands in for Hugging Face. */
vl_status download_url(const struct catalogue_entry *entry, const struct remote_file *file,
                       char url[PATH_MAX]);

/* The file appears in `folder` only if it arrives whole, and with the right hash if one is known.
 */
vl_status download(const struct catalogue_entry *entry, const struct remote_file *file,
                   const char *folder, const struct download_watcher *watcher);

#endif
