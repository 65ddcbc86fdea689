/* The nearest class mean, after the speaker back end has taken out what varies within a speaker.
 * To whiten by the covariance within a class would fit the few speakers that a class has.
 *
 * No class is favoured for its size, and each is spread evenly over the folds. Otherwise a fold
 * that holds many of a class would be judged by a fit that expects few, and fall below chance.
 * Nothing else is spread: a class that happened to be mostly women would then be so in every fold,
 * and rise above chance. */
#include "audit/attack/probe.h"

#include "audit/attack/attack.h"
#include "audit/attack/backend.h"
#include "audit/attack/folds.h"
#include "base/parallel.h"

struct probe {
    const struct cohort *cohort;
    const struct labels *truth;
    struct folds folds;
    struct span span;
    uint32_t *predicted; /* [utterances] */
    vl_status *statuses; /* [folds] */
};

/* Maps every utterance by a back end that is fitted without one fold. Where no speaker has two
 * utterances to learn from, they stay as they are. */
static vl_status map_vectors(struct pool *pool, const struct probe *probe, uint32_t fold,
                             struct vectors *mapped)
{
    const struct labels *speaker = &probe->cohort->speaker;
    uint32_t *rows = POOL_NEW(pool, uint32_t, speaker->items);
    uint32_t *classes = POOL_NEW(pool, uint32_t, speaker->items);
    if (!rows || !classes)
        return FAIL_MEMORY();
    struct training training = {rows, classes, 0, speaker->count};
    for (uint32_t row = 0; row < speaker->items; row++)
        if (probe->folds.of[speaker->of[row]] != fold) {
            rows[training.count] = row;
            classes[training.count++] = speaker->of[row];
        }
    bool fitted;
    TRY(vectors_copy(pool, &probe->span.vectors, mapped));
    return backend_apply(BACKEND_WCCN, &probe->span, &training, mapped, &fitted);
}

/* Sets `mean` to that of a class's speakers outside the fold, and returns its squared length. That
 * is taken from products of different speakers alone: their own noise would make the mean of a
 * small class seem far from everything. `own` is scratch for one vector. */
static double fit_class(const struct probe *probe, const struct vectors *mapped, uint32_t fold,
                        size_t class, double *mean, double *own)
{
    const struct labels *speaker = &probe->cohort->speaker;
    size_t size = mapped->columns;
    double count = 0, products = 0;
    for (size_t i = 0; i < size_of(probe->truth, class); i++) {
        uint32_t member = members_of(probe->truth, class)[i];
        if (probe->folds.of[member] == fold)
            continue;
        memset(own, 0, size * sizeof *own);
        for (size_t u = 0; u < size_of(speaker, member); u++)
            add_scaled(own, vector_at(mapped, members_of(speaker, member)[u]),
                       1.0 / size_of(speaker, member), size);
        products += dot(mean, own, size);
        add_scaled(mean, own, 1, size);
        count++;
    }
    for (size_t d = 0; d < size; d++)
        mean[d] /= count;
    return 2 * products / (count * (count - 1));
}

static vl_status classify_fold(struct pool *pool, const struct probe *probe, uint32_t fold)
{
    size_t classes = probe->truth->count;
    struct vectors mapped, means;
    TRY(map_vectors(pool, probe, fold, &mapped));
    TRY(vectors_new(pool, classes, mapped.columns, &means));
    double *squares = POOL_NEW(pool, double, classes),
           *own = POOL_NEW(pool, double, mapped.columns);
    if (!squares || !own)
        return FAIL_MEMORY();
    for (size_t c = 0; c < classes; c++)
        squares[c] = fit_class(probe, &mapped, fold, c, vector_at(&means, c), own);

    for (size_t row = 0; row < mapped.rows; row++) {
        double least = INFINITY;
        for (uint32_t c = 0; c < classes && probe->folds.of[probe->cohort->speaker.of[row]] == fold;
             c++) {
            double distance = /* squared, less the utterance's own square */
                squares[c] - 2 * dot(vector_at(&mapped, row), vector_at(&means, c), mapped.columns);
            probe->predicted[row] = distance < least ? c : probe->predicted[row];
            least = fmin(least, distance);
        }
    }
    return VL_OK;
}

static void run_fold(void *job, size_t fold, int thread)
{
    (void)thread;
    const struct probe *probe = job;
    struct pool pool = {0};
    probe->statuses[fold] = classify_fold(&pool, probe, fold);
    pool_free(&pool);
}

vl_status probe_attribute(struct pool *pool, const struct dossier *dossier,
                          const struct evidence *evidence, const struct labels *truth,
                          struct prediction **predictions, size_t *count)
{
    const struct cohort *cohort = &dossier->cohort;
    struct probe probe = {cohort, truth, .predicted = POOL_NEW(pool, uint32_t, cohort->count),
                          POOL_NEW(pool, vl_status, dossier->settings->folds)};
    *predictions = POOL_NEW(pool, struct prediction, cohort->count);
    if (!probe.predicted || !probe.statuses || !*predictions)
        return FAIL_MEMORY();
    struct vectors vectors;
    TRY(vectors_of(pool, cohort, evidence, false, &vectors));
    TRY(span_of(pool, &vectors, &probe.span));
    TRY(deal_folds(pool, dossier, truth, NULL, &probe.folds));
    parallel_for(dossier->running->threads, probe.folds.count, run_fold, &probe);
    for (size_t fold = 0; fold < probe.folds.count; fold++)
        if (probe.statuses[fold] != VL_OK)
            return FAIL_MEMORY(); /* the only way to fail, and the message is another thread's */

    *count = 0;
    for (size_t row = 0; row < cohort->count; row++) {
        uint32_t speaker = cohort->speaker.of[row];
        if (truth->of[speaker] != NO_GROUP)
            (*predictions)[(*count)++] =
                (struct prediction){speaker, truth->of[speaker], probe.predicted[row]};
    }
    return VL_OK;
}
