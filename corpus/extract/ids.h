/* Which utterance another program means by a name: /data/anon/p225/001.wav may be p225/001. */
#ifndef CORPUS_EXTRACT_IDS_H
#define CORPUS_EXTRACT_IDS_H

#include "corpus/read/corpus.h"

#include <stdint.h>

#define ID_UNKNOWN UINT32_MAX
#define ID_AMBIGUOUS (UINT32_MAX - 1)

/* The message for such a name. */
#define AMBIGUOUS_ID                                                                               \
    "'%s' fits several utterances, or shares one with another path; spell each id in full"

static inline bool is_matched(uint32_t match)
{
    return match < ID_AMBIGUOUS;
}

/* Sets matches[i] to the index in `ids` that names[i] stands for: the id spelt alike, or else the
 * one whose path ends most like its own, extensions aside. Two names share an id only if they
 * differ by no more than an extension. */
vl_status match_ids(const char *const *names, size_t count, const char *const *ids, size_t id_count,
                    uint32_t *matches);

/* The same among a corpus's ids, or among its audio's paths if more of the names are those. */
vl_status match_utterances(const char *const *names, size_t count, const struct corpus *corpus,
                           uint32_t *rows);

#endif
