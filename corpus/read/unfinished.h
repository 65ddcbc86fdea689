/* The mark on audio that a run has yet to write, so that no mixture of two runs passes for a
 * corpus.
 *
 *     DIR/voxleak-unfinished/TAG.txt   a line that explains, then the files, named from DIR
 *
 * Each run has a list of its own, locked while it lives, so that runs on different files can share
 * a folder. A run that ends strikes what it wrote from its own list and from those of dead runs. */
#ifndef CORPUS_READ_UNFINISHED_H
#define CORPUS_READ_UNFINISHED_H

#include "base/names.h"
#include "corpus/read/corpus.h"

#include <limits.h>

struct unfinished {
    const char *folder;
    char list[PATH_MAX];
    int lock;
};

/* Fails if a live run is writing one of the files. A failure needs no unfinished_end. */
vl_status unfinished_begin(struct unfinished *mark, const char *folder, const struct names *files);

/* A file that exists and is not among `written` stays marked, and after a failure all do. Returns
 * the first failure. */
vl_status unfinished_end(struct unfinished *mark, const struct names *written, vl_status status);

/* Fails if any of the corpus's audio is marked. */
vl_status unfinished_refuse(const struct corpus *corpus);

#endif
