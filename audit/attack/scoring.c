#include "audit/attack/scoring.h"

#include "base/parallel.h"
#include "base/sizes.h"
#include "metrics/statistics.h"

enum { PAIRS_PER_TASK = 1 << 14, NEAREST_IMPOSTORS = 50 };

vl_status scorecard_new(struct pool *pool, const struct design *designs, size_t count,
                        struct scorecard *card)
{
    *card = (struct scorecard){designs, count, POOL_NEW(pool, double *, count)};
    if (!card->scores)
        return FAIL_MEMORY();
    for (size_t i = 0; i < count; i++) {
        card->scores[i] = POOL_NEW(pool, double, designs[i].count);
        if (!card->scores[i])
            return FAIL_MEMORY();
    }
    return VL_OK;
}

/* How one vector scores with its nearest impostors. */
struct norm {
    double mean, scale; /* 1 over the deviation; 0 if there is none */
};

struct cosines {
    pair_filter *filter;
    const void *user;
    struct vectors enrolments, tests, impostors; /* of unit length */
    struct norm *enrolment_norms, *test_norms;   /* NULL without impostors */
    const struct design *design;
    double *scores;
};

/* A cross-fitted back end leaves the rows of other folds zero, and they cost nothing here. */
static vl_status find_norms(struct pool *pool, const struct vectors *impostors,
                            const struct vectors *vectors, struct norm **norms)
{
    size_t nearest = min_size(impostors->rows, NEAREST_IMPOSTORS), size = vectors->columns;
    double *scores = POOL_NEW(pool, double, impostors->rows);
    if (!scores || !(*norms = POOL_NEW(pool, struct norm, vectors->rows)))
        return FAIL_MEMORY();
    for (size_t r = 0; r < vectors->rows; r++) {
        const double *vector = vector_at(vectors, r);
        if (dot(vector, vector, size) == 0)
            continue;
        for (size_t i = 0; i < impostors->rows; i++)
            scores[i] = dot(vector, vector_at(impostors, i), size);
        gather_highest(scores, impostors->rows, nearest);
        double deviation = deviation_of(scores, nearest);
        (*norms)[r] = (struct norm){mean_of(scores, nearest), deviation > 1e-9 ? 1 / deviation : 0};
    }
    return VL_OK;
}

static double score_pair(const struct cosines *cosines, struct pair pair)
{
    double cosine = dot(vector_at(&cosines->enrolments, pair.enrolment),
                        vector_at(&cosines->tests, pair.test), cosines->tests.columns);
    if (!cosines->test_norms)
        return cosine;
    struct norm a = cosines->enrolment_norms[pair.enrolment], b = cosines->test_norms[pair.test];
    return ((cosine - a.mean) * a.scale + (cosine - b.mean) * b.scale) / 2;
}

static void score_some(void *job, size_t task, int thread)
{
    (void)thread;
    const struct cosines *cosines = job;
    const struct design *design = cosines->design;
    for (size_t i = task * PAIRS_PER_TASK; i < design->count && i / PAIRS_PER_TASK == task; i++) {
        struct pair pair = design->pairs[i];
        if (!cosines->filter ||
            cosines->filter(cosines->user, design->enrolments[pair.enrolment].speaker, pair.test))
            cosines->scores[i] = score_pair(cosines, pair);
    }
}

static vl_status score_design(struct pool *pool, const struct sides *sides, int threads,
                              struct cosines *cosines)
{
    const struct design *design = cosines->design;
    const struct vectors *enrol = &sides->enrol;
    TRY(vectors_new(pool, design->enrolment_count, enrol->columns, &cosines->enrolments));
    for (size_t e = 0; e < design->enrolment_count; e++)
        for (size_t i = 0; i < design->enrolments[e].count; i++)
            add_scaled(vector_at(&cosines->enrolments, e),
                       vector_at(enrol, design->enrolments[e].utterances[i]), 1, enrol->columns);
    normalise_rows(&cosines->enrolments);
    cosines->enrolment_norms = cosines->test_norms;
    if (cosines->test_norms && (!design->unordered || has_two_sides(sides)))
        TRY(find_norms(pool, &cosines->impostors, &cosines->enrolments, &cosines->enrolment_norms));
    parallel_for(threads, design->count / PAIRS_PER_TASK + 1, score_some, cosines);
    return VL_OK;
}

static vl_status prepare_tests(struct pool *pool, const struct sides *sides,
                               struct cosines *cosines)
{
    TRY(vectors_copy(pool, &sides->test, &cosines->tests));
    normalise_rows(&cosines->tests);
    if (sides->impostors.rows == 0)
        return VL_OK;
    TRY(vectors_copy(pool, &sides->impostors, &cosines->impostors));
    normalise_rows(&cosines->impostors);
    return find_norms(pool, &cosines->impostors, &cosines->tests, &cosines->test_norms);
}

vl_status score_cosine(const struct sides *sides, pair_filter *filter, const void *user,
                       int threads, const struct scorecard *card)
{
    struct pool pool = {0};
    struct cosines cosines = {.filter = filter, .user = user};
    vl_status status = prepare_tests(&pool, sides, &cosines);
    for (size_t i = 0; status == VL_OK && i < card->count; i++) {
        struct pool scratch = {0};
        cosines.design = &card->designs[i];
        cosines.scores = card->scores[i];
        status = score_design(&scratch, sides, threads, &cosines);
        pool_free(&scratch);
    }
    pool_free(&pool);
    return status;
}
