/* Whether two names mean one accent, as corpora and classifiers spell them. */
#ifndef AUDIT_TASKS_ACCENT_NAMES_H
#define AUDIT_TASKS_ACCENT_NAMES_H

#include <stdbool.h>

/* Equal but for letter case and Unicode form. */
bool same_name(const char *a, const char *b);

/* Equal but for those, spaces and punctuation. */
bool same_spelling(const char *a, const char *b);

/* That, or two usual names of one of GenAID's accents, such as "American" and "us". */
bool same_accent(const char *a, const char *b);

#endif
