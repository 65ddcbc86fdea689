/* One condition's figures for all speakers. */
#include "audit/tasks/condition.h"

#include "metrics/calibration.h"
#include "metrics/det.h"
#include "metrics/overlap.h"
#include "metrics/resample.h"

vl_status collect_trials(struct measuring *measuring, size_t design, size_t first, size_t count,
                         struct trials *trials)
{
    const struct scorecard *card = &measuring->condition->card;
    const struct design *from = &card->designs[design];
    struct trial *items = POOL_NEW(&measuring->scratch, struct trial, count);
    if (!items)
        return FAIL_MEMORY();
    for (size_t i = 0; i < count; i++) {
        struct pair pair = from->pairs[first + i];
        items[i] = (struct trial){.score = card->scores[design][first + i],
                                  .weight = pair.weight,
                                  .enrol = from->enrolments[pair.enrolment].speaker,
                                  .test = measuring->dossier->cohort.speaker.of[pair.test],
                                  .target = pair.target};
    }
    *trials = sort_trials(items, count);
    return VL_OK;
}

void add_eer(struct results *results, struct figure basis, enum metric metric, double eer,
             struct interval interval)
{
    basis.low = interval.low;
    basis.high = interval.high;
    if (interval.low > 0.5 && basis.speakers >= VERDICT_SPEAKERS)
        basis.status = STATUS_INVERTED;
    add_value(results, basis, metric, eer);
}

static vl_status estimate(struct measuring *measuring, const struct trials *trials,
                          struct estimate *eer)
{
    return estimate_eer(&measuring->condition->pool, &measuring->dossier->bootstrap, trials,
                        eer_variant_of(measuring->dossier), eer);
}

static vl_status report_detection(struct measuring *measuring, struct figure basis,
                                  const struct trials *trials, const struct estimate *eer)
{
    struct results *results = &measuring->condition->results;
    if (!has_both_classes(trials)) {
        basis.reason = trials->targets ? "no non-target trials" : "no target trials";
        add_value(results, basis, METRIC_EER, NAN);
        return VL_OK;
    }
    struct interval interval = interval_of(eer);
    add_eer(results, basis, METRIC_EER, eer->value, interval);
    add_value(results, basis, METRIC_TARGETS, trials->targets);
    add_value(results, basis, METRIC_NONTARGETS, trials->nontargets);
    if (interval.undefined > 0)
        add_value(results, basis, METRIC_UNDEFINED_REPLICATES, interval.undefined);

    struct det_point curve[DET_POINTS];
    TRY(det_curve(&measuring->dossier->bootstrap, trials, curve));
    for (const struct det_point *point = curve; point < curve + DET_POINTS; point++)
        add_row(results, SHEET_DET,
                (struct figure){SUBJECT(basis), .at = point->fpr, .value = point->fnr,
                                .low = point->low, .high = point->high});
    return VL_OK;
}

vl_status add_detection(struct measuring *measuring, struct figure subject,
                        const struct trials *trials, struct figure *basis, struct estimate *eer)
{
    TRY(estimate(measuring, trials, eer));
    *basis = basis_of(subject, eer->speakers, trials->count);
    return report_detection(measuring, *basis, trials, eer);
}

/* The mean over the lists of one set, or with NULL of all; *pairs counts their trials. */
static vl_status average_lists(struct measuring *measuring, const char *set, struct estimate *mean,
                               size_t *pairs)
{
    const struct challenge *challenge = &measuring->dossier->challenge;
    struct estimate *eers = POOL_NEW(&measuring->scratch, struct estimate, challenge->count);
    size_t count = *pairs = 0;
    for (size_t i = 0; eers && i < challenge->count; i++) {
        if (!challenge->lists[i].is_extra && (!set || same(challenge->lists[i].set, set))) {
            eers[count++] = measuring->condition->list_eers[i];
            *pairs += challenge->lists[i].count;
        }
    }
    return eers ? estimate_mean(&measuring->condition->pool, eers, count, mean) : FAIL_MEMORY();
}

/* VoicePrivacy scores each list alone. The mean over the lists stands for a set, and for the whole.
 */
