#include "metrics/influence.h"

#include "base/sizes.h"

static struct speaker_sums *sums_of(struct influences *influences, uint32_t speaker)
{
    if (!influences->place[speaker]) {
        influences->sums[influences->count].speaker = speaker;
        influences->place[speaker] = (uint32_t)++influences->count;
    }
    return &influences->sums[influences->place[speaker] - 1];
}

vl_status influences_start(struct pool *pool, const struct trials *trials, size_t speakers,
                           struct influences *influences)
{
    *influences = (struct influences){.sweep = sweep_start(trials),
                                      .sums = POOL_NEW(pool, struct speaker_sums, speakers),
                                      .place = POOL_NEW(pool, uint32_t, speakers)};
    if (!influences->sums || !influences->place)
        return VL_ERROR_MEMORY;
    for (size_t i = 0; i < trials->count; i++) {
        const struct trial *trial = &trials->items[i];
        sums_of(influences, trial->enrol)->total[trial->target] += trial->weight;
        if (trial->test != trial->enrol)
            sums_of(influences, trial->test)->total[trial->target] += trial->weight;
    }
    for (size_t i = 0; i < influences->count; i++)
        influences->with_targets += influences->sums[i].total[1] > 0;
    return VL_OK;
}

void influences_advance(struct influences *influences, double threshold)
{
    const struct trials *trials = influences->sweep.trials;
    size_t start = influences->sweep.rejected;
    sweep_to(&influences->sweep, threshold);
    for (size_t i = start; i < influences->sweep.rejected; i++) {
        const struct trial *trial = &trials->items[i];
        sums_of(influences, trial->enrol)->rejected[trial->target] += trial->weight;
        if (trial->test != trial->enrol)
            sums_of(influences, trial->test)->rejected[trial->target] += trial->weight;
    }
}

void add_influences(struct influences *influences, const struct bootstrap *bootstrap, double of_fpr,
                    double of_fnr, double *replicates)
{
    const struct trials *trials = influences->sweep.trials;
    struct operating_point point = sweep_point(&influences->sweep);
    for (size_t i = 0; i < influences->count; i++) {
        struct speaker_sums *sums = &influences->sums[i];
        double on_fpr = ((1 - point.fpr) * sums->total[0] - sums->rejected[0]);
        double on_fnr = (sums->rejected[1] - point.fnr * sums->total[1]);
        sums->influence =
            of_fpr * on_fpr / trials->nontarget_weight + of_fnr * on_fnr / trials->target_weight;
    }
    for (size_t first = 0; first < bootstrap->replicates; first += REPLICATE_BLOCK) {
        size_t end = min_size(first + REPLICATE_BLOCK, bootstrap->replicates);
        for (size_t i = 0; i < influences->count; i++) {
            const float *weights = bootstrap->weights + influences->sums[i].speaker;
            double influence = influences->sums[i].influence;
            for (size_t r = first; r < end; r++)
                replicates[r] += (weights[r * bootstrap->speakers] - 1) * influence;
        }
    }
}
