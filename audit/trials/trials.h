/* Trial lists and score lists: Kaldi's, VoxCeleb's, and tables with a header such as bt4vt's. */
#ifndef AUDIT_TRIALS_TRIALS_H
#define AUDIT_TRIALS_TRIALS_H

#include "base/names.h"
#include "metrics/trials.h"

enum { MAX_TRIALS = 100000000 };

/* A zeroed list is empty. Call trial_list_free whether or not reading succeeded. */
struct trial_list {
    struct trial *trials; /* in the file's order; `enrol` and `test` index `ids` */
    uint32_t *lines;      /* [count] */
    size_t count;
    struct names ids; /* as written; none for a list of scores and labels alone */
    size_t repeats;   /* lines that repeated an earlier trial, which counts once */
    size_t surplus;   /* scores of pairs that the trial list does not have */
};

/* Lines of `enrol test target|nontarget` or `1|0 enrol test`. Scores are 0 and weights 1. */
vl_status trial_list_read(const char *path, struct trial_list *list);

/* Scores with their labels, from `key`, a trial list, or if that is NULL from the same file.
 * Every trial must have a score. Without `keep_ids`, which saves memory, both sides are 0. */
vl_status score_list_read(const char *path, const char *key, bool keep_ids,
                          struct trial_list *list);

void trial_list_free(struct trial_list *list);

#endif
