/* Small things that every view words alike. */
#ifndef REPORT_WORDING_H
#define REPORT_WORDING_H

#include "results/results.h"

/* "sex=f;accent=irish" is "f, irish", or in full "sex: f, accent: irish". */
const char *group_name(struct store *store, const struct group *group, bool in_full);

/* A rate as "12.3"; "" for NaN. */
const char *percent(struct store *store, double rate);

/* A list such as "a, b", which starts as "", with an item that it did not have yet. */
const char *listed(struct store *store, const char *list, const char *item);
bool is_listed(const char *list, const char *item);

/* Whether a verdict is on a whole task, and not on one group or class; and what that task is of. */
bool is_task_verdict(const struct figure *verdict);
const char *attribute_in(const struct figure *verdict);

/* The lowest of the `eers` whose group has one of the `gaps` below the rest, with a p under
 * `below_p`; &no_figure if there is none. */
const struct figure *lowest_group(struct figures gaps, struct figures eers, double below_p);

/* The anonymised systems whose verdict, among these, has the cause that `row` has. NULL if it has
 * none, or is not the first with it. */
const char *systems_sharing_cause(struct figures rows, const struct figure *row);

/* A figure that is no rate, as "0.62 [0.58, 0.66]"; the interval may be NaN. */
const char *plain_estimate(struct store *store, double value, double low, double high);

/* Whether one of run.json's requirements is on such a figure. */
bool is_plain_rule(const json_t *rule);

/* One of run.json's requirements, as "RULE on SYSTEM: OUTCOME, at ...". */
const char *describe_rule(struct store *store, const json_t *rule);

/* What run.json records of undoing a system's disguise, as sentences; "" if it was not tried. */
const char *describe_undoing(struct store *store, const json_t *run, const char *system);

/* NULL if the key has no text. */
static inline const char *string_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

#endif
