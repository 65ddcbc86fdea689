/* Verification, round by round. A round is one system in one scenario: its attackers are scored
 * and fused, then measured side by side, and only their findings are kept. */
#include "audit/tasks/condition.h"

#include "base/parallel.h"

#include <string.h>

static const char *const scenario_names[] = {"original", "ignorant", "lazy-informed",
                                             "semi-informed"};
static const char *const attacker_names[] = {"pretrained", "fitted", "retrained", "fused"};
static const char *const task_names[TRAIT_COUNT] = {"speaker", "accent"};

struct task {
    struct audit *audit;
    enum trait trait;
    struct condition *conditions;
    size_t count;
};

struct round {
    struct task *task;
    size_t system;
    enum scenario scenario;
    struct pool pool;
    struct design *designs;
    struct condition *conditions; /* the task's latest */
    size_t count;
    vl_status *statuses;
};

static struct condition *add_condition(struct round *round, size_t model, enum attacker attacker)
{
    const struct settings *settings = round->task->audit->settings;
    struct subject subject = {settings->systems[round->system].name,
                              attacker == ATTACKER_FUSED ? "fusion" : settings->models[model].name,
                              scenario_names[round->scenario],
                              attacker_names[attacker],
                              task_names[round->task->trait],
                              "all"};
    round->task->count++;
    round->conditions[round->count] = (struct condition){.subject = subject,
                                                         .system = round->system,
                                                         .model = model,
                                                         .scenario = round->scenario,
                                                         .attacker = attacker,
                                                         .eer.value = NAN,
                                                         .dominance = NAN};
    return &round->conditions[round->count++];
}

/* Where the two sides are different audio, (a, b) and (b, a) are different trials. */
static vl_status choose_designs(struct round *round)
{
    const struct audit *audit = round->task->audit;
    const struct trial_plan *plan = &audit->plans[round->task->trait];
    bool ignorant = round->scenario == SCENARIO_IGNORANT;
    round->designs = POOL_NEW(&round->pool, struct design, plan->count);
    if (!round->designs)
        return FAIL_MEMORY();
    for (size_t i = 0; i < plan->count; i++) {
        if (plan->designs[i].unordered &&
            (ignorant || has_separate_enrolment(audit, round->system)))
            TRY(design_mirror(&round->pool, &plan->designs[i], &round->designs[i]));
        else if (i != DESIGN_OWN_COPIES || ignorant)
            round->designs[i] = plan->designs[i];
    }
    return VL_OK;
}

static vl_status vectors_of(struct pool *pool, const struct cohort *cohort,
                            const struct evidence *evidence, bool standardise,
                            struct vectors *vectors)
{
    TRY(vectors_new(pool, cohort->count, evidence->size, vectors));
    for (size_t i = 0; i < cohort->count; i++)
        for (size_t d = 0; d < evidence->size; d++)
            vector_at(vectors, i)[d] = evidence->embeddings[cohort->rows[i]][d];
    return standardise ? standardise_columns(vectors) : VL_OK;
}

static vl_status attack_with_backend(struct pool *pool, const struct task *task,
                                     const struct sides *sides, struct condition *condition)
{
    const struct audit *audit = task->audit;
    const struct settings *settings = audit->settings;
    struct fitting fitting = {.backend = settings->backend,
                              .trait = task->trait,
                              .folds = settings->folds,
                              .seed = seed_of(audit, STREAM_FOLDS),
                              .threads = audit->running->threads};
    struct cohort others;
    if (settings->systems[condition->system].corpora[PART_FIT]) {
        const struct evidence *evidence =
            evidence_of(audit, condition->model, condition->system, PART_FIT);
        if (!evidence->embeddings) {
            condition->missing = STATUS_NOT_COMPUTED "no embeddings of the speakers to fit on";
            return VL_OK;
        }
        TRY(cohort_from(pool, &audit->corpora[condition->system][PART_FIT], &others));
        TRY(vectors_of(pool, &others, evidence, false, &fitting.other_vectors));
        fitting.others = &others;
    }
    bool fitted;
    TRY(score_fitted(&audit->cohort, sides, &fitting, &condition->card, &fitted));
    if (!fitted)
        condition->missing = STATUS_NOT_COMPUTED "too little varied speech to fit a back end on";
    return VL_OK;
}

static vl_status attack(struct pool *pool, const struct task *task, struct condition *condition)
{
    const struct audit *audit = task->audit;
    size_t model = condition->model, system = condition->system;
    const struct evidence *test = evidence_of(audit, model, system, PART_TEST), *enrol = test;
    if (condition->scenario == SCENARIO_IGNORANT)
        enrol = evidence_of(audit, model, ORIGINAL, PART_TEST);
    else if (has_separate_enrolment(audit, system))
        enrol = evidence_of(audit, model, system, PART_ENROL);
    if (!test->embeddings || !enrol->embeddings) {
        condition->missing = test->embeddings ? STATUS_NOT_COMPUTED
                                 "no embeddings of the enrolment side"
                                              : STATUS_NOT_COMPUTED "no embeddings of this system";
        return VL_OK;
    }

    /* A back end does its own centring and scaling. */
    bool fitted = condition->attacker == ATTACKER_FITTED;
    bool standardise = is_standardised(audit, model) && !fitted;
    struct sides sides;
    TRY(vectors_of(pool, &audit->cohort, test, standardise, &sides.test));
    sides.enrol = sides.test;
    if (enrol != test)
        TRY(vectors_of(pool, &audit->cohort, enrol, standardise, &sides.enrol));
    return fitted ? attack_with_backend(pool, task, &sides, condition)
                  : score_cosine(&sides, NULL, NULL, audit->running->threads, &condition->card);
}

