/* Who can be picked out of a line-up of all the speakers, and who most often is. */
#include "audit/tasks/condition.h"

#include "metrics/identification.h"

/* The enrolled speakers take the numbers of their enrolments, and any others follow. */
static vl_status line_up(struct measuring *measuring, size_t number, struct lineup *lineup,
                         size_t *people)
{
    const struct labels *speaker = &measuring->dossier->cohort.speaker;
    const struct scorecard *card = &measuring->condition->card;
    const struct design *design = &card->designs[number];
    size_t enrolled = design->enrolment_count, tests = design->count / enrolled;
    uint32_t *truth = POOL_NEW(&measuring->scratch, uint32_t, tests);
    uint32_t *places = POOL_NEW(&measuring->scratch, uint32_t, speaker->count); /* from 1 */
    if (!truth || !places)
        return FAIL_MEMORY();
    for (*people = 0; *people < enrolled; ++*people)
        places[design->enrolments[*people].speaker] = *people + 1;
    for (size_t test = 0; test < tests; test++) {
        uint32_t *place = &places[speaker->of[design->pairs[test * enrolled].test]];
        *place = *place ? *place : ++*people;
        truth[test] = *place - 1;
    }
    *lineup = (struct lineup){tests, enrolled, card->scores[number], truth};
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
        if (design->sampled && own->tests == 0)
            continue;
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

/* Returns the last point, which is that of everyone. */
static struct population_point add_populations(struct condition *condition, enum metric metric,
                                               const struct populations *all)
{
    for (const struct population_point *point = all->points; point < all->points + all->count;
         point++)
        add_row(&condition->results, SHEET_POPULATION,
                (struct figure){SUBJECT(condition->subject), metric, .at = point->speakers,
                                .value = point->value, .chance = point->chance});
    return all->points[all->count - 1];
}

static vl_status add_ranks(struct measuring *measuring)
{
    struct condition *condition = measuring->condition;
    struct results *results = &condition->results;
    const struct design *design = &condition->card.designs[DESIGN_LINEUP];
    if (!design_is_usable(design)) {
        const char *reason = design->sampled ? "too many speakers for a line-up"
                                             : "too few utterances for a line-up";
        add_missing(results, condition->subject, METRIC_RANK1, reason);
        add_missing(results, condition->subject, METRIC_LINKABILITY, reason);
        return VL_OK;
    }
    struct lineup lineup;
    struct ranks ranks;
    size_t people;
    TRY(line_up(measuring, DESIGN_LINEUP, &lineup, &people));
    TRY(measure_ranks(&measuring->scratch, &lineup, &ranks));
    struct figure basis = basis_of(condition->subject, lineup.speakers, lineup.tests);
    TRY(add_speakers(measuring, basis, &ranks));
    add_value(results, basis, METRIC_MEDIAN_RANK, ranks.median_rank);
    add_value(results, basis, METRIC_WORST_RANK, ranks.worst_rank);
    add_value(results, basis, METRIC_RANK_DISCLOSURE, ranks.mean_disclosure);
    add_value(results, basis, METRIC_RANK_DISCLOSURE_MAX, ranks.max_disclosure);
    add_value(results, basis, METRIC_RANK_DISCLOSURE_FLOOR, ranks.disclosure_floor);

    struct populations linked = linkability(&lineup);
    struct population_point last = add_populations(condition, METRIC_LINKABILITY, &linked);
    add_value(results, basis, METRIC_LINKABILITY, last.value);
    add_value(results, basis, METRIC_LINKABILITY_CHANCE, last.chance);
    return VL_OK;
}

/* From a figure for each enrolment of a design to one for each speaker; NULL without memory. */
static double *by_speaker(struct measuring *measuring, const struct design *design,
                          const double *values)
{
    double *spread =
        POOL_NEW(&measuring->scratch, double, measuring->dossier->cohort.speaker.count);
    for (size_t e = 0; spread && e < design->enrolment_count; e++)
        spread[design->enrolments[e].speaker] = values[e];
    return spread;
}

static vl_status add_singling_out(struct measuring *measuring)
{
    const struct dossier *dossier = measuring->dossier;
    struct condition *condition = measuring->condition;
    size_t number = condition->card.designs[DESIGN_LINEUP].sampled ? DESIGN_CROWD : DESIGN_LINEUP;
    const struct design *design = &condition->card.designs[number];
    struct singling singling = {0};
    struct lineup lineup = {0};
    size_t people;
    if (design_is_usable(design)) {
        TRY(line_up(measuring, number, &lineup, &people));
        TRY(singling_out(&measuring->scratch, &lineup, people, seed_of(dossier, STREAM_TESTS),
                         &singling));
    }
    if (singling.populations.count == 0) {
        struct figure basis = basis_of(condition->subject, lineup.speakers, lineup.tests);
        basis.reason = design->sampled && !design->pairs
                           ? "too many speakers for a line-up"
                           : "it needs speakers with three utterances, of which two may be tested";
        add_value(&condition->results, basis, METRIC_SINGLING_OUT, NAN);
        return VL_OK;
    }
    double *successes = by_speaker(measuring, design, singling.successes);
    double *tries = by_speaker(measuring, design, singling.tries);
    if (!successes || !tries)
        return FAIL_MEMORY();
    struct estimate singled;
    TRY(estimate_ratio(&measuring->scratch, &dossier->bootstrap, successes, tries, RANGE_RATE,
                       &singled));
    size_t speakers =
        add_populations(condition, METRIC_SINGLING_OUT, &singling.populations).speakers;
    add_estimate(&condition->results, basis_of(condition->subject, speakers, lineup.tests),
                 METRIC_SINGLING_OUT, &singled);
    return VL_OK;
}

vl_status measure_exposure(struct measuring *measuring)
{
    TRY(add_ranks(measuring));
    return add_singling_out(measuring);
}
