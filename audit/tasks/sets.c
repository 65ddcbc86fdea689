#include "audit/tasks/sets.h"

vl_status choose_set(struct pool *pool, const struct dossier *dossier,
                     const struct challenge_set *set, bool **chosen)
{
    if (!(*chosen = POOL_NEW(pool, bool, dossier->cohort.count)))
        return FAIL_MEMORY();
    for (size_t f = 0; f < set->folder_count; f++) {
        const struct corpus *part = &dossier->challenge.parts[set->folders[f]];
        for (size_t i = 0; i < part->count; i++) {
            uint32_t place = labels_find(&dossier->cohort.id, part->utterances[i].id);
            if (place != NO_GROUP)
                (*chosen)[members_of(&dossier->cohort.id, place)[0]] = true;
        }
    }
    return VL_OK;
}
