/* Much of what a disguise adds to an embedding lies in a few directions, in which one speaker's
 * utterances then differ. Whitening that spread is the best linear repair. Adam would take many
 * steps to find it, and would damage the earlier layers on the way. */
#include "train/survey.h"

#include <math.h>
#include <stdlib.h>

/* Only a row's direction counts, but a shorter row turns faster under Adam. */
static const double ROW_LENGTH = 0.25;

struct spread {
    size_t size, speakers, count;
    size_t *counts;          /* [speakers] */
    double *means;           /* [speakers][size] */
    double *scatter;         /* [size][size], its lower half: about each speaker's mean */
    double *centre, *vector; /* [size] */
};

/* Welford's update. */
static void add_embedding(struct spread *spread, const float *embedding, size_t speaker)
{
    double *mean = spread->means + speaker * spread->size, *offset = spread->vector;
    double count = (double)++spread->counts[speaker];
    spread->count++;
    for (size_t i = 0; i < spread->size; i++) {
        offset[i] = embedding[i] - mean[i];
        mean[i] += offset[i] / count;
        spread->centre[i] += (embedding[i] - spread->centre[i]) / (double)spread->count;
        for (size_t j = 0; j <= i; j++)
            spread->scatter[i * spread->size + j] += offset[i] * offset[j] * (count - 1) / count;
    }
}

/* Scales the scatter to a mean variance of 1, and draws it towards the identity by as much as it
 * lacks evidence. */
static void shrink(const struct spread *spread)
{
    size_t size = spread->size;
    double trace = 0, degrees = (double)(spread->count - spread->speakers);
    for (size_t i = 0; i < size; i++)
        trace += spread->scatter[i * size + i];
    double trust = trace > 0 ? degrees / (degrees + (double)size) : 0;
    double gain = trace > 0 ? trust * (double)size / trace : 0;
    for (size_t i = 0; i < size; i++)
        for (size_t j = 0; j <= i; j++)
            spread->scatter[i * size + j] =
                gain * spread->scatter[i * size + j] + (i == j) * (1 - trust);
}

/* x becomes L^-1 x. */
static void solve_lower(const double *lower, size_t stride, size_t count, double *x)
{
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < i; k++)
            x[i] -= lower[i * stride + k] * x[k];
        x[i] /= lower[i * stride + i];
    }
}

/* Cholesky's, in place. */
static void factorise(double *matrix, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        double *row = matrix + i * size;
        solve_lower(matrix, size, i, row);
        for (size_t k = 0; k < i; k++)
            row[i] -= row[k] * row[k];
        row[i] = sqrt(row[i]);
    }
}

static const double *whitened(const struct spread *spread)
{
    solve_lower(spread->scatter, spread->size, spread->size, spread->vector);
    return spread->vector;
}

static void whiten_layer(const struct spread *spread, const struct dense *layer)
{
    for (size_t input = 0; input < layer->linear.inputs; input++) {
        for (size_t i = 0; i < spread->size; i++)
            spread->vector[i] = *dense_weight(layer, i, input);
        const double *column = whitened(spread);
        for (size_t i = 0; i < spread->size; i++)
            *dense_weight(layer, i, input) = (float)column[i];
    }
    for (size_t i = 0; i < spread->size; i++)
        spread->vector[i] = layer->bias[i] - spread->centre[i];
    const double *bias = whitened(spread);
    for (size_t i = 0; i < spread->size; i++)
        layer->bias[i] = (float)bias[i];
}

static void aim_row(const struct spread *spread, const struct dense *rows, size_t speaker)
{
    for (size_t i = 0; i < spread->size; i++)
        spread->vector[i] = spread->means[speaker * spread->size + i] - spread->centre[i];
    const double *mean = whitened(spread);
    double squares = 0;
    for (size_t i = 0; i < spread->size; i++)
        squares += mean[i] * mean[i];
    for (size_t i = 0; i < spread->size; i++)
        *dense_weight(rows, speaker, i) =
            (float)(ROW_LENGTH * (squares > 0 ? mean[i] / sqrt(squares) : i == 0));
}

static vl_status measure(struct learner *learner, struct pass *pass, struct feed *feed,
                         struct lessons lessons, uint64_t seed, struct spread *spread)
{
    const struct crops *crops = &feed->crops;
    for (size_t first = 0; first < lessons.count; first += crops->count) {
        struct matrix embeddings;
        TRY(feed_batch(feed, lessons, first, seed));
        TRY(learner_survey(learner, pass, crops, first / crops->count + 1, &embeddings));
        for (size_t crop = 0; crop < min_size(crops->count, lessons.count - first); crop++)
            add_embedding(spread, row_of(embeddings, crop), crops->speakers[crop]);
    }
    return VL_OK;
}

vl_status survey(struct learner *learner, struct pass *pass, struct feed *feed,
                 struct lessons lessons, uint64_t seed)
{
    const struct dense *rows = &learner->classifier.rows;
    size_t size = rows->linear.inputs, speakers = rows->linear.outputs;
    struct pool pool = {0};
    struct spread spread = {size,
                            speakers,
                            .counts = POOL_NEW(&pool, size_t, speakers),
                            .means = POOL_NEW(&pool, double, speakers *size),
                            .scatter = POOL_NEW(&pool, double, size *size),
                            .centre = POOL_NEW(&pool, double, size),
                            .vector = POOL_NEW(&pool, double, size)};
    vl_status status =
        spread.counts && spread.means && spread.scatter && spread.centre && spread.vector
            ? measure(learner, pass, feed, lessons, seed, &spread)
            : VL_ERROR_MEMORY;
    if (status == VL_OK) {
        learner_unfold(learner);
        shrink(&spread);
        factorise(spread.scatter, size);
        whiten_layer(&spread, &learner->fc);
        for (size_t speaker = 0; speaker < speakers; speaker++)
            aim_row(&spread, rows, speaker);
    }
    pool_free(&pool);
    return status;
}
