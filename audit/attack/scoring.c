#include "audit/attack/scoring.h"

#include "base/parallel.h"

enum { PAIRS_PER_TASK = 1 << 14 };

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

struct cosines {
    pair_filter *filter;
    const void *user;
    struct vectors enrolments, tests; /* of unit length */
    const struct design *design;
    double *scores;
};

static void score_some(void *job, size_t task, int thread)
{
    (void)thread;
    const struct cosines *cosines = job;
    const struct design *design = cosines->design;
    for (size_t i = task * PAIRS_PER_TASK; i < design->count && i / PAIRS_PER_TASK == task; i++) {
        struct pair pair = design->pairs[i];
        if (!cosines->filter ||
            cosines->filter(cosines->user, design->enrolments[pair.enrolment].speaker, pair.test))
            cosines->scores[i] = dot(vector_at(&cosines->enrolments, pair.enrolment),
                                     vector_at(&cosines->tests, pair.test), cosines->tests.columns);
    }
}

static vl_status score_design(const struct vectors *enrol, int threads, struct cosines *cosines)
{
    const struct design *design = cosines->design;
    struct pool pool = {0};
    TRY(vectors_new(&pool, design->enrolment_count, enrol->columns, &cosines->enrolments));
    for (size_t e = 0; e < design->enrolment_count; e++)
        for (size_t i = 0; i < design->enrolments[e].count; i++)
            add_scaled(vector_at(&cosines->enrolments, e),
                       vector_at(enrol, design->enrolments[e].utterances[i]), 1, enrol->columns);
    normalise_rows(&cosines->enrolments);
    parallel_for(threads, design->count / PAIRS_PER_TASK + 1, score_some, cosines);
    pool_free(&pool);
    return VL_OK;
}

vl_status score_cosine(const struct sides *sides, pair_filter *filter, const void *user,
                       int threads, const struct scorecard *card)
{
    struct pool pool = {0};
    struct cosines cosines = {.filter = filter, .user = user};
    TRY(vectors_copy(&pool, &sides->test, &cosines.tests));
    normalise_rows(&cosines.tests);
    vl_status status = VL_OK;
    for (size_t i = 0; status == VL_OK && i < card->count; i++) {
        cosines.design = &card->designs[i];
        cosines.scores = card->scores[i];
        status = score_design(&sides->enrol, threads, &cosines);
    }
    pool_free(&pool);
    return status;
}
