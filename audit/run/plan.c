/* Who is in the audit, in which groups, and on which trials. */
#include "audit/run/audit.h"

#include "audit/tasks/accent_names.h"
#include "base/random.h"

static vl_status unknown_attribute(const struct corpus *corpus, const char *name)
{
    set_message("--by %s: %s has no such attribute; add a column or --speakers TABLE. It has:",
                name, corpus->name);
    for (size_t i = 0; i < corpus->attributes.count; i++)
        set_message("%s %s", vl_last_error(), corpus->attributes.names[i]);
    return FAIL(VL_ERROR_ARGUMENT, "%s%s", vl_last_error(),
                corpus->attributes.count ? "" : " none");
}

static vl_status make_divisions(struct audit *audit)
{
    const struct cohort *cohort = &audit->dossier.cohort;
    const char **typed = audit->dossier.settings->attributes;
    size_t count = audit->dossier.settings->attribute_count, speakers = cohort->speaker.count;
    const char **names = POOL_NEW(&audit->plan_pool, const char *, count);
    const char **values = POOL_NEW(&audit->plan_pool, const char *, speakers *count);
    if (!names || !values)
        return FAIL_MEMORY();
    for (size_t a = 0; a < count; a++) {
        int attribute = attribute_index(&cohort->corpus->attributes, typed[a]);
        if (attribute == NO_ATTRIBUTE)
            return unknown_attribute(cohort->corpus, typed[a]);
        names[a] = cohort->corpus->attributes.names[attribute];
        for (size_t earlier = 0; earlier < a; earlier++)
            if (names[earlier] == names[a])
                return FAIL(VL_ERROR_ARGUMENT, "--by names %s twice", typed[a]);
        for (size_t s = 0; s < speakers; s++)
            values[s * count + a] = speaker_value(cohort, s, attribute);
    }
    return divide_speakers(&audit->plan_pool, names, count, values, speakers,
                           &audit->dossier.divisions, &audit->dossier.division_count);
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
        suits_as_strata(&audit->dossier.cohort.accent) ? &audit->dossier.cohort.accent : NULL;
    for (size_t d = 0; d < audit->dossier.division_count; d++) {
        const struct labels *groups = &audit->dossier.divisions[d].labels;
        if (suits_as_strata(groups) && (!strata || groups->count > strata->count))
            strata = groups;
    }
    struct grouping grouping = strata ? grouping_of(strata) : (struct grouping){0};
    return draw_bootstrap(&audit->plan_pool, audit->dossier.cohort.speaker.count,
                          strata ? &grouping : NULL, audit->dossier.settings->replicates,
                          seed_of(&audit->dossier, STREAM_BOOTSTRAP),
                          audit->dossier.running->threads, &audit->dossier.bootstrap);
}

static vl_status require_label(const struct cohort *cohort, const struct labels *labels,
                               const char *name)
{
    for (size_t s = 0; s < cohort->speaker.count; s++)
        if (labels->of[s] == NO_GROUP)
            return FAIL(VL_ERROR_ARGUMENT, "--impostors needs every speaker's %s, and %s has none",
                        name, cohort->speaker.names[s]);
    return VL_OK;
}

/* A rule that the corpus has no labels for would do nothing, and seem to have worked. */
static vl_status check_rules(const struct cohort *cohort, const struct trial_rules *rules)
{
    if (rules->impostors != IMPOSTORS_ANY)
        TRY(require_label(cohort, &cohort->sex, "sex"));
    if (rules->impostors == IMPOSTORS_SAME_SEX_AND_ACCENT)
        TRY(require_label(cohort, &cohort->accent, "accent"));
    if (rules->exclude_text && cohort->text.count == 0)
        return FAIL(VL_ERROR_ARGUMENT, "--exclude text: %s has no texts", cohort->corpus->name);
    if (rules->exclude_recording &&
        attribute_index(&cohort->corpus->attributes, "recording") == NO_ATTRIBUTE &&
        cohort->recording.count == cohort->recording.starts[cohort->recording.count])
        return FAIL(VL_ERROR_ARGUMENT,
                    "--exclude recording: %s has no `recording` column and no Kaldi segments",
                    cohort->corpus->name);
    return VL_OK;
}

