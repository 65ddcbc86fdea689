/* A condition: one attacker against one system, in one verification task. */
#ifndef AUDIT_TASKS_CONDITION_H
#define AUDIT_TASKS_CONDITION_H

#include "audit/attack/scoring.h"
#include "audit/tasks/tasks.h"

/* What comparisons need of a condition's groups in one division. */
struct group_findings {
    struct figure *bases;  /* [groups] */
    struct estimate *eers; /* [groups] */
    double *contributions; /* [speakers]; see test_gaps */
};

struct condition {
    struct figure subject;
    size_t system, model; /* the fused attacker has a model number of its own */

    const char *missing;   /* why it could not be scored, else NULL */
    struct scorecard card; /* lasts only until the condition is measured */

    /* Conditions are measured side by side, so each has its own memory and results. */
    struct pool pool;
    struct results results;
    struct figure basis;
    struct estimate eer;
    struct estimate *list_eers;       /* [challenge.count] */
    struct group_findings sets;       /* the challenge's, without contributions */
    struct group_findings *divisions; /* [division_count]; NULL in the accent task */
    double dominance;                 /* of the voice similarity matrix */
};

/* A condition being measured. */
struct measuring {
    const struct dossier *dossier;
    struct condition *condition;
    struct pool scratch;
};

/* Adds the figures that need no other condition. Only a lack of memory makes it fail. */
vl_status measure_condition(const struct dossier *dossier, struct condition *condition);

/* Adds those that do: differences, gaps, DeID and the headline. */
vl_status compare_conditions(const struct dossier *dossier, struct results *results,
                             const struct condition *conditions, size_t count);

/* ---- The parts of measure_condition ---- */

/* `count` scored pairs of a design from number `first` on, sorted. */
vl_status collect_trials(struct measuring *measuring, size_t design, size_t first, size_t count,
                         struct trials *trials);

/* Adds the EER and the DET curve of some trials, as those of the subject's group. *basis then
 * suits further figures of that group. */
vl_status add_detection(struct measuring *measuring, struct figure subject,
                        const struct trials *trials, struct figure *basis, struct estimate *eer);

/* Adds an EER, marked if it is inverted. */
void add_eer(struct results *results, struct figure basis, enum metric metric, double eer,
             struct interval interval);

vl_status measure_groups(struct measuring *measuring, const struct trials *trials);
vl_status measure_variations(struct measuring *measuring);
vl_status measure_exposure(struct measuring *measuring);

#endif
