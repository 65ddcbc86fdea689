/* Thresholds for a CI job, such as "eer>=30%". They are judged by the interval, so too little data
 * neither passes nor fails. A rule on privacy must also pass the controls of verdict.h. */
#ifndef RESULTS_REQUIREMENTS_H
#define RESULTS_REQUIREMENTS_H

#include "results/verdict.h"

struct requirement {
    const char *text;   /* as typed */
    const char *system; /* NULL for each anonymised one */
    const struct quantity *quantity;
    const char *attribute; /* for a rule on inference: which, or "" for every one; else NULL */
    double threshold;
};

/* [SYSTEM:]NAME>=VALUE for an EER, and <= for the others. */
vl_status requirement_parse(struct pool *pool, const char *text, struct requirement *requirement);

enum decision { DECISION_MET, DECISION_UNDECIDED, DECISION_MISSED }; /* from best to worst */
extern const char *const decision_names[];

struct ruling {
    const struct requirement *requirement;
    const char *system;
    const struct figure
        *figure; /* the worst of those that it covers; &no_figure if there is none */
    enum decision decision;
    struct objection objection; /* why a figure on the right side does not meet the rule */
};

struct rulings {
    struct ruling *items;
    size_t count;
    enum decision worst;
};

/* Adds the ruling on one system. The results must be complete. */
vl_status judge(struct pool *pool, const struct requirement *requirement, const char *system,
                struct results *results, struct rulings *rulings);

/* The verdict of the system, task and group that a ruling rests on; NULL if they have none. */
const struct figure *verdict_behind(const struct results *results, const struct ruling *ruling);

#endif
