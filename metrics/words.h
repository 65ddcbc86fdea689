/* Word errors. Sum them for each speaker, and estimate_ratio gives the WER. */
#ifndef METRICS_WORDS_H
#define METRICS_WORDS_H

#include "base/status.h"

enum { MAX_WORDS = 20000 }; /* in one transcript */

enum normalisation {
    WORDS_EXACT, /* split at white space and nothing more, as VoicePrivacy does */
    WORDS_FOLDED /* also ignore letter case, and split at punctuation but an inner apostrophe */
};

struct word_errors {
    size_t errors; /* substitutions, deletions and insertions */
    size_t words;  /* in the reference */
};

/* Both texts are UTF-8. */
vl_status count_word_errors(const char *reference, const char *hypothesis,
                            enum normalisation normalisation, struct word_errors *result);

#endif
