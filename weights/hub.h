/* Hugging Face: its addresses, and the cache that its own clients keep. */
#ifndef WEIGHTS_HUB_H
#define WEIGHTS_HUB_H

#include "base/file.h"
#include "weights/curl.h"

/* HF_ENDPOINT stands in for the hub. */
vl_status hub_url(const char *repository, const char *revision, const char *file,
                  char url[PATH_MAX]);

/* HF_TOKEN without the white space around it, to be freed; NULL if there is none. */
char *hub_token(void);

/* The commit that a branch or tag stood for when the cache last saw it; else it is left alone. */
bool hub_cached_commit(const char *repository, const char *revision,
                       char commit[COMMIT_DIGITS + 1]);

bool hub_has_snapshot(const char *repository, const char *commit);

enum hub_copy { NOT_CACHED, CACHED, KNOWN_ABSENT };

/* For a CACHED file gives its absolute path, and its SHA-256 if the cache states it, else "". */
enum hub_copy hub_cached_file(const char *repository, const char *commit, const char *file,
                              char path[PATH_MAX], struct digest *sha256);

#endif
