#include "metrics/identification.h"

#include "base/elementary.h"
#include "base/random.h"
#include "base/sizes.h"
#include "metrics/statistics.h"

#include <float.h>

/* ---- Ranks ---- */

/* How many other speakers score higher than the true one, and how many the same. */
struct rivals {
    size_t above, tied;
};

static struct rivals rivals_of(const struct lineup *lineup, size_t test)
{
    const double *scores = lineup->scores + test * lineup->speakers;
    struct rivals rivals = {0, 0};
    for (size_t s = 0; s < lineup->speakers; s++) {
        rivals.above += scores[s] > scores[lineup->truth[test]];
        rivals.tied += scores[s] == scores[lineup->truth[test]] && s != lineup->truth[test];
    }
    return rivals;
}

/* Adds one test to its speaker's sums, and to the shares of tests at each rank. */
static void add_test(const struct lineup *lineup, size_t test, struct exposure *speakers,
                     double *shares)
{
    const double *scores = lineup->scores + test * lineup->speakers;
    struct exposure *own = &speakers[lineup->truth[test]];
    struct rivals rivals = rivals_of(lineup, test);
    double part = 1 / (double)(rivals.tied + 1);
    for (size_t i = 0; i <= rivals.tied; i++)
        shares[rivals.above + i] += part / (double)lineup->tests;
    own->tests++;
    own->firsts += rivals.above == 0 ? part : 0;
    own->mean_rank += 1 + (double)rivals.above + (double)rivals.tied / 2;
    own->target_score += scores[lineup->truth[test]];
    for (size_t s = 0; s < lineup->speakers; s++)
        if (s != lineup->truth[test]) {
            own->impostor_score += scores[s];
            speakers[s].enrolled_score += scores[s];
        }
}

/* With fewer tests than ranks, most ranks that occur at all occur once. A test then shares its rank
 * with k others, where k is binomial. */
static double disclosure_by_chance(double speakers, double tests)
{
    if (tests >= speakers)
        return (speakers - 1) / (2 * tests * LN_2);
    double nats = 0, probability = fixed_exp((tests - 1) * fixed_log(1 - 1 / speakers));
    for (int k = 0; probability > 1e-16; k++) {
        nats += probability * fixed_log(speakers * (k + 1) / tests);
        probability *= (tests - 1 - k) / ((k + 1) * (speakers - 1));
    }
    return nats / LN_2;
}

vl_status measure_ranks(struct pool *pool, const struct lineup *lineup, struct ranks *ranks)
{
    double speakers = (double)lineup->speakers, tests = (double)lineup->tests;
    *ranks = (struct ranks){.speakers = POOL_NEW(pool, struct exposure, lineup->speakers)};
    double *shares = POOL_NEW(pool, double, lineup->speakers + 1);
    double *mean_ranks = POOL_NEW(pool, double, lineup->speakers);
    if (!ranks->speakers || !shares || !mean_ranks)
        return VL_ERROR_MEMORY;
    for (size_t test = 0; test < lineup->tests; test++)
        add_test(lineup, test, ranks->speakers, shares);

    size_t tested = 0;
    for (size_t s = 0; s < lineup->speakers; s++) {
        struct exposure *speaker = &ranks->speakers[s];
        speaker->mean_rank /= speaker->tests;
        speaker->target_score /= speaker->tests;
        speaker->impostor_score /= speaker->tests * (speakers - 1);
        speaker->enrolled_score /= tests - speaker->tests;
        if (speaker->tests > 0)
            mean_ranks[tested++] = speaker->mean_rank;
    }
    for (size_t rank = 0; rank < lineup->speakers; rank++)
        if (shares[rank] > 0) {
            double bits = fixed_log(speakers * shares[rank]) / LN_2;
            ranks->mean_disclosure += shares[rank] * bits;
            ranks->max_disclosure = fmax(ranks->max_disclosure, bits);
        }
    ranks->rank1 = shares[0];
    ranks->median_rank = quantile_of(mean_ranks, tested, 0.5);
    ranks->worst_rank = quantile_of(mean_ranks, tested, 0.01);
    ranks->disclosure_floor = disclosure_by_chance(speakers, tests);
    if (tested == 0)
        ranks->rank1 = ranks->mean_disclosure = ranks->max_disclosure = ranks->disclosure_floor =
            NAN;
    return VL_OK;
}

