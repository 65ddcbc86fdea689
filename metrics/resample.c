/* A replicate is not a pass over the trials. They are summed once for each pair of speakers, on
 * either side of the EER threshold. A replicate weighs those sums, then walks from that threshold
 * to its own, which is near. The result is exact. */
#include "metrics/resample.h"

#include "base/parallel.h"
#include "base/sizes.h"

/* With more speakers than this, few trials share a pair, and a table of pairs does not pay. */
enum { MAX_TABLE_SPEAKERS = 2048 };

/* The weight of one class's trials between two speakers. */
struct cell {
    uint32_t a, b;
    double errors, total; /* errors at the full data's threshold */
};

struct cells {
    struct cell *items;
    size_t count;
};

struct pair_sums {
    const struct trials *trials;
    size_t rejected;         /* trials below the full data's threshold */
    struct cells classes[2]; /* non-targets, targets */
    uint32_t *place;         /* [speakers]: from 1 among the speakers present, else 0 */
    size_t present;
};

static void number_speakers(struct pair_sums *sums, size_t speakers)
{
    for (size_t i = 0; i < sums->trials->count; i++)
        sums->place[sums->trials->items[i].enrol] = sums->place[sums->trials->items[i].test] = 1;
    for (size_t s = 0; s < speakers; s++)
        if (sums->place[s])
            sums->place[s] = (uint32_t)++sums->present;
}

/* `table` holds each cell's number plus 1. Without one, every trial gets a cell of its own. */
static struct cell *find_cell(struct pair_sums *sums, uint32_t *table, const struct trial *trial)
{
    struct cells *cells = trial->target ? &sums->classes[1] : &sums->classes[0];
    size_t a = sums->place[trial->enrol] - 1, b = sums->place[trial->test] - 1;
    size_t pair = a < b ? a * sums->present + b : b * sums->present + a;
    uint32_t unshared = 0, *number = table ? &table[2 * pair + trial->target] : &unshared;
    if (*number == 0) {
        cells->items[cells->count] = (struct cell){.a = trial->enrol, .b = trial->test};
        *number = (uint32_t)++cells->count;
    }
    return &cells->items[*number - 1];
}

static vl_status sum_pairs(struct pool *pool, const struct trials *trials, size_t speakers,
                           struct pair_sums *sums)
{
    *sums = (struct pair_sums){.trials = trials,
                               .rejected = sweep_to_eer(trials).rejected,
                               .place = POOL_NEW(pool, uint32_t, speakers)};
    if (!sums->place)
        return VL_ERROR_MEMORY;
    number_speakers(sums, speakers);

    bool shared = sums->present <= MAX_TABLE_SPEAKERS;
    size_t pairs = shared ? sums->present * sums->present : SIZE_MAX;
    uint32_t *table = POOL_NEW(pool, uint32_t, shared ? 2 * pairs : 0);
    sums->classes[0].items = POOL_NEW(pool, struct cell, min_size(trials->nontargets, pairs));
    sums->classes[1].items = POOL_NEW(pool, struct cell, min_size(trials->targets, pairs));
    if (!table || !sums->classes[0].items || !sums->classes[1].items)
        return VL_ERROR_MEMORY;
    for (size_t i = 0; i < trials->count; i++) {
        const struct trial *trial = &trials->items[i];
        struct cell *cell = find_cell(sums, shared ? table : NULL, trial);
        cell->total += trial->weight;
        cell->errors += (i < sums->rejected) == trial->target ? trial->weight : 0;
    }
    return VL_OK;
}

static double pair_weight(const float *weights, uint32_t a, uint32_t b)
{
    return a == b ? weights[a] : weights[a] * weights[b];
}

/* The weight of one class's trials, and of its errors at the full data's threshold. */
struct tally {
    double errors, total;
};

/* Adds to tallies[count][2], for weights[count][speakers]: non-targets, then targets. */
static void weigh_cells(const struct pair_sums *sums, const float *weights, size_t speakers,
                        size_t count, struct tally (*tallies)[2])
{
    for (size_t target = 0; target < 2; target++) {
        const struct cells *cells = &sums->classes[target];
        for (size_t i = 0; i < cells->count; i++) {
            struct cell cell = cells->items[i];
            for (size_t r = 0; r < count; r++) {
                double weight = pair_weight(weights + r * speakers, cell.a, cell.b);
                tallies[r][target].errors += weight * cell.errors;
                tallies[r][target].total += weight * cell.total;
            }
        }
    }
}

/* The interpolated EER when each speaker counts as much as `weights` says. The tallies, of the
 * non-targets and the targets, are under those weights. */
static double walk_to_eer(const struct pair_sums *sums, const float *weights,
                          const struct tally tallies[2])
{
    double rates[2], scales[2]; /* FPR and FNR, and what a unit of weight adds to each */
    for (int target = 0; target < 2; target++) {
        if (tallies[target].total == 0)
            return NAN;
        rates[target] = tallies[target].errors / tallies[target].total;
        scales[target] = 1 / tallies[target].total;
    }

    struct operating_point here = {.fpr = rates[0], .fnr = rates[1]}, previous = here;
    const struct trial *items = sums->trials->items;
    bool rising = here.fpr > here.fnr;
    ptrdiff_t step = rising ? 1 : -1, end = rising ? (ptrdiff_t)sums->trials->count : -1;
    double to_fpr = (double)-step * scales[0], to_fnr = (double)step * scales[1];
    for (ptrdiff_t i = (ptrdiff_t)sums->rejected - !rising;
         i != end && (here.fpr > here.fnr) == rising;) {
        previous = here;
        for (double score = items[i].score; i != end && items[i].score == score; i += step) {
            double weight = items[i].weight * pair_weight(weights, items[i].enrol, items[i].test);
            here.fpr += items[i].target ? 0 : weight * to_fpr;
            here.fnr += items[i].target ? weight * to_fnr : 0;
        }
    }
    double eer = rising ? interpolate_eer(previous, here) : interpolate_eer(here, previous);
    return fmin(fmax(eer, 0), 1);
}

