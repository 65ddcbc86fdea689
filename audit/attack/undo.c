/* Undoing a disguise. The attacker enrols original speech, and hears each test recording as it is
 * and through each inverse that screening kept. A trial's score is the best of those cosines. */
#include "audit/attack/undo.h"

#include "audit/attack/attack.h"

/* A retrained model has learnt the disguised speech, and enrols no originals. */
bool can_undo_with(const struct dossier *dossier, size_t model)
{
    return dossier->models[model] && model_gives(dossier, model, OUTPUT_EMBEDDINGS) &&
           dossier->settings->models[model].retrained_for == ORIGINAL;
}

/* The probes that a model carries will want most of the same audio, and find it cached. */
static struct ensemble with_spare_probes(const struct dossier *dossier, size_t model)
{
    struct ensemble ensemble = {{dossier->models[model]}, .count = 1};
    for (size_t m = 0; m < dossier->settings->model_count && ensemble.count < MAX_TOGETHER; m++)
        if (m != model && can_undo_with(dossier, m) &&
            model_carries(dossier->models[model], dossier->models[m]))
            ensemble.models[ensemble.count++] = dossier->models[m];
    ensemble.spare = ensemble.count - 1;
    return ensemble;
}

static vl_status embed_copies(struct pool *pool, struct ensemble ensemble, struct corpus *copies,
                              const struct extract_options *options, const float **embeddings)
{
    struct problems unreported = {0};
    struct result *results = NULL;
    vl_status status = extract_together(&ensemble, copies, options, &unreported, pool,
                                        options->shard.count > 0 ? NULL : &results);
    pool_free(&unreported.pool);
    for (size_t i = 0; status == VL_OK && results && i < copies->count; i++)
        embeddings[i] = results[i].embedding;
    return status;
}

vl_status embed_rows(struct pool *pool, const struct dossier *dossier, size_t model, size_t system,
                     const size_t *rows, size_t count, const struct extract_options *options,
                     const float ***embeddings)
{
    const struct corpus *corpus = &dossier->corpora[system][PART_TEST];
    if (!(*embeddings = POOL_NEW(pool, const float *, count)))
        return VL_ERROR_MEMORY;
    struct corpus copies = {.name = corpus->name, .count = count};
    if (!(copies.utterances = POOL_NEW(&copies.pool, struct utterance, count)))
        return VL_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++)
        copies.utterances[i] = corpus->utterances[rows ? rows[i] : i];
    vl_status status =
        embed_copies(pool, with_spare_probes(dossier, model), &copies, options, *embeddings);
    pool_free(&copies.pool);
    return status;
}

/* Raises each of the attempt's scores to that of one version of the tests, or first sets it. */
static vl_status score_version(struct pool *pool, const struct attempt *attempt,
                               const struct vectors *enrol, const float **embeddings, bool is_first)
{
    const struct dossier *dossier = attempt->dossier;
    const struct scorecard *best = &attempt->card;
    struct sides sides = {.enrol = *enrol};
    struct evidence evidence = {.embeddings = embeddings, .size = enrol->columns};
    TRY(vectors_of(pool, &dossier->cohort, &evidence, is_standardised(dossier, attempt->model),
                   &sides.test));
    centre_rows(&sides.test);
    struct scorecard card;
    TRY(scorecard_new(pool, best->designs, best->count, &card));
    TRY(score_cosine(&sides, NULL, NULL, dossier->running->threads, &card));
    for (size_t d = 0; d < card.count; d++)
        for (size_t i = 0; i < card.designs[d].count; i++)
            if (is_first || card.scores[d][i] > best->scores[d][i])
                best->scores[d][i] = card.scores[d][i];
    return VL_OK;
}

static vl_status score(struct pool *scratch, struct attempt *attempt)
{
    const struct dossier *dossier = attempt->dossier;
    const struct undoing *undoing = undoing_of(dossier, attempt->model, attempt->system);
    const float **untouched =
        evidence_of(dossier, attempt->model, attempt->system, PART_TEST)->embeddings;
    struct vectors enrol;
    TRY(vectors_of(scratch, &dossier->cohort,
                   evidence_of(dossier, attempt->model, ORIGINAL, PART_TEST),
                   is_standardised(dossier, attempt->model), &enrol));
    centre_rows(&enrol);
    vl_status status = VL_OK;
    for (size_t v = 0; status == VL_OK && v <= undoing->count; v++) {
        struct pool pool = {0};
        status = score_version(&pool, attempt, &enrol,
                               v == 0 ? untouched : undoing->items[v - 1].embeddings, v == 0);
        pool_free(&pool);
    }
    return status;
}

static bool applies(const struct attempt *attempt)
{
    return attempt->scenario == SCENARIO_IGNORANT &&
           undoing_of(attempt->dossier, attempt->model, attempt->system)->count > 0;
}

const struct attack undo_attack = {.applies = applies, .score = score};
