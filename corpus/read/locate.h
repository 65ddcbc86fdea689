/* From a path in a list to the file that is meant. */
#ifndef CORPUS_READ_LOCATE_H
#define CORPUS_READ_LOCATE_H

#include "corpus/read/corpus.h"

enum { MAX_BASES = 8 };

struct locator {
    struct pool *pool;
    const char *bases[MAX_BASES]; /* of relative paths, in the order tried; "" or ending in "/" */
    size_t base_count;
    const char *root; /* --data-root, ending in "/"; NULL if there is none */
    bool root_first;  /* it comes even before an absolute path that exists */
};

/* `bases` are where such a list's relative paths start when no --data-root is given. That replaces
 * them for the originals. In a system's list it comes last, as it is there to find the originals.
 */
vl_status locator_start(struct locator *locator, struct pool *pool, const char *const *bases,
                        size_t count, const struct corpus_options *options);

/* The first place where the file exists, or else the first tried. NULL if memory runs out. */
const char *locate(const struct locator *locator, const char *path);

#endif
