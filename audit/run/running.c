/* Running an audit's models on its corpora. */
#include "audit/run/audit.h"

#include "models/model.h"
#include "nn/matrix.h"

const char *likeliest_label(const vl_model *model, const float *probabilities)
{
    return vl_model_label(model, first_largest(probabilities, vl_model_label_count(model)));
}

static vl_status keep_results(struct audit *audit, size_t m, const struct result *results,
                              size_t count, struct evidence *evidence)
{
    const float **embeddings = POOL_NEW(&audit->pool, const float *, count);
    const char **predictions = POOL_NEW(&audit->pool, const char *, count);
    const char **transcripts = POOL_NEW(&audit->pool, const char *, count);
    if (!embeddings || !predictions || !transcripts)
        return FAIL_MEMORY();
    for (size_t i = 0; i < count; i++) {
        embeddings[i] = results[i].embedding;
        transcripts[i] = results[i].transcript;
        if (results[i].probabilities)
            predictions[i] = likeliest_label(audit->dossier.models[m], results[i].probabilities);
    }
    *evidence = (struct evidence){
        .embeddings = model_gives(&audit->dossier, m, OUTPUT_EMBEDDINGS) ? embeddings : NULL,
        .size = vl_model_embedding_size(audit->dossier.models[m]),
        .predictions = model_gives(&audit->dossier, m, OUTPUT_PREDICTIONS) ? predictions : NULL,
        .transcripts = model_gives(&audit->dossier, m, OUTPUT_TRANSCRIPTS) ? transcripts : NULL};
    return VL_OK;
}

/* Whether some task has the labels to score what a model gives. */
static bool is_of_use(const struct dossier *dossier, size_t model)
{
    const struct attributes *attributes = &dossier->cohort.corpus->attributes;
    if (names_emotions(dossier, model))
        return emotion_column(dossier->cohort.corpus) != NO_ATTRIBUTE;
    return (model_gives(dossier, model, OUTPUT_EMBEDDINGS) &&
            !(dossier->plans[TRAIT_SPEAKER].missing && dossier->plans[TRAIT_ACCENT].missing)) ||
           (model_gives(dossier, model, OUTPUT_PREDICTIONS) &&
            attribute_index(attributes, predicted_attribute(dossier, model)) != NO_ATTRIBUTE) ||
           (model_gives(dossier, model, OUTPUT_TRANSCRIPTS) &&
            (dossier->cohort.text.count > 0 || (dossier->settings->system_count > 1 &&
                                                !dossier->settings->models[model].retrained_for)));
}

static size_t depth_of(const struct dossier *dossier, size_t model)
{
    return dossier->models[model] ? model_depth(dossier->models[model]) : SIZE_MAX;
}

vl_status order_by_depth(struct audit *audit, size_t **order)
{
    const struct dossier *dossier = &audit->dossier;
    size_t *sorted = *order = POOL_NEW(&audit->pool, size_t, dossier->settings->model_count);
    for (size_t m = 0; sorted && m < dossier->settings->model_count; m++) {
        size_t at = m;
        for (; at > 0 && depth_of(dossier, sorted[at - 1]) < depth_of(dossier, m); at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = m;
    }
    return sorted ? VL_OK : VL_ERROR_MEMORY;
}

/* Runs a model, with those of its probes that are still due on the same corpus. */
static vl_status run_model(struct audit *audit, size_t host, size_t system, enum part part,
                           bool *due)
{
    struct dossier *dossier = &audit->dossier;
    const struct audit_model *given = dossier->settings->models;
    struct ensemble ensemble = {{dossier->models[host]}, .count = 1};
    size_t numbers[MAX_TOGETHER] = {host};
    const char *names = given[host].name;
    due[host] = false;
    for (size_t m = 0; !has_folds(given[host].source) && m < dossier->settings->model_count; m++) {
        if (!due[m] || ensemble.count == MAX_TOGETHER ||
            !model_carries(dossier->models[host], dossier->models[m]))
            continue;
        due[m] = false;
        numbers[ensemble.count] = m;
        ensemble.models[ensemble.count++] = dossier->models[m];
    }
    if (ensemble.count > 1)
        names = SAY(audit, "%s and %zu more", names, ensemble.count - 1);
    ANNOUNCE(audit, "%s on %s", names, part_name(audit, system, part));
    if (has_folds(given[host].source))
        return run_folds(audit, host, system);

    struct corpus *corpus = &dossier->corpora[system][part];
    struct result *results[MAX_TOGETHER];
    bool is_shard = dossier->running->shard.count > 0;
    TRY(extract_together(&ensemble, corpus, dossier->running, audit->problems, &audit->pool,
                         is_shard ? NULL : results));
    for (size_t i = 0; !is_shard && i < ensemble.count; i++)
        TRY(keep_results(audit, numbers[i], results[i], corpus->count,
                         evidence_of(dossier, numbers[i], system, part)));
    return VL_OK;
}

static vl_status run_models(struct audit *audit, const size_t *order, size_t system, enum part part)
{
    const struct dossier *dossier = &audit->dossier;
    size_t count = dossier->settings->model_count;
    bool *due = POOL_NEW(&audit->pool, bool, count);
    if (!due)
        return VL_ERROR_MEMORY;
    for (size_t m = 0; m < count; m++)
        due[m] = runs_on(dossier, m, system, part) && is_of_use(dossier, m);
    for (size_t i = 0; i < count; i++)
        if (due[order[i]])
            TRY(run_model(audit, order[i], system, part, due));
    return VL_OK;
}

vl_status audit_extract(struct audit *audit)
{
    const struct dossier *dossier = &audit->dossier;
    for (size_t m = 0; m < dossier->settings->model_count; m++)
        if (dossier->models[m] && !is_of_use(dossier, m) && !is_set_aside(audit, m))
            TRY(problems_add(audit->problems, PROBLEM_WARNING,
                             "%s is not run: the corpus has no %s to score it by.",
                             dossier->settings->models[m].name,
                             model_gives(dossier, m, OUTPUT_TRANSCRIPTS)
                                 ? "reference texts"
                                 : "pairs of recordings or labels"));
    TRY(audit->review(audit->user));
    size_t *order;
    TRY(order_by_depth(audit, &order));
    for (size_t s = 0; s < dossier->settings->system_count; s++)
        for (enum part part = 0; part < PART_COUNT; part++)
            TRY(run_models(audit, order, s, part));
    share_exclusions(&audit->dossier);
    return audit->dossier.running->shard.count > 0 ? VL_OK : check_output_embeddings(audit);
}