struct replication {
    struct pair_sums sums;
    const struct bootstrap *bootstrap;
    double *replicates;
};

static void replicate(void *job, size_t block, int thread)
{
    (void)thread;
    const struct replication *run = job;
    size_t speakers = run->bootstrap->speakers, first = block * REPLICATE_BLOCK;
    size_t count = min_size(REPLICATE_BLOCK, run->bootstrap->replicates - first);
    const float *weights = run->bootstrap->weights + first * speakers;
    struct tally tallies[REPLICATE_BLOCK][2] = {0};
    weigh_cells(&run->sums, weights, speakers, count, tallies);
    for (size_t r = 0; r < count; r++)
        run->replicates[first + r] = walk_to_eer(&run->sums, weights + r * speakers, tallies[r]);
}

/* Speakers who are only ever impostors say nothing of the FNR, which is the larger error. */
static vl_status count_target_speakers(struct pool *pool, const struct cells *targets,
                                       size_t speakers, size_t *count)
{
    bool *seen = POOL_NEW(pool, bool, speakers);
    if (!seen)
        return VL_ERROR_MEMORY;
    for (size_t i = 0; i < targets->count; i++)
        seen[targets->items[i].a] = seen[targets->items[i].b] = true;
    for (size_t s = 0; s < speakers; s++)
        *count += seen[s];
    return VL_OK;
}

vl_status estimate_eer(struct pool *pool, const struct bootstrap *bootstrap,
                       const struct trials *trials, enum eer_variant variant,
                       struct estimate *estimate)
{
    TRY(new_estimate(pool, bootstrap, RANGE_RATE, estimate));
    TRY(equal_error_rate(trials, variant, &estimate->value));
    estimate->cases = trials->targets;
    if (has_both_classes(trials)) /* that of the mean of the two error rates */
        estimate->least_error = sqrt(estimate->value * (1 - estimate->value) / 4 *
                                     (1.0 / trials->targets + 1.0 / trials->nontargets));

    struct pool scratch = {0};
    struct replication run = {.bootstrap = bootstrap, .replicates = estimate->replicates};
    vl_status status = sum_pairs(&scratch, trials, bootstrap->speakers, &run.sums);
    if (status == VL_OK)
        status = count_target_speakers(&scratch, &run.sums.classes[1], bootstrap->speakers,
                                       &estimate->speakers);
    if (status == VL_OK)
        parallel_for(bootstrap->threads, divide_up(bootstrap->replicates, REPLICATE_BLOCK),
                     replicate, &run);
    pool_free(&scratch);
    return status;
}

/* Adds each cell to the tallies of its one or two speakers. */
static void share_cells(const struct cells *cells, struct tally *of_speaker)
{
    for (const struct cell *cell = cells->items; cell < cells->items + cells->count; cell++) {
        for (int side = 0; side < 1 + (cell->a != cell->b); side++) {
            struct tally *own = &of_speaker[side ? cell->b : cell->a];
            own->errors += cell->errors;
            own->total += cell->total;
        }
    }
}

/* A speaker who is in every cell has the same sums in the same order, and so leaves exactly 0. */
static struct tally without(struct tally all, struct tally own)
{
    return (struct tally){all.errors - own.errors, all.total - own.total};
}

static vl_status jackknife_group(struct pool *pool, const struct split *split, uint32_t group,
                                 double *contributions)
{
    size_t speakers = split->grouping->speakers;
    struct pair_sums sums;
    TRY(sum_pairs(pool, &split->groups[group], speakers, &sums));
    float *weights = POOL_NEW(pool, float, speakers);
    struct tally all[2] = {0},
                 *own = POOL_NEW(pool, struct tally, 2 * speakers); /* [2][speakers] */
    if (!weights || !own)
        return VL_ERROR_MEMORY;
    for (size_t s = 0; s < speakers; s++)
        weights[s] = 1;
    weigh_cells(&sums, weights, speakers, 1, &all);
    for (size_t target = 0; target < 2; target++)
        share_cells(&sums.classes[target], own + target * speakers);

    double eer = walk_to_eer(&sums, weights, all), sum = 0, members = 0;
    for (size_t s = 0; s < speakers; s++) {
        if (split->grouping->group_of[s] != group || !sums.place[s])
            continue;
        weights[s] = 0;
        struct tally rest[2] = {without(all[0], own[s]), without(all[1], own[speakers + s])};
        contributions[s] = walk_to_eer(&sums, weights, rest);
        weights[s] = 1;
        sum += contributions[s];
        members++;
    }
    for (size_t s = 0; s < speakers; s++)
        if (split->grouping->group_of[s] == group)
            contributions[s] = eer + (members - 1) * (sum / members - contributions[s]);
    return VL_OK;
}

vl_status eer_contributions(const struct split *split, double *contributions)
{
    for (size_t s = 0; s < split->grouping->speakers; s++)
        contributions[s] = NAN;
    for (uint32_t group = 0; group < split->grouping->groups; group++) {
        struct pool scratch = {0};
        vl_status status = jackknife_group(&scratch, split, group, contributions);
        pool_free(&scratch);
        TRY(status);
    }
    return VL_OK;
}
