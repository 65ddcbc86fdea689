/* What a fine-tune does before its first step. */
#ifndef TRAIN_SURVEY_H
#define TRAIN_SURVEY_H

#include "train/feed.h"

/* Runs the unchanged model over the lessons, which hold every speaker. From what it sees, it
 * recovers each batch norm's parameters, makes the last layer centre and whiten the embedding, and
 * points each of the classifier's rows at its speaker. */
vl_status survey(struct learner *learner, struct pass *pass, struct feed *feed,
                 struct lessons lessons, uint64_t seed);

#endif
