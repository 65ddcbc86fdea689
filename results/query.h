/* Lists of figures, and queries on them. */
#ifndef RESULTS_QUERY_H
#define RESULTS_QUERY_H

#include "results/figure.h"

#include <string.h>

/* If its memory runs out, additions are lost, queries come back empty, text comes back as "", and
 * `failed` is set. So only the end of a run has to check. */
struct store {
    struct pool pool;
    bool failed;
};

PRINTF_LIKE(2) const char *say(struct store *store, const char *format, ...);

/* Zeroed room; NULL once memory has run out. */
void *store_alloc(struct store *store, size_t count, size_t size);
#define STORE_NEW(store, type, count) ((type *)store_alloc(store, count, sizeof(type)))

static inline bool same(const char *a, const char *b)
{
    return a && b && strcmp(a, b) == 0;
}

struct figures {
    const struct figure **items; /* NULL after the last */
    size_t count;
    struct store *store; /* holds them, and the results of queries on them */
};

#define FOR_EACH(row, figures)                                                                     \
    for (const struct figure *row, **row##_at = (figures).items; row##_at && (row = *row##_at);    \
         row##_at++)

void figures_append(struct store *store, struct figures *figures, const struct figure *row);

/* A pattern. A field that is left out matches anything; only those of the subject, `metric`,
 * `versus`, `item`, `label` and `at` are looked at. */
#define LIKE(...) (&(const struct figure){__VA_ARGS__})
#define SAME_ATTACK(row)                                                                           \
    .model = (row)->model, .scenario = (row)->scenario, .attacker = (row)->attacker
#define SAME_CONDITION(row) .system = (row)->system, SAME_ATTACK(row), .task = (row)->task

bool figure_matches(const struct figure *row, const struct figure *like);

struct figures figures_like(struct figures from, const struct figure *pattern);
#define WHERE(from, ...) figures_like(from, LIKE(__VA_ARGS__))

/* The first match; if there is none, &no_figure, which has no value. */
const struct figure *figure_like(struct figures from, const struct figure *pattern);
#define FIRST(from, ...) figure_like(from, LIKE(__VA_ARGS__))
#define ANY(from, ...) (FIRST(from, __VA_ARGS__) != &no_figure)
extern const struct figure no_figure;

bool has_values(struct figures from);

/* Sets of fields. */
enum {
    BY_SYSTEM = 1,
    BY_VERSUS = 2,
    BY_MODEL = 4,
    BY_ATTACKER = 8, /* with its scenario */
    BY_GROUP = 16,
    BY_ITEM = 32,
    BY_LABEL = 64,
    BY_ATTACK = BY_MODEL | BY_ATTACKER
};

/* A pattern of those fields of a row. */
struct figure figure_key(const struct figure *row, unsigned fields);

/* The first row for each combination of those fields. */
struct figures figures_distinct(struct figures from, unsigned fields);

/* Such as "few speakers" or "not computed: the reason". */
const char *status_text(struct store *store, const struct figure *figure);

static inline bool is_original(const struct figure *row)
{
    return same(row->system, ORIGINAL_SYSTEM);
}

#endif
