/* The readers of each way to lay out a corpus, and what they build it with. For corpus_read. */
#ifndef CORPUS_READ_LAYOUTS_H
#define CORPUS_READ_LAYOUTS_H

#include "base/paths.h"
#include "corpus/read/corpus.h"

/* Each reads corpus->name into an empty corpus, and ends it with corpus_settle. */
vl_status manifest_read(struct corpus *corpus, const struct corpus_options *options,
                        struct problems *problems);
vl_status kaldi_read(struct corpus *corpus, const char *folder,
                     const struct corpus_options *options, struct problems *problems);
vl_status folder_read(struct corpus *corpus, const struct corpus_options *options,
                      struct problems *problems);

/* Appends an utterance with no labels. It stays put until the next call. NULL if memory runs out.
 */
struct utterance *corpus_append(struct corpus *corpus, const char *id);

/* Adds those of the attributes that the corpus lacks, with unknown values. */
vl_status corpus_widen(struct corpus *corpus, const struct attributes *more);

/* Sorts by id, and reports duplicate and unprintable ids. */
vl_status corpus_settle(struct corpus *corpus, struct problems *problems);

/* Gives each speaker, and each value of an attribute, one spelling. */
vl_status corpus_unify_labels(struct corpus *corpus, const struct corpus_options *options,
                              struct problems *problems);

/* A value of an attribute, and where it stands. */
struct labelling {
    const char *value, *list;
    size_t line;
};

/* Gives an utterance that value, unless it is "". Warns if it had another, unless *warned. */
vl_status replace_value(struct corpus *corpus, struct utterance *utterance, int attribute,
                        const struct labelling *labelling, bool *warned, struct problems *problems);

/* From times as typed; an end of -1 is the recording's. Wrong ones are a problem. */
vl_status set_segment(const struct corpus *corpus, struct utterance *utterance, const char *start,
                      const char *end, struct problems *problems);

/* Where two files' ids would clash only because their extensions were cut, puts those back. */
vl_status restore_extensions(struct corpus *corpus);

#endif
