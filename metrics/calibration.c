#include "metrics/calibration.h"

#include "base/elementary.h"

/* log(1 + e^x) */
static double softplus(double x)
{
    return fmax(x, 0) + fixed_log(1 + fixed_exp(-fabs(x)));
}

/* Sorted scores lie close together, so softplus is expanded about a recent one. Within this
 * distance the cubic's error is under 1e-13, and it is ten times as fast. */
static const double EXPANSION_RADIUS = 0.002;

struct expansion {
    double centre, value, slope;
};

static double nearby_softplus(struct expansion *near, double x)
{
    if (!(fabs(x - near->centre) <= EXPANSION_RADIUS))
        *near = (struct expansion){x, softplus(x), 1 / (1 + fixed_exp(-x))};
    double h = x - near->centre, p = near->slope;
    return near->value + h * (p + h * p * (1 - p) * (0.5 + h * (1 - 2 * p) * (1.0 / 6)));
}

double cllr(const struct trials *trials)
{
    struct expansion near[2] = {{.centre = NAN}, {.centre = NAN}};
    double costs[2] = {0, 0}; /* of non-targets and of targets */
    for (size_t i = 0; i < trials->count; i++) {
        const struct trial *trial = &trials->items[i];
        double wrongness = trial->target ? -trial->score : trial->score;
        costs[trial->target] += trial->weight * nearby_softplus(&near[trial->target], wrongness);
    }
    return (costs[1] / trials->target_weight + costs[0] / trials->nontarget_weight) / (2 * LN_2);
}

/* Neighbouring trials that share one likelihood ratio. Weights are scaled to a mean of 1 in each
 * class, so that Laplace's four made-up trials count as much as real ones. */
struct block {
    double targets, nontargets;
    size_t end; /* the number of real trials in it and before it */
};

struct blocks {
    struct block *items;
    size_t count;
};

static void push_block(struct blocks *blocks, struct block block)
{
    for (; blocks->count > 0; blocks->count--) {
        const struct block *last = &blocks->items[blocks->count - 1];
        if (last->targets * block.nontargets < block.targets * last->nontargets)
            break;
        block.targets += last->targets;
        block.nontargets += last->nontargets;
    }
    blocks->items[blocks->count++] = block;
}

static vl_status pool_violators(struct pool *pool, const struct trials *trials, enum ties ties,
                                bool laplace, struct blocks *blocks)
{
    /* The share of targets rises from block to block, so all but the two outermost hold both. */
    size_t scarcer = trials->targets < trials->nontargets ? trials->targets : trials->nontargets;
    *blocks = (struct blocks){POOL_NEW(pool, struct block, scarcer + 4), 0};
    if (!blocks->items)
        return VL_ERROR_MEMORY;
    double target_scale = (double)trials->targets / trials->target_weight;
    double nontarget_scale = (double)trials->nontargets / trials->nontarget_weight;

    if (laplace)
        push_block(blocks, (struct block){1, 1, 0});
    for (struct sweep sweep = sweep_start(trials); sweep_next(&sweep);) {
        struct block tied = {sweep.targets * target_scale, sweep.nontargets * nontarget_scale,
                             sweep.rejected};
        sweep.targets = sweep.nontargets = 0;
        if (ties == TIES_NONTARGETS_FIRST && tied.targets > 0 && tied.nontargets > 0) {
            push_block(blocks, (struct block){0, tied.nontargets, tied.end - 1});
            tied.nontargets = 0;
        }
        push_block(blocks, tied);
    }
    if (laplace)
        push_block(blocks, (struct block){1, 1, trials->count});
    return VL_OK;
}

static double block_llr(const struct trials *trials, const struct block *block)
{
    return fixed_log(block->targets * (double)trials->nontargets /
                     (block->nontargets * (double)trials->targets));
}

/* ZEBRA's Z: what a trial with this evidence for the truth discloses, over all priors. */
static double zebra(double llr)
{
    if (fabs(llr) < 1e-3) /* the closed form cancels here */
        return llr * (1.0 / 6 - llr / 24);
    double b = fixed_exp(llr) - 1;
    return isinf(b) ? 0.25 : 0.25 + (llr - b) / (2 * b * b);
}

static void summarise_blocks(const struct trials *trials, const struct blocks *blocks,
                             struct disclosure *result)
{
    struct operating_point vertex = {.fpr = 1, .fnr = 0}; /* of the ROC's convex hull */
    double cost = 0, disclosed = 0;
    for (size_t i = 0; i < blocks->count; i++) {
        double llr = block_llr(trials, &blocks->items[i]);
        double targets = blocks->items[i].targets / (double)trials->targets;
        double nontargets = blocks->items[i].nontargets / (double)trials->nontargets;
        if (targets > 0) {
            cost += targets * softplus(-llr);
            disclosed += targets * zebra(llr);
        }
        if (nontargets > 0) {
            cost += nontargets * softplus(llr);
            disclosed += nontargets * zebra(-llr);
        }
        struct operating_point next = {.fpr = fmax(vertex.fpr - nontargets, 0),
                                       .fnr = vertex.fnr + targets};
        if (vertex.fpr > vertex.fnr && next.fpr <= next.fnr)
            result->eer_rocch = interpolate_eer(vertex, next);
        vertex = next;
    }
    result->min_cllr = cost / (2 * LN_2);
    result->d_ece = disclosed / LN_2;
}

