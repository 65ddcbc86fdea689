/* Who can be picked out of a line-up of all the speakers, and who most often is. */
#include "audit/tasks/condition.h"

#include "metrics/identification.h"

static vl_status line_up(struct measuring *measuring, struct lineup *lineup)
{
    const struct scorecard *card = &measuring->condition->card;
    const struct design *design = &card->designs[DESIGN_LINEUP];
    size_t speakers = design->enrolment_count, tests = design->count / speakers;
    uint32_t *truth = POOL_NEW(&measuring->scratch, uint32_t, tests);
    if (!truth)
        return FAIL_MEMORY();
    for (size_t i = 0; i < design->count; i++)
        if (design->pairs[i].target)
            truth[i / speakers] = design->pairs[i].enrolment;
    *lineup = (struct lineup){tests, speakers, card->scores[DESIGN_LINEUP], truth};
    return VL_OK;
}

static vl_status add_speakers(struct measuring *measuring, struct figure basis,
                              const struct ranks *ranks)
{
    const struct dossier *dossier = measuring->dossier;
    struct condition *condition = measuring->condition;
    const struct design *design = &condition->card.designs[DESIGN_LINEUP];
    double *firsts = POOL_NEW(&measuring->scratch, double, dossier->cohort.speaker.count);
    double *tests = POOL_NEW(&measuring->scratch, double, dossier->cohort.speaker.count);
    if (!firsts || !tests)
        return FAIL_MEMORY();
    for (size_t e = 0; e < design->enrolment_count; e++) {
        uint32_t speaker = design->enrolments[e].speaker;
        const struct exposure *own = &ranks->speakers[e];
        firsts[speaker] = own->firsts;
        tests[speaker] = own->tests;
        add_row(&condition->results, SHEET_SPEAKERS,
                (struct figure){SUBJECT(basis), .item = dossier->cohort.speaker.names[speaker],
                                .count = own->tests, .value = own->firsts / own->tests,
                                .mean_rank = own->mean_rank, .target_score = own->target_score,
                                .enrolled_score = own->enrolled_score,
                                .impostor_score = own->impostor_score});
    }
    struct estimate rank1;
    TRY(estimate_ratio(&measuring->scratch, &dossier->bootstrap, firsts, tests, RANGE_RATE,
                       &rank1));
    add_estimate(&condition->results, basis, METRIC_RANK1, &rank1);
    return VL_OK;
}

/* 2, 5, 10, 20, 50 and so on, and at last everyone. */
static size_t next_population(size_t population, size_t speakers)
{
    size_t decade = 1;
    while (decade * 10 <= population)
        decade *= 10;
    size_t next = population == 2 * decade ? 5 * decade : 2 * population;
    return next < speakers ? next : speakers;
}

static vl_status add_populations(struct measuring *measuring, struct figure basis,
                                 const struct lineup *lineup)
{
    struct results *results = &measuring->condition->results;
    double linked = NAN, singled = NAN, lone = 1;
    for (size_t population = 1; population < lineup->speakers;) {
        population = next_population(population, lineup->speakers);
        linked = linkability(lineup, population);
        TRY(singling_out(lineup, population, seed_of(measuring->dossier, STREAM_TESTS), &singled));
        lone = 1; /* the chance that exactly one passes, if each does with 1 / population */
        for (size_t others = 1; others < population; others++)
            lone *= 1 - 1.0 / population;
        add_row(results, SHEET_POPULATION,
                (struct figure){SUBJECT(basis), METRIC_LINKABILITY, .at = population,
                                .value = linked, .chance = 1.0 / population});
        add_row(results, SHEET_POPULATION,
                (struct figure){SUBJECT(basis), METRIC_SINGLING_OUT, .at = population,
                                .value = singled, .chance = lone});
    }
    add_value(results, basis, METRIC_LINKABILITY, linked);
    add_value(results, basis, METRIC_LINKABILITY_CHANCE, 1.0 / lineup->speakers);
    if (isnan(singled))
        basis.reason = "some speakers have under three utterances";
    add_value(results, basis, METRIC_SINGLING_OUT, singled);
    return VL_OK;
}

vl_status measure_exposure(struct measuring *measuring)
{
    struct condition *condition = measuring->condition;
    struct results *results = &condition->results;
    const struct design *design = &condition->card.designs[DESIGN_LINEUP];
    if (!design_is_usable(design)) {
        add_missing(results, condition->subject, METRIC_LINKABILITY,
                    design->pairs ? "too few utterances for a line-up"
                                  : "too many speakers for a line-up");
        return VL_OK;
    }
    struct lineup lineup;
    struct ranks ranks;
    TRY(line_up(measuring, &lineup));
    TRY(measure_ranks(&measuring->scratch, &lineup, &ranks));
    struct figure basis = basis_of(condition->subject, lineup.speakers, lineup.tests);
    TRY(add_speakers(measuring, basis, &ranks));
    add_value(results, basis, METRIC_MEDIAN_RANK, ranks.median_rank);
    add_value(results, basis, METRIC_WORST_RANK, ranks.worst_rank);
    add_value(results, basis, METRIC_RANK_DISCLOSURE, ranks.mean_disclosure);
    add_value(results, basis, METRIC_RANK_DISCLOSURE_MAX, ranks.max_disclosure);
    add_value(results, basis, METRIC_RANK_DISCLOSURE_FLOOR, ranks.disclosure_floor);
    return add_populations(measuring, basis, &lineup);
}
