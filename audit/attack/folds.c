#include "audit/attack/folds.h"

#include "metrics/statistics.h"

#include <stdlib.h>

struct seat {
    uint32_t first, second, lot, speaker;
};

static int by_seat(const void *x, const void *y)
{
    const struct seat *a = x, *b = y;
    if (a->first != b->first)
        return a->first < b->first ? -1 : 1;
    if (a->second != b->second)
        return a->second < b->second ? -1 : 1;
    return (a->lot > b->lot) - (a->lot < b->lot);
}

vl_status deal_folds(struct pool *pool, const struct dossier *dossier, const struct labels *first,
                     const struct labels *second, struct folds *folds)
{
    size_t speakers = dossier->cohort.speaker.count;
    struct seat *seats = POOL_NEW(pool, struct seat, speakers);
    uint32_t *lots = POOL_NEW(pool, uint32_t, speakers);
    *folds = (struct folds){dossier->settings->folds, POOL_NEW(pool, uint32_t, speakers)};
    if (!seats || !lots || !folds->of)
        return FAIL_MEMORY();
    for (uint32_t s = 0; s < speakers; s++)
        lots[s] = s;
    shuffle(lots, speakers, seed_of(dossier, STREAM_FOLDS));
    for (uint32_t s = 0; s < speakers; s++)
        seats[s] = (struct seat){first->of[s], second ? second->of[s] : 0, lots[s], s};
    qsort(seats, speakers, sizeof *seats, by_seat);
    for (size_t i = 0; i < speakers; i++)
        folds->of[seats[i].speaker] = i % folds->count;
    return VL_OK;
}
