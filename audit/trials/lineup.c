/* The line-up: every test against every enrolled speaker. It grows with the square of the corpus,
 * so a large one is cut down to some rows for the ranks, and some columns for singling out. */
#include "audit/trials/design.h"

#include "base/random.h"
#include "base/sizes.h"
#include "metrics/identification.h"
#include "metrics/statistics.h"

enum { SMALLEST_SAMPLE = 20 };

/* The rows and columns of a design. */
struct grid {
    struct enrolment *enrolments;
    uint32_t *tests; /* utterances */
    size_t enrolment_count, test_count;
};

static vl_status new_grid(struct pool *pool, const struct cohort *cohort, struct grid *grid)
{
    *grid = (struct grid){.enrolments = POOL_NEW(pool, struct enrolment, cohort->speaker.count),
                          .tests = POOL_NEW(pool, uint32_t, cohort->count)};
    return grid->enrolments && grid->tests ? VL_OK : FAIL_MEMORY();
}

/* A test meets every enrolment, so its speech must not be listed under another speaker too. */
static bool is_also_another_s(const struct cohort *cohort, uint32_t test)
{
    const struct labels *kin[] = {&cohort->samples, &cohort->source};
    for (size_t k = 0; k < COUNT_OF(kin); k++) {
        uint32_t label = kin[k]->of[test];
        for (size_t i = 0; label != NO_GROUP && i < size_of(kin[k], label); i++) {
            uint32_t other = members_of(kin[k], label)[i];
            if (cohort->speaker.of[other] != cohort->speaker.of[test] &&
                share_speech(cohort, test, other))
                return true;
        }
    }
    return false;
}

/* Counts the tests of an enrolment's speaker, up to `most`, and lists them. */
static size_t list_tests(const struct cohort *cohort, const struct trial_rules *rules,
                         const struct enrolment *enrolment, size_t most, uint32_t *tests)
{
    size_t count = 0, end = size_of(&cohort->speaker, enrolment->speaker);
    for (size_t i = enrolment->count; i < end && count < most; i++)
        if (may_meet(cohort, rules, enrolment, enrolment->utterances[i]) &&
            !is_also_another_s(cohort, enrolment->utterances[i]))
            tests[count++] = enrolment->utterances[i];
    return count;
}

static vl_status fill_grid(struct pool *pool, const struct cohort *cohort, const struct grid *grid,
                           struct design *design)
{
    design->enrolments = grid->enrolments;
    design->enrolment_count = grid->enrolment_count;
    design->pairs = POOL_NEW(pool, struct pair, grid->test_count * grid->enrolment_count);
    if (!design->pairs)
        return FAIL_MEMORY();
    for (const uint32_t *test = grid->tests; test < grid->tests + grid->test_count; test++)
        for (uint32_t e = 0; e < grid->enrolment_count; e++)
            design_add(design,
                       (struct pair){e, *test, 1,
                                     grid->enrolments[e].speaker == cohort->speaker.of[*test]});
    return VL_OK;
}

static vl_status design_crowd(struct pool *pool, const struct cohort *cohort,
                              const struct trial_rules *rules, const struct grid *whole,
                              size_t most, uint64_t seed, struct design *crowd)
{
    struct grid grid;
    TRY(new_grid(pool, cohort, &grid));
    uint32_t *members = POOL_NEW(pool, uint32_t, whole->enrolment_count);
    if (!members)
        return FAIL_MEMORY();
    size_t count = 0, each = MOST_SINGLING_TESTS;
    for (uint32_t e = 0; e < whole->enrolment_count; e++) {
        size_t tests = list_tests(cohort, rules, &whole->enrolments[e], each, grid.tests);
        if (tests >= LEAST_SINGLING_TESTS) {
            members[count++] = e;
            each = tests;
        }
    }
    shuffle(members, count, seed);
    for (size_t i = 0; i < count; i++) {
        grid.enrolments[i] = whole->enrolments[members[i]];
        grid.test_count +=
            list_tests(cohort, rules, &grid.enrolments[i], each, grid.tests + grid.test_count);
    }
    crowd->sampled = count * grid.test_count > most;
    grid.enrolment_count = crowd->sampled ? most / grid.test_count : count;
    return grid.enrolment_count < min_size(count, SMALLEST_SAMPLE)
               ? VL_OK
               : fill_grid(pool, cohort, &grid, crowd);
}

vl_status design_lineup(struct pool *pool, const struct cohort *cohort,
                        const struct trial_rules *rules, size_t most, uint64_t seed,
                        struct design *lineup, struct design *crowd)
{
    const struct labels *speaker = &cohort->speaker;
    struct grid grid;
    TRY(new_grid(pool, cohort, &grid));
    for (uint32_t s = 0; s < speaker->count; s++) {
        struct enrolment enrolment = {members_of(speaker, s), size_of(speaker, s) / 2, s};
        if (enrolment.count == 0)
            continue;
        grid.enrolments[grid.enrolment_count++] = enrolment;
        grid.test_count +=
            list_tests(cohort, rules, &enrolment, SIZE_MAX, grid.tests + grid.test_count);
    }
    *crowd = (struct design){0};
    *lineup = (struct design){.sampled = grid.test_count * grid.enrolment_count > most};
    if (!lineup->sampled)
        return fill_grid(pool, cohort, &grid, lineup);

    TRY(design_crowd(pool, cohort, rules, &grid, most / 2, random_bits(seed, 0), crowd));
    shuffle(grid.tests, grid.test_count, random_bits(seed, 1));
    grid.test_count = most / 2 / max_size(grid.enrolment_count, 1);
    return grid.test_count < SMALLEST_SAMPLE ? VL_OK : fill_grid(pool, cohort, &grid, lineup);
}
