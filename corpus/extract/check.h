/* Finding all bad audio before the slow step. Broken output scores at chance and looks private. */
#ifndef CORPUS_EXTRACT_CHECK_H
#define CORPUS_EXTRACT_CHECK_H

#include "corpus/extract/contour.h"
#include "corpus/read/corpus.h"
#include "nn/audio/pitch.h"

/* Told how far a long job is, from 0 to 1, by one thread at a time. `report` may be NULL. */
struct watcher {
    void (*report)(void *user, double share);
    void *user;
};

/* Decodes an utterance as a model gets it, which under `speech_only` is without its long pauses,
 * and sets its `seconds` and `digest`. Refuses audio that is not finite, is under `min_seconds`, or
 * is silent: never further than -80 dBFS from one level. */
vl_status utterance_load(struct utterance *utterance, double min_seconds, struct audio *audio);

/* What is kept of a corpus's audio, as it was recorded. Each is [corpus.count], or NULL. */
struct outlines {
    struct contour *contours;
    struct pitch *pitches;
};

/* Frees what each of `count` holds, and not the arrays. */
void outlines_free(struct outlines outlines, size_t count);

/* Decodes every utterance, and sets its `seconds` and `digest`. Missing, damaged, truncated,
 * silent and non-finite audio is an error, as is any under `min_seconds` (the largest of the
 * models'). Clipping is a warning, and so is the same audio under two ids. Fills `outlines`,
 * which start as zero, unless it is NULL; the caller frees them either way. */
vl_status corpus_check(struct corpus *corpus, double min_seconds, int threads,
                       struct watcher watcher, const struct outlines *outlines,
                       struct problems *problems);

/* Reads only the headers: sets `seconds` where it is unknown, and finds the faults that show there.
 */
vl_status corpus_probe(struct corpus *corpus, int threads, struct problems *problems);

/* After corpus_match, and corpus_check of both: a copy with its original's samples is an error. */
vl_status corpus_check_changed(const struct corpus *original, struct corpus *system,
                               struct problems *problems);

/* One hash of the ids and samples of a checked corpus, for the record of a run. */
struct digest corpus_digest(const struct corpus *corpus);

#endif
