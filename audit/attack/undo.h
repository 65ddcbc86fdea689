/* What the attacker who undoes disguises needs before it can score. */
#ifndef AUDIT_ATTACK_UNDO_H
#define AUDIT_ATTACK_UNDO_H

#include "audit/inputs/dossier.h"

bool can_undo_with(const struct dossier *dossier, size_t model);

/* Tries the inverses on a sample of a system's recordings, and lists those that help a model, the
 * best first. Every shard comes to the same list. It leaves their embeddings NULL. */
vl_status screen_inverses(struct pool *pool, const struct dossier *dossier, size_t model,
                          size_t system, struct undoing *undoing);

/* Embeds some rows of a system's tests, or all if `rows` is NULL, as `options` say. An embedding is
 * NULL in another shard, or if the transform left audio that the model cannot take: that is no
 * fault of the recording. */
vl_status embed_rows(struct pool *pool, const struct dossier *dossier, size_t model, size_t system,
                     const size_t *rows, size_t count, const struct extract_options *options,
                     const float ***embeddings);

#endif