static void find_worst_case(const struct trials *trials, const struct blocks *blocks,
                            struct disclosure *result)
{
    static const double TAG_LIMITS[] = {1e-9, 1, 2, 4, 5, 6};
    result->worst = 0;
    for (size_t i = 0, start = 0; i < blocks->count; start = blocks->items[i++].end)
        if (blocks->items[i].end > start)
            result->worst = fmax(result->worst, fabs(block_llr(trials, &blocks->items[i])) / LN_10);
    size_t tag = 0;
    while (tag < COUNT_OF(TAG_LIMITS) && result->worst > TAG_LIMITS[tag])
        tag++;
    result->tag = "0ABCDEF"[tag];
}

vl_status measure_disclosure(const struct trials *trials, enum ties ties,
                             struct disclosure *disclosure)
{
    *disclosure = (struct disclosure){NAN, NAN, NAN, NAN, '-'};
    if (!has_both_classes(trials))
        return VL_OK;
    struct pool pool = {0};
    struct blocks plain, laplace;
    vl_status status = pool_violators(&pool, trials, ties, false, &plain);
    if (status == VL_OK)
        status = pool_violators(&pool, trials, ties, true, &laplace);
    if (status == VL_OK) {
        summarise_blocks(trials, &plain, disclosure);
        find_worst_case(trials, &laplace, disclosure);
    }
    pool_free(&pool);
    return status;
}

/* A trial in the similarity matrix's upper triangle. */
struct entry {
    double llr;
    float weight;
    uint32_t column;
};

static uint32_t row_of(const struct trial *trial)
{
    return trial->enrol < trial->test ? trial->enrol : trial->test;
}

/* Leaves in `ends`, [speakers + 1] and zeroed, where each row ends. */
static void sort_into_rows(const struct trials *trials, const struct blocks *blocks,
                           size_t speakers, struct entry *entries, size_t *ends)
{
    for (size_t i = 0; i < trials->count; i++)
        ends[row_of(&trials->items[i]) + 1]++;
    for (size_t row = 0; row < speakers; row++)
        ends[row + 1] += ends[row];
    for (size_t b = 0, i = 0; b < blocks->count; b++)
        for (double llr = block_llr(trials, &blocks->items[b]); i < blocks->items[b].end; i++) {
            const struct trial *trial = &trials->items[i];
            uint32_t row = row_of(trial), column = trial->enrol + trial->test - row;
            entries[ends[row]++] = (struct entry){llr, trial->weight, column};
        }
}

static vl_status find_dominance(struct pool *pool, const struct trials *trials, size_t speakers,
                                double *dominance)
{
    struct blocks blocks;
    struct entry *entries = POOL_NEW(pool, struct entry, trials->count);
    size_t *ends = POOL_NEW(pool, size_t, speakers + 1);
    double *llrs = POOL_NEW(pool, double, speakers), *weights = POOL_NEW(pool, double, speakers);
    if (!entries || !ends || !llrs || !weights)
        return VL_ERROR_MEMORY;
    TRY(pool_violators(pool, trials, TIES_POOLED, true, &blocks));
    sort_into_rows(trials, &blocks, speakers, entries, ends);

    double sums[2] = {0, 0}, counts[2] = {0, 0}; /* off and on the diagonal */
    for (size_t row = 0, start = 0; row < speakers; start = ends[row++]) {
        for (const struct entry *entry = entries + start; entry < entries + ends[row]; entry++) {
            llrs[entry->column] += entry->weight * entry->llr;
            weights[entry->column] += entry->weight;
        }
        for (const struct entry *entry = entries + start; entry < entries + ends[row]; entry++) {
            uint32_t column = entry->column;
            if (weights[column] == 0)
                continue;
            sums[column == row] += 1 / (1 + fixed_exp(-llrs[column] / weights[column]));
            counts[column == row]++;
            llrs[column] = weights[column] = 0;
        }
    }
    *dominance = fabs(sums[1] / counts[1] - sums[0] / counts[0]);
    return VL_OK;
}

vl_status similarity_dominance(const struct trials *trials, size_t speakers, double *dominance)
{
    *dominance = NAN;
    if (!has_both_classes(trials))
        return VL_OK;
    struct pool pool = {0};
    vl_status status = find_dominance(&pool, trials, speakers, dominance);
    pool_free(&pool);
    return status;
}

double deidentification(double oo, double oa)
{
    return oo > 0 ? 1 - oa / oo : NAN;
}

double distinctiveness_gain(double oo, double aa)
{
    return oo > 0 && aa > 0 ? 10 * fixed_log(aa / oo) / LN_10 : NAN;
}
