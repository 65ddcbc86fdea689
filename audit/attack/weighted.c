/* Fusion with fitted weights: Fisher's discriminant of the other attackers' scores, with no weight
 * below 0. It is cross-fitted, so no trial of a pair's two speakers has a say in its weights. */
#include "audit/attack/attack.h"

#include "audit/attack/folds.h"
#include "metrics/statistics.h"

/* Added to each variance, among scores of variance 1. Parts may be copies of each other. */
#define RIDGE 1e-3

enum { SWEEPS = 500 };

struct fusion {
    const struct cohort *cohort;
    struct folds folds;
    size_t count; /* of parts */
    struct source {
        const struct scorecard *card;
        double mean, scale; /* over the main design, whatever the labels */
    } * parts;

    /* [folds][folds][2] rows, for the non-targets and targets between two folds. Each is the
     * weighted sum of z z', [count + 1][count + 1], where z is the parts' scores and then 1. */
    struct vectors moments;
    struct vectors weights; /* [folds][folds] rows, by the folds that are held out */
};

static bool is_part(const struct attempt *attempt, const struct attempt *earlier)
{
    return !earlier->missing && earlier->model < attempt->model;
}

/* One model's attackers are too alike to gain from it. */
static bool applies(const struct attempt *attempt)
{
    const struct attempt *first = NULL, *last = NULL;
    for (size_t i = 0; i < attempt->earlier_count; i++) {
        last = is_part(attempt, &attempt->earlier[i]) ? &attempt->earlier[i] : last;
        first = first ? first : last;
    }
    return attempt->trait == TRAIT_SPEAKER && may_learn(attempt) && first &&
           first->model != last->model;
}

static void standard_scores(const struct fusion *fusion, size_t design, size_t pair, double *z)
{
    for (size_t k = 0; k < fusion->count; k++) {
        const struct source *part = &fusion->parts[k];
        z[k] = (part->card->scores[design][pair] - part->mean) * part->scale;
    }
    z[fusion->count] = 1;
}

static void sum_moments(const struct fusion *fusion, const struct design *design, double *z)
{
    const struct folds *folds = &fusion->folds;
    size_t size = fusion->count + 1;
    for (size_t i = 0; i < design->count; i++) {
        struct pair pair = design->pairs[i];
        size_t x = folds->of[design->enrolments[pair.enrolment].speaker];
        size_t y = folds->of[fusion->cohort->speaker.of[pair.test]];
        double *sum = vector_at(&fusion->moments, 2 * (x * folds->count + y) + pair.target);
        standard_scores(fusion, DESIGN_MAIN, i, z);
        for (size_t k = 0; k < size; k++)
            add_scaled(sum + k * size, z, pair.weight * z[k], k + 1); /* the lower triangle */
    }
}

/* What separates the classes in a fit's training trials. */
struct separation {
    struct vectors within; /* the mean of the two classes' covariances */
    double *gap;           /* the targets' mean less the non-targets' */
};

/* False if the fit has no trial of that class. `sum` is zeroed room for one row of moments. */
static bool add_class(const struct fusion *fusion, struct fold_pair fit, bool target, double *sum,
                      const struct separation *separation)
{
    size_t folds = fusion->folds.count, count = fusion->count, size = count + 1;
    for (size_t cell = 0; cell < folds * folds; cell++)
        if (!holds_out(fit, cell / folds) && !holds_out(fit, cell % folds))
            add_scaled(sum, vector_at(&fusion->moments, 2 * cell + target), 1, size * size);
    const double *firsts = sum + count * size, total = firsts[count];
    for (size_t k = 0; total > 0 && k < count; k++) {
        separation->gap[k] += (target ? 1 : -1) * firsts[k] / total;
        for (size_t j = 0; j <= k; j++) {
            double covariance = (sum[k * size + j] - firsts[k] * firsts[j] / total) / total;
            vector_at(&separation->within, k)[j] += (covariance + (j == k ? RIDGE : 0)) / 2;
            vector_at(&separation->within, j)[k] = vector_at(&separation->within, k)[j];
        }
    }
    return total > 0;
}

