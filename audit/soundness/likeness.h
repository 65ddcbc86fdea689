/* Whether one recording's loudness rises and falls with another's, whatever its delay and tempo. */
#ifndef AUDIT_SOUNDNESS_LIKENESS_H
#define AUDIT_SOUNDNESS_LIKENESS_H

#include "base/pool.h"
#include "corpus/extract/contour.h"

/* A contour less its mean over the half second around each frame. That leaves the syllables: any
 * two recordings are alike in going from silence to speech and back. */
struct rhythm {
    double *values; /* [frames] */
    size_t frames;
    size_t start, end; /* of the loud part */
};

vl_status rhythm_of(struct pool *pool, const struct contour *contour, struct rhythm *rhythm);
void rhythm_reverse(struct rhythm *rhythm);

/* The correlation, over the whole of both, at the best of several delays and tempos. */
double likeness(const struct rhythm *original, const struct rhythm *copy);

/* The correlation of the copy, to the end of its loud part, with that much of the original. */
double likeness_of_opening(const struct rhythm *original, const struct rhythm *copy);

#endif
