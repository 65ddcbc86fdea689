/* The lines of a trial or score list, whichever way its columns are laid out. */
#ifndef AUDIT_TRIALS_TRIAL_LINES_H
#define AUDIT_TRIALS_TRIAL_LINES_H

#include "base/status.h"

#include <stdbool.h>

enum list_kind {
    LIST_OF_LABELS, /* two ids and a label */
    LIST_OF_SCORES, /* two ids and a score, and perhaps a label */
    LIST_OF_BOTH    /* a score and a label, and perhaps two ids */
};

/* Its strings last only for the call that receives it. */
struct trial_line {
    const char *path;
    size_t number;
    const char *enrol, *test; /* NULL if the list has no ids */
    double score;             /* 0 if it has no scores */
    bool labelled, target;
    bool negative; /* its label is -1 */
};

typedef vl_status trial_line_user(void *user, const struct trial_line *line);

/* A header names the columns. Without one, the first lines decide their order and the separator,
 * and a list that can be read in two ways is refused. So is any line that does not fit. */
vl_status read_trial_lines(const char *path, enum list_kind kind, trial_line_user *use, void *user);

#endif
