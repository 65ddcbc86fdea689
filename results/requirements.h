/* Thresholds for a CI job, such as "eer>=30%". They are judged by the interval, so too little data
 * neither passes nor fails. */
#ifndef RESULTS_REQUIREMENTS_H
#define RESULTS_REQUIREMENTS_H

#include "results/results.h"

struct requirement {
    const char *text;   /* as typed */
    const char *system; /* NULL for each anonymised one */
    const struct quantity *quantity;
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
};

struct rulings {
    struct ruling *items;
    size_t count;
    enum decision worst;
};

/* Adds the ruling on one system. The results must be complete. */
vl_status judge(struct pool *pool, const struct requirement *requirement, const char *system,
                const struct results *results, struct rulings *rulings);

#endif
