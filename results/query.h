/* The rows of the audit's CSV files, and queries on them. */
#ifndef REPORT_RECORDS_H
#define REPORT_RECORDS_H

#include "base/pool.h"

#include <stdbool.h>

/* The columns that the report reads, in any of the files. */
/* clang-format off */
#define FIELDS(X) \
    X(system) X(model) X(scenario) X(attacker) X(task) X(group) X(metric) X(versus) X(value) \
    X(low) X(high) X(p) X(speakers) X(trials) X(status) X(fpr) X(fnr) X(accent) X(predicted) \
    X(count) X(share) X(variation) X(speaker) X(tests) X(rank1) X(mean_rank) X(target_score) \
    X(population) X(chance) X(utterance) X(reason)
/* clang-format on */

/* In a row, a field is "" where it is empty. In a pattern, NULL matches anything. */
struct record {
#define DECLARE(name) const char *name;
    FIELDS(DECLARE)
#undef DECLARE
};

#define LIKE(...) (&(const struct record){__VA_ARGS__})
#define SAME_ATTACK(row)                                                                           \
    .model = (row)->model, .scenario = (row)->scenario, .attacker = (row)->attacker
#define SAME_CONDITION(row) .system = (row)->system, SAME_ATTACK(row), .task = (row)->task

struct records {
    const struct record **items;
    size_t count;
};

#define FOR_EACH(row, records)                                                                     \
    for (const struct record *row, **row##_at = (records).items; row##_at && (row = *row##_at);    \
         row##_at++)

/* The report's memory. If it runs out, queries come back empty, text comes back as "", and
 * `failed` is set, so only the end of the report has to check. */
struct store {
    struct pool pool;
    bool failed;
};

PRINTF_LIKE(2) const char *say(struct store *store, const char *format, ...);

vl_status records_read(struct store *store, const char *path, struct records *records);

struct records records_like(struct store *store, struct records from, const struct record *pattern);

/* The first row for each combination of the fields that `fields` sets, to any text. */
struct records records_distinct(struct store *store, struct records from,
                                const struct record *fields);

/* The first match; if there is none, a row of empty fields. */
const struct record *record_like(struct records from, const struct record *pattern);
bool record_exists(const struct record *row);

/* A pattern of those fields of a row that `fields` sets. */
struct record record_key(const struct record *row, const struct record *fields);

/* NaN for an empty field. */
double number_in(const char *field);

#endif
