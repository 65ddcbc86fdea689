/* Runs the models on undone speech, for the attacker who undoes disguises. */
#include "audit/run/audit.h"

#include "audit/attack/undo.h"

/* Where the inverse left nothing to embed, the recording stands as it is. */
static vl_status embed_undone(struct audit *audit, size_t m, size_t s, struct undone *undone)
{
    const struct dossier *dossier = &audit->dossier;
    const struct corpus *corpus = &dossier->corpora[s][PART_TEST];
    struct extract_options options = *dossier->running;
    options.transform = undone->inverse;
    ANNOUNCE(audit, "%s on %s at %s", dossier->settings->models[m].name,
             dossier->settings->systems[s].name, undone->inverse->name);
    TRY(embed_rows(&audit->pool, dossier, m, s, NULL, corpus->count, &options,
                   &undone->embeddings));
    const float **untouched = evidence_of(dossier, m, s, PART_TEST)->embeddings;
    for (size_t row = 0; untouched && row < corpus->count; row++)
        if (!undone->embeddings[row])
            undone->embeddings[row] = untouched[row];
    return VL_OK;
}

static vl_status undo(struct audit *audit, size_t m, size_t s)
{
    const struct dossier *dossier = &audit->dossier;
    struct undoing *undoing = undoing_of(dossier, m, s);
    ANNOUNCE(audit, "screening inverses of %s with %s", dossier->settings->systems[s].name,
             dossier->settings->models[m].name);
    TRY(screen_inverses(&audit->pool, dossier, m, s, undoing));
    for (size_t i = 0; i < undoing->count; i++)
        TRY(embed_undone(audit, m, s, &undoing->items[i]));
    return VL_OK;
}

vl_status audit_undo(struct audit *audit)
{
    struct dossier *dossier = &audit->dossier;
    const struct settings *settings = dossier->settings;
    dossier->undoings =
        POOL_NEW(&audit->pool, struct undoing, settings->model_count * settings->system_count);
    if (!dossier->undoings)
        return VL_ERROR_MEMORY;
    if (dossier->plans[TRAIT_SPEAKER].missing && dossier->plans[TRAIT_ACCENT].missing)
        return VL_OK;
    size_t *order;
    TRY(order_by_depth(audit, &order));
    for (size_t s = 1; s < settings->system_count; s++) {
        if (!settings->systems[s].corpora[PART_TEST])
            continue;
        bool screened = false;
        for (size_t i = 0; !settings->no_undo && i < settings->model_count; i++) {
            if (!can_undo_with(dossier, order[i]))
                continue;
            TRY(undo(audit, order[i], s));
            screened = true;
        }
        if (!screened)
            add_not_tested(&audit->findings.results, "Undoing the disguise of %s: %s.",
                           settings->systems[s].name,
                           settings->no_undo ? "--no-undo was given"
                                             : "no model was given to run on its audio");
    }
    return VL_OK;
}
