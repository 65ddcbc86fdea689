/* A back end: a linear map, fitted on labelled anonymised speech, after which the cosine looks
 * past what the anonymiser varies. */
#ifndef AUDIT_ATTACK_BACKEND_H
#define AUDIT_ATTACK_BACKEND_H

#include "audit/attack/vectors.h"
#include "audit/inputs/settings.h"

#include <stdbool.h>
#include <stdint.h>

/* Vectors of unit length, in at most as many columns as there are vectors. */
struct span {
    struct vectors vectors;
    size_t dimensions; /* the number of columns that they came with */
};

/* Few long vectors are rewritten in a basis of the space that they span. That keeps every inner
 * product, and so every score, and makes a fit's cost independent of their length. */
vl_status span_of(struct pool *pool, const struct vectors *vectors, struct span *span);

struct training {
    const uint32_t *rows, *classes; /* [count] */
    size_t count, class_count;
};

/* Fits on the training rows of the span, and maps `vectors`, other rows of it, in place. *fitted
 * is false, and nothing is mapped, if no class varies, or for LDA if there is only one. */
vl_status backend_apply(enum backend backend, const struct span *span,
                        const struct training *training, struct vectors *vectors, bool *fitted);

#endif