/* A model's part in a round, if it has one. */
static bool find_attacker(const struct round *round, size_t model, enum attacker *attacker)
{
    const struct audit *audit = round->task->audit;
    const struct audit_model *used = &audit->settings->models[model];
    bool semi = round->scenario == SCENARIO_SEMI;
    *attacker = used->retrained_for ? ATTACKER_RETRAINED
                : semi              ? ATTACKER_FITTED
                                    : ATTACKER_PRETRAINED;
    if (!model_gives(audit, model, OUTPUT_EMBEDDINGS) || !model_applies(used, round->system))
        return false;
    return used->retrained_for ? semi : !semi || audit->settings->backend != BACKEND_NONE;
}

static vl_status score_round(struct round *round)
{
    const struct audit *audit = round->task->audit;
    const struct trial_plan *plan = &audit->plans[round->task->trait];
    size_t models = audit->settings->model_count, scored = 0;
    struct scorecard *cards = POOL_NEW(&round->pool, struct scorecard, models);
    if (!cards)
        return FAIL_MEMORY();
    for (size_t model = 0; model < models; model++) {
        enum attacker attacker;
        if (!find_attacker(round, model, &attacker))
            continue;
        struct condition *condition = add_condition(round, model, attacker);
        if ((condition->missing = plan->missing))
            continue;
        TRY(scorecard_new(&round->pool, round->designs, plan->count, &condition->card));
        struct pool scratch = {0};
        vl_status status = attack(&scratch, round->task, condition);
        pool_free(&scratch);
        TRY(status);
        if (!condition->missing)
            cards[scored++] = condition->card;
    }
    if (scored < 2)
        return VL_OK;
    struct condition *fused = add_condition(round, models, ATTACKER_FUSED);
    TRY(scorecard_new(&round->pool, round->designs, plan->count, &fused->card));
    score_fusion(cards, scored, &fused->card);
    return VL_OK;
}

static void measure_one(void *job, size_t index, int thread)
{
    (void)thread;
    struct round *round = job;
    round->statuses[index] =
        measure_condition(round->task->audit, round->task->trait, &round->conditions[index]);
}

/* The challenge has files for the attackers that it knows. */
static vl_status keep_for_challenge(struct audit *audit, const struct condition *condition)
{
    if (!condition->list_eers || condition->attacker == ATTACKER_FITTED ||
        condition->attacker == ATTACKER_FUSED)
        return VL_OK;
    size_t trials = condition->card.designs[DESIGN_MAIN].count, lists = audit->challenge.count;
    double *scores = POOL_NEW(&audit->pool, double, trials + lists);
    audit->challenge_scores =
        pool_grow(&audit->pool, audit->challenge_scores, audit->challenge_score_count,
                  sizeof(struct challenge_scores));
    if (!scores || !audit->challenge_scores)
        return FAIL_MEMORY();
    memcpy(scores, condition->card.scores[DESIGN_MAIN], trials * sizeof *scores);
    for (size_t i = 0; i < lists; i++)
        scores[trials + i] = condition->list_eers[i].value;
    audit->challenge_scores[audit->challenge_score_count++] =
        (struct challenge_scores){condition->system, condition->model,
                                  condition->scenario >= SCENARIO_LAZY, scores, scores + trials};
    return VL_OK;
}

static vl_status play_round(struct round *round)
{
    struct audit *audit = round->task->audit;
    TRY(choose_designs(round));
    TRY(score_round(round));
    round->statuses = POOL_NEW(&round->pool, vl_status, round->count);
    if (!round->statuses)
        return FAIL_MEMORY();
    parallel_for(audit->running->threads, round->count, measure_one, round);
    for (size_t i = 0; i < round->count; i++) {
        if (round->statuses[i] != VL_OK)
            return FAIL_MEMORY(); /* the only way to fail, and the message is another thread's */
        TRY(keep_for_challenge(audit, &round->conditions[i]));
        add_results(&audit->results, &round->conditions[i].results);
        pool_free(&round->conditions[i].results.pool);
    }
    return VL_OK;
}

static vl_status play_rounds(struct task *task, size_t rounds)
{
    struct watcher watcher = task->audit->running->watcher;
    for (size_t i = 0; i < rounds; i++) {
        struct round round = {.task = task,
                              .system = (i + 2) / 3,
                              .scenario =
                                  i == 0 ? SCENARIO_ORIGINAL : SCENARIO_IGNORANT + (i - 1) % 3,
                              .conditions = task->conditions + task->count};
        vl_status status = play_round(&round);
        pool_free(&round.pool);
        TRY(status);
        if (watcher.report)
            watcher.report(watcher.user, (i + 1.0) / rounds);
    }
    return compare_conditions(task->audit, task->trait, task->conditions, task->count);
}

vl_status audit_verification(struct audit *audit, enum trait trait)
{
    const struct settings *settings = audit->settings;
    size_t rounds = 1 + 3 * (settings->system_count - 1);
    struct task task = {
        audit, trait,
        POOL_NEW(&audit->pool, struct condition, rounds * (settings->model_count + 1)), 0};
    if (!task.conditions)
        return FAIL_MEMORY();
    TRY(announce(audit, "%s verification", task_names[trait]));
    vl_status status = play_rounds(&task, rounds);
    for (size_t i = 0; i < task.count; i++) {
        pool_free(&task.conditions[i].results.pool);
        pool_free(&task.conditions[i].pool);
    }
    return status;
}
