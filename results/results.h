/* An audit's results, and their files. Every table, plot and page is a view of these. */
#ifndef RESULTS_RESULTS_H
#define RESULTS_RESULTS_H

#include "metrics/bootstrap.h"
#include "results/query.h"

#include <jansson.h>

/* run.json's "format": raised when a file, column or key is removed or changes its meaning. */
enum { RESULTS_FORMAT = 1 };

struct sentences {
    const char **items;
    size_t count;
};

/* Zeroed results are empty. They borrow the strings and groups of their figures. */
struct results {
    struct store store;
    struct figures sheets[SHEET_COUNT];
    struct sentences warnings, not_tested;
    struct sentences overruled; /* what the user has chosen to disregard */
    size_t uncorrected;         /* the latest differences */
    bool has_ungrouped;         /* some speaker is in no group of an attribute */
};

/* What figures about one subject share: no value yet, and the status that so many speakers earn. */
struct figure basis_of(struct figure subject, size_t speakers, size_t trials);

/* A figure with no value and no reason for that gets a reason. */
void add_value(struct results *results, struct figure basis, enum metric metric, double value);
void add_estimate(struct results *results, struct figure basis, enum metric metric,
                  const struct estimate *estimate);
void add_missing(struct results *results, struct figure subject, enum metric metric,
                 const char *reason);

/* The paired difference a - b, if both have a value. Its p-value awaits correct_differences. */
void add_difference(struct results *results, struct figure basis, enum metric metric,
                    const char *versus, const struct estimate *a, const struct estimate *b);

/* Corrects the p-values of the differences added since the last call, as one family. No other
 * figure may come among them. */
void correct_differences(struct results *results);

/* Adds a row to any sheet, as it is. */
void add_row(struct results *results, enum sheet sheet, struct figure row);
#define SUBJECT(of) SAME_CONDITION(&(of)), .group = (of).group

/* Each is recorded once, however often it is said. */
PRINTF_LIKE(2) void add_warning(struct results *results, const char *format, ...);
PRINTF_LIKE(2) void add_not_tested(struct results *results, const char *format, ...);
PRINTF_LIKE(2) void add_overruled(struct results *results, const char *format, ...);

/* Adds the rows of `more`. */
void add_results(struct results *results, const struct results *more);

/* ---- results.csv and the sheets beside it (files.c) ---- */

vl_status results_write(struct results *results, const char *folder);
vl_status results_read(struct results *results, const char *folder);

/* Its file is NAME.csv; NULL for a sheet that has none, and those come last. */
const char *sheet_name(enum sheet sheet);

/* The rows of a sheet, as a new array of objects; NULL if memory runs out. */
json_t *results_json(struct results *results, enum sheet sheet);

/* Null for NULL. A path can hold any bytes, and JSON only UTF-8. */
json_t *json_text(const char *text);

#endif
