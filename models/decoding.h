/* The tokens that steer a Whisper, and the two choices that it leaves to its user. */
#ifndef MODELS_DECODING_H
#define MODELS_DECODING_H

#include "weights/config.h"

enum { MAX_BEAMS = 16 };

struct decoding {
    uint32_t start, end, transcribe, no_timestamps; /* text has the ids below `end` */
    const char **spellings;                         /* [end], with a character for each byte */
    struct tokens barred, barred_first;

    struct tokens languages; /* none if it knows only English */
    const char **language_codes;

    const uint32_t *language; /* one of those, or NULL to detect it */
    size_t beams;
};

void bind_decoding(struct binder *binder, size_t token_count, struct decoding *decoding);

/* Whether a model's name can end in a colon and this: "language=..." or "beams=...". */
bool is_choice(const char *text);

/* Obeys such a text. `decoding` is NULL for any other model, which is a failure. */
vl_status decoding_choose(struct decoding *decoding, const char *choice);

#endif
