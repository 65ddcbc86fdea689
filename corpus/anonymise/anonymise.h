/* The McAdams anonymiser over a corpus. */
#ifndef CORPUS_ANONYMISE_ANONYMISE_H
#define CORPUS_ANONYMISE_ANONYMISE_H

#include "base/table.h"
#include "corpus/extract/check.h"

#define MAX_ALPHA 2.0

struct anonymiser {
    const char *folder; /* gets ID.wav */

    /* The first of these that is set gives alpha. */
    const struct keyed_list *alphas; /* by utterance id, else by speaker */
    const char *key;                 /* draws one for each utterance */
    double alpha;

    bool per_speaker; /* the key draws one for each speaker instead */
};

/* Makes an error of each utterance that has no alpha, or whose id would lead outside the folder.
 * Fails if an output would replace an input (see base/guard.h) or another output. */
vl_status anonymise_check(const struct anonymiser *anonymiser, struct corpus *corpus,
                          struct problems *problems);

/* Until it has ended well, the files are marked: see corpus/read/unfinished.h. */
vl_status anonymise(const struct anonymiser *anonymiser, struct corpus *corpus, int threads,
                    struct watcher watcher, struct problems *problems);

#endif
