/* The verification figures that set one condition beside others. */
#include "audit/tasks/condition.h"

#include "metrics/calibration.h"

#include <string.h>

struct field {
    const struct dossier *dossier;
    struct results *results;
    const struct condition *conditions;
    size_t count;
};

/* The same attack on another system. On original speech each model has only one. NULL if none. */
static const struct condition *counterpart(struct field field, const struct condition *condition,
                                           size_t system)
{
    for (const struct condition *c = field.conditions; c < field.conditions + field.count; c++)
        if (c->system == system && c->model == condition->model && !c->missing &&
            (system == ORIGINAL || (c->subject.scenario == condition->subject.scenario &&
                                    c->subject.attacker == condition->subject.attacker)))
            return c;
    return NULL;
}

static void add_system_differences(struct field field)
{
    for (const struct condition *c = field.conditions; c < field.conditions + field.count; c++) {
        for (size_t system = 0; system < c->system && !c->missing; system++) {
            const struct condition *other = counterpart(field, c, system);
            if (other)
                add_difference(field.results, c->basis, METRIC_EER_DIFFERENCE,
                               other->subject.system, &c->eer, &other->eer);
        }
    }
    correct_differences(field.results);
}

/* A group that the model never recognised well owes its high EER to that, not to the system. */
static void add_group_changes(struct field field)
{
    for (const struct condition *c = field.conditions; c < field.conditions + field.count; c++) {
        const struct condition *before = counterpart(field, c, ORIGINAL);
        if (c->system == ORIGINAL || c->missing || !before)
            continue;
        for (size_t d = 0; d < field.dossier->division_count; d++)
            for (size_t g = 0; g < field.dossier->divisions[d].labels.count; g++)
                add_difference(field.results, c->divisions[d].bases[g], METRIC_EER_DIFFERENCE,
                               before->subject.system, &c->divisions[d].eers[g],
                               &before->divisions[d].eers[g]);
    }
    correct_differences(field.results);
}

static void add_voice_similarity(struct field field)
{
    for (const struct condition *c = field.conditions; c < field.conditions + field.count; c++) {
        const struct condition *before = counterpart(field, c, ORIGINAL);
        if (c->missing || !before)
            continue;
        if (c->subject.scenario == SCENARIO_IGNORANT)
            add_value(field.results, c->basis, METRIC_DEID,
                      deidentification(before->dominance, c->dominance));
        if (c->subject.scenario == SCENARIO_LAZY)
            add_value(field.results, c->basis, METRIC_GVD,
                      distinctiveness_gain(before->dominance, c->dominance));
    }
}

/* `field` is one system's, here and below. */
static vl_status add_group_gaps(struct field field, size_t d)
{
    const struct division *division = &field.dossier->divisions[d];
    size_t groups = division->grouping.groups, speakers = division->grouping.speakers;
    struct figure *bases =
        POOL_NEW(&field.results->store.pool, struct figure, field.count * groups);
    double *contributions = POOL_NEW(&field.results->store.pool, double, field.count *speakers);
    if (!bases || !contributions)
        return FAIL_MEMORY();
    struct gap_test test = {division, bases, contributions, 0};
    for (const struct condition *c = field.conditions; c < field.conditions + field.count; c++) {
        if (c->missing)
            continue;
        memcpy(bases + test.conditions * groups, c->divisions[d].bases, groups * sizeof *bases);
        memcpy(contributions + test.conditions * speakers, c->divisions[d].contributions,
               speakers * sizeof *contributions);
        test.conditions++;
    }
    return add_gaps(field.dossier, field.results, &test, METRIC_EER_GAP);
}

/* An attacker that does far worse here than on its own held-out data may be badly trained, and
 * then the system looks more private than it is. */
static void add_validation(struct field field, const struct condition *best)
{
    double validation = field.dossier->validation_eers[best->system];
    if (isnan(validation))
        return;
    for (const struct condition *c = field.conditions; c < field.conditions + field.count; c++)
        if (c->subject.attacker == ATTACKER_RETRAINED && !c->missing)
            best = c;
    add_value(field.results, best->basis, METRIC_EER_VALIDATION, validation);
    add_value(field.results, best->basis, METRIC_EER_VALIDATION_GAP, best->eer.value - validation);
}

static vl_status add_headline(struct field field)
{
    struct estimate *eers = POOL_NEW(&field.results->store.pool, struct estimate, field.count);
    size_t *places = POOL_NEW(&field.results->store.pool, size_t, field.count), count = 0;
    if (!eers || !places)
        return FAIL_MEMORY();
    for (size_t i = 0; i < field.count; i++) {
        if (!isnan(field.conditions[i].eer.value)) {
            eers[count] = field.conditions[i].eer;
            places[count++] = i;
        }
    }
    if (count == 0)
        return VL_OK;
    size_t picked = strongest_eer(eers, count);
    const struct condition *best = &field.conditions[places[picked]];
    add_eer(field.results, best->basis, METRIC_EER_STRONGEST, best->eer.value,
            interval_of_pick(eers, count, picked));
    if (best->subject.task == TASK_SPEAKER)
        add_validation(field, best);
    return VL_OK;
}

vl_status compare_conditions(const struct dossier *dossier, struct results *results,
                             const struct condition *conditions, size_t count)
{
    struct field all = {dossier, results, conditions, count};
    bool of_speakers = count > 0 && conditions->subject.task == TASK_SPEAKER;
    add_system_differences(all);
    if (of_speakers) {
        add_group_changes(all);
        add_voice_similarity(all);
    }
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && conditions[end].system == conditions[first].system)
            end++;
        struct field own = {dossier, results, conditions + first, end - first};
        for (size_t d = 0; of_speakers && d < dossier->division_count; d++)
            TRY(add_group_gaps(own, d));
        TRY(add_headline(own));
    }
    return VL_OK;
}
