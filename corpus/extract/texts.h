/* Transcripts and predicted labels that another program wrote: a table with a header, JSON records,
 * or lines of an id and its text, as in Kaldi. */
#ifndef CORPUS_EXTRACT_TEXTS_H
#define CORPUS_EXTRACT_TEXTS_H

#include "corpus/read/corpus.h"

#include <stdint.h>

enum text_kind { TEXT_TRANSCRIPT, TEXT_LABEL };

struct texts {
    const char **ids, **values; /* [count], in the file's order; a value may be "" */
    size_t *lines;
    uint32_t *rows; /* as match_utterances gives them */
    size_t count;
};

/* The corpus shows which column holds the ids, and which the truth and not the output. A file that
 * can be read in two ways is refused, and a lesser doubt is a warning among the problems. */
vl_status texts_read(struct pool *pool, const char *path, enum text_kind kind,
                     const struct corpus *corpus, struct problems *problems, struct texts *texts);

#endif
