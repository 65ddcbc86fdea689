/* The verification figures that set one condition beside others. */
#include "audit/tasks/condition.h"

#include "metrics/calibration.h"

#include <string.h>

struct field {
    const struct condition *conditions;
    size_t count;
};

/* The same attack on another system. On original speech each model has only one. NULL if none. */
static const struct condition *counterpart(struct field field, const struct condition *condition,
                                           size_t system)
{
    for (const struct condition *c = field.conditions; c < field.conditions + field.count; c++)
        if (c->system == system && c->model == condition->model && !c->missing &&
            (system == ORIGINAL || c->scenario == condition->scenario))
            return c;
    return NULL;
}

static void add_system_differences(struct results *results, struct field field)
{
    size_t first = results->figure_count;
    for (const struct condition *c = field.conditions; c < field.conditions + field.count; c++) {
        for (size_t system = 0; system < c->system && !c->missing; system++) {
            const struct condition *other = counterpart(field, c, system);
            if (other)
                add_difference(results, c->basis, "eer_difference", other->subject.system, &c->eer,
                               &other->eer);
        }
    }
    correct_differences(results, first);
}

/* A group that the model never recognised well owes its high EER to that, not to the system. */
static void add_group_changes(struct audit *audit, struct field field)
{
    size_t first = audit->results.figure_count;
    for (const struct condition *c = field.conditions; c < field.conditions + field.count; c++) {
        const struct condition *before = counterpart(field, c, ORIGINAL);
        if (c->system == ORIGINAL || c->missing || !before)
            continue;
        for (size_t d = 0; d < audit->division_count; d++)
            for (size_t g = 0; g < audit->divisions[d].groups.count; g++)
                add_difference(&audit->results, c->divisions[d].bases[g], "eer_difference",
                               before->subject.system, &c->divisions[d].eers[g],
                               &before->divisions[d].eers[g]);
    }
    correct_differences(&audit->results, first);
}

static void add_voice_similarity(struct results *results, struct field field)
{
    for (const struct condition *c = field.conditions; c < field.conditions + field.count; c++) {
        const struct condition *before = counterpart(field, c, ORIGINAL);
        if (c->missing || !before)
            continue;
        if (c->scenario == SCENARIO_IGNORANT)
            add_value(results, c->basis, "deid", deidentification(before->dominance, c->dominance));
        if (c->scenario == SCENARIO_LAZY)
            add_value(results, c->basis, "gvd",
                      distinctiveness_gain(before->dominance, c->dominance));
    }
}

/* `field` is one system's, here and below. */
static vl_status add_group_gaps(struct audit *audit, struct field field, size_t d)
{
    const struct division *division = &audit->divisions[d];
    size_t groups = division->grouping.groups, speakers = division->grouping.speakers;
    struct figure *bases = POOL_NEW(&audit->pool, struct figure, field.count * groups);
    double *contributions = POOL_NEW(&audit->pool, double, field.count *speakers);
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
    return add_gaps(audit, &test, "eer_gap");
}

/* An attacker that does far worse here than on its own held-out data may be badly trained, and
 * then the system looks more private than it is. */
static void add_validation(struct audit *audit, struct field field, const struct condition *best)
{
    double validation = audit->validation_eers[best->system];
    if (isnan(validation))
        return;
    for (const struct condition *c = field.conditions; c < field.conditions + field.count; c++)
        if (c->attacker == ATTACKER_RETRAINED && !c->missing)
            best = c;
    add_value(&audit->results, best->basis, "eer_validation", validation);
    add_value(&audit->results, best->basis, "eer_validation_gap", best->eer.value - validation);
}

static vl_status add_headline(struct audit *audit, enum trait trait, struct field field)
{
    struct estimate *eers = POOL_NEW(&audit->pool, struct estimate, field.count);
    size_t *places = POOL_NEW(&audit->pool, size_t, field.count), count = 0;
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
    add_eer(&audit->results, best->basis, "eer_strongest", best->eer.value,
            interval_of_pick(eers, count, picked));
    if (trait == TRAIT_SPEAKER)
        add_validation(audit, field, best);
    return VL_OK;
}

vl_status compare_conditions(struct audit *audit, enum trait trait,
                             const struct condition *conditions, size_t count)
{
    struct field all = {conditions, count};
    add_system_differences(&audit->results, all);
    if (trait == TRAIT_SPEAKER) {
        add_group_changes(audit, all);
        add_voice_similarity(&audit->results, all);
    }
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && conditions[end].system == conditions[first].system)
            end++;
        struct field own = {conditions + first, end - first};
        for (size_t d = 0; trait == TRAIT_SPEAKER && d < audit->division_count; d++)
            TRY(add_group_gaps(audit, own, d));
        TRY(add_headline(audit, trait, own));
    }
    return VL_OK;
}