static vl_status measure_lists(struct measuring *measuring, const struct trials *all)
{
    const struct challenge *challenge = &measuring->dossier->challenge;
    struct condition *condition = measuring->condition;
    struct estimate *eers = POOL_NEW(&condition->pool, struct estimate, challenge->count);
    struct group_findings sets = {
        POOL_NEW(&condition->pool, struct figure, challenge->set_count),
        .eers = POOL_NEW(&condition->pool, struct estimate, challenge->set_count)};
    if (!eers || !sets.bases || !sets.eers)
        return FAIL_MEMORY();
    condition->list_eers = eers;
    condition->sets = sets;

    struct figure subject = condition->subject;
    size_t pairs;
    for (size_t i = 0, s = 0; i < challenge->count; i++) {
        const struct challenge_list *list = &challenge->lists[i];
        struct trials trials;
        TRY(collect_trials(measuring, DESIGN_MAIN, list->first, list->count, &trials));
        TRY(estimate(measuring, &trials, &eers[i]));
        subject.group = list->group;
        add_eer(&condition->results, basis_of(subject, eers[i].speakers, list->count),
                METRIC_EER_CHALLENGE, eers[i].value, interval_of(&eers[i]));
        if (i + 1 < challenge->count && same(list[1].set, list->set))
            continue;

        TRY(average_lists(measuring, list->set, &sets.eers[s], &pairs));
        subject.group = challenge->sets[s].group;
        sets.bases[s] = basis_of(subject, sets.eers[s].speakers, pairs);
        add_eer(&condition->results, sets.bases[s], METRIC_EER_CHALLENGE, sets.eers[s].value,
                interval_of(&sets.eers[s]));
        s++;
    }
    TRY(average_lists(measuring, NULL, &condition->eer, &pairs));
    condition->basis = basis_of(condition->subject, condition->eer.speakers, pairs);
    return report_detection(measuring, condition->basis, all, &condition->eer);
}

static vl_status measure_scores(struct measuring *measuring, const struct trials *trials)
{
    struct results *results = &measuring->condition->results;
    struct figure basis = measuring->condition->basis;
    enum ties ties =
        measuring->dossier->settings->nontargets_first ? TIES_NONTARGETS_FIRST : TIES_POOLED;
    struct disclosure disclosure;
    TRY(measure_disclosure(trials, ties, &disclosure));
    add_value(results, basis, METRIC_EER_ROCCH, disclosure.eer_rocch);
    add_value(results, basis, METRIC_MIN_DCF,
              detection_cost(DEFAULT_COSTS, min_cost_point(trials, DEFAULT_COSTS)));
    add_value(results, basis, METRIC_CLLR, cllr(trials));
    add_value(results, basis, METRIC_MIN_CLLR, disclosure.min_cllr);
    add_value(results, basis, METRIC_ZEBRA_DECE, disclosure.d_ece);
    add_value(results, basis, METRIC_ZEBRA_WORST, disclosure.worst);

    struct d_sys d_sys = measure_d_sys(trials);
    if (trials->targets < D_SYS_MIN_TARGETS)
        basis.reason = "too few target trials";
    add_value(results, basis, METRIC_D_SYS, d_sys.trapezoid);
    add_value(results, basis, METRIC_D_SYS_SUM, d_sys.sum);
    add_value(results, basis, METRIC_D_SYS_FLOOR, d_sys.floor);
    return VL_OK;
}

static vl_status measure_own_copies(struct measuring *measuring)
{
    struct condition *condition = measuring->condition;
    size_t count = condition->card.designs[DESIGN_OWN_COPIES].count;
    if (count == 0)
        return VL_OK;
    struct trials trials;
    struct estimate eer;
    TRY(collect_trials(measuring, DESIGN_OWN_COPIES, 0, count, &trials));
    TRY(estimate(measuring, &trials, &eer));
    add_eer(&condition->results, basis_of(condition->subject, eer.speakers, count),
            METRIC_EER_OWN_COPY, eer.value, interval_of(&eer));
    return VL_OK;
}

static vl_status measure(struct measuring *measuring)
{
    struct condition *condition = measuring->condition;
    bool of_speakers = condition->subject.task == TASK_SPEAKER;
    struct trials trials;
    const struct challenge *challenge = &measuring->dossier->challenge;
    bool has_lists = of_speakers && challenge->count > 0;
    TRY(collect_trials(
        measuring, DESIGN_MAIN, 0,
        has_lists ? challenge->chief_pairs : condition->card.designs[DESIGN_MAIN].count, &trials));
    if (has_lists)
        TRY(measure_lists(measuring, &trials));
    else
        TRY(add_detection(measuring, condition->subject, &trials, &condition->basis,
                          &condition->eer));
    TRY(measure_scores(measuring, &trials));
    if (!of_speakers)
        return VL_OK;
    if (condition->subject.scenario != SCENARIO_SEMI &&
        !(is_original(&condition->subject) && attackers[condition->subject.attacker].label))
        TRY(similarity_dominance(&trials, measuring->dossier->cohort.speaker.count,
                                 &condition->dominance));
    TRY(measure_own_copies(measuring));
    TRY(measure_exposure(measuring));
    TRY(measure_groups(measuring, &trials));
    return measure_variations(measuring);
}

vl_status measure_condition(const struct dossier *dossier, struct condition *condition)
{
    if (condition->missing) {
        add_missing(&condition->results, condition->subject, METRIC_EER, condition->missing);
        return VL_OK;
    }
    struct measuring measuring = {.dossier = dossier, .condition = condition};
    vl_status status = measure(&measuring);
    pool_free(&measuring.scratch);
    return status;
}
