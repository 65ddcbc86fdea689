/* ECAPA-TDNN with a speaker classifier on top, and one step of training it. */
#ifndef TRAIN_LEARNER_H
#define TRAIN_LEARNER_H

#include "models/ecapa.h"
#include "train/layers/loss.h"
#include "train/layers/pooling.h"
#include "train/layers/tdnn.h"

/* It points into itself, so it must stay where it is. */
struct learner {
    struct live_tdnn first;
    struct live_block *blocks;
    size_t block_count, joined_channels;
    struct live_tdnn mfa;
    struct live_pooling asp;
    struct live_norm asp_bn;
    struct dense fc;
    struct classifier classifier;

    struct parameters parameters;
    struct live_norm **norms; /* all of them */
    size_t norm_count;
};

/* Training changes `net`'s weights in place, so it must be a draft's. `aggregation` is for the
 * weights of `mfa`. Call learner_free either way. */
vl_status learner_init(struct learner *learner, const struct ecapa *net, size_t speakers,
                       enum learning aggregation);
void learner_free(struct learner *learner);

/* Forgets the model's weights, and draws new ones as PyTorch and SpeechBrain do. */
void learner_draw(const struct learner *learner, uint64_t seed);

/* norm_unfold and norm_fold of every batch norm. */
void learner_unfold(const struct learner *learner);
void learner_fold(const struct learner *learner);

/* At least two crops of one length. */
struct crops {
    size_t count;
    struct matrix features; /* [count * frames][bands] */
    uint32_t *speakers;
};

/* Surveys batch `number`, from 1: see struct step. The embeddings last until the pass next runs. */
vl_status learner_survey(struct learner *learner, struct pass *pass, const struct crops *crops,
                         size_t number, struct matrix *embeddings);

/* Finds the loss and every gradient, and updates the parameters. Fails if one is not finite. */
vl_status learner_step(struct learner *learner, struct pass *pass, const struct crops *crops,
                       struct update update, double *loss);

#define DIVERGED(what)                                                                             \
    "training diverged: " what " is not finite; lower --rate, and check the starting model"

#endif
