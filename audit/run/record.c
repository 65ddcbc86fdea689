/* run.json: what is needed to repeat a run, and to read its results rightly. */
#include "audit/run/audit.h"

#include "models/model.h"

static json_t *number(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

/* Takes over both. NULL if either is. */
static json_t *append(json_t *array, json_t *item)
{
    if (json_array_append_new(array, item) == 0)
        return array;
    json_decref(array);
    return NULL;
}

static json_t *texts(const char *const *strings, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        array = append(array, json_text(strings[i]));
    return array;
}

static const char *pairs_of(const struct dossier *dossier)
{
    const struct settings *settings = dossier->settings;
    if (settings->trials || dossier->challenge.count > 0)
        return settings->trials ? "listed" : "voiceprivacy";
    bool sampled = settings->pairs == PAIRS_SAMPLED || dossier->plans[TRAIT_SPEAKER].quota > 0;
    return sampled ? "sampled" : pairs_names[settings->pairs];
}

static json_t *describe_settings(const struct dossier *dossier,
                                 const struct corpus_options *reading)
{
    const struct settings *settings = dossier->settings;
    const struct trial_rules *rules = &settings->rules;
    const size_t quota = settings->quota + dossier->plans[TRAIT_SPEAKER].quota;
    /* clang-format off */
    return json_pack("{ss sI ss sb sb sb sb sI sI sI ss sI ss sb sb ss so so sb sI sI}",
        "pairs", pairs_of(dossier),
        "pairs_per_class", (json_int_t)quota,
        "impostors", impostors_names[rules->impostors],
        "exclude_recording", rules->exclude_recording,
        "exclude_text", rules->exclude_text,
        "same_speaker_accents", rules->same_speaker_accents,
        "own_copy", settings->own_copy,
        "variations", (json_int_t)dossier->plans[TRAIT_SPEAKER].count - DESIGN_VARIATIONS,
        "benchmark_speakers", (json_int_t)dossier->benchmark.speakers,
        "benchmark_trials", (json_int_t)dossier->benchmark.trials,
        "back_end", backend_names[settings->backend],
        "folds", (json_int_t)settings->folds,
        "eer", eer_variant_names[eer_variant_of(dossier)],
        "nearest_threshold", settings->nearest_threshold,
        "nontargets_first", settings->nontargets_first,
        "words", words_names[settings->words],
        "max_seconds", isinf(dossier->running->max_seconds) ? json_text("inf")
                                                          : number(dossier->running->max_seconds),
        "channel", reading->channel ? json_integer(reading->channel) : json_null(),
        "speech_only", reading->speech_only,
        "replicates", (json_int_t)settings->replicates,
        "seed", (json_int_t)settings->seed);
    /* clang-format on */
}

static json_t *describe_systems(const struct dossier *dossier)
{
    json_t *array = json_array();
    for (size_t s = 0; s < dossier->settings->system_count; s++) {
        const struct system *system = &dossier->settings->systems[s];
        array = append(array, json_pack("{so ss sb sb sb}", "name", json_text(system->name),
                                        "level", level_names[system->level], "separate_enrolment",
                                        has_separate_enrolment(dossier, s), "separate_fit",
                                        system->corpora[PART_FIT] != NULL, "trusted_output",
                                        system->trusted));
    }
    return array;
}

static json_t *describe_models(const struct dossier *dossier)
{
    const struct settings *settings = dossier->settings;
    json_t *array = json_array();
    for (size_t m = 0; m < settings->model_count; m++) {
        const vl_model *open = dossier->models[m];
        size_t system = settings->models[m].retrained_for;
        array = append(array,
                       json_pack("{so so sb sb so}", "name", json_text(settings->models[m].name),
                                 "sha256", json_text(open ? model_info(open)->content_hash : NULL),
                                 "imported", !open, "standardised", is_standardised(dossier, m),
                                 "retrained_for",
                                 json_text(system ? settings->systems[system].name : NULL)));
    }
    return array;
}

static json_t *describe_groupings(const struct dossier *dossier)
{
    json_t *array = json_array();
    for (size_t d = 0; d < dossier->division_count; d++)
        array = append(array, json_text(dossier->divisions[d].whole->name));
    return array;
}

static json_t *describe_mappings(const struct audit *audit)
{
    json_t *array = json_array();
    FOR_EACH(row, audit->findings.results.sheets[SHEET_LABELS])
        array = append(array, json_pack("{so so so}", "model", json_text(row->model), "accent",
                                        json_text(row->item), "label", json_text(row->label)));
    return array;
}

static json_t *describe_inverses(const struct dossier *dossier)
{
    const struct settings *settings = dossier->settings;
    json_t *array = json_array();
    for (size_t s = 0; s < settings->system_count; s++) {
        for (size_t m = 0; m < settings->model_count; m++) {
            const struct undoing *undoing = undoing_of(dossier, m, s);
            if (!undoing->items)
                continue;
            json_t *names = json_array();
            for (size_t i = 0; i < undoing->count; i++)
                names = append(names, json_string(undoing->items[i].inverse->name));
            array = append(
                array, json_pack("{so so so}", "system", json_text(settings->systems[s].name),
                                 "model", json_text(settings->models[m].name), "inverses", names));
        }
    }
    return array;
}

static json_t *describe_inputs(const struct audit *audit)
{
    json_t *array = json_array();
    for (const struct input *in = audit->inputs; in < audit->inputs + audit->input_count; in++)
        array = append(array, json_pack("{so so ss}", "role", json_text(in->role), "path",
                                        json_text(in->path), "sha256", in->digest.hex));
    return array;
}

static json_t *describe_rulings(const struct results *results, const struct rulings *rulings)
{
    json_t *array = json_array();
    for (size_t i = 0; i < rulings->count; i++) {
        const struct ruling *ruling = &rulings->items[i];
        const struct figure *figure = ruling->figure, *verdict = verdict_behind(results, ruling);
        /* clang-format off */
        array = append(array, json_pack("{so so so so so so so ss so so so}",
            "text", json_text(ruling->requirement->text), "system", json_text(ruling->system),
            "group", json_text(figure->metric ? figure->group->name : NULL),
            "figure", json_text(figure->metric ? metrics[figure->metric].name : NULL),
            "value", number(figure->value), "low", number(figure->low),
            "high", number(figure->high), "outcome", decision_names[ruling->decision],
            "verdict", json_text(verdict ? verdicts[verdict->verdict].name : NULL),
            "cause", json_text(ruling->objection.cause),
            "remedy", json_text(ruling->objection.remedy)));
        /* clang-format on */
    }
    return array;
}

json_t *audit_record(struct audit *audit)
{
    const struct settings *settings = audit->dossier.settings;
    struct results *results = &audit->findings.results;
    const struct cohort *cohort = &audit->dossier.cohort;
    /* clang-format off */
    return json_pack("{si ss si ss so so s{sI sI sI} so so so so so so so so so so so}",
        "format", RESULTS_FORMAT,
        "version", vl_version(),
        "arithmetic", ARITHMETIC_VERSION,
        "precision", precision_name(settings->precision),
        "command", texts(settings->arguments, settings->argument_count),
        "settings", describe_settings(&audit->dossier, audit->reading),
        "corpus", "utterances", (json_int_t)cohort->count,
                  "speakers", (json_int_t)cohort->speaker.count,
                  "excluded", (json_int_t)(cohort->corpus->count - cohort->count),
        "systems", describe_systems(&audit->dossier),
        "models", describe_models(&audit->dossier),
        "groupings", describe_groupings(&audit->dossier),
        "accent_labels", describe_mappings(audit),
        "undoing", describe_inverses(&audit->dossier),
        "inputs", describe_inputs(audit),
        "warnings", texts(results->warnings.items, results->warnings.count),
        "overruled", texts(results->overruled.items, results->overruled.count),
        "not_tested", texts(results->not_tested.items, results->not_tested.count),
        "verdicts", results_json(results, SHEET_VERDICTS),
        "requirements", describe_rulings(results, &audit->rulings));
    /* clang-format on */
}

json_t *audit_json(struct audit *audit)
{
    json_t *all = json_pack("{sO so}", "run", audit->report.run, "results",
                            results_json(&audit->findings.results, SHEET_RESULTS));
    json_t *answer = report_json(&audit->report);
    bool failed = json_object_update(all, answer) != 0;
    json_decref(answer);
    if (failed)
        json_decref(all);
    return failed ? NULL : all;
}
