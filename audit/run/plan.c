/* Who is in the audit, in which groups, and on which trials. */
#include "audit/run/audit.h"

#include "audit/tasks/accent_names.h"
#include "base/random.h"

static vl_status unknown_attribute(const struct corpus *corpus, const char *flag, const char *name)
{
    set_message("%s %s: %s has no such attribute; add a column or --speakers TABLE. It has:", flag,
                name, corpus->name);
    for (size_t i = 0; i < corpus->attributes.count; i++)
        set_message("%s %s", vl_last_error(), corpus->attributes.names[i]);
    return FAIL(VL_ERROR_ARGUMENT, "%s%s", vl_last_error(),
                corpus->attributes.count ? "" : " none");
}

static vl_status make_divisions(struct dossier *dossier)
{
    const struct cohort *cohort = &dossier->cohort;
    const char **typed = dossier->settings->attributes;
    size_t count = dossier->settings->attribute_count, speakers = cohort->speaker.count;
    const char **names = POOL_NEW(&dossier->plan_pool, const char *, count);
    const char **values = POOL_NEW(&dossier->plan_pool, const char *, speakers *count);
    if (!names || !values)
        return FAIL_MEMORY();
    for (size_t a = 0; a < count; a++) {
        int attribute = attribute_index(&cohort->corpus->attributes, typed[a]);
        if (attribute == NO_ATTRIBUTE)
            return unknown_attribute(cohort->corpus, "--by", typed[a]);
        names[a] = cohort->corpus->attributes.names[attribute];
        for (size_t earlier = 0; earlier < a; earlier++)
            if (names[earlier] == names[a])
                return FAIL(VL_ERROR_ARGUMENT, "--by names %s twice", typed[a]);
        for (size_t s = 0; s < speakers; s++)
            values[s * count + a] = speaker_value(cohort, s, attribute);
    }
    return divide_speakers(&dossier->plan_pool, names, count, values, speakers, &dossier->divisions,
                           &dossier->division_count);
}

static vl_status add_inferred(struct dossier *dossier, const char *flag, const char *typed)
{
    const struct corpus *corpus = dossier->cohort.corpus;
    int attribute = attribute_index(&corpus->attributes, typed);
    if (attribute == NO_ATTRIBUTE)
        return unknown_attribute(corpus, flag, typed);
    const char *name = corpus->attributes.names[attribute];
    for (size_t i = 0; i < dossier->inferred_count; i++)
        if (dossier->inferred[i] == name)
            return VL_OK;
    return POOL_APPEND(&dossier->plan_pool, dossier->inferred, dossier->inferred_count, name);
}