static vl_status check_aliases(struct pool *pool, const struct settings *settings,
                               const struct labels *accents)
{
    for (size_t i = 0; i < settings->alias_count; i++) {
        const char *alias = NULL, *accent = NULL;
        bool is_known = false;
        TRY(fold_name(pool, settings->aliases[i].accent, &alias));
        for (size_t a = 0; a < accents->count && !is_known; a++) {
            TRY(fold_name(pool, accents->names[a], &accent));
            is_known = strcmp(accent, alias) == 0;
        }
        if (!is_known)
            return FAIL(VL_ERROR_ARGUMENT, "--accent-map: no speaker has the accent '%s'",
                        settings->aliases[i].accent);
    }
    return VL_OK;
}

/* The benchmark's cells are the finest groups, or else all speakers as one. */
static vl_status draw_benchmark(struct audit *audit, uint64_t seed, struct design *design)
{
    const struct cohort *cohort = &audit->dossier.cohort;
    struct labels cells;
    if (audit->dossier.division_count > 0) {
        cells = audit->dossier.divisions[audit->dossier.division_count - 1].labels;
    } else {
        const char **all = POOL_NEW(&audit->plan_pool, const char *, cohort->speaker.count);
        if (!all)
            return FAIL_MEMORY();
        for (size_t s = 0; s < cohort->speaker.count; s++)
            all[s] = "all";
        TRY(labels_from(&audit->plan_pool, all, cohort->speaker.count, &cells));
    }
    audit->benchmark = size_benchmark(cohort, &cells, audit->dossier.settings->benchmark_speakers);
    TRY(design_benchmark(&audit->plan_pool, cohort, &cells, &audit->dossier.settings->rules,
                         audit->benchmark, seed, design));
    audit->cells_left_out =
        design->count ? cells.count - design->enrolment_count / audit->benchmark.speakers : 0;
    return VL_OK;
}

static vl_status import_trials(struct audit *audit, const char *path, const char *enrolls,
                               struct design *design)
{
    struct list_losses losses;
    TRY(design_import(&audit->plan_pool, &audit->dossier.cohort, path, enrolls, design, &losses));
    audit->losses.repeats += losses.repeats;
    audit->losses.excluded += losses.excluded;
    return VL_OK;
}

/* Draw number 0 is the first variation too. */
static vl_status draw_design(struct audit *audit, enum trait trait, enum pairs pairs, size_t draw,
                             struct design *design)
{
    const struct settings *settings = audit->dossier.settings;
    uint64_t seed = random_bits(seed_of(&audit->dossier, STREAM_TRIALS), draw);
    if (pairs == PAIRS_SAMPLED)
        return design_sample(&audit->plan_pool, &audit->dossier.cohort, trait, &settings->rules,
                             settings->quota, seed, design);
    if (pairs == PAIRS_BENCHMARK && trait == TRAIT_SPEAKER)
        return draw_benchmark(audit, seed, design);
    return design_all_pairs(&audit->plan_pool, &audit->dossier.cohort, trait, &settings->rules,
                            pairs != PAIRS_UNWEIGHTED, design);
}

static vl_status main_speaker_design(struct audit *audit, struct design *design)
{
    const struct settings *settings = audit->dossier.settings;
    audit->losses = (struct list_losses){0};
    if (settings->trials)
        return import_trials(audit, settings->trials, settings->enrolls, design);
    for (size_t i = 0; i < audit->dossier.challenge.count; i++) {
        struct challenge_list *list = &audit->dossier.challenge.lists[i];
        list->first = design->count;
        TRY(import_trials(audit, list->trials, list->enrolls, design));
        list->count = design->count - list->first;
    }
    return audit->dossier.challenge.count
               ? VL_OK
               : draw_design(audit, TRAIT_SPEAKER, settings->pairs, 0, design);
}

