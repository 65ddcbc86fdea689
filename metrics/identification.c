#include "metrics/identification.h"

#include "base/elementary.h"
#include "base/random.h"
#include "metrics/statistics.h"

#include <string.h>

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
    ranks->disclosure_floor = (speakers - 1) / (2 * tests * LN_2);
    if (tested == 0)
        ranks->rank1 = ranks->mean_disclosure = ranks->max_disclosure = ranks->disclosure_floor =
            NAN;
    return VL_OK;
}

double linkability(const struct lineup *lineup, size_t population)
{
    if (population < 2 || population > lineup->speakers)
        return NAN;
    double sum = 0, others = (double)lineup->speakers - 1;
    for (size_t test = 0; test < lineup->tests; test++) {
        struct rivals rivals = rivals_of(lineup, test);
        double beaten = others - (double)(rivals.above + rivals.tied), all_beaten = 1;
        for (size_t drawn = 0; drawn + 1 < population && all_beaten > 0; drawn++)
            all_beaten *= (beaten - (double)drawn) / (others - (double)drawn);
        sum += all_beaten;
    }
    return sum / (double)lineup->tests;
}

/* ---- Singling out ---- */

enum { MAX_FOLDS = 10, POPULATION_DRAWS = 5 };

struct crowd {
    const struct lineup *lineup;
    uint32_t (*tests)[MAX_FOLDS]; /* [speakers]: each one's first tests */
    size_t folds;                 /* how many of them every eligible speaker has */
    uint32_t *eligible;
    size_t count;
};

/* Keeps the `count` highest values seen, in descending order. */
static void keep_highest(double *highest, size_t count, double value)
{
    size_t i = count - 1;
    if (value <= highest[i])
        return;
    for (; i > 0 && highest[i - 1] < value; i--)
        highest[i] = highest[i - 1];
    highest[i] = value;
}

static bool singles_out(const struct crowd *crowd, const uint32_t *members, size_t population,
                        size_t fold)
{
    const double *scores = crowd->lineup->scores + members[0]; /* against this enrolment */
    size_t stride = crowd->lineup->speakers, folds = crowd->folds;
    double highest[MAX_FOLDS];
    for (size_t i = 0; i < MAX_FOLDS; i++)
        highest[i] = -INFINITY;
    for (size_t i = 0; i < population; i++)
        for (size_t k = 0; k < folds; k++)
            if (k != fold)
                keep_highest(highest, folds, scores[crowd->tests[members[i]][k] * stride]);

    double threshold = (highest[folds - 2] + highest[folds - 1]) / 2;
    size_t passed = 0;
    for (size_t i = 0; i < population; i++)
        passed += scores[crowd->tests[members[i]][fold] * stride] > threshold;
    return passed == 1;
}

static vl_status gather_crowd(struct pool *pool, const struct lineup *lineup, struct crowd *crowd)
{
    *crowd = (struct crowd){.lineup = lineup,
                            .tests = pool_alloc(pool, lineup->speakers, sizeof *crowd->tests),
                            .folds = MAX_FOLDS,
                            .eligible = POOL_NEW(pool, uint32_t, lineup->speakers)};
    size_t *counts = POOL_NEW(pool, size_t, lineup->speakers);
    if (!crowd->tests || !crowd->eligible || !counts)
        return VL_ERROR_MEMORY;
    for (uint32_t test = 0; test < lineup->tests; test++)
        if (counts[lineup->truth[test]] < MAX_FOLDS)
            crowd->tests[lineup->truth[test]][counts[lineup->truth[test]]++] = test;
    for (uint32_t s = 0; s < lineup->speakers; s++)
        if (counts[s] >= 2) {
            crowd->eligible[crowd->count++] = s;
            crowd->folds = counts[s] < crowd->folds ? counts[s] : crowd->folds;
        }
    return VL_OK;
}

/* `members` is scratch for every eligible speaker. */
static double share_singled_out(const struct crowd *crowd, size_t population, uint64_t seed,
                                uint32_t *members)
{
    size_t draws = population < crowd->count ? POPULATION_DRAWS : 1, successes = 0;
    for (size_t i = 0; i < crowd->count; i++) {
        memcpy(members, crowd->eligible, crowd->count * sizeof *members);
        members[i] = members[0];
        members[0] = crowd->eligible[i];
        for (size_t draw = 0; draw < draws; draw++) {
            shuffle(members + 1, crowd->count - 1, random_bits(seed, i * draws + draw));
            for (size_t fold = 0; fold < crowd->folds; fold++)
                successes += singles_out(crowd, members, population, fold);
        }
    }
    return (double)successes / (double)(crowd->count * draws * crowd->folds);
}

vl_status singling_out(const struct lineup *lineup, size_t population, uint64_t seed,
                       double *probability)
{
    struct pool pool = {0};
    struct crowd crowd;
    uint32_t *members = POOL_NEW(&pool, uint32_t, lineup->speakers);
    vl_status status = members ? gather_crowd(&pool, lineup, &crowd) : VL_ERROR_MEMORY;
    *probability = NAN;
    if (status == VL_OK && population >= 2 && population <= crowd.count)
        *probability = share_singled_out(&crowd, population, seed, members);
    pool_free(&pool);
    return status;
}
