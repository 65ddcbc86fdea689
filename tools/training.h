/* Showing how training goes, for `train` and `audit --train`. */
#ifndef TOOLS_TRAINING_H
#define TOOLS_TRAINING_H

#include "tools/batch.h"
#include "train/train.h"

struct training_display {
    struct batch *batch;
    char label[64];
};

/* A `report` for struct training_watcher, whose `user` is the display. */
void show_training(void *display, const struct training_news *news);

#endif