/* Whatever is grouped by, asked for, or bounded by a rule. */
static vl_status choose_inferred(struct dossier *dossier)
{
    const struct settings *settings = dossier->settings;
    const struct requirement *rules = settings->requirements;
    dossier->inferred = NULL;
    dossier->inferred_count = 0;
    for (size_t i = 0; i < settings->attribute_count; i++)
        TRY(add_inferred(dossier, "--by", settings->attributes[i]));
    for (size_t i = 0; i < settings->inferred_count; i++)
        TRY(add_inferred(dossier, "--infer", settings->inferred[i]));
    for (size_t i = 0; i < settings->requirement_count; i++)
        if (rules[i].attribute && *rules[i].attribute)
            TRY(add_inferred(dossier, "--require on", rules[i].attribute));
    for (size_t i = 0; i < settings->requirement_count; i++)
        if (rules[i].attribute && dossier->inferred_count == 0)
            return FAIL(VL_ERROR_ARGUMENT,
                        "--require '%s' needs an attribute: give --by or --infer", rules[i].text);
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
static vl_status draw_speakers(struct dossier *dossier)
{
    const struct labels *strata =
        suits_as_strata(&dossier->cohort.accent) ? &dossier->cohort.accent : NULL;
    for (size_t d = 0; d < dossier->division_count; d++) {
        const struct labels *groups = &dossier->divisions[d].labels;
        if (suits_as_strata(groups) && (!strata || groups->count > strata->count))
            strata = groups;
    }
    struct grouping grouping = strata ? grouping_of(strata) : (struct grouping){0};
    return draw_bootstrap(&dossier->plan_pool, dossier->cohort.speaker.count,
                          strata ? &grouping : NULL, dossier->settings->replicates,
                          seed_of(dossier, STREAM_BOOTSTRAP), dossier->running->threads,
                          &dossier->bootstrap);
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
static vl_status draw_benchmark(struct dossier *dossier, uint64_t seed, struct design *design)
{
    const struct cohort *cohort = &dossier->cohort;
    struct labels cells;
    if (dossier->division_count > 0) {
        cells = dossier->divisions[dossier->division_count - 1].labels;
    } else {
        const char **all = POOL_NEW(&dossier->plan_pool, const char *, cohort->speaker.count);
        if (!all)
            return FAIL_MEMORY();
        for (size_t s = 0; s < cohort->speaker.count; s++)
            all[s] = "all";
        TRY(labels_from(&dossier->plan_pool, all, cohort->speaker.count, &cells));
    }
    dossier->benchmark = size_benchmark(cohort, &cells, dossier->settings->benchmark_speakers);
    TRY(design_benchmark(&dossier->plan_pool, cohort, &cells, &dossier->settings->rules,
                         dossier->benchmark, seed, design));
    dossier->cells_left_out =
        design->count ? cells.count - design->enrolment_count / dossier->benchmark.speakers : 0;
    return VL_OK;
}

static vl_status import_trials(struct dossier *dossier, const char *path, const char *enrolls,
                               struct design *design)
{
    struct list_losses losses;
    TRY(design_import(&dossier->plan_pool, &dossier->cohort, path, enrolls, design, &losses));
    dossier->losses.repeats += losses.repeats;
    dossier->losses.excluded += losses.excluded;
    return VL_OK;
}

/* Draw number 0 is the first variation too. */
static vl_status draw_design(struct dossier *dossier, enum trait trait, enum pairs pairs,
                             size_t draw, struct design *design)
{
    const struct settings *settings = dossier->settings;
    uint64_t seed = random_bits(seed_of(dossier, STREAM_TRIALS), draw);
    if (pairs == PAIRS_SAMPLED)
        return design_sample(&dossier->plan_pool, &dossier->cohort, trait, &settings->rules,
                             settings->quota, seed, design);
    if (pairs == PAIRS_BENCHMARK && trait == TRAIT_SPEAKER)
        return draw_benchmark(dossier, seed, design);
    size_t quota = settings->pairs_chosen ? 0 : default_quota(&dossier->cohort, trait);
    dossier->plans[trait].quota = quota;
    if (quota > 0)
        return design_sample(&dossier->plan_pool, &dossier->cohort, trait, &settings->rules, quota,
                             seed, design);
    return design_all_pairs(&dossier->plan_pool, &dossier->cohort, trait, &settings->rules,
                            pairs != PAIRS_UNWEIGHTED, design);
}

static vl_status main_speaker_design(struct dossier *dossier, struct design *design)
{
    const struct settings *settings = dossier->settings;
    dossier->losses = (struct list_losses){0};
    if (settings->trials)
        return import_trials(dossier, settings->trials, settings->enrolls, design);
    for (int extra = 0; extra < 2; extra++) {
        dossier->challenge.chief_pairs = design->count;
        for (size_t i = 0; i < dossier->challenge.count; i++) {
            struct challenge_list *list = &dossier->challenge.lists[i];
            if (list->is_extra != extra)
                continue;
            list->first = design->count;
            TRY(import_trials(dossier, list->trials, list->enrolls, design));
            list->count = design->count - list->first;
        }
    }
    return dossier->challenge.count
               ? VL_OK
               : draw_design(dossier, TRAIT_SPEAKER, settings->pairs, 0, design);
}

static vl_status plan_speakers(struct dossier *dossier, struct trial_plan *plan)
{
    const struct settings *settings = dossier->settings;
    struct design *designs = plan->designs, *chief = &designs[DESIGN_MAIN];
    TRY(main_speaker_design(dossier, chief));
    if (!design_is_usable(chief)) {
        plan->missing =
            chief->targets ? "no pairs of different speakers" : "no pairs of the same speaker";
        return VL_OK;
    }
    TRY(design_lineup(&dossier->plan_pool, &dossier->cohort, &settings->rules, MAX_PAIRS,
                      seed_of(dossier, STREAM_LINEUP), &designs[DESIGN_LINEUP],
                      &designs[DESIGN_CROWD]));
    if (settings->own_copy && !chief->unordered)
        return FAIL(VL_ERROR_ARGUMENT, "--own-copy needs pairs of utterances, not a trial list or "
                                       "a benchmark");
    if (settings->own_copy)
        TRY(design_own_copies(&dossier->plan_pool, chief, &designs[DESIGN_OWN_COPIES]));

    enum pairs pairs = settings->pairs == PAIRS_SAMPLED ? PAIRS_SAMPLED : PAIRS_BENCHMARK;
    for (size_t draw = 0; draw < settings->variations; draw++) {
        TRY(draw_design(dossier, TRAIT_SPEAKER, pairs, draw, &designs[plan->count]));
        if (!design_is_usable(&designs[plan->count]))
            break;
        plan->count++;
    }
    return VL_OK;
}

static vl_status plan_accents(struct dossier *dossier, struct trial_plan *plan)
{
    struct design *design = &plan->designs[DESIGN_MAIN];
    size_t accents = dossier->cohort.accent.count;
    if (accents < 2) {
        plan->missing =
            accents ? "the corpus has only one accent" : "the corpus has no accent labels";
        return VL_OK;
    }
    vl_status status = draw_design(dossier, TRAIT_ACCENT, dossier->settings->pairs, 0, design);
    if (status == VL_ERROR_LIMIT) /* the speaker task has a list, and need not wait for this one */
        plan->missing = "too many pairs; --pairs N draws a sample";
    else if (status == VL_OK && !design_is_usable(design))
        plan->missing =
            design->targets ? "no pairs of different accents" : "no accent has two speakers";
    return plan->missing ? VL_OK : status;
}

vl_status audit_plan(struct dossier *dossier)
{
    const struct settings *settings = dossier->settings;
    const struct corpus *original = &dossier->corpora[ORIGINAL][PART_TEST];
    pool_free(&dossier->plan_pool);
    TRY(cohort_from(&dossier->plan_pool, original, &dossier->cohort));
    if (dossier->cohort.count == 0)
        return FAIL(VL_ERROR_FORMAT, "%s: no utterance is left to audit", original->name);
    TRY(make_divisions(dossier));
    TRY(choose_inferred(dossier));
    TRY(check_rules(&dossier->cohort, &settings->rules));
    TRY(check_aliases(&dossier->plan_pool, settings, &dossier->cohort.accent));

    bool embeds = false;
    for (size_t m = 0; m < settings->model_count; m++)
        embeds |= model_gives(dossier, m, OUTPUT_EMBEDDINGS);
    for (enum trait trait = 0; trait < TRAIT_COUNT; trait++) {
        struct trial_plan *plan = &dossier->plans[trait];
        size_t room = DESIGN_VARIATIONS + settings->variations;
        *plan = (struct trial_plan){POOL_NEW(&dossier->plan_pool, struct design, room),
                                    DESIGN_VARIATIONS,
                                    .missing = embeds ? NULL : kinds[OUTPUT_EMBEDDINGS].no_model};
        if (!plan->designs)
            return FAIL_MEMORY();
        if (embeds)
            TRY(trait == TRAIT_SPEAKER ? plan_speakers(dossier, plan)
                                       : plan_accents(dossier, plan));
    }
    return draw_speakers(dossier);
}
