/* Runs the tasks, and holds what they share. */
#include "audit/tasks/tasks.h"

#include "metrics/gaps.h"

#include <string.h>

struct subject plain_subject(const struct audit *audit, size_t system, size_t model,
                             const char *task)
{
    const struct audit_model *used = &audit->settings->models[model];
    return (struct subject){.system = audit->settings->systems[system].name,
                            .model = used->name,
                            .scenario = "",
                            .attacker = used->retrained_for ? "retrained" : "pretrained",
                            .task = task,
                            .group = "all"};
}

vl_status add_gaps(struct audit *audit, const struct gap_test *test, const char *metric)
{
    const struct grouping *grouping = &test->division->grouping;
    if (grouping->groups < 2 || test->conditions == 0)
        return VL_OK;
    struct gap *gaps = POOL_NEW(&audit->pool, struct gap, test->conditions * grouping->groups);
    if (!gaps)
        return FAIL_MEMORY();
    TRY(test_gaps(grouping, test->contributions, test->conditions, seed_of(audit, STREAM_TESTS),
                  gaps));

    size_t divisions = 0;
    for (size_t d = 0; d < audit->division_count; d++)
        divisions += audit->divisions[d].groups.count > 1;
    for (size_t i = 0; i < test->conditions * grouping->groups; i++) {
        struct figure figure = test->bases[i];
        figure.versus = "rest";
        figure.p = gaps[i].p * divisions > 1 ? 1 : gaps[i].p * divisions; /* Bonferroni */
        if (isnan(figure.p))
            figure.status = STATUS_TOO_FEW_SPEAKERS;
        add_value(&audit->results, figure, metric, gaps[i].value);
    }
    return VL_OK;
}

/* Drawing within a small stratum would hide its speakers' variation. */
static bool suits_as_strata(const struct labels *labels)
{
    for (size_t group = 0; group < labels->count; group++)
        if (size_of(labels, group) < VERDICT_SPEAKERS)
            return false;
    return labels->count > 1 && labels->starts[labels->count] == labels->items;
}

/* Speakers are drawn within the finest groups that are large enough. */
static vl_status draw_speakers(struct audit *audit)
{
    const struct labels *strata =
        suits_as_strata(&audit->cohort.accent) ? &audit->cohort.accent : NULL;
    for (size_t d = 0; d < audit->division_count; d++) {
        const struct labels *groups = &audit->divisions[d].groups;
        if (suits_as_strata(groups) && (!strata || groups->count > strata->count))
            strata = groups;
    }
    struct grouping grouping = strata ? grouping_of(strata) : (struct grouping){0};
    return draw_bootstrap(&audit->pool, audit->cohort.speaker.count, strata ? &grouping : NULL,
                          audit->settings->replicates, seed_of(audit, STREAM_BOOTSTRAP),
                          audit->running->threads, &audit->bootstrap);
}

vl_status audit_measure(struct audit *audit)
{
    const struct settings *settings = audit->settings;
    TRY(draw_speakers(audit));
    TRY(audit_verification(audit, TRAIT_SPEAKER));
    TRY(audit_verification(audit, TRAIT_ACCENT));
    TRY(audit_accent_id(audit));
    TRY(audit_recognition(audit));
    add_caveats(audit);
    if (audit->results.failed)
        return FAIL_MEMORY();
    for (size_t r = 0; r < settings->requirement_count; r++) {
        const struct requirement *requirement = &settings->requirements[r];
        for (size_t s = 0; s < settings->system_count; s++) {
            const char *system = settings->systems[s].name;
            if (requirement->system ? strcmp(requirement->system, system) == 0
                                    : s != ORIGINAL || settings->system_count == 1)
                TRY(judge(&audit->pool, requirement, system, &audit->results, &audit->verdicts));
        }
    }
    return VL_OK;
}
