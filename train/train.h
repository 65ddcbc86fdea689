/* Training an ECAPA-TDNN speaker model on a corpus. */
#ifndef TRAIN_TRAIN_H
#define TRAIN_TRAIN_H

#include "train/state.h"
#include "train/syllabus.h"

/* Raised whenever a change moves any bit of a trained model. */
enum { TRAINING_VERSION = 1 };

#define USUAL_SAVE_SECONDS 120

enum training_event {
    TRAINING_PLANNED, /* with steps already taken if the run resumes */
    TRAINING_BEGUN,   /* the steps come next */
    STEP_TAKEN,
    EPOCH_ENDED /* epoch 0 too */
};

struct training_news {
    enum training_event event;
    const struct syllabus *syllabus;
    const struct history *history;
    size_t epoch;
    double share; /* done, of the steps that were left when this run began */
};

struct training_watcher {
    void (*report)(void *user, const struct training_news *news); /* or NULL */
    void *user;
};

struct training {
    const vl_model *start;       /* a recipe from scratch takes only its sizes */
    const struct corpus *corpus; /* after corpus_check */
    struct recipe recipe;

    /* None of these changes the model. */
    int threads;
    const char *isa;     /* NULL for the fastest */
    double save_seconds; /* between copies of the state */
    struct training_watcher watcher;
};

/* Fails unless the model is of a kind that can be trained. */
vl_status require_trainable(const vl_model *model);

/* A hash of everything that decides the trained model. */
struct digest training_key(const struct training *training);

/* Writes a converted model to `path`. Until then the state is kept in PATH.resume, from which a
 * later call goes on to the same bits. `eer` gets the last validation EER, or NaN. */
vl_status train(const struct training *training, const char *path, double *eer);

#endif
