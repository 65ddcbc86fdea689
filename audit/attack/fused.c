/* The mean of the models' scores, each standardised over its first design. It needs no
 * labels. */
#include "audit/attack/attack.h"

#include "metrics/statistics.h"

/* Each model has one part: a retrained one its plain cosine, and any other its first attacker in
 * the scenario. */
static bool is_part(const struct attempt *attempt, size_t index)
{
    const struct attempt *own = &attempt->earlier[index];
    if (own->missing || own->model == attempt->model)
        return false;
    return is_retrained(own) ? own->attacker == ATTACKER_RETRAINED
                             : index == 0 || own[-1].model != own->model;
}

static size_t count_parts(const struct attempt *attempt)
{
    size_t count = 0;
    for (size_t i = 0; i < attempt->earlier_count; i++)
        count += is_part(attempt, i);
    return count;
}

static bool applies(const struct attempt *attempt)
{
    return count_parts(attempt) > 1;
}

static vl_status score(struct pool *scratch, struct attempt *attempt)
{
    (void)scratch;
    const struct scorecard *fused = &attempt->card;
    size_t parts = count_parts(attempt);
    for (size_t e = 0; e < attempt->earlier_count; e++) {
        const struct scorecard *card = &attempt->earlier[e].card;
        if (!is_part(attempt, e))
            continue;
        double mean = mean_of(card->scores[0], card->designs[0].count);
        double deviation = deviation_of(card->scores[0], card->designs[0].count);
        for (size_t d = 0; deviation > 0 && d < fused->count; d++)
            for (size_t i = 0; i < fused->designs[d].count; i++)
                fused->scores[d][i] += (card->scores[d][i] - mean) / (deviation * parts);
    }
    return VL_OK;
}

const struct attack fused_attack = {applies, score, .fuses = true};
