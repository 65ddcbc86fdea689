/* Errors in a transcript. Sum them for each speaker, and estimate_ratio gives the WER or CER. */
#ifndef METRICS_WORDS_H
#define METRICS_WORDS_H

#include "base/status.h"

enum { MAX_WORDS = 20000, MAX_CHARACTERS = 60000 }; /* in one transcript */
enum { MAX_TAG_LENGTH = 40 };                       /* characters, with the brackets */

enum normalisation {
    WORDS_EXACT, /* split at white space and nothing more, as VoicePrivacy does */
    WORDS_FOLDED /* also ignore letter case and tags such as [noise], and split at punctuation but
                  * an inner apostrophe */
};

/* A character is a code point in NFC, other than those that part words. */
enum text_unit { IN_WORDS, IN_CHARACTERS, TEXT_UNITS };

struct text_errors {
    size_t errors; /* substitutions, deletions and insertions */
    size_t length; /* of the reference */
};

/* All texts are UTF-8. */
vl_status count_text_errors(const char *reference, const char *hypothesis,
                            enum normalisation normalisation, enum text_unit unit,
                            struct text_errors *result);

struct text_profile {
    size_t words, letters;
    size_t unspaced_letters;          /* of scripts that put no spaces between words */
    char tag[4 * MAX_TAG_LENGTH + 1]; /* the first, as written; "" if there is none */
};

vl_status profile_text(const char *text, enum normalisation normalisation,
                       struct text_profile *profile);

#endif