/* ---- Linkability ---- */

static struct populations populations_up_to(size_t speakers)
{
    static const size_t STEPS[] = {2, 5, 10};
    struct populations all = {0};
    for (size_t size = 1, decade = 1; size < speakers; all.count++) {
        size = min_size(decade * STEPS[all.count % 3], speakers);
        decade *= all.count % 3 == 2 ? 10 : 1;
        all.points[all.count].speakers = size;
    }
    return all;
}

struct populations linkability(const struct lineup *lineup)
{
    struct populations all = populations_up_to(lineup->speakers);
    struct population_point *end = all.points + all.count;
    double others = (double)lineup->speakers - 1;
    for (size_t test = 0; test < lineup->tests; test++) {
        struct rivals rivals = rivals_of(lineup, test);
        double beaten = others - (double)(rivals.above + rivals.tied), all_beaten = 1;
        size_t drawn = 0;
        for (struct population_point *point = all.points; point < end; point++) {
            for (; drawn + 1 < point->speakers && all_beaten > DBL_MIN; drawn++)
                all_beaten *= (beaten - (double)drawn) / (others - (double)drawn);
            point->value += all_beaten > DBL_MIN ? all_beaten : 0;
        }
    }
    for (struct population_point *point = all.points; point < end; point++) {
        point->value /= (double)lineup->tests;
        point->chance = 1 / (double)point->speakers;
    }
    return all;
}

/* ---- Singling out ----
 *
 * Each speaker's k-th test is in fold k. A fold is tried against a threshold that the other folds
 * set. The populations of one draw are nested, so one pass over the speakers serves them all. */

enum { MAX_FOLDS = MOST_SINGLING_TESTS, POPULATION_DRAWS = 5 };

/* The speakers who have enough tests. */
struct crowd {
    size_t count, folds;
    uint32_t *speakers;           /* [count], ascending */
    uint32_t (*tests)[MAX_FOLDS]; /* [people]: each one's first tests */
    double *scores;               /* [count][folds]: against the enrolment in hand */
    uint32_t *order;              /* [count]: the draw in hand, with the enrolled speaker first */
};

static vl_status gather_crowd(struct pool *pool, const struct lineup *lineup, size_t people,
                              struct crowd *crowd)
{
    *crowd = (struct crowd){.folds = MAX_FOLDS,
                            .speakers = POOL_NEW(pool, uint32_t, people),
                            .tests = pool_alloc(pool, people, sizeof *crowd->tests),
                            .scores = POOL_NEW(pool, double, people *MAX_FOLDS),
                            .order = POOL_NEW(pool, uint32_t, people)};
    size_t *counts = POOL_NEW(pool, size_t, people);
    if (!crowd->speakers || !crowd->tests || !crowd->scores || !crowd->order || !counts)
        return VL_ERROR_MEMORY;
    for (uint32_t test = 0; test < lineup->tests; test++)
        if (counts[lineup->truth[test]] < MAX_FOLDS)
            crowd->tests[lineup->truth[test]][counts[lineup->truth[test]]++] = test;
    for (uint32_t s = 0; s < people; s++)
        if (counts[s] >= LEAST_SINGLING_TESTS) {
            crowd->speakers[crowd->count++] = s;
            crowd->folds = min_size(counts[s], crowd->folds);
        }
    return VL_OK;
}

/* The highest scores seen, in descending order. */
struct leaders {
    double scores[MAX_FOLDS];
};

static struct leaders no_leaders(void)
{
    struct leaders leaders;
    for (size_t i = 0; i < MAX_FOLDS; i++)
        leaders.scores[i] = -INFINITY;
    return leaders;
}

