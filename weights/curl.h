/* One request, through the curl program, which brings the user's certificates and proxy settings.
 */
#ifndef WEIGHTS_CURL_H
#define WEIGHTS_CURL_H

#include "base/digest.h"

#include <stdbool.h>
#include <stdio.h>

enum { COMMIT_DIGITS = 40 };

struct request {
    const char *url;
    const char *token; /* for the URL's own host, and no other that it redirects to; or NULL */
    size_t limit;      /* on the size of the file */
    void (*advanced)(void *user, size_t bytes, size_t total); /* total is 0 if unknown */
    void *user;
};

/* What the headers said; zero where they were silent. */
struct reply {
    int code;                       /* HTTP's, after any redirects */
    size_t length;                  /* of the body */
    char commit[COMMIT_DIGITS + 1]; /* that a hub took the revision for */
    struct digest sha256;           /* that a hub states for the file */
    bool may_pass;                  /* the failure is one that asking again may mend */
    bool cannot_resume;
};

/* Appends to the file at `path` what it lacks. */
vl_status curl_fetch(const struct request *request, const char *path, struct reply *reply);

/* Whether the text is just that many digits of lower-case hexadecimal. */
bool is_hex(const char *text, size_t digits);

#endif
