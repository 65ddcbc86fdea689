/* Attackers that the audit trains for itself. Each is kept in the cache, on a shelf named by its
 * training key, so that `voxleak cache` lists and erases it as it does embeddings. */
#include "audit/run/audit.h"

#include "base/guard.h"
#include "base/names.h"
#include "corpus/extract/cache.h"
#include "models/model.h"

#include <stdlib.h>
#include <unistd.h>

/* With less, the attacker is far from what an adversary would have. */
enum { LEAST_SPEAKERS = 50, LEAST_MINUTES = 60 };

/* The first pretrained speaker model that can be trained. */
static vl_status find_start(const struct dossier *dossier, const char **source)
{
    for (size_t m = 0; m < dossier->settings->model_count; m++) {
        const struct audit_model *model = &dossier->settings->models[m];
        *source = model->source;
        if (model->source && model->retrained_for == ORIGINAL &&
            vl_model_label_count(dossier->models[m]) == 0 &&
            require_trainable(dossier->models[m]) == VL_OK)
            return VL_OK;
    }
    return FAIL(
        VL_ERROR_ARGUMENT,
        "--train starts from an ECAPA speaker model; give one with -m, such as ecapa-voxceleb");
}

/* Renamed speakers get past require_strangers, but their audio does not get past this. */
static vl_status require_other_audio(const struct corpus *training, const struct corpus *audited,
                                     struct names *digests)
{
    uint32_t number;
    for (size_t i = 0; i < audited->count; i++)
        TRY(names_add(digests, audited->utterances[i].digest.hex, &number));
    size_t known = digests->count;
    for (size_t i = 0; i < training->count; i++) {
        const struct utterance *utterance = &training->utterances[i];
        TRY(names_add(digests, utterance->digest.hex, &number));
        if (!utterance->bad && number < known)
            return FAIL(VL_ERROR_FORMAT,
                        "%s: the audio of '%s' is also in %s; an attacker must be trained on other "
                        "speakers",
                        training->name, utterance->id, audited->name);
    }
    return VL_OK;
}

static vl_status require_unheard(const struct dossier *dossier, const struct corpus *training)
{
    vl_status status = VL_OK;
    for (size_t s = 0; s < dossier->settings->system_count; s++) {
        for (enum part part = PART_TEST; status == VL_OK && part <= PART_ENROL; part++) {
            struct names digests = {0};
            status = require_other_audio(training, &dossier->corpora[s][part], &digests);
            pool_free(&digests.pool);
        }
    }
    return status;
}

static vl_status warn_if_small(struct audit *audit, const char *system, const struct corpus *corpus)
{
    struct cohort cohort;
    TRY(cohort_from(&audit->pool, corpus, &cohort));
    double minutes = 0;
    for (size_t i = 0; i < corpus->count; i++)
        minutes += corpus->utterances[i].bad ? 0 : corpus->utterances[i].seconds / 60;
    if (cohort.speaker.count >= LEAST_SPEAKERS && minutes >= LEAST_MINUTES)
        return VL_OK;
    return problems_add(audit->problems, PROBLEM_WARNING,
                        "%s's attacker is trained on only %zu speakers and %.0f minutes of speech. "
                        "An adversary with more would do better.",
                        system, cohort.speaker.count, minutes);
}

/* Until it is trained, the model's place is held by the one that it starts from. */
static vl_status read_one(struct audit *audit, size_t m)
{
    struct dossier *dossier = &audit->dossier;
    const struct audit_model *model = &dossier->settings->models[m];
    const char *system = dossier->settings->systems[model->retrained_for].name, *start;
    struct corpus *corpus = &audit->training_corpora[m];
    if (dossier->running->shard.count > 0)
        return FAIL(VL_ERROR_ARGUMENT, "every shard would train the same model: run `voxleak "
                                       "train` once, and give its model with --retrained");
    TRY(find_start(dossier, &start));
    TRY(vl_model_open(start, VL_FP32, &dossier->models[m]));

    struct corpus_options reading = *audit->reading;
    reading.is_system = true;
    TRY(corpus_read(model->training_corpus, &reading, audit->problems, corpus));
    TRY(require_speakers(audit, corpus));
    TRY(require_strangers(audit, corpus, "an attacker must be trained"));
    ANNOUNCE(audit, "checking %s/train", system);
    TRY(corpus_check(corpus, model_info(dossier->models[m])->min_seconds, dossier->running->threads,
                     dossier->running->watcher, NULL, audit->problems));
    TRY(require_unheard(dossier, corpus));
    return warn_if_small(audit, system, corpus);
}

