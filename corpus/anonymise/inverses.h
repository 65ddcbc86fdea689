/* Inverses of the cheap disguises, each at a few strengths. */
#ifndef CORPUS_ANONYMISE_INVERSES_H
#define CORPUS_ANONYMISE_INVERSES_H

#include "corpus/extract/extract.h"

enum family { FAMILY_SPEED, FAMILY_MCADAMS, FAMILY_WARP, FAMILY_COUNT };

enum { INVERSE_COUNT = 14 };

extern const struct inverse {
    enum family family;
    bool scouts; /* it is tried first, on behalf of its family */
    struct transform transform;
} inverses[INVERSE_COUNT];

#endif
