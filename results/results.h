/* An audit's results: the rows of results.csv and the sheets beside it. docs/audit.md gives each
 * column and metric. Every table, figure and page is a view of these files. */
#ifndef RESULTS_RESULTS_H
#define RESULTS_RESULTS_H

#include "metrics/bootstrap.h"

/* run.json's "format": raised when a file, column or key is removed or changes its meaning. */
enum { RESULTS_FORMAT = 1 };

#define STATUS_OK "ok"
#define STATUS_FEW_SPEAKERS "few speakers"         /* 5 to 9: read with care */
#define STATUS_TOO_FEW_SPEAKERS "too few speakers" /* under 5: a value, but no verdict */
#define STATUS_NEAR_CHANCE "near chance"           /* a bias measure that says nothing there */
#define STATUS_INVERTED "inverted"                 /* an EER whose interval lies above 50% */
#define STATUS_NOT_COMPUTED "not computed: "       /* the reason follows; there is no value */

/* What was measured. "" is an empty cell. */
struct subject {
    const char *system, *model, *scenario, *attacker, *task, *group;
};

/* One row of results.csv. NAN and a count of 0 are empty cells. */
struct figure {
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

/* One row of a sheet: its subject, then as many texts and numbers as the sheet has columns for. */
struct detail {
    enum sheet sheet;
    struct subject subject;
    const char *texts[2];
    double numbers[6];
};

struct sentences {
    const char **items;
    size_t count;
};

/* Zeroed results are empty. They borrow the strings of figures and details. If memory runs out,
 * additions are lost and `failed` is set, so only the end of a run has to check. */
struct results {
    struct pool pool;
    struct figure *figures;
    struct detail *details;
    size_t figure_count, detail_count;
    struct sentences warnings, not_tested;
    bool failed;
};

/* Whether a figure is of all speakers, or of one group: not all, and not a pool such as "sex=*". */
bool is_of_all(const struct figure *figure);
bool is_of_group(const struct figure *figure);

/* What figures about one subject share: no value yet, and the status that so many speakers earn. */
struct figure basis_of(struct subject subject, size_t speakers, size_t trials);

/* A figure with no value and no reason for that gets a reason. */
void add_figure(struct results *results, struct figure figure);
void add_value(struct results *results, struct figure basis, const char *metric, double value);
void add_estimate(struct results *results, struct figure basis, const char *metric,
                  const struct estimate *estimate);

/* `status` begins with STATUS_NOT_COMPUTED. */
void add_missing(struct results *results, struct subject subject, const char *metric,
                 const char *status);

/* The paired difference a - b, if both have a value. Its p-value awaits correct_differences. */
void add_difference(struct results *results, struct figure basis, const char *metric,
                    const char *versus, const struct estimate *a, const struct estimate *b);

/* Corrects the p-values of the figures from number `first` on, as one family. */
void correct_differences(struct results *results, size_t first);

void add_detail(struct results *results, struct detail detail);

/* Each is recorded once, however often it is said. */
PRINTF_LIKE(2) void add_warning(struct results *results, const char *format, ...);
PRINTF_LIKE(2) void add_not_tested(struct results *results, const char *format, ...);

/* Adds the figures and details of `more`. */
void add_results(struct results *results, const struct results *more);

/* Writes results.csv and every sheet (files.c). */
vl_status results_write(const struct results *results, const char *folder);

#endif
