/* One spelling for each label. Lists get joined by hand, and pass through spreadsheets, R and
 * pandas, which change the case of ids, turn 225 into 225.0, and write NA for a gap. */
#ifndef CORPUS_READ_SPELLINGS_H
#define CORPUS_READ_SPELLINGS_H

#include "base/pool.h"

#include <stdbool.h>

/* What a speaker's spellings share. Both are NULL if memory runs out. */
struct speaker_keys {
    const char *strict; /* whatever the letter case, Unicode form, or a final "." or ".0" */
    const char *loose;  /* and whatever the leading zeros, separators, or VCTK's "p" */
};

struct speaker_keys speaker_keys(struct pool *pool, const char *speaker);

/* Such as SPEAKER_00, spk1, 2, A or agent. */
bool is_stock_name(struct speaker_keys keys);

/* What unify_speakers came across: one example of each, or NULL. */
struct speaker_spellings {
    const char *unknown;   /* a word for a missing value */
    const char *rounded;   /* a long number as a spreadsheet shows it: 1.23E+11 */
    const char *merged[2]; /* a spelling, and the one that it became */
    const char *alike[2];  /* two that share only their loose key, and were kept apart */
};

/* Cells with one strict key get one spelling, and those such as NA become "". */
vl_status unify_speakers(const char **const *cells, size_t count, struct speaker_spellings *found);

/* The same for the values of the attribute `name`, which go by their loose keys. A sex becomes "f"
 * or "m". No value is left that a group's name, such as "sex=*;accent=irish", could not hold. */
vl_status unify_attribute(struct pool *pool, const char *name, const char **const *cells,
                          size_t count);

/* Whether two values of an attribute are both known, and are not spellings of one. */
vl_status values_conflict(const char *name, const char *a, const char *b, bool *conflict);

#endif
