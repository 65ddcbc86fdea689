/* The speaker classifier and its loss: additive angular margin softmax (Deng et al. 2019), as in
 * speechbrain.nnet.losses with a margin of 0.2 and a scale of 30. */
#ifndef TRAIN_LAYERS_LOSS_H
#define TRAIN_LAYERS_LOSS_H

#include "train/layers/dense.h"

struct classifier {
    struct dense rows; /* one for each speaker; only its direction counts */

    /* Kept. The products are those of the rows with the embeddings at unit length. */
    struct matrix products, probabilities;
    float *row_gains, *embedding_gains; /* 1 / length */
    const uint32_t *speakers;
};

/* Its rows start at zero. */
void classifier_init(struct classifier *classifier, struct parameters *all, size_t speakers,
                     size_t embedding_size);

/* The mean over the crops. `speakers` has each crop's. */
double loss_forward(const struct step *step, struct classifier *classifier,
                    struct matrix embeddings, const uint32_t *speakers);

/* A new matrix: the gradient of the embeddings. */
struct matrix loss_backward(const struct step *step, const struct classifier *classifier);

#endif
