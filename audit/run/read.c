/* Reading and checking what an audit is given. */
#include "audit/run/audit.h"

#include "audit/trials/trials.h"
#include "corpus/extract/remarks.h"
#include "models/model.h"

#include <string.h>

static struct corpus *original_of(const struct dossier *dossier)
{
    return &dossier->corpora[ORIGINAL][PART_TEST];
}

static vl_status open_models(struct dossier *dossier)
{
    const struct settings *settings = dossier->settings;
    for (size_t m = 0; m < settings->model_count; m++)
        if (settings->models[m].source)
            TRY((has_folds(settings->models[m].source) ? open_first_fold : vl_model_open)(
                settings->models[m].source, settings->precision, &dossier->models[m]));
    return VL_OK;
}

/* Speakers, texts and attributes decide results as much as the audio does. */
static vl_status record_labels(struct audit *audit, size_t system, enum part part)
{
    const struct corpus *corpus = &audit->dossier.corpora[system][part];
    struct sha256_ctx hash;
    sha256_init(&hash);
    for (const struct utterance *u = corpus->utterances; u < corpus->utterances + corpus->count;
         u++) {
        const char *fields[] = {u->id, u->speaker, u->wordless ? " " : u->text};
        for (size_t i = 0; i < COUNT_OF(fields) + corpus->attributes.count; i++) {
            const char *text = i < COUNT_OF(fields) ? fields[i] : u->values[i - COUNT_OF(fields)];
            sha256_update(&hash, strlen(text) + 1, (const uint8_t *)text);
        }
    }
    return record_input(audit, SAY(audit, "labels of %s", part_name(audit, system, part)),
                        audit->dossier.settings->systems[system].corpora[part],
                        digest_finish(&hash));
}

vl_status require_speakers(struct audit *audit, struct corpus *corpus)
{
    size_t labelled = 0;
    for (size_t i = 0; i < corpus->count; i++)
        labelled += corpus->utterances[i].speaker[0] != '\0';
    if (labelled == 0)
        return FAIL(VL_ERROR_FORMAT,
                    "%s: no utterance has a speaker; give a manifest with a `speaker` column, a "
                    "Kaldi folder, or a folder with a sub-folder for each speaker",
                    corpus->name);
    for (struct utterance *u = corpus->utterances; u < corpus->utterances + corpus->count; u++)
        if (!u->speaker[0] && !u->bad)
            TRY(utterance_problem(corpus, u, audit->problems, PROBLEM_ERROR, "%s has no speaker",
                                  u->id));
    return VL_OK;
}

static vl_status find_challenge(struct audit *audit, const char *path)
{
    const struct settings *settings = audit->dossier.settings;
    struct entrant *entries = POOL_NEW(&audit->pool, struct entrant, settings->system_count);
    if (!entries)
        return FAIL_MEMORY();
    for (size_t s = 1; s < settings->system_count; s++)
        entries[s] =
            (struct entrant){settings->systems[s].name, settings->systems[s].corpora[PART_TEST]};
    return challenge_find(&audit->pool, path, entries, settings->system_count,
                          &audit->dossier.challenge);
}

static vl_status read_original(struct audit *audit)
{
    const struct settings *settings = audit->dossier.settings;
    const char *path = settings->systems[ORIGINAL].corpora[PART_TEST];
    struct corpus *corpus = original_of(&audit->dossier);
    corpus->name = path;
    if (!audit->dossier.challenge.root)
        TRY(find_challenge(audit, path));
    if (audit->dossier.challenge.folder_count > 0)
        TRY(challenge_read_original(&audit->pool, &audit->dossier.challenge, audit->reading,
                                    audit->problems, corpus));
    else
        TRY(corpus_read(path, audit->reading, audit->problems, corpus));
    if (settings->speaker_table)
        TRY(corpus_add_speakers(corpus, settings->speaker_table, audit->problems));
    if (settings->pairs_chosen || settings->trials)
        audit->dossier.challenge.count = audit->dossier.challenge.set_count = 0;

    for (size_t i = 0; i < audit->dossier.challenge.count; i++)
        TRY(record_file(audit, "trials", audit->dossier.challenge.lists[i].trials));
    if (settings->trials)
        TRY(record_file(audit, "trials", settings->trials));
    if (settings->enrolls)
        TRY(record_file(audit, "enrolments", settings->enrolls));
    TRY(require_speakers(audit, corpus));
    return record_labels(audit, ORIGINAL, PART_TEST);
}