vl_status read_training(struct audit *audit)
{
    const struct settings *settings = audit->dossier.settings;
    audit->training_corpora = POOL_NEW(&audit->pool, struct corpus, settings->model_count);
    if (!audit->training_corpora)
        return VL_ERROR_MEMORY;
    for (size_t m = 0; m < settings->model_count; m++)
        if (settings->models[m].training_corpus)
            TRY(read_one(audit, m));
    return VL_OK;
}

struct trained {
    vl_model *model;
    float eer; /* on the held-out speakers */
};

static vl_status train_and_open(const struct audit *audit, const struct training *training,
                                const char *path, struct trained *trained)
{
    double eer;
    TRY(train(training, path, &eer));
    trained->eer = (float)eer;
    return vl_model_open(path, audit->dossier.settings->precision, &trained->model);
}

static vl_status train_uncached(const struct audit *audit, const struct training *training,
                                struct digest key, struct trained *trained)
{
    char path[PATH_MAX];
    TRY(path_printf(path, "%s/.%.16s.safetensors", audit->folder, key.hex));
    TRY(train_and_open(audit, training, path, trained));
    unlink(path); /* its mapping stays */
    return VL_OK;
}

/* The shelf's one entry is the validation EER. A model that is damaged is trained again. */
static vl_status train_cached(const struct audit *audit, const struct training *training,
                              struct digest key, struct trained *trained)
{
    struct cache shelf = {.value_count = 1};
    char path[PATH_MAX], *text = NULL;
    TRY(cache_shelve(&(struct model_info){"trained", .content_hash = key.hex}, &shelf));
    TRY(path_printf(path, "%s/trained.safetensors", shelf.folder));
    bool is_stored = cache_load(&shelf, &key, &trained->eer, &text);
    free(text);
    if (is_stored &&
        vl_model_open(path, audit->dossier.settings->precision, &trained->model) == VL_OK)
        return VL_OK;
    guard_release(path);
    TRY(train_and_open(audit, training, path, trained));
    return cache_store(&shelf, &key, &trained->eer, "");
}

/* A system has one validation EER, so it is given only where it is clear whose it is. */
static void offer_validation(struct dossier *dossier, size_t model, double eer)
{
    const struct settings *settings = dossier->settings;
    size_t system = settings->models[model].retrained_for;
    for (size_t m = 0; m < settings->model_count; m++)
        if (m != model && settings->models[m].retrained_for == system &&
            model_gives(dossier, m, OUTPUT_EMBEDDINGS))
            return;
    if (!settings->systems[system].validation)
        dossier->validation_eers[system] = eer;
}

static vl_status train_one(struct audit *audit, size_t m)
{
    struct dossier *dossier = &audit->dossier;
    const struct settings *settings = dossier->settings;
    const char *system = settings->systems[settings->models[m].retrained_for].name;
    struct training training = {
        .start = dossier->models[m],
        .corpus = &audit->training_corpora[m],
        .threads = dossier->running->threads,
        .isa = dossier->running->isa,
        .save_seconds = USUAL_SAVE_SECONDS,
        .watcher = audit->training_watcher,
    };
    TRY(recipe_find(NULL, &training.recipe));
    training.recipe.seed = settings->seed;
    if (settings->train_epochs > 0)
        training.recipe.epochs = settings->train_epochs;
    struct digest key = training_key(&training);
    TRY(record_input(audit, SAY(audit, "training of %s's attacker", system),
                     settings->models[m].training_corpus, key));

    struct trained trained = {0};
    vl_status status = dossier->running->no_cache ? train_uncached(audit, &training, key, &trained)
                                                  : train_cached(audit, &training, key, &trained);
    vl_model_close(dossier->models[m]);
    dossier->models[m] = trained.model;
    TRY(status);
    offer_validation(dossier, m, trained.eer);
    return VL_OK;
}

vl_status audit_train(struct audit *audit)
{
    for (size_t m = 0; m < audit->dossier.settings->model_count; m++)
        if (audit->dossier.settings->models[m].training_corpus)
            TRY(train_one(audit, m));
    return VL_OK;
}