/* Minimises w' W w / 2 - w' gap over w >= 0, one weight at a time. Returns w' W w. */
static double discriminate(const struct separation *separation, double *weights)
{
    size_t count = separation->within.rows;
    for (size_t step = 0; step < SWEEPS * count; step++) {
        size_t k = step % count;
        const double *row = vector_at(&separation->within, k);
        weights[k] = fmax(weights[k] + (separation->gap[k] - dot(row, weights, count)) / row[k], 0);
    }
    double variance = 0;
    for (size_t k = 0; k < count; k++)
        variance += weights[k] * dot(vector_at(&separation->within, k), weights, count);
    return variance;
}

/* Every fit's scores get a variance of 1 within a class, so that one threshold suits them all.
 * Where there is nothing to learn from, the parts count equally. */
static vl_status fit_weights(struct pool *pool, const struct fusion *fusion, struct fold_pair fit)
{
    size_t count = fusion->count;
    double *weights = vector_at(&fusion->weights, fit.a * fusion->folds.count + fit.b);
    struct separation separation = {.gap = POOL_NEW(pool, double, count)};
    struct vectors sums;
    if (!separation.gap)
        return FAIL_MEMORY();
    TRY(vectors_new(pool, count, count, &separation.within));
    TRY(vectors_new(pool, 2, fusion->moments.columns, &sums));
    bool has_both = add_class(fusion, fit, false, vector_at(&sums, 0), &separation) &&
                    add_class(fusion, fit, true, vector_at(&sums, 1), &separation);
    double variance = has_both ? discriminate(&separation, weights) : 0;
    for (size_t k = 0; k < count; k++)
        weights[k] = variance > 0 ? weights[k] / sqrt(variance) : 1 / (double)count;
    return VL_OK;
}

static void apply_weights(const struct fusion *fusion, const struct scorecard *fused, double *z)
{
    for (size_t d = 0; d < fused->count; d++) {
        const struct design *design = &fused->designs[d];
        for (size_t i = 0; i < design->count; i++) {
            struct pair pair = design->pairs[i];
            struct fold_pair fit =
                fit_of_pair(&fusion->folds, design->enrolments[pair.enrolment].speaker,
                            fusion->cohort->speaker.of[pair.test], pair.test);
            standard_scores(fusion, d, i, z);
            fused->scores[d][i] = dot(
                vector_at(&fusion->weights, fit.a * fusion->folds.count + fit.b), z, fusion->count);
        }
    }
}

static vl_status score(struct pool *scratch, struct attempt *attempt)
{
    const struct design *design = &attempt->card.designs[DESIGN_MAIN];
    struct fusion fusion = {&attempt->dossier->cohort,
                            .parts = POOL_NEW(scratch, struct source, attempt->earlier_count)};
    double *z = POOL_NEW(scratch, double, attempt->earlier_count + 1);
    if (!fusion.parts || !z)
        return FAIL_MEMORY();
    for (size_t i = 0; i < attempt->earlier_count; i++) {
        if (!is_part(attempt, &attempt->earlier[i]))
            continue;
        const struct scorecard *card = &attempt->earlier[i].card;
        double deviation = deviation_of(card->scores[DESIGN_MAIN], design->count);
        fusion.parts[fusion.count++] =
            (struct source){card, mean_of(card->scores[DESIGN_MAIN], design->count),
                            deviation > 0 ? 1 / deviation : 0};
    }
    TRY(deal_folds(scratch, attempt->dossier, &fusion.cohort->accent, &fusion.cohort->sex,
                   &fusion.folds));
    size_t cells = (size_t)fusion.folds.count * fusion.folds.count, size = fusion.count + 1;
    TRY(vectors_new(scratch, 2 * cells, size * size, &fusion.moments));
    TRY(vectors_new(scratch, cells, fusion.count, &fusion.weights));
    sum_moments(&fusion, design, z);
    for (uint32_t a = 0; a < fusion.folds.count; a++)
        for (uint32_t b = a + 1; b < fusion.folds.count; b++)
            TRY(fit_weights(scratch, &fusion, (struct fold_pair){a, b}));
    apply_weights(&fusion, &attempt->card, z);
    return VL_OK;
}

const struct attack weighted_attack = {applies, score, .fuses = true};
