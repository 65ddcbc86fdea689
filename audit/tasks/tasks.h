/* The tasks of an audit. Each adds its figures to audit->results. */
#ifndef AUDIT_TASKS_TASKS_H
#define AUDIT_TASKS_TASKS_H

#include "audit/run/audit.h"

/* Speaker or accent verification, by every attacker. */
vl_status audit_verification(struct audit *audit, enum trait trait);

vl_status audit_accent_id(struct audit *audit);
vl_status audit_recognition(struct audit *audit);

/* The subject of a task that has no scenario, for all speakers. */
struct subject plain_subject(const struct audit *audit, size_t system, size_t model,
                             const char *task);

/* One division's test of gaps, in one system. Both arrays have a row for each condition. */
struct gap_test {
    const struct division *division;
    const struct figure *bases;  /* [conditions][groups] */
    const double *contributions; /* [conditions][speakers]; see test_gaps */
    size_t conditions;
};

/* Adds each group's gap from the rest. A p-value allows for all the groups, conditions and
 * divisions that one system is searched in. */
vl_status add_gaps(struct audit *audit, const struct gap_test *test, const char *metric);

#endif
