/* The attackers. Each turns embeddings into a score for every pair of some designs, and has a row
 * in results/attackers.h. */
#ifndef AUDIT_ATTACK_ATTACK_H
#define AUDIT_ATTACK_ATTACK_H

#include "audit/attack/scoring.h"
#include "audit/inputs/dossier.h"

/* One attacker's try at one system, in one scenario. */
struct attempt {
    const struct dossier *dossier;
    enum trait trait;
    size_t system, model; /* a fusion's model is one past the last */
    enum scenario scenario;
    enum attacker attacker;
    const struct attempt *earlier; /* the others at this system in this scenario, so far */
    size_t earlier_count;

    struct scorecard card; /* zeroed, for the attacker to fill */
    const char *missing;   /* why it could not, else NULL */
};

struct attack {
    bool (*applies)(const struct attempt *attempt);
    vl_status (*score)(struct pool *scratch, struct attempt *attempt);
    bool fuses; /* it plays once, after the models, and not once with each that embeds */
};

#define DECLARE_ATTACK(id, code, ...) extern const struct attack code;
ATTACKER_TABLE(DECLARE_ATTACK)

static inline bool is_retrained(const struct attempt *attempt)
{
    return attempt->dossier->settings->models[attempt->model].retrained_for != ORIGINAL;
}

/* Whether the attacker has labelled speech to learn from. On the originals, such an attacker is the
 * control of its own results elsewhere. */
static inline bool may_learn(const struct attempt *attempt)
{
    return attempt->scenario == SCENARIO_SEMI || attempt->scenario == SCENARIO_ORIGINAL;
}

/* A row for each utterance of a cohort. */
vl_status vectors_of(struct pool *pool, const struct cohort *cohort,
                     const struct evidence *evidence, bool standardise, struct vectors *vectors);

/* The embeddings that the scenario gives the attacker. Sets `missing` if there are none. */
vl_status sides_of(struct pool *pool, struct attempt *attempt, bool standardise,
                   struct sides *sides);

#endif
