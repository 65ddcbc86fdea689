/* The attacker who infers an attribute of the speaker, such as their sex, from embeddings. */
#ifndef AUDIT_ATTACK_PROBE_H
#define AUDIT_ATTACK_PROBE_H

#include "audit/inputs/dossier.h"
#include "metrics/classification.h"

/* Gives each utterance of a labelled speaker the class that a classifier names, which was fitted
 * without that speaker. `truth` are labels of speakers, with at least 5 in each class. */
vl_status probe_attribute(struct pool *pool, const struct dossier *dossier,
                          const struct evidence *evidence, const struct labels *truth,
                          struct prediction **predictions, size_t *count);

#endif
