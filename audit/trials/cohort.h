/* The utterances that an audit rests on, with their labels as numbers. Everything is numbered in
 * strcmp order, so the order of a manifest's rows changes nothing. */
#ifndef AUDIT_TRIALS_COHORT_H
#define AUDIT_TRIALS_COHORT_H

#include "corpus/read/corpus.h"
#include "metrics/trials.h"

/* Items, such as utterances or speakers, sorted into named classes. */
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

/* Labels of speakers, as the metrics take them. */
static inline struct grouping grouping_of(const struct labels *labels)
{
    return (struct grouping){labels->items, labels->count, labels->of};
}

struct cohort {
    const struct corpus *corpus;
    size_t count;
    size_t *rows;                               /* [count]: each one's index in the corpus */
    struct labels id, speaker, recording, text; /* of utterances */
    struct labels sex, accent;                  /* of speakers */
};

/* Takes the utterances that are not bad. Each must have a speaker. */
vl_status cohort_from(struct pool *pool, const struct corpus *corpus, struct cohort *cohort);

/* A speaker's value of an attribute: "" if it is unknown, NULL if their utterances disagree. */
const char *speaker_value(const struct cohort *cohort, size_t speaker, int attribute);

#endif
