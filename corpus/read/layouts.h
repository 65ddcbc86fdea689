/* The readers of each way to lay out a corpus, and what they build it with. For corpus_read. */
#ifndef CORPUS_READ_LAYOUTS_H
#define CORPUS_READ_LAYOUTS_H

#include "base/paths.h"
#include "corpus/read/corpus.h"

/* Folders that name only the format of their audio. */
#define FORMAT_FOLDERS "wav|wavs|flac|mp3|ogg|opus|sph|m4a"

/* Each reads corpus->name into an empty corpus, and ends it with corpus_settle. */
enum manifest_format { MANIFEST_TABLE, MANIFEST_JSON, MANIFEST_RTTM };
vl_status manifest_read(struct corpus *corpus, enum manifest_format format,
                        const struct corpus_options *options, struct problems *problems);
vl_status wav_scp_read(struct corpus *corpus, const struct corpus_options *options,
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

/* Sorts by id, drops repeats, and reports duplicate and unprintable ids. */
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

/* Its utterances by id, and then in their own order. NULL if memory runs out. */
struct utterance **corpus_by_id(struct corpus *corpus);

/* Of utterances with one id and no two speakers, keeps the last: of any, or of those whose audio
 * and other labels agree too. */
enum repeats { REPEATS_BY_ID, REPEATS_ALIKE };
vl_status corpus_merge_repeats(struct corpus *corpus, enum repeats repeats,
                               struct problems *problems);

/* Where two files' ids would clash only because their extensions were cut, puts those back. */
vl_status restore_extensions(struct corpus *corpus);

#endif
