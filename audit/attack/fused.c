/* The mean of the other attackers' scores, each standardised over its first design. It needs no
 * labels. */
#include "audit/attack/attack.h"

#include "metrics/statistics.h"

static size_t count_parts(const struct attempt *attempt)
{
    size_t count = 0;
    for (size_t i = 0; i < attempt->earlier_count; i++)
        count += !attempt->earlier[i].missing;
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
        if (attempt->earlier[e].missing)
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
