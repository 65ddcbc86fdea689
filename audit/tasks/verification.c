/* Verification, round by round. A round is one system in one scenario: its attackers are scored
 * and fused, then measured side by side, and only their findings are kept. */
#include "audit/tasks/condition.h"

#include "audit/attack/attack.h"
#include "base/parallel.h"

#define LIST_ATTACK(id, code, ...) [ATTACKER_##id] = &(code),
static const struct attack *const attacks[ATTACKER_COUNT] = {ATTACKER_TABLE(LIST_ATTACK)};

struct verification {
    const struct dossier *dossier;
    enum task task;
    struct findings *findings;
    struct condition *conditions;
    size_t count;
};

struct round {
    struct verification *verification;
    struct attempt setting; /* what its attempts share */
    struct pool pool;
    struct design *designs;
    struct attempt *attempts;
    struct condition *conditions; /* one for each attempt */
    size_t count;
    vl_status *statuses;
};

/* Where the two sides are different audio, (a, b) and (b, a) are different trials. */
static vl_status choose_designs(struct round *round)
{
    const struct dossier *dossier = round->setting.dossier;
    const struct trial_plan *plan = &dossier->plans[round->setting.trait];
    bool ignorant = round->setting.scenario == SCENARIO_IGNORANT;
    round->designs = POOL_NEW(&round->pool, struct design, plan->count);
    if (!round->designs)
        return FAIL_MEMORY();
    for (size_t i = 0; i < plan->count; i++) {
        if (plan->designs[i].unordered &&
            (ignorant || has_separate_enrolment(dossier, round->setting.system)))
            TRY(design_mirror(&round->pool, &plan->designs[i], &round->designs[i]));
        else if (i != DESIGN_OWN_COPIES || ignorant)
            round->designs[i] = plan->designs[i];
    }
    return VL_OK;
}

static vl_status add_attempt(struct round *round, struct attempt attempt)
{
    const struct settings *settings = attempt.dossier->settings;
    const struct trial_plan *plan = &attempt.dossier->plans[attempt.trait];
    const struct attack *attack = attacks[attempt.attacker];
    if (!(attempt.missing = plan->missing)) {
        TRY(scorecard_new(&round->pool, round->designs, plan->count, &attempt.card));
        struct pool scratch = {0};
        vl_status status = attack->score(&scratch, &attempt);
        pool_free(&scratch);
        TRY(status);
    }
    round->conditions[round->count] = (struct condition){
        .subject = {settings->systems[attempt.system].name,
                    attack->fuses ? FUSION_MODEL : settings->models[attempt.model].name,
                    attempt.scenario, attempt.attacker, round->verification->task,
                    .group = &everyone},
        .system = attempt.system,
        .model = attempt.model,
        .missing = attempt.missing,
        .card = attempt.card,
        .eer.value = NAN,
        .dominance = NAN};
    round->attempts[round->count++] = attempt;
    round->verification->count++;
    return VL_OK;
}

static vl_status score_round(struct round *round)
{
    struct attempt attempt = round->setting;
    const struct settings *settings = attempt.dossier->settings;
    for (attempt.model = 0; attempt.model <= settings->model_count; attempt.model++) {
        bool fusing = attempt.model == settings->model_count;
        if (!fusing && !(model_gives(attempt.dossier, attempt.model, OUTPUT_EMBEDDINGS) &&
                         model_applies(&settings->models[attempt.model], attempt.system)))
            continue;
        for (attempt.attacker = 1; attempt.attacker < ATTACKER_COUNT; attempt.attacker++) {
            const struct attack *attack = attacks[attempt.attacker];
            attempt.earlier = round->attempts;
            attempt.earlier_count = round->count;
            if (attack->fuses == fusing && attack->applies(&attempt))
                TRY(add_attempt(round, attempt));
        }
    }
    return VL_OK;
}

static void measure_one(void *job, size_t index, int thread)
{
    (void)thread;
    struct round *round = job;
    round->statuses[index] = measure_condition(round->setting.dossier, &round->conditions[index]);
}

