/* Groups of speakers, such as "sex=f;accent=irish". */
#ifndef RESULTS_GROUP_H
#define RESULTS_GROUP_H

#include "metrics/trials.h"

/* With values of NULL it is the whole of a division, "sex=*": all its groups together. */
struct group {
    const char *name; /* as the result files give it */
    const char *const *attributes, *const *values;
    size_t count;
};

extern const struct group everyone; /* "all" */

/* Copies the two arrays, and borrows their strings. `values` is NULL for a whole. */
vl_status group_new(struct pool *pool, const char *const *attributes, const char *const *values,
                    size_t count, const struct group **group);
vl_status group_parse(struct pool *pool, const char *name, const struct group **group);

/* Neither everyone nor a whole. */
static inline bool is_one_group(const struct group *group)
{
    return group->values != NULL;
}

/* Whether a group is that whole, or one of its groups. */
bool is_part_of(const struct group *group, const struct group *whole);

/* Speakers divided by one attribute, or by several at once. */
struct division {
    const struct group *whole, **groups; /* [labels.count], by name */
    struct labels labels;                /* of speakers */
    struct grouping grouping;
};

/* Divides by each attribute alone, then by all together if there are several. `values` is
 * [speakers][count]. A speaker whose value is NULL or "" is in no group of that attribute. */
vl_status divide_speakers(struct pool *pool, const char *const *attributes, size_t count,
                          const char *const *values, size_t speakers, struct division **divisions,
                          size_t *division_count);

#endif
