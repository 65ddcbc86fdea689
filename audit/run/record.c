/* run.json: what is needed to repeat a run, and to read its results rightly. */
#include "audit/run/audit.h"

#include "models/model.h"

/* A path can hold any bytes, and JSON only UTF-8. */
static json_t *text(const char *string)
{
    json_t *value = string ? json_string(string) : json_null();
    return value ? value : json_string("(not UTF-8)");
}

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
        array = append(array, text(strings[i]));
    return array;
}

static const char *pairs_of(const struct audit *audit)
{
    const struct settings *settings = audit->settings;
    if (settings->trials || audit->challenge.count > 0)
        return settings->trials ? "listed" : "voiceprivacy";
    return settings->pairs == PAIRS_SAMPLED ? "sampled" : pairs_names[settings->pairs];
}

static json_t *describe_settings(const struct audit *audit)
{
    const struct settings *settings = audit->settings;
    const struct trial_rules *rules = &settings->rules;
    /* clang-format off */
    return json_pack("{ss sI ss sb sb sb sb sI sI sI ss sI ss sb sb ss so sI sI}",
        "pairs", pairs_of(audit),
        "pairs_per_class", (json_int_t)settings->quota,
        "impostors", impostors_names[rules->impostors],
        "exclude_recording", rules->exclude_recording,
        "exclude_text", rules->exclude_text,
        "same_speaker_accents", rules->same_speaker_accents,
        "own_copy", settings->own_copy,
        "variations", (json_int_t)(audit->plans[TRAIT_SPEAKER].count - DESIGN_VARIATIONS),
        "benchmark_speakers", (json_int_t)audit->benchmark.speakers,
        "benchmark_trials", (json_int_t)audit->benchmark.trials,
        "back_end", backend_names[settings->backend],
        "folds", (json_int_t)settings->folds,
        "eer", eer_variant_names[eer_variant_of(audit)],
        "nearest_threshold", settings->nearest_threshold,
        "nontargets_first", settings->nontargets_first,
        "words", words_names[settings->words],
        "max_seconds", isinf(audit->running->max_seconds) ? text("inf")
                                                          : number(audit->running->max_seconds),
        "replicates", (json_int_t)settings->replicates,
        "seed", (json_int_t)settings->seed);
    /* clang-format on */
}

static json_t *describe_systems(const struct audit *audit)
{
    json_t *array = json_array();
    for (size_t s = 0; s < audit->settings->system_count; s++) {
        const struct system *system = &audit->settings->systems[s];
        array = append(array, json_pack("{so ss sb sb}", "name", text(system->name), "level",
                                        level_names[system->level], "separate_enrolment",
                                        has_separate_enrolment(audit, s), "separate_fit",
                                        system->corpora[PART_FIT] != NULL));
    }
    return array;
}

static json_t *describe_models(const struct audit *audit)
{
    const struct settings *settings = audit->settings;
    json_t *array = json_array();
    for (size_t m = 0; m < settings->model_count; m++) {
        const vl_model *open = audit->models[m];
        size_t system = settings->models[m].retrained_for;
        array = append(
            array, json_pack("{so so sb sb so}", "name", text(settings->models[m].name), "sha256",
                             text(open ? model_info(open)->content_hash : NULL), "imported", !open,
                             "standardised", is_standardised(audit, m), "retrained_for",
                             text(system ? settings->systems[system].name : NULL)));
    }
    return array;
}

static json_t *describe_groupings(const struct audit *audit)
{
    json_t *array = json_array();
    for (size_t d = 0; d < audit->division_count; d++)
        array = append(array, text(audit->divisions[d].pool));
    return array;
}

static json_t *describe_mappings(const struct audit *audit)
{
    json_t *array = json_array();
    for (size_t i = 0; i < audit->mapping_count; i++) {
        const struct accent_mapping *mapping = &audit->mappings[i];
        array = append(array, json_pack("{so so so}", "model", text(mapping->model), "accent",
                                        text(mapping->accent), "label", text(mapping->label)));
    }
    return array;
}

static json_t *describe_inputs(const struct audit *audit)
{
    json_t *array = json_array();
    for (const struct input *in = audit->inputs; in < audit->inputs + audit->input_count; in++)
        array = append(array, json_pack("{so so ss}", "role", text(in->role), "path",
                                        text(in->path), "sha256", in->digest.hex));
    return array;
}

static json_t *describe_verdicts(const struct verdicts *verdicts)
{
    json_t *array = json_array();
    for (size_t i = 0; i < verdicts->count; i++) {
        const struct verdict *verdict = &verdicts->items[i];
        const struct figure *figure = verdict->figure;
        array = append(array,
                       json_pack("{so so so so so so ss}", "text", text(verdict->requirement->text),
                                 "system", text(verdict->system), "group",
                                 text(figure ? figure->subject.group : NULL), "value",
                                 number(figure ? figure->value : NAN), "low",
                                 number(figure ? figure->low : NAN), "high",
                                 number(figure ? figure->high : NAN), "outcome",
                                 decision_names[verdict->decision]));
    }
    return array;
}

json_t *audit_record(const struct audit *audit)
{
    const struct settings *settings = audit->settings;
    const struct results *results = &audit->results;
    const struct cohort *cohort = &audit->cohort;
    /* clang-format off */
    return json_pack("{si ss si ss so so s{sI sI sI} so so so so so so so so}",
        "format", RESULTS_FORMAT,
        "version", vl_version(),
        "arithmetic", ARITHMETIC_VERSION,
        "precision", precision_name(settings->precision),
        "command", texts(settings->arguments, settings->argument_count),
        "settings", describe_settings(audit),
        "corpus", "utterances", (json_int_t)cohort->count,
                  "speakers", (json_int_t)cohort->speaker.count,
                  "excluded", (json_int_t)(cohort->corpus->count - cohort->count),
        "systems", describe_systems(audit),
        "models", describe_models(audit),
        "groupings", describe_groupings(audit),
        "accent_labels", describe_mappings(audit),
        "inputs", describe_inputs(audit),
        "warnings", texts(results->warnings.items, results->warnings.count),
        "not_tested", texts(results->not_tested.items, results->not_tested.count),
        "requirements", describe_verdicts(&audit->verdicts));
    /* clang-format on */
}

static json_t *count(size_t value)
{
    return value ? json_integer((json_int_t)value) : json_null();
}

json_t *audit_json(const struct audit *audit)
{
    json_t *array = json_array();
    for (size_t i = 0; i < audit->results.figure_count; i++) {
        const struct figure *figure = &audit->results.figures[i];
        const struct subject *subject = &figure->subject;
        /* clang-format off */
        array = append(array, json_pack("{so so ss ss ss so ss so so so so so so so ss}",
            "system", text(subject->system), "model", text(subject->model),
            "scenario", subject->scenario, "attacker", subject->attacker, "task", subject->task,
            "group", text(subject->group), "metric", figure->metric, "versus", text(figure->versus),
            "value", number(figure->value), "low", number(figure->low),
            "high", number(figure->high), "p", number(figure->p),
            "speakers", count(figure->speakers), "trials", count(figure->trials),
            "status", figure->status));
        /* clang-format on */
    }
    return json_pack("{so so}", "run", audit_record(audit), "results", array);
}