static vl_status plan_speakers(struct audit *audit, struct trial_plan *plan)
{
    const struct settings *settings = audit->dossier.settings;
    struct design *designs = plan->designs, *chief = &designs[DESIGN_MAIN];
    TRY(main_speaker_design(audit, chief));
    if (!design_is_usable(chief)) {
        plan->missing =
            chief->targets ? "no pairs of different speakers" : "no pairs of the same speaker";
        return VL_OK;
    }
    TRY(design_lineup(&audit->plan_pool, &audit->dossier.cohort, &settings->rules,
                      &designs[DESIGN_LINEUP]));
    if (settings->own_copy && !chief->unordered)
        return FAIL(VL_ERROR_ARGUMENT, "--own-copy needs pairs of utterances, not a trial list or "
                                       "a benchmark");
    if (settings->own_copy)
        TRY(design_own_copies(&audit->plan_pool, chief, &designs[DESIGN_OWN_COPIES]));

    enum pairs pairs = settings->pairs == PAIRS_SAMPLED ? PAIRS_SAMPLED : PAIRS_BENCHMARK;
    for (size_t draw = 0; draw < settings->variations; draw++) {
        TRY(draw_design(audit, TRAIT_SPEAKER, pairs, draw, &designs[plan->count]));
        if (!design_is_usable(&designs[plan->count]))
            break;
        plan->count++;
    }
    return VL_OK;
}

static vl_status plan_accents(struct audit *audit, struct trial_plan *plan)
{
    struct design *design = &plan->designs[DESIGN_MAIN];
    size_t accents = audit->dossier.cohort.accent.count;
    if (accents < 2) {
        plan->missing =
            accents ? "the corpus has only one accent" : "the corpus has no accent labels";
        return VL_OK;
    }
    vl_status status = draw_design(audit, TRAIT_ACCENT, audit->dossier.settings->pairs, 0, design);
    if (status == VL_ERROR_LIMIT) /* the speaker task has a list, and need not wait for this one */
        plan->missing = "too many pairs; --pairs N draws a sample";
    else if (status == VL_OK && !design_is_usable(design))
        plan->missing =
            design->targets ? "no pairs of different accents" : "no accent has two speakers";
    return plan->missing ? VL_OK : status;
}

vl_status audit_plan(struct audit *audit)
{
    const struct settings *settings = audit->dossier.settings;
    const struct corpus *original = &audit->dossier.corpora[ORIGINAL][PART_TEST];
    pool_free(&audit->plan_pool);
    TRY(cohort_from(&audit->plan_pool, original, &audit->dossier.cohort));
    if (audit->dossier.cohort.count == 0)
        return FAIL(VL_ERROR_FORMAT, "%s: no utterance is left to audit", original->name);
    TRY(make_divisions(audit));
    TRY(check_rules(&audit->dossier.cohort, &settings->rules));
    TRY(check_aliases(&audit->pool, settings, &audit->dossier.cohort.accent));

    bool embeds = false;
    for (size_t m = 0; m < settings->model_count; m++)
        embeds |= model_gives(&audit->dossier, m, OUTPUT_EMBEDDINGS);
    for (enum trait trait = 0; trait < TRAIT_COUNT; trait++) {
        struct trial_plan *plan = &audit->dossier.plans[trait];
        size_t room = DESIGN_VARIATIONS + settings->variations;
        *plan =
            (struct trial_plan){POOL_NEW(&audit->plan_pool, struct design, room), DESIGN_VARIATIONS,
                                embeds ? NULL : kinds[OUTPUT_EMBEDDINGS].no_model};
        if (!plan->designs)
            return FAIL_MEMORY();
        if (embeds)
            TRY(trait == TRAIT_SPEAKER ? plan_speakers(audit, plan) : plan_accents(audit, plan));
    }
    return draw_speakers(audit);
}
