/* Whether a system's output is broken. Noise, a fragment or someone else's speech defeats every
 * attacker, and would pass for privacy. Only positive evidence counts as a fault, and no model is
 * needed. docs/soundness.md gives the rules. */
#ifndef AUDIT_SOUNDNESS_SOUNDNESS_H
#define AUDIT_SOUNDNESS_SOUNDNESS_H

#include "corpus/extract/contour.h"
#include "corpus/read/corpus.h"

/* What a check found. Each check leaves out the utterances that are bad. */
struct damage {
    const char *account; /* such as "9 of 40 files are cut short (worst: ...)"; NULL if none */
    bool material;       /* it is enough to mislead about the corpus, a group or a speaker */
    bool unchecked;      /* most originals are too short, or unlike speech, to be followed */
};

/* A corpus whose audio has been checked. */
struct recordings {
    const struct corpus *corpus;
    const struct contour *contours; /* [corpus.count] */
};

/* Is each copy speech, and does it follow the original in the same row? */
vl_status check_copies(struct pool *pool, struct recordings originals, struct recordings copies,
                       int threads, struct damage *damage);

/* The same, as far as it goes, for recordings whose originals were not given. */
vl_status check_strangers(struct pool *pool, struct recordings originals,
                          struct recordings strangers, struct damage *damage);

/* A model's embeddings of a corpus. */
struct embedded {
    const struct corpus *corpus;
    const float *const *rows; /* [corpus.count][size] */
    size_t size;
};

/* Do different speakers share one vector? The same model's `originals` show how far apart vectors
 * usually are; their rows may be NULL. */
vl_status check_embeddings(struct pool *pool, struct embedded originals, struct embedded checked,
                           struct damage *damage);

#endif
