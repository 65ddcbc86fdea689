/* Whether two names mean one accent, as corpora and classifiers spell them. */
#ifndef AUDIT_TASKS_ACCENT_NAMES_H
#define AUDIT_TASKS_ACCENT_NAMES_H

#include "base/pool.h"

#include <stdbool.h>

/* The name without letter case, and in one Unicode form. The comparisons below take such names. */
vl_status fold_name(struct pool *pool, const char *name, const char **folded);

/* Equal but for spaces and punctuation. */
bool same_spelling(const char *a, const char *b);

/* That, or two usual names of one of GenAID's accents, such as "american" and "us". */
bool same_accent(const char *a, const char *b);

#endif
