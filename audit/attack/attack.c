/* What the attackers share, and the two that only take the cosine. */
#include "audit/attack/attack.h"

vl_status vectors_of(struct pool *pool, const struct cohort *cohort,
                     const struct evidence *evidence, bool standardise, struct vectors *vectors)
{
    TRY(vectors_new(pool, cohort->count, evidence->size, vectors));
    for (size_t i = 0; i < cohort->count; i++)
        for (size_t d = 0; d < evidence->size; d++)
            vector_at(vectors, i)[d] = evidence->embeddings[cohort->rows[i]][d];
    return standardise ? standardise_columns(vectors) : VL_OK;
}

vl_status sides_of(struct pool *pool, struct attempt *attempt, bool standardise,
                   struct sides *sides)
{
    const struct dossier *dossier = attempt->dossier;
    size_t model = attempt->model, system = attempt->system;
    const struct evidence *test = evidence_of(dossier, model, system, PART_TEST), *enrol = test;
    if (attempt->scenario == SCENARIO_IGNORANT)
        enrol = evidence_of(dossier, model, ORIGINAL, PART_TEST);
    else if (has_separate_enrolment(dossier, system))
        enrol = evidence_of(dossier, model, system, PART_ENROL);
    if (!test->embeddings || !enrol->embeddings) {
        attempt->missing = test->embeddings ? "no embeddings of the enrolment side"
                                            : kinds[OUTPUT_EMBEDDINGS].no_output;
        return VL_OK;
    }
    *sides = (struct sides){0};
    TRY(vectors_of(pool, &dossier->cohort, test, standardise, &sides->test));
    sides->enrol = sides->test;
    return enrol == test ? VL_OK
                         : vectors_of(pool, &dossier->cohort, enrol, standardise, &sides->enrol);
}

static vl_status score_plainly(struct pool *scratch, struct attempt *attempt)
{
    const struct dossier *dossier = attempt->dossier;
    struct sides sides;
    TRY(sides_of(scratch, attempt, is_standardised(dossier, attempt->model), &sides));
    return attempt->missing
               ? VL_OK
               : score_cosine(&sides, NULL, NULL, dossier->running->threads, &attempt->card);
}

static bool pretrained_applies(const struct attempt *attempt)
{
    return !is_retrained(attempt) && attempt->scenario != SCENARIO_SEMI;
}

static bool retrained_applies(const struct attempt *attempt)
{
    return is_retrained(attempt) && attempt->scenario == SCENARIO_SEMI;
}

const struct attack pretrained_attack = {.applies = pretrained_applies, .score = score_plainly};
const struct attack retrained_attack = {.applies = retrained_applies, .score = score_plainly};