/* What has heard a speaker flatters the attacker. */
vl_status require_strangers(struct audit *audit, const struct corpus *corpus, const char *rule)
{
    const struct corpus *original = original_of(&audit->dossier);
    const char *shared;
    TRY(find_shared_speaker(original, corpus, &shared));
    if (shared)
        return FAIL(VL_ERROR_FORMAT, "%s: speaker %s is also in %s; %s on other speakers",
                    corpus->name, shared, original->name, rule);
    return VL_OK;
}

static vl_status read_part(struct audit *audit, size_t s, enum part part)
{
    const struct system *system = &audit->dossier.settings->systems[s];
    const char *path = system->corpora[part];
    struct corpus *corpus = &audit->dossier.corpora[s][part];
    if (part != PART_FIT) {
        TRY(challenge_read_copy(&audit->pool, &audit->dossier.challenge, system->name, path,
                                audit->reading, audit->problems, corpus));
        corpus->name = path;
        return corpus_match(original_of(&audit->dossier), corpus, audit->problems);
    }
    struct corpus_options reading = *audit->reading;
    reading.is_system = true;
    TRY(corpus_read(path, &reading, audit->problems, corpus));
    TRY(require_speakers(audit, corpus));
    TRY(require_strangers(audit, corpus, "a back end must be fitted"));
    return record_labels(audit, s, part);
}

static vl_status read_validation(struct audit *audit, size_t system)
{
    const char *path = audit->dossier.settings->systems[system].validation;
    audit->dossier.validation_eers[system] = NAN;
    if (!path)
        return VL_OK;
    struct trial_list list = {0};
    vl_status status = score_list_read(path, NULL, false, &list);
    if (status == VL_OK) {
        struct trials trials = sort_trials(list.trials, list.count);
        status =
            has_both_classes(&trials)
                ? equal_error_rate(&trials, eer_variant_of(&audit->dossier),
                                   &audit->dossier.validation_eers[system])
                : FAIL(VL_ERROR_FORMAT, "%s: it needs both target and non-target scores", path);
    }
    trial_list_free(&list);
    TRY(status);
    return record_file(audit, "validation scores", path);
}

bool runs_on(const struct dossier *dossier, size_t model, size_t system, enum part part)
{
    const struct settings *settings = dossier->settings;
    return dossier->models[model] && model_applies(&settings->models[model], system) &&
           settings->systems[system].corpora[part] &&
           (part == PART_TEST || model_gives(dossier, model, OUTPUT_EMBEDDINGS));
}

/* Anonymised audio is checked even if no model runs on it, as what was imported came from it. */
static bool needs_checking(const struct dossier *dossier, size_t system, enum part part)
{
    const struct settings *settings = dossier->settings;
    for (size_t m = 0; m < settings->model_count; m++)
        if (runs_on(dossier, m, system, part))
            return true;
    for (size_t s = 1; part != PART_FIT && s < settings->system_count; s++)
        if ((system == ORIGINAL || system == s) && settings->systems[s].corpora[part])
            return settings->systems[system].corpora[part] != NULL;
    return false;
}

static vl_status check_audio(struct audit *audit, size_t system, enum part part,
                             struct outlines originals, struct outlines own)
{
    struct corpus *corpus = &audit->dossier.corpora[system][part];
    const char *name = part_name(audit, system, part);

    double min_seconds = 0;
    for (size_t m = 0; m < audit->dossier.settings->model_count; m++)
        if (runs_on(&audit->dossier, m, system, part))
            min_seconds = fmax(min_seconds, model_info(audit->dossier.models[m])->min_seconds);

