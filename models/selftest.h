/* The bits that every CPU and build must give. */
#ifndef MODELS_SELFTEST_H
#define MODELS_SELFTEST_H

#include "base/digest.h"

enum { MOST_THREADS = 3, PRECISIONS = VL_INT8 + 1 };

/* The start of the SHA-256 of all the tensors of a pass, for each precision. These guard the
 * promise of equal bits, and say nothing of being right: the parity tests do that. Changing one
 * means raising ARITHMETIC_VERSION. */
extern const struct golden {
    const char *architecture, *hashes[PRECISIONS];
} goldens[]; /* the last is empty */

/* Hashes a seeded model's passes on 1 to MOST_THREADS threads, until one is not as `expected`. */
vl_status selftest_hash(const vl_model *model, const char *isa, const char *expected,
                        struct digest *digest, int *threads);

#endif
