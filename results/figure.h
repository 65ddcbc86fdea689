/* A figure: one row of results.csv, or of a sheet beside it. docs/audit.md gives each column. */
#ifndef RESULTS_FIGURE_H
#define RESULTS_FIGURE_H

#include "results/attackers.h"
#include "results/group.h"
#include "results/tasks.h"

#define ORIGINAL_SYSTEM "original"
#define OTHER_GROUPS "rest" /* what a gap is taken against */

enum sheet {
    SHEET_RESULTS,
    SHEET_DET,        /* `value` is the FNR, `at` the FPR */
    SHEET_CONFUSION,  /* `value` is the share of the true class `item` that got `label` */
    SHEET_VARIATIONS, /* `at` numbers the variation, from 1 */
    SHEET_SPEAKERS,   /* `value` is the rank-1 rate of the speaker `item`, in `count` tests */
    SHEET_POPULATION, /* `at` is the number of speakers to choose from */
    SHEET_EXCLUSIONS, /* `item` is an utterance */
    SHEET_VERDICTS,   /* see verdict.h */
    SHEET_PITCH,      /* `value` is the correlation of the utterance `item`, over `count` frames */
    SHEET_DOUBTS,     /* see verdict.h; it has no file */
    SHEET_LABELS,     /* the `label`, or NULL, that was expected of the class `item`; in run.json */
    SHEET_COUNT
};

enum status {
    STATUS_OK,
    STATUS_FEW_SPEAKERS,
    STATUS_TOO_FEW_SPEAKERS,
    STATUS_NEAR_CHANCE, /* of a measure of bias */
    STATUS_INVERTED,    /* of an EER */
    STATUS_NOT_COMPUTED,
    STATUS_COUNT
};

extern const struct status_info {
    const char *name, *mark, *meaning; /* in results.csv, in the terminal, and on the page */
} statuses[STATUS_COUNT];

enum verdict { VERDICT_INCONCLUSIVE, VERDICT_RECOGNISED, VERDICT_NOT_RECOGNISED, VERDICT_COUNT };

extern const struct verdict_info {
    const char *name, *key; /* everywhere; and in templates and styles */
} verdicts[VERDICT_COUNT];

/* NULL, NAN, and 0 speakers or trials are empty cells. */
struct figure {
    /* Its subject: what was measured. */
    const char *system, *model;
    enum scenario scenario;
    enum attacker attacker;
    enum task task;
    const struct group *group;

    enum metric metric;
    const char *versus;
    double value, low, high, p;
    size_t speakers, trials;
    enum status status;
    const char *reason; /* why it was not computed, or is inconclusive */

    /* Only the other sheets have these. */
    enum verdict verdict;
    const char *item, *label, *remedy;
    double at, count, chance, mean_rank, target_score, enrolled_score, impostor_score, all_frames;
};

/* Such as "lazy-informed" or "fitted back end". */
const char *attack_name(const struct figure *figure);

#endif
