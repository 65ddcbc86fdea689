/* An audit's results: the rows of results.csv and the sheets beside it. docs/audit.md gives each
 * column and metric. Every table, figure and page is a view of these files. */
#ifndef AUDIT_RESULTS_RESULTS_H
#define AUDIT_RESULTS_RESULTS_H

#include "nn/core/pool.h"

#include <stdbool.h>
#include <stdio.h>

/* run.json's "format": raised when a file, column or key is removed or changes its meaning. */
enum { RESULTS_FORMAT = 1 };

#define STATUS_OK "ok"
#define STATUS_FEW_SPEAKERS "few speakers"         /* 5 to 9: read with care */
#define STATUS_TOO_FEW_SPEAKERS "too few speakers" /* under 5: a value, but no verdict */
#define STATUS_NEAR_CHANCE "near chance"           /* a bias measure that says nothing there */
#define STATUS_INVERTED "inverted"                 /* an EER whose interval lies above 50% */
#define STATUS_NOT_COMPUTED "not computed: "       /* the reason follows; there is no value */

/* What was measured. NULL is an empty cell. */
struct subject {
    const char *system, *model, *scenario, *attacker, *task, *group;
};

/* One row of results.csv. NAN and a count of 0 are empty cells. */
struct result {
    struct subject subject;
    const char *metric, *versus;
    double value, low, high, p;
    size_t speakers, trials;
    const char *status;
};

enum sheet {
    SHEET_DET,
    SHEET_CONFUSION,
    SHEET_VARIATIONS,
    SHEET_SPEAKERS,
    SHEET_POPULATION,
    SHEET_EXCLUSIONS,
    SHEET_COUNT
};

#endif