/* The challenge has files for the attackers that it knows. */
static vl_status keep_for_challenge(struct findings *findings, const struct condition *condition,
                                    size_t lists)
{
    enum attacker attacker = condition->subject.attacker;
    if (!condition->list_eers ||
        (attacker != ATTACKER_PRETRAINED && attacker != ATTACKER_RETRAINED))
        return VL_OK;
    struct pool *pool = &findings->results.store.pool;
    size_t trials = condition->card.designs[DESIGN_MAIN].count;
    double *scores = POOL_NEW(pool, double, trials + lists);
    if (!scores)
        return FAIL_MEMORY();
    memcpy(scores, condition->card.scores[DESIGN_MAIN], trials * sizeof *scores);
    for (size_t i = 0; i < lists; i++)
        scores[trials + i] = condition->list_eers[i].value;
    struct challenge_scores kept = {condition->system, condition->model,
                                    condition->subject.scenario >= SCENARIO_LAZY, scores,
                                    scores + trials};
    return POOL_APPEND(pool, findings->challenge_scores, findings->challenge_score_count, kept);
}

static size_t most_attempts(const struct dossier *dossier)
{
    return (dossier->settings->model_count + 1) * ATTACKER_COUNT;
}

static vl_status play_round(struct round *round)
{
    const struct dossier *dossier = round->setting.dossier;
    struct findings *findings = round->verification->findings;
    round->attempts = POOL_NEW(&round->pool, struct attempt, most_attempts(dossier));
    round->statuses = POOL_NEW(&round->pool, vl_status, most_attempts(dossier));
    if (!round->attempts || !round->statuses)
        return FAIL_MEMORY();
    TRY(choose_designs(round));
    TRY(score_round(round));
    parallel_for(dossier->running->threads, round->count, measure_one, round);
    for (size_t i = 0; i < round->count; i++) {
        if (round->statuses[i] != VL_OK)
            return FAIL_MEMORY(); /* the only way to fail, and the message is another thread's */
        TRY(keep_for_challenge(findings, &round->conditions[i], dossier->challenge.count));
        add_results(&findings->results, &round->conditions[i].results);
        pool_free(&round->conditions[i].results.store.pool);
    }
    return VL_OK;
}

static vl_status play_rounds(struct verification *verification)
{
    const struct dossier *dossier = verification->dossier;
    struct watcher watcher = dossier->running->watcher;
    enum trait trait = verification->task == TASK_SPEAKER ? TRAIT_SPEAKER : TRAIT_ACCENT;
    size_t systems = dossier->settings->system_count;
    for (size_t system = 0; system < systems; system++) {
        for (enum scenario scenario = SCENARIO_ORIGINAL; scenario < SCENARIO_COUNT; scenario++) {
            if ((scenario == SCENARIO_ORIGINAL) != (system == ORIGINAL))
                continue;
            struct round round = {verification,
                                  {dossier, trait, system, .scenario = scenario},
                                  .conditions = verification->conditions + verification->count};
            vl_status status = play_round(&round);
            pool_free(&round.pool);
            TRY(status);
        }
        if (watcher.report)
            watcher.report(watcher.user, (system + 1.0) / systems);
    }
    return compare_conditions(dossier, &verification->findings->results, verification->conditions,
                              verification->count);
}

vl_status run_verification(const struct dossier *dossier, enum task task, struct findings *findings)
{
    size_t most = dossier->settings->system_count * SCENARIO_COUNT * most_attempts(dossier);
    struct verification verification = {
        dossier, task, findings, STORE_NEW(&findings->results.store, struct condition, most), 0};
    vl_status status = verification.conditions ? play_rounds(&verification) : FAIL_MEMORY();
    for (size_t i = 0; i < verification.count; i++) {
        pool_free(&verification.conditions[i].results.store.pool);
        pool_free(&verification.conditions[i].pool);
    }
    return status;
}
