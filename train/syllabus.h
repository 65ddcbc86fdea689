/* Which speech is learned from, in what order, and which is held out. It holds no audio. */
#ifndef TRAIN_SYLLABUS_H
#define TRAIN_SYLLABUS_H

#include "corpus/read/corpus.h"
#include "train/recipe.h"

/* One visit to an utterance. */
struct lesson {
    uint32_t utterance; /* in the corpus */
    uint32_t speaker;   /* among the trained speakers, or among the held-out ones */
};

struct lessons {
    struct lesson *items;
    size_t count;
};

struct syllabus {
    size_t speakers, held_out;
    struct lessons epoch;      /* an utterance comes once for each whole crop in it */
    struct lessons survey;     /* a few of those for each speaker */
    struct lessons validation; /* a few utterances of each held-out speaker */
    size_t batch;              /* the recipe's, unless an epoch has fewer crops */
    size_t epoch_steps;        /* whole batches; the crops left over differ in each epoch */
};

/* The corpus has been checked; its bad utterances are passed over. */
vl_status syllabus_make(const struct corpus *corpus, const struct recipe *recipe, struct pool *pool,
                        struct syllabus *syllabus);

/* Writes the lessons to `order` in an order that depends only on the seed. */
void shuffle_lessons(struct lessons lessons, uint64_t seed, struct lesson *order);

/* What a run draws at random. Each has its own stream under the recipe's seed. */
enum draw { DRAW_HELD_OUT, DRAW_SURVEY, DRAW_WEIGHTS, DRAW_ORDER, DRAW_CROPS, DRAW_OTHER_CROPS };

#endif
