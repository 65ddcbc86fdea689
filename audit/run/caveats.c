/* What a reader must know before trusting the figures. */
#include "audit/run/audit.h"

#include <string.h>

enum { MAX_AUDIO_WARNINGS = 10 };

/* A problem names its corpus by path, or an imported file's by system. */
static const char *system_of(struct audit *audit, const struct problem *problem)
{
    for (size_t s = 0; problem->corpus && s < audit->dossier.settings->system_count; s++) {
        for (enum part part = 0; part < PART_COUNT; part++) {
            const char *path = audit->dossier.settings->systems[s].corpora[part];
            if (path && strcmp(path, problem->corpus) == 0)
                return part_name(audit, s, part);
        }
    }
    return problem->corpus ? problem->corpus : "";
}

static void add_problems(struct audit *audit)
{
    struct results *results = &audit->findings.results;
    size_t warnings = 0;
    for (size_t i = 0; i < audit->problems->count; i++) {
        const struct problem *problem = &audit->problems->items[i];
        if (problem->severity != PROBLEM_ERROR) {
            if (problem->severity == PROBLEM_DOUBT || ++warnings <= MAX_AUDIO_WARNINGS)
                add_warning(results, "%s", problem->message);
            continue;
        }
        add_row(results, SHEET_EXCLUSIONS,
                (struct figure){.system = system_of(audit, problem),
                                .item = problem->utterance,
                                .reason = problem->message});
    }
    if (warnings > MAX_AUDIO_WARNINGS)
        add_warning(results, "The input drew %zu more such warnings.",
                    warnings - MAX_AUDIO_WARNINGS);
}

static void warn_of_trials(struct results *results, const struct dossier *dossier)
{
    const struct trial_plan *plan = &dossier->plans[TRAIT_SPEAKER];
    const struct trial_rules *rules = &dossier->settings->rules;
    if ((dossier->settings->trials || dossier->challenge.count > 0) &&
        (rules->impostors != IMPOSTORS_ANY || rules->exclude_recording || rules->exclude_text))
        add_warning(
            results,
            "Listed trials are taken as they are: --impostors and --exclude do not apply to them.");
    size_t total = dossier->cohort.corpus->count;
    if (dossier->cohort.count < total)
        add_warning(results,
                    "%zu of %zu utterances were left out of every system; exclusions.csv says why. "
                    "The figures say nothing about them.",
                    total - dossier->cohort.count, total);
    if (dossier->losses.repeats > 0)
        add_warning(results, "%zu repeated trials count once.", dossier->losses.repeats);
    if (dossier->losses.excluded > 0)
        add_warning(results,
                    "%zu listed trials were left out: each has an excluded utterance, or tests "
                    "speech that is part of its own enrolment.",
                    dossier->losses.excluded);
    if (dossier->cells_left_out > 0)
        add_warning(
            results,
            "The balanced benchmark leaves out %zu groups that have fewer than %zu speakers "
            "with %zu utterances.",
            dossier->cells_left_out, dossier->benchmark.speakers, 2 * dossier->benchmark.trials);
    if (!plan->missing && dossier->settings->variations > 0 && plan->count == DESIGN_VARIATIONS)
        add_not_tested(results, "Trial variations: no group has enough speakers and utterances.");
}

static void warn_of_samples(struct results *results, const struct dossier *dossier)
{
    for (enum trait trait = 0; trait < TRAIT_COUNT; trait++)
        if (dossier->plans[trait].quota > 0)
            add_warning(results,
                        "All pairs would be too many, so the %s trials are a sample, as with "
                        "--pairs %zu.",
                        tasks[TASK_SPEAKER + trait].name, dossier->plans[trait].quota);
    const struct design *lineup = &dossier->plans[TRAIT_SPEAKER].designs[DESIGN_LINEUP];
    if (lineup->sampled && lineup->count > 0)
        add_not_tested(results,
                       "Every speaker's own exposure: the line-up of %zu speakers is tried with a "
                       "sample of %zu utterances, and speakers.csv has only their speakers.",
                       lineup->enrolment_count, lineup->targets);
}

static void warn_of_labels(struct results *results, const struct dossier *dossier)
{
    const struct cohort *cohort = &dossier->cohort;
    size_t speakers = cohort->speaker.count;
    for (size_t d = 0; d < dossier->settings->attribute_count; d++) {
        const struct labels *groups = &dossier->divisions[d].labels;
        results->has_ungrouped |= groups->starts[groups->count] < speakers;
        if (groups->starts[groups->count] < speakers)
            add_warning(
                results,
                "%zu of %zu speakers have no single value of %s, and are in none of its groups.",
                speakers - groups->starts[groups->count], speakers,
                dossier->settings->attributes[d]);
    }
    size_t with_accent = cohort->accent.starts[cohort->accent.count];
    if (with_accent > 0 && with_accent < speakers)
        add_warning(
            results,
            "%zu of %zu speakers have no single accent, and are left out of the accent tasks.",
            speakers - with_accent, speakers);
}

