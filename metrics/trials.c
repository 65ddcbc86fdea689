#include "metrics/trials.h"

#include "base/parallel.h"

#include <string.h>

enum { BUCKETS = 256, INSERTION_LIMIT = 48 };

/* An integer that is ordered as the score is. */
static uint64_t sort_key(double score)
{
    uint64_t bits;
    memcpy(&bits, &score, sizeof bits);
    return bits >> 63 ? ~bits : bits | 1ULL << 63;
}

static void insertion_sort(struct trial *items, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        struct trial item = items[i];
        size_t j = i;
        for (; j > 0 && items[j - 1].score > item.score; j--)
            items[j] = items[j - 1];
        items[j] = item;
    }
}

/* Equal slices of the range of some scores. Slicing by value spreads real scores evenly; slicing
 * by bits takes at most eight rounds whatever they are. */
struct slices {
    bool by_value;
    double lowest, scale;
    int shift;
};

static unsigned slice_of(const struct slices *slices, double score)
{
    if (slices->by_value)
        return (unsigned)((score - slices->lowest) * slices->scale);
    return (unsigned)(sort_key(score) >> slices->shift) % BUCKETS;
}

/* Moves each item into its slice, and leaves in `ends` where each slice ends. */
static void distribute(struct trial *items, size_t count, const struct slices *slices,
                       size_t ends[BUCKETS])
{
    size_t next[BUCKETS];
    for (size_t i = 0; i < count; i++)
        ends[slice_of(slices, items[i].score)]++;
    for (size_t b = 0, start = 0; b < BUCKETS; start = ends[b++]) {
        next[b] = start;
        ends[b] += start;
    }
    /* Every swap settles one item, and none waits for the one before, as following a cycle would.
     */
    for (size_t unsettled = count; unsettled > 0;)
        for (size_t b = 0; b < BUCKETS; b++)
            for (size_t i = next[b]; i < ends[b]; i++, unsettled--) {
                struct trial item = items[i];
                size_t home = next[slice_of(slices, item.score)]++;
                items[i] = items[home];
                items[home] = item;
            }
}

struct round {
    struct trial *items;
    size_t ends[BUCKETS];
    int depth;
};

static void radix_sort(struct trial *items, size_t count, int depth, int threads);

static void sort_slice(void *job, size_t slice, int thread)
{
    (void)thread;
    const struct round *round = job;
    size_t start = slice ? round->ends[slice - 1] : 0;
    if (round->ends[slice] - start > 1)
        radix_sort(round->items + start, round->ends[slice] - start, round->depth + 1, 1);
}

/* A radix sort in place: a copy of ten million trials would double the memory needed. */
static void radix_sort(struct trial *items, size_t count, int depth, int threads)
{
    if (count <= INSERTION_LIMIT) {
        insertion_sort(items, count);
        return;
    }
    double lowest = items[0].score, highest = lowest;
    for (size_t i = 1; i < count; i++) {
        lowest = items[i].score < lowest ? items[i].score : lowest;
        highest = items[i].score > highest ? items[i].score : highest;
    }
    if (lowest == highest)
        return;
    int differing_bits = 64 - __builtin_clzll(sort_key(lowest) ^ sort_key(highest));
    struct slices slices = {.lowest = lowest,
                            .scale = (BUCKETS - 0.5) / (highest - lowest),
                            .shift = differing_bits > 8 ? differing_bits - 8 : 0};
    slices.by_value = depth < 4 && isnormal(slices.scale);

    struct round round = {.items = items, .depth = depth};
    distribute(items, count, &slices, round.ends);
    parallel_for(threads, BUCKETS, sort_slice, &round);
}

static struct trials count_classes(const struct trial *items, size_t count)
{
    struct trials trials = {.items = items, .count = count};
    for (size_t i = 0; i < count; i++) {
        trials.targets += items[i].target;
        trials.target_weight += items[i].target ? items[i].weight : 0;
        trials.nontarget_weight += items[i].target ? 0 : items[i].weight;
    }
    trials.nontargets = count - trials.targets;
    return trials;
}

struct trials sort_trials_on(int threads, struct trial *items, size_t count)
{
    for (size_t i = 0; i < count; i++)
        items[i].score += 0.0; /* -0 becomes 0, so that equal scores have equal bits */
    radix_sort(items, count, 0, threads);
    return count_classes(items, count);
}

struct trials sort_trials(struct trial *items, size_t count)
{
    return sort_trials_on(1, items, count);
}

static uint32_t trial_group(const struct grouping *grouping, enum membership membership,
                            const struct trial *trial)
{
    uint32_t group = grouping->group_of[trial->enrol];
    bool belongs = membership == ENROLLED_SPEAKER || grouping->group_of[trial->test] == group;
    return belongs ? group : NO_GROUP;
}

vl_status split_trials(struct pool *pool, const struct trials *trials,
                       const struct grouping *grouping, enum membership membership,
                       struct split *split)
{
    *split = (struct split){grouping, POOL_NEW(pool, struct trials, grouping->groups), *trials};
    size_t *next = POOL_NEW(pool, size_t, grouping->groups + 1);
    if (!split->groups || !next)
        return VL_ERROR_MEMORY;
    for (size_t i = 0; i < trials->count; i++) {
        uint32_t group = trial_group(grouping, membership, &trials->items[i]);
        if (group != NO_GROUP)
            next[group + 1]++;
    }
    for (size_t group = 0; group < grouping->groups; group++)
        next[group + 1] += next[group];

    size_t total = next[grouping->groups];
    bool own_pool = membership == BOTH_SPEAKERS;
    struct trial *grouped = POOL_NEW(pool, struct trial, total);
    struct trial *pooled = POOL_NEW(pool, struct trial, own_pool ? total : 0);
    if (!grouped || !pooled)
        return VL_ERROR_MEMORY;
    for (size_t i = 0, kept = 0; i < trials->count; i++) {
        uint32_t group = trial_group(grouping, membership, &trials->items[i]);
        if (group == NO_GROUP)
            continue;
        grouped[next[group]++] = trials->items[i];
        if (own_pool)
            pooled[kept++] = trials->items[i];
    }
    for (size_t group = 0, start = 0; group < grouping->groups; start = next[group++])
        split->groups[group] = count_classes(grouped + start, next[group] - start);
    if (own_pool)
        split->pooled = count_classes(pooled, total);
    return VL_OK;
}
