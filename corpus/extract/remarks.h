/* What is said of a corpus's channels, headers and pauses, once for the whole corpus. Each of these
 * can weaken an attacker, and so make speech look more private than it is. */
#ifndef CORPUS_EXTRACT_REMARKS_H
#define CORPUS_EXTRACT_REMARKS_H

#include "corpus/read/corpus.h"

/* After its utterances have been loaded: one problem for each kind of enum audio_remark, unless it
 * has been told already. Averaged channels that differ or cancel are a doubt. */
vl_status corpus_tell_remarks(struct corpus *corpus, struct problems *problems);

/* After corpus_check: suggests --speech-only if the audio is mostly pauses. */
vl_status corpus_tell_pauses(const struct corpus *corpus, struct problems *problems);

/* After corpus_match, and corpus_check of both. It is a doubt if --speech-only has kept far more or
 * less of the copies than of the originals, or if the copies hold another channel's voice. */
vl_status corpus_compare_selections(const struct corpus *original, const struct corpus *system,
                                    struct problems *problems);

#endif