    ANNOUNCE(audit, "checking %s", name);
    TRY(corpus_check(corpus, min_seconds, audit->dossier.running->threads,
                     audit->dossier.running->watcher, &own, audit->problems));
    TRY(corpus_tell_pauses(corpus, audit->problems));
    if (system != ORIGINAL && part != PART_FIT) {
        TRY(corpus_check_changed(original_of(&audit->dossier), corpus, audit->problems));
        TRY(corpus_compare_selections(original_of(&audit->dossier), corpus, audit->problems));
    }
    if (system != ORIGINAL && audit->dossier.running->shard.count == 0)
        TRY(check_output_audio(audit, system, part, originals.contours, own.contours));
    if (system != ORIGINAL && own.pitches)
        TRY(compare_pitch(audit, system, originals.pitches, own.pitches));
    return record_input(audit, SAY(audit, "audio of %s", name),
                        audit->dossier.settings->systems[system].corpora[part],
                        corpus_digest(corpus));
}

static vl_status new_outlines(struct audit *audit, size_t system, enum part part,
                              struct outlines *outlines)
{
    size_t count = audit->dossier.corpora[system][part].count;
    bool is_tracked = needs_pitch(audit, system, part);
    *outlines = (struct outlines){POOL_NEW(&audit->pool, struct contour, count),
                                  is_tracked ? POOL_NEW(&audit->pool, struct pitch, count) : NULL};
    return outlines->contours && (outlines->pitches || !is_tracked) ? VL_OK : VL_ERROR_MEMORY;
}

/* The originals come first, and only their outlines are kept meanwhile. */
static vl_status check_all_audio(struct audit *audit)
{
    const struct dossier *dossier = &audit->dossier;
    struct outlines originals = {0}, own;
    vl_status status = VL_OK;
    for (size_t s = 0; s < dossier->settings->system_count; s++) {
        for (enum part part = 0; status == VL_OK && part < PART_COUNT; part++) {
            if (!needs_checking(dossier, s, part))
                continue;
            status = new_outlines(audit, s, part, &own);
            status = status == VL_OK ? check_audio(audit, s, part, originals, own) : status;
            if (s == ORIGINAL && part == PART_TEST)
                originals = own;
            else
                outlines_free(own, dossier->corpora[s][part].count);
        }
    }
    outlines_free(originals, original_of(dossier)->count);
    return status;
}

void share_exclusions(struct dossier *dossier)
{
    const struct corpus *original = original_of(dossier);
    for (int pass = 0; pass < 2; pass++) {
        for (size_t s = 1; s < dossier->settings->system_count; s++) {
            for (enum part part = PART_TEST; part <= PART_ENROL; part++) {
                const struct corpus *copy = &dossier->corpora[s][part];
                for (size_t i = 0; i < copy->count; i++)
                    copy->utterances[i].bad = original->utterances[i].bad |=
                        copy->utterances[i].bad;
            }
        }
    }
}

bool is_set_aside(const struct audit *audit, size_t model)
{
    return audit->emotion_sets && names_emotions(&audit->dossier, model);
}

vl_status audit_read(struct audit *audit)
{
    const struct settings *settings = audit->dossier.settings;
    size_t systems = settings->system_count, models = settings->model_count;
    audit->dossier.models = POOL_NEW(&audit->pool, vl_model *, models);
    audit->dossier.corpora = pool_alloc(&audit->pool, systems, sizeof *audit->dossier.corpora);
    audit->dossier.evidence =
        POOL_NEW(&audit->pool, struct evidence, models * systems * PART_COUNT);
    audit->dossier.validation_eers = POOL_NEW(&audit->pool, double, systems);
    audit->dossier.intonations = POOL_NEW(&audit->pool, struct intonation *, systems);
    if (!audit->dossier.models || !audit->dossier.corpora || !audit->dossier.evidence ||
        !audit->dossier.validation_eers || !audit->dossier.intonations)
        return FAIL_MEMORY();

    TRY(open_models(&audit->dossier));
    TRY(read_original(audit));
    for (size_t s = 0; s < systems; s++) {
        for (enum part part = 0; s != ORIGINAL && part < PART_COUNT; part++)
            if (settings->systems[s].corpora[part])
                TRY(read_part(audit, s, part));
        TRY(read_validation(audit, s));
    }
    TRY(find_emotion_sets(audit));
    for (size_t i = 0; i < settings->import_count; i++)
        if (!is_set_aside(audit, settings->imports[i].model))
            TRY(import_outputs(audit, &settings->imports[i]));
    if (audit->folder && audit->dossier.running->shard.count == 0)
        TRY(audit_open_folder(audit));
    TRY(check_all_audio(audit));
    share_exclusions(&audit->dossier);
    return read_training(audit);
}
