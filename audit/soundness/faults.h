/* The faults of single utterances, and what they come to for their corpus. */
#ifndef AUDIT_SOUNDNESS_FAULTS_H
#define AUDIT_SOUNDNESS_FAULTS_H

#include "audit/soundness/soundness.h"

enum fault_kind {
    FAULT_NONE,
    FAULT_SHORT,
    FAULT_NO_SPEECH,
    FAULT_BACKWARDS,
    FAULT_SWAPPED,
    FAULT_STRAY,
    FAULT_UNRELATED,
    FAULT_ALIKE,
    FAULT_KINDS
};

struct fault {
    enum fault_kind kind;
    double gravity;     /* ranks the faults of one kind: the highest is the worst */
    const char *source; /* for FAULT_SWAPPED, the id of the original that it follows */
};

/* `faults` is [corpus.count]. */
vl_status sum_up_faults(struct pool *pool, const struct corpus *corpus, const struct fault *faults,
                        struct damage *damage);

#endif
