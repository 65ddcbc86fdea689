#include "train/layers/loss.h"

#include "base/elementary.h"

#include <math.h>

static const double MARGIN = 0.2, SCALE = 30, LEAST_LENGTH = 1e-12, LARGEST_COSINE = 1 - 1e-7;

void classifier_init(struct classifier *classifier, struct parameters *all, size_t speakers,
                     size_t embedding_size)
{
    struct linear rows = {.outputs = speakers, .inputs = embedding_size, .taps = 1};
    rows.panels = parameters_memory(all, round_up(speakers, PANEL) * embedding_size, sizeof(float));
    dense_init(&classifier->rows, all, &rows, "classifier", LEARNED);
}

/* Of two vectors whose values lie `stride` apart. */
static double dot(const float *a, const float *b, size_t count, size_t stride)
{
    double sum = 0;
    for (size_t i = 0; i < count * stride; i += stride)
        sum += (double)a[i] * b[i];
    return sum;
}

static float inverse_length(const float *x, size_t count, size_t stride)
{
    return (float)(1 / fmax(sqrt(dot(x, x, count, stride)), LEAST_LENGTH));
}

/* With `gradient` that of x / |x| over |x|, takes away its part along x. */
static void through_length(const float *x, double gain, size_t count, size_t stride,
                           float *gradient)
{
    double along = dot(x, gradient, count, stride) * gain * gain;
    for (size_t i = 0; i < count * stride; i += stride)
        gradient[i] = (float)(gradient[i] - along * x[i]);
}

struct logit {
    double value, slope; /* the slope is with respect to the cosine */
};

/* The true speaker's angle is widened by the margin, unless that would take it past pi. */
static struct logit logit_of(const struct classifier *classifier, size_t crop, size_t speaker)
{
    double c = (double)row_of(classifier->products, crop)[speaker] * classifier->row_gains[speaker];
    double scale = SCALE;
    if (fabs(c) > LARGEST_COSINE) {
        c = copysign(LARGEST_COSINE, c);
        scale = 0;
    }
    if (speaker != classifier->speakers[crop])
        return (struct logit){SCALE * c, scale};
    double cosine = fixed_cospi(MARGIN / PI), sine = fixed_sinpi(MARGIN / PI), s = sqrt(1 - c * c);
    if (c <= -cosine)
        return (struct logit){SCALE * (c - MARGIN * sine), scale};
    return (struct logit){SCALE * (c * cosine - s * sine), scale * (cosine + sine * c / s)};
}

struct loss_job {
    const struct classifier *classifier;
    double *losses;
};

/* Logits lie within about SCALE of zero, so no exponential overflows. */
static void score_crop(void *argument, size_t crop, int thread)
{
    const struct loss_job *job = argument;
    const struct classifier *classifier = job->classifier;
    (void)thread;
    float *probabilities = row_of(classifier->probabilities, crop);
    double sum = 0;
    for (size_t j = 0; j < classifier->products.columns; j++) {
        probabilities[j] = (float)fixed_exp(logit_of(classifier, crop, j).value);
        sum += probabilities[j];
    }
    for (size_t j = 0; j < classifier->products.columns; j++)
        probabilities[j] = (float)(probabilities[j] / sum);
    job->losses[crop] =
        fixed_log(sum) - logit_of(classifier, crop, classifier->speakers[crop]).value;
}

double loss_forward(const struct step *step, struct classifier *classifier,
                    struct matrix embeddings, const uint32_t *speakers)
{
    struct pass *pass = step->pass;
    size_t size = embeddings.columns, count = classifier->rows.linear.outputs;
    struct matrix directions = new_like(step, embeddings);
    classifier->speakers = speakers;
    classifier->row_gains = new_matrix(pass, 1, count).data;
    classifier->embedding_gains = new_matrix(pass, 1, step->crops).data;
    for (size_t j = 0; j < count && !pass->is_rehearsal; j++)
        classifier->row_gains[j] =
            inverse_length(dense_weight(&classifier->rows, j, 0), size, PANEL);
    for (size_t crop = 0; crop < step->crops && !pass->is_rehearsal; crop++) {
        classifier->embedding_gains[crop] = inverse_length(row_of(embeddings, crop), size, 1);
        pass->kernels->rescale(row_of(embeddings, crop), size, classifier->embedding_gains[crop],
                               row_of(directions, crop));
    }
    classifier->products = dense_forward(step, &classifier->rows, directions, IDENTITY);
    classifier->probabilities = new_like(step, classifier->products);

    struct loss_job job = {classifier, new_bytes(pass, step->crops * sizeof(double))};
    run_tasks(pass, ELEMENTWISE, step->crops, score_crop, &job);
    double sum = 0;
    for (size_t crop = 0; crop < step->crops && !pass->is_rehearsal; crop++)
        sum += job.losses[crop];
    return sum / (double)step->crops;
}

struct matrix loss_backward(const struct step *step, const struct classifier *classifier)
{
    const struct dense *rows = &classifier->rows;
    const bool is_real = !step->pass->is_rehearsal;
    struct matrix dproducts = classifier->probabilities, gradient = new_like(step, rows->x);
    for (size_t crop = 0; is_real && crop < step->crops; crop++) {
        float *row = row_of(dproducts, crop);
        for (size_t j = 0; j < dproducts.columns; j++) {
            double dlogit = ((double)row[j] - (j == classifier->speakers[crop])) / step->crops;
            row[j] =
                (float)(dlogit * logit_of(classifier, crop, j).slope * classifier->row_gains[j]);
        }
    }
    dense_backward(step, rows, dproducts, REPLACE, gradient);

    size_t size = gradient.columns;
    for (size_t j = 0; is_real && j < dproducts.columns; j++)
        through_length(dense_weight(rows, j, 0), classifier->row_gains[j], size, PANEL,
                       rows->dweights + panel_index(VL_FP32, size, j, 0));
    for (size_t crop = 0; is_real && crop < step->crops; crop++) {
        float *row = row_of(gradient, crop);
        through_length(row_of(rows->x, crop), 1, size, 1, row);
        step->pass->kernels->rescale(row, size, classifier->embedding_gains[crop], row);
    }
    return gradient;
}
