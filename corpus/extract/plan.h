/* Dividing a corpus among machines and among threads, by duration. No result depends on it. */
#ifndef CORPUS_EXTRACT_PLAN_H
#define CORPUS_EXTRACT_PLAN_H

#include "corpus/extract/extract.h"

/* Sets chosen[i] if utterance i is in the shard. Every machine comes to the same division. */
vl_status plan_shard(const struct corpus *corpus, double max_seconds, struct shard shard,
                     bool *chosen);

/* Utterances before `first` and from `end` on take all threads, one after another. Those between
 * take one thread each, which needs no waiting between layers. */
struct plan {
    size_t first, end;
};

/* Also sorts the utterances, longest first. */
struct plan plan_threads(struct utterance **utterances, size_t count, double max_seconds,
                         int threads);

#endif
