/* Copies of whole recordings, where the originals are only parts of theirs. For corpus_match. */
#ifndef CORPUS_READ_RECORDINGS_H
#define CORPUS_READ_RECORDINGS_H

#include "corpus/read/corpus.h"

/* Gives each lined-up copy that names no channel its original's. One that names no times, and lasts
 * as long as its original's whole recording, gets its original's times. One that must be a whole
 * recording, but is of another length, is bad. */
vl_status cut_like_originals(const struct corpus *original, struct corpus *system,
                             struct problems *problems);

#endif