static void warn_of_attackers(struct results *results, const struct dossier *dossier)
{
    const struct settings *settings = dossier->settings;
    if (dossier->plans[TRAIT_SPEAKER].missing && dossier->plans[TRAIT_ACCENT].missing)
        return;
    for (size_t m = 0; m < settings->model_count; m++)
        if (is_standardised(dossier, m))
            add_warning(
                results,
                "%s is scored as a probe: before the cosine, each dimension is standardised "
                "over that side's utterances.",
                settings->models[m].name);
    for (size_t s = 1; s < settings->system_count; s++) {
        const struct system *system = &settings->systems[s];
        if (!has_separate_enrolment(dossier, s) && system->level != LEVEL_FIXED &&
            system->level != LEVEL_UTTERANCE)
            add_warning(
                results,
                "Both sides of %s's informed trials come from one run. If it gives each "
                "speaker one pseudo-voice, they measure the matching of pseudo-voices: give "
                "a second run with --enrol, or state --level.",
                system->name);
        bool retrained = false;
        for (size_t m = 0; m < settings->model_count; m++)
            retrained |= settings->models[m].retrained_for == s &&
                         model_gives(dossier, m, OUTPUT_EMBEDDINGS);
        if (!retrained)
            add_not_tested(
                results, "A speaker model retrained on %s's speech, usually the strongest attack.",
                system->name);
    }
}

static void warn_of_figures(struct results *results)
{
    FOR_EACH(figure, results->sheets[SHEET_RESULTS]) {
        if (figure->status == STATUS_INVERTED && figure->group == &everyone)
            add_warning(results,
                        "On %s an EER lies above 50%%. That is not more privacy: an attacker can "
                        "turn the decision round.",
                        figure->system);
        if (figure->status == STATUS_NOT_COMPUTED && figure->metric == METRIC_RANK1)
            add_not_tested(results, "Ranks and linkability: %s.", figure->reason);
        if (figure->status == STATUS_NOT_COMPUTED && figure->metric == METRIC_SINGLING_OUT)
            add_not_tested(results, "Singling out: %s.", figure->reason);
        if (figure->status == STATUS_NEAR_CHANCE)
            add_warning(results,
                        "Against some attackers, the usual measures of bias between groups "
                        "say nothing, as their threshold rejects nearly every trial. They "
                        "are marked; read subgroup_bias_even and subgroup_bias_eer there.");
    }
}

/* Names a task that has no value for a system, with the first reason that was given. */
static void note_task(struct results *results, enum task task, const char *system)
{
    const struct kind_info *kind = &kinds[tasks[task].kind];
    struct figures rows = WHERE(results->sheets[SHEET_RESULTS], .system = system, .task = task);
    if (has_values(rows) || (task == TASK_EMOTION && rows.count == 0))
        return;
    const char *reason = rows.count ? rows.items[0]->reason : kind->no_model;
    if (reason == kind->no_output)
        add_not_tested(results, "%s of %s: %s.", tasks[task].title, system, reason);
    else
        add_not_tested(results, "%s: %s.", tasks[task].title, reason);
}

void add_caveats(struct audit *audit)
{
    struct results *results = &audit->findings.results;
    const struct settings *settings = audit->dossier.settings;
    warn_of_trials(results, &audit->dossier);
    warn_of_samples(results, &audit->dossier);
    warn_of_labels(results, &audit->dossier);
    warn_of_figures(results);
    for (enum task task = 1; task < TASK_COUNT; task++)
        if (task != TASK_ATTRIBUTE && task != TASK_PITCH) /* these give their own reasons */
            for (size_t s = 0; s < settings->system_count; s++)
                note_task(results, task, settings->systems[s].name);
    warn_of_attackers(results, &audit->dossier);
    if (settings->system_count == 1)
        add_not_tested(results, "Any anonymisation: no system was given.");
    if (settings->attribute_count == 0)
        add_not_tested(results, "Differences between groups of speakers: no --by was given.");
    for (size_t s = 1; s < settings->system_count; s++)
        if (!settings->systems[s].corpora[PART_TEST])
            add_not_tested(
                results,
                "The audio of %s, which was not given. Silent or broken output would look private.",
                settings->systems[s].name);
    audit->own_warnings = results->warnings.count;
    add_problems(audit);
}
