/* From figures to verdicts. What is decided is results/verdict.c's matter; this gathers its doubts.
 */
#include "audit/run/audit.h"

enum { LEAST_REPLICATES = 100, MOST_EXCLUDED_PERCENT = 10 };

/* A problem names a corpus by its path, or an imported one by its system. */
static bool is_about(struct audit *audit, const struct problem *problem, size_t system)
{
    for (enum part part = 0; part < PART_COUNT; part++)
        if (same(problem->corpus, audit->dossier.settings->systems[system].corpora[part]) ||
            same(problem->corpus, part_name(audit, system, part)))
            return true;
    return false;
}

/* A doubt about the originals, or about no system that we know, holds for them all. */
static void add_problem_doubt(struct audit *audit, const struct problem *problem)
{
    const struct settings *settings = audit->dossier.settings;
    bool is_placed = false;
    for (size_t s = 1; s < settings->system_count; s++) {
        if (is_about(audit, problem, s)) {
            add_doubt(&audit->findings.results, settings->systems[s].name, problem->message);
            is_placed = true;
        }
    }
    if (!is_placed || is_about(audit, problem, ORIGINAL))
        add_doubt(&audit->findings.results, NULL, problem->message);
}

static void add_doubts(struct audit *audit)
{
    struct results *results = &audit->findings.results;
    for (size_t i = 0; i < audit->problems->count; i++)
        if (audit->problems->items[i].severity == PROBLEM_DOUBT)
            add_problem_doubt(audit, &audit->problems->items[i]);

    const struct cohort *cohort = &audit->dossier.cohort;
    size_t total = cohort->corpus->count, excluded = total - cohort->count;
    if (100 * excluded > MOST_EXCLUDED_PERCENT * total)
        add_doubt(
            results, NULL,
            SAY(audit,
                "%zu of %zu utterances were left out as bad, too many for the rest to speak for. "
                "Mend the faults that exclusions.csv lists, or audit only what you will release.",
                excluded, total));
    size_t replicates = audit->dossier.settings->replicates;
    if (replicates < LEAST_REPLICATES)
        add_doubt(results, NULL,
                  SAY(audit,
                      "%zu bootstrap replicates are too few to trust an interval. Give "
                      "--replicates %d or more.",
                      replicates, LEAST_REPLICATES));
}

vl_status audit_judge(struct audit *audit)
{
    const struct settings *settings = audit->dossier.settings;
    struct results *results = &audit->findings.results;
    add_doubts(audit);
    for (size_t s = 0; s < settings->system_count; s++)
        add_verdicts(results, settings->systems[s].name);
    for (size_t r = 0; r < settings->requirement_count; r++) {
        const struct requirement *requirement = &settings->requirements[r];
        for (size_t s = 0; s < settings->system_count; s++) {
            const char *system = settings->systems[s].name;
            if (requirement->system ? same(requirement->system, system)
                                    : s != ORIGINAL || settings->system_count == 1)
                TRY(judge(&audit->pool, requirement, system, results, &audit->rulings));
        }
    }
    return VL_OK;
}
