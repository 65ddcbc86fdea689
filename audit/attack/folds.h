/* Cross-fitting. The speakers are dealt into folds, and whatever scores a speaker was fitted
 * without their fold. A pair of speakers needs a fit that holds out two folds. */
#ifndef AUDIT_ATTACK_FOLDS_H
#define AUDIT_ATTACK_FOLDS_H

#include "audit/inputs/dossier.h"

#include <assert.h>

struct folds {
    uint32_t count;
    uint32_t *of; /* [speakers] */
};

/* At random, but with each class of `first` spread evenly, and within it each of `second`, which
 * may be NULL. */
vl_status deal_folds(struct pool *pool, const struct dossier *dossier, const struct labels *first,
                     const struct labels *second, struct folds *folds);

/* The two folds that a fit holds out, with a < b. */
struct fold_pair {
    uint32_t a, b;
};

/* The fit that scores two speakers. A pair within one fold may go to any fit that holds it out, and
 * `turn` says which. All targets are such pairs. So where each fit shifts its scores by an amount
 * of its own, they must take turns, or the shift would tell targets from non-targets. */
static inline struct fold_pair fit_of_pair(const struct folds *folds, uint32_t speaker,
                                           uint32_t other, uint32_t turn)
{
    assert(folds->count > 2);
    uint32_t x = folds->of[speaker], y = folds->of[other];
    if (x == y && folds->count > 1)
        y = (x + 1 + turn % (folds->count - 1)) % folds->count;
    return x < y ? (struct fold_pair){x, y} : (struct fold_pair){y, x};
}

static inline bool holds_out(struct fold_pair fit, uint32_t fold)
{
    return fold == fit.a || fold == fit.b;
}

#endif
