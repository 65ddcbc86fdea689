/* From lessons to features. Audio is decoded when a batch needs it, and then forgotten. */
#ifndef TRAIN_FEED_H
#define TRAIN_FEED_H

#include "train/learner.h"
#include "train/syllabus.h"

struct feed {
    const struct corpus *corpus;
    const struct fbank *fbank;
    size_t crop_samples;
    int threads;

    struct crops crops;     /* the latest batch */
    struct feeder *feeders; /* one for each thread */
};

/* `like` gives the kernels and threads. Close the feed whether or not this succeeds. */
vl_status feed_open(struct feed *feed, const struct corpus *corpus, const struct fbank *fbank,
                    size_t batch, size_t crop_samples, const struct pass *like, struct pool *pool);
void feed_close(struct feed *feed);

/* Fills feed->crops from the lessons at `first` and after, going round to the start if need be.
 * Where a crop lies in its utterance depends only on the seed and its place in the list. */
vl_status feed_batch(struct feed *feed, struct lessons lessons, size_t first, uint64_t seed);

/* New samples at MODEL_RATE: up to `count`, from a place that depends only on the seed. */
vl_status read_excerpt(const struct utterance *utterance, size_t count, uint64_t seed,
                       struct audio *excerpt);

#endif
