/* How to train. docs/training.md gives the reasons for the values. */
#ifndef TRAIN_RECIPE_H
#define TRAIN_RECIPE_H

#include "train/layers/dense.h"

#include <stdint.h>

enum schedule {
    RISE_THEN_FALL, /* a short warm-up, then straight down to zero at the run's end */
    TRIANGULAR      /* SpeechBrain's CyclicLRScheduler, which ignores the run's length */
};

enum { MAX_EPOCHS = 10000, MAX_BATCH = 4096, MAX_HELD_OUT = 500 };

#define USUAL_HELD_OUT SIZE_MAX

struct recipe {
    const char *name;
    bool from_scratch;
    enum learning aggregation; /* the weights of `mfa` */

    size_t epochs, batch;
    size_t crop_samples;
    bool uses_short; /* utterances shorter than a crop, which are repeated to fill it */

    enum schedule schedule;
    double rate; /* at its peak */
    double decay, max_norm;

    size_t held_out; /* speakers */
    uint64_t seed;
};

/* NULL names the default. */
vl_status recipe_find(const char *name, struct recipe *recipe);

/* For step `number`, from 1, in a run of `steps`. */
struct update recipe_update(const struct recipe *recipe, size_t number, size_t steps);

#endif