static void keep_highest(struct leaders *leaders, size_t count, double score)
{
    size_t i = count - 1;
    if (score <= leaders->scores[i])
        return;
    for (; i > 0 && leaders->scores[i - 1] < score; i--)
        leaders->scores[i] = leaders->scores[i - 1];
    leaders->scores[i] = score;
}

/* The folds in which exactly one score passes. */
static double count_singled_out(const struct leaders *of_fold, size_t folds)
{
    double count = 0;
    for (size_t fold = 0; fold < folds; fold++) {
        struct leaders others = no_leaders();
        for (size_t k = 0; k < folds; k++)
            for (size_t i = 0; k != fold && i < folds; i++)
                keep_highest(&others, folds, of_fold[k].scores[i]);
        double threshold = (others.scores[folds - 2] + others.scores[folds - 1]) / 2;
        count += of_fold[fold].scores[0] > threshold && of_fold[fold].scores[1] <= threshold;
    }
    return count;
}

/* Adds the draw's successes to the first `count` points, and returns those of the last. */
static double try_draw(const struct crowd *crowd, struct population_point *points, size_t count)
{
    struct leaders of_fold[MAX_FOLDS];
    for (size_t k = 0; k < MAX_FOLDS; k++)
        of_fold[k] = no_leaders();
    double successes = 0;
    for (size_t p = 0, i = 0; p < count; p++) {
        for (; i < points[p].speakers; i++)
            for (size_t k = 0; k < crowd->folds; k++)
                keep_highest(&of_fold[k], crowd->folds,
                             crowd->scores[crowd->order[i] * crowd->folds + k]);
        points[p].value += successes = count_singled_out(of_fold, crowd->folds);
    }
    return successes;
}

/* Enrols member number `enrolled`. The whole crowd is the same in every draw, so it has one. */
static void try_enrolment(const struct lineup *lineup, const struct crowd *crowd, size_t enrolled,
                          uint64_t seed, struct singling *singling)
{
    struct populations *all = &singling->populations;
    uint32_t speaker = crowd->speakers[enrolled];
    for (uint32_t i = 0; i < crowd->count; i++) {
        const uint32_t *tests = crowd->tests[crowd->speakers[i]];
        for (size_t k = 0; k < crowd->folds; k++)
            crowd->scores[i * crowd->folds + k] =
                lineup->scores[tests[k] * lineup->speakers + speaker];
        crowd->order[i] = i == 0 ? enrolled : i == enrolled ? 0 : i;
    }
    for (size_t draw = 0; draw < POPULATION_DRAWS; draw++) {
        shuffle(crowd->order + 1, crowd->count - 1,
                random_bits(seed, enrolled * POPULATION_DRAWS + draw));
        double successes = try_draw(crowd, all->points, all->count - (draw > 0));
        singling->successes[speaker] += draw == 0 ? successes : 0;
    }
    singling->tries[speaker] = (double)crowd->folds;
}

vl_status singling_out(struct pool *pool, const struct lineup *lineup, size_t people, uint64_t seed,
                       struct singling *singling)
{
    struct crowd crowd;
    TRY(gather_crowd(pool, lineup, people, &crowd));
    *singling =
        (struct singling){populations_up_to(crowd.count), POOL_NEW(pool, double, lineup->speakers),
                          POOL_NEW(pool, double, lineup->speakers)};
    if (!singling->successes || !singling->tries)
        return VL_ERROR_MEMORY;
    struct populations *all = &singling->populations;
    size_t enrolled = 0;
    while (all->count > 0 && enrolled < crowd.count && crowd.speakers[enrolled] < lineup->speakers)
        try_enrolment(lineup, &crowd, enrolled++, seed, singling);

    for (struct population_point *point = all->points; point < all->points + all->count; point++) {
        size_t draws = point->speakers < crowd.count ? POPULATION_DRAWS : 1;
        point->value /= (double)(enrolled * draws * crowd.folds);
        /* That exactly one passes, if each does with 1 / speakers. */
        double others = (double)point->speakers - 1;
        point->chance = fixed_exp(others * fixed_log(others / (others + 1)));
    }
    return VL_OK;
}
