#include "audit/tasks/tasks.h"

#include "metrics/gaps.h"

struct figure plain_subject(const struct dossier *dossier, size_t system, size_t model,
                            enum task task)
{
    const struct audit_model *used = &dossier->settings->models[model];
    return (struct figure){.system = dossier->settings->systems[system].name,
                           .model = used->name,
                           .attacker =
                               used->retrained_for ? ATTACKER_RETRAINED : ATTACKER_PRETRAINED,
                           .task = task,
                           .group = &everyone};
}

vl_status add_gaps(const struct dossier *dossier, struct results *results,
                   const struct gap_test *test, enum metric metric)
{
    const struct grouping *grouping = &test->division->grouping;
    if (grouping->groups < 2 || test->conditions == 0)
        return VL_OK;
    struct gap *gaps =
        POOL_NEW(&results->store.pool, struct gap, test->conditions * grouping->groups);
    if (!gaps)
        return FAIL_MEMORY();
    TRY(test_gaps(grouping, test->contributions, test->conditions, seed_of(dossier, STREAM_TESTS),
                  gaps));

    size_t divisions = 0;
    for (size_t d = 0; d < dossier->division_count; d++)
        divisions += dossier->divisions[d].labels.count > 1;
    for (size_t i = 0; i < test->conditions * grouping->groups; i++) {
        struct figure figure = test->bases[i];
        figure.versus = OTHER_GROUPS;
        figure.p = gaps[i].p * divisions > 1 ? 1 : gaps[i].p * divisions; /* Bonferroni */
        if (isnan(figure.p))
            figure.status = STATUS_TOO_FEW_SPEAKERS;
        add_value(results, figure, metric, gaps[i].value);
    }
    return VL_OK;
}
