/* How well a network tells apart speakers that it was not trained on. */
#ifndef TRAIN_VALIDATION_H
#define TRAIN_VALIDATION_H

#include "models/network.h"
#include "train/syllabus.h"

/* The EER of the cosines of all pairs of the lessons, each cut to a few seconds. */
vl_status validate(const struct network *network, struct pass *pass, const struct corpus *corpus,
                   struct lessons lessons, uint64_t seed, double *eer);

#endif
