/* Items, such as utterances or speakers, sorted into named classes. */
#ifndef BASE_LABELS_H
#define BASE_LABELS_H

#include "base/pool.h"

#include <stdint.h>

#define NO_GROUP UINT32_MAX

struct labels {
    size_t items, count;
    uint32_t *of;       /* [items]: a class, or NO_GROUP where it is unknown */
    const char **names; /* [count] */
    uint32_t *members;  /* the items, class by class */
    size_t *starts;     /* [count + 1]: where each class begins in `members` */
};

/* An item's class is its text; NULL and "" are unknown. The texts must outlive the labels. */
vl_status labels_from(struct pool *pool, const char *const *texts, size_t items,
                      struct labels *labels);

/* NO_GROUP if no class has this name. */
uint32_t labels_find(const struct labels *labels, const char *name);

static inline const uint32_t *members_of(const struct labels *labels, size_t label)
{
    return labels->members + labels->starts[label];
}

static inline size_t size_of(const struct labels *labels, size_t label)
{
    return labels->starts[label + 1] - labels->starts[label];
}

#endif
