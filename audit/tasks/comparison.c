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

static bool has_played(struct field field, const struct condition *beside, size_t model)
{
    for (const struct condition *c = field.conditions; c < field.conditions + field.count; c++)
        if (c->system == beside->system && c->subject.scenario == beside->subject.scenario &&
            c->model == model && !c->missing)
            return true;
    return false;
}

/* Two fusions of different models are different attackers. */
static bool have_same_models(struct field field, const struct condition *a,
                             const struct condition *b)
{
    size_t models = field.dossier->settings->model_count;
    for (size_t m = 0; a->model == models && m < models; m++)
        if (has_played(field, a, m) != has_played(field, b, m))
            return false;
    return a->model == b->model;
}

/* The same attack on another system; on original speech, the model's first. NULL if none. */
static const struct condition *counterpart(struct field field, const struct condition *condition,
                                           size_t system)
{
    for (const struct condition *c = field.conditions; c < field.conditions + field.count; c++)
        if (c->system == system && !c->missing &&
            (system == ORIGINAL || (c->subject.scenario == condition->subject.scenario &&
                                    c->subject.attacker == condition->subject.attacker)) &&
            have_same_models(field, c, condition))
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

/* What a condition found of all speakers, of a division's groups or of the challenge's sets. */
static struct group_findings findings_for(const struct condition *condition, enum metric metric,
                                          size_t division)
{
    if (metric == METRIC_EER_STRONGEST)
        return (struct group_findings){(struct figure *)&condition->basis,
                                       (struct estimate *)&condition->eer, NULL};
    return metric == METRIC_SET_EER_STRONGEST ? condition->sets : condition->divisions[division];
}

static vl_status add_strongest(struct field field, enum metric metric, size_t division,
                               size_t index)
{
    struct pool *pool = &field.results->store.pool;
    struct estimate *eers = POOL_NEW(pool, struct estimate, field.count);
    const struct condition **tried = POOL_NEW(pool, const struct condition *, field.count);
    size_t count = 0;
    if (!eers || !tried)
        return FAIL_MEMORY();
    for (const struct condition *c = field.conditions; c < field.conditions + field.count; c++) {
        if (c->missing)
            continue;
        tried[count] = c;
        eers[count] = findings_for(c, metric, division).eers[index];
        count += !isnan(eers[count].value);
    }
    if (count == 0)
        return VL_OK;
    size_t picked = strongest_eer(eers, count);
    const struct condition *best = tried[picked];
    add_eer(field.results, findings_for(best, metric, division).bases[index], metric,
            eers[picked].value, interval_of_pick(eers, count, picked));
    if (metric == METRIC_EER_STRONGEST && best->subject.task == TASK_SPEAKER)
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
        TRY(add_strongest(own, METRIC_EER_STRONGEST, 0, 0));
        size_t sets = of_speakers ? dossier->challenge.set_count : 0;
        for (size_t s = 0; sets > 1 && s < sets; s++)
            TRY(add_strongest(own, METRIC_SET_EER_STRONGEST, 0, s));
        for (size_t d = 0; of_speakers && d < dossier->division_count; d++)
            for (size_t g = 0; g < dossier->divisions[d].labels.count; g++)
                TRY(add_strongest(own, METRIC_GROUP_EER_STRONGEST, d, g));
    }
    return VL_OK;
}
