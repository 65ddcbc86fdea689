/* Applies the checks for broken output, and words what they find. */
#include "audit/run/audit.h"

#include "audit/soundness/soundness.h"

/* `subject` is such as "The audio of mcadams/enrol", and `cure` what mends it. */
static vl_status report(struct audit *audit, size_t s, enum part part, const char *subject,
                        const char *cure, struct damage damage)
{
    const struct system *system = &audit->dossier.settings->systems[s];
    struct results *results = &audit->findings.results;
    if (system->trusted)
        add_overruled(results, "By --trust-output, no sign of broken output bars a verdict on %s.",
                      system->name);
    if (damage.unchecked)
        add_not_tested(results,
                       "Whether the audio of %s follows its originals, most of which are too short "
                       "or unlike speech. Broken output would look private.",
                       system->name);
    if (!damage.account)
        return VL_OK;
    if (!damage.material)
        return problems_add(audit->problems, PROBLEM_WARNING,
                            "%s has faults, too few to bar a verdict: %s.", subject,
                            damage.account);
    if (system->trusted) {
        add_overruled(results, "%s looks broken: %s.", subject, damage.account);
        return VL_OK;
    }
    return problems_doubt(audit->problems,
                          system->corpora[part] ? system->corpora[part] : part_name(audit, s, part),
                          "%s looks broken, which would pass for privacy: %s. %s, or give "
                          "--trust-output %s if that is intended.",
                          subject, damage.account, cure, system->name);
}

vl_status check_output_audio(struct audit *audit, size_t system, enum part part,
                             const struct contour *originals, const struct contour *contours)
{
    const struct dossier *dossier = &audit->dossier;
    struct recordings before = {&dossier->corpora[ORIGINAL][PART_TEST], originals};
    struct recordings after = {&dossier->corpora[system][part], contours};
    struct damage damage;
    TRY(part == PART_FIT
            ? check_strangers(&audit->pool, before, after, &damage)
            : check_copies(&audit->pool, before, after, dossier->running->threads, &damage));
    return report(audit, system, part,
                  SAY(audit, "The audio of %s", part_name(audit, system, part)),
                  "Listen to those files and mend the system", damage);
}

static struct embedded embedded_of(const struct dossier *dossier, size_t model, size_t system,
                                   enum part part)
{
    const struct evidence *evidence = evidence_of(dossier, model, system, part);
    return (struct embedded){part == PART_FIT ? &dossier->corpora[system][part]
                                              : &dossier->corpora[ORIGINAL][PART_TEST],
                             evidence->embeddings, evidence->size};
}

vl_status check_output_embeddings(struct audit *audit)
{
    const struct dossier *dossier = &audit->dossier;
    const struct settings *settings = dossier->settings;
    for (size_t m = 0; m < settings->model_count; m++) {
        struct embedded originals = embedded_of(dossier, m, ORIGINAL, PART_TEST);
        for (size_t s = 0; s < settings->system_count; s++) {
            for (enum part part = 0; part < PART_COUNT; part++) {
                struct embedded checked = embedded_of(dossier, m, s, part);
                if (!checked.rows)
                    continue;
                struct damage damage;
                TRY(check_embeddings(&audit->pool, originals, checked, &damage));
                TRY(report(audit, s, part,
                           SAY(audit, "What %s made of %s", settings->models[m].name,
                               part_name(audit, s, part)),
                           "Check the model and the audio that it was given", damage));
            }
        }
    }
    return VL_OK;
}
