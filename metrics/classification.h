/* What a classifier's predictions reveal, such as of accent. */
#ifndef METRICS_CLASSIFICATION_H
#define METRICS_CLASSIFICATION_H

#include "metrics/bootstrap.h"

/* One utterance. Both labels index one list of classes, and a speaker has one true class. */
struct prediction {
    uint32_t speaker, truth, predicted;
};

struct class_result {
    size_t utterances;      /* that truly belong to it */
    struct estimate recall; /* NaN if none does */
    double predicted_share; /* of all predictions: the recall that a blind guess would get */
    struct estimate excess; /* recall less that share: leakage, as opposed to collapse */
    double precision;
};

struct classification {
    size_t *confusion; /* [truth][predicted] */
    struct class_result *classes;
    struct estimate war, uar; /* recall averaged over utterances, and over the true classes */
    double chance;            /* the WAR of predictions in these shares that ignore the truth */
    double majority;          /* the share of the largest true class */
    double information;       /* mutual information of truth and prediction, in bits */
    double information_floor; /* its mean when the speakers' true classes are shuffled */
    double information_p;     /* the share of such shuffles that reach it */
};

/* All but the mutual information. Its test holds only for a classifier that never saw the labels.
 */
vl_status measure_recalls(struct pool *pool, const struct bootstrap *bootstrap,
                          const struct prediction *predictions, size_t count, size_t classes,
                          struct classification *result);

vl_status measure_classification(struct pool *pool, const struct bootstrap *bootstrap,
                                 const struct prediction *predictions, size_t count, size_t classes,
                                 uint64_t seed, struct classification *result);

#endif
