/* Verification trials, the input of every score metric. A higher score means more alike, and a
 * trial is accepted when its score is at least the threshold.
 *
 * Nothing under metrics/ reads a file or keeps state, so threads may call it side by side, each
 * with its own pool. A value that is undefined, as with an empty class, is NaN. */
#ifndef METRICS_TRIALS_H
#define METRICS_TRIALS_H

#include "base/labels.h"

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

struct trial {
    double score;         /* finite */
    float weight;         /* positive; only its ratio to others of its class matters */
    uint32_t enrol, test; /* the speaker on each side */
    bool target;
};

/* Made by sort_trials or split_trials. */
struct trials {
    const struct trial *items; /* by ascending score */
    size_t count, targets, nontargets;
    double target_weight, nontarget_weight;
};

/* Sorts in place. The result points into `items`. */
struct trials sort_trials(struct trial *items, size_t count);
struct trials sort_trials_on(int threads, struct trial *items, size_t count);

/* Speakers divided by one attribute, or by an intersection of several. */
struct grouping {
    size_t speakers, groups;
    const uint32_t *group_of; /* [speakers]: a group, or NO_GROUP */
};

static inline struct grouping grouping_of(const struct labels *labels)
{
    return (struct grouping){labels->items, labels->count, labels->of};
}

enum membership {
    BOTH_SPEAKERS,   /* a group has the trials between its own speakers; the pool is their union */
    ENROLLED_SPEAKER /* as in bt4vt: the enrolment side decides; the pool is every trial */
};

struct split {
    const struct grouping *grouping;
    struct trials *groups; /* [grouping->groups] */
    struct trials pooled;  /* what a group's bias is taken against */
};

vl_status split_trials(struct pool *pool, const struct trials *trials,
                       const struct grouping *grouping, enum membership membership,
                       struct split *split);

/* A threshold moving up through the trials. Equal scores move together.
 *
 *     struct sweep sweep = sweep_start(trials);
 *     do use(sweep_point(&sweep)); while (sweep_next(&sweep));
 */
struct sweep {
    const struct trials *trials;
    size_t rejected;            /* this many trials lie below the threshold */
    double targets, nontargets; /* and this is their weight */
};

struct operating_point {
    double threshold; /* INFINITY rejects everything */
    double fpr, fnr;
};

static inline struct sweep sweep_start(const struct trials *trials)
{
    return (struct sweep){.trials = trials};
}

/* False, with no change, once everything is rejected. */
static inline bool sweep_next(struct sweep *sweep)
{
    const struct trial *items = sweep->trials->items;
    size_t count = sweep->trials->count, i = sweep->rejected;
    if (i == count)
        return false;
    do {
        sweep->targets += items[i].target ? items[i].weight : 0;
        sweep->nontargets += items[i].target ? 0 : items[i].weight;
        i++;
    } while (i < count && items[i].score == items[i - 1].score);
    sweep->rejected = i;
    return true;
}

/* Moves on until every score below `threshold` is rejected. */
static inline void sweep_to(struct sweep *sweep, double threshold)
{
    const struct trials *trials = sweep->trials;
    while (sweep->rejected < trials->count && trials->items[sweep->rejected].score < threshold)
        sweep_next(sweep);
}

static inline struct operating_point sweep_point(const struct sweep *sweep)
{
    const struct trials *trials = sweep->trials;
    return (struct operating_point){
        .threshold =
            sweep->rejected < trials->count ? trials->items[sweep->rejected].score : INFINITY,
        .fpr = (trials->nontarget_weight - sweep->nontargets) / trials->nontarget_weight,
        .fnr = sweep->targets / trials->target_weight};
}

/* Where the line from a point with FPR > FNR to one with FPR <= FNR crosses FPR = FNR. */
static inline double interpolate_eer(struct operating_point before, struct operating_point after)
{
    double above = before.fpr - before.fnr, below = after.fnr - after.fpr;
    return before.fpr + (after.fpr - before.fpr) * (above / (above + below));
}

static inline bool has_both_classes(const struct trials *trials)
{
    return trials->targets > 0 && trials->nontargets > 0;
}

#endif
