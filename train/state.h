/* An unfinished run on disk: a safetensors file of every parameter, Adam's averages, and how far
 * it has come. All else follows from the run's key. */
#ifndef TRAIN_STATE_H
#define TRAIN_STATE_H

#include "base/digest.h"
#include "train/layers/parameters.h"

/* Epoch 0 is the model before training. A figure is NaN where there is none. */
struct epoch_record {
    double loss; /* the mean over the steps taken */
    double eer;  /* on the held-out speakers */
};

struct history {
    uint64_t steps;               /* taken */
    size_t epochs;                /* of the whole run */
    struct epoch_record *records; /* [1 + epochs] */
};

struct training_state {
    struct digest key;
    const struct parameters *parameters;
    struct history history;
};

vl_status state_save(struct training_state *state, const char *path);

/* Fails if the file is damaged or has another key. */
vl_status state_load(struct training_state *state, const char *path);

#endif
