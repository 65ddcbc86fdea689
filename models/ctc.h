/* Greedy decoding of a recogniser that was trained with CTC. */
#ifndef MODELS_CTC_H
#define MODELS_CTC_H

#include "weights/binder.h"

struct alphabet {
    const char **tokens;
    const char **spellings; /* of the tokens, unless they stand for themselves and | for a space */
    size_t blank;           /* the token that stands for none */
    bool closes_up;         /* no space is left before punctuation */
};

/* To be freed; NULL if memory runs out. */
char *ctc_decode(const struct alphabet *alphabet, struct matrix logits);

#endif
