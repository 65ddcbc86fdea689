/* Replicates, tests and the measures of single speakers. */
#include "tests/unit/unit.h"

#include "base/random.h"
#include "metrics/classification.h"
#include "metrics/det.h"
#include "metrics/gaps.h"
#include "metrics/identification.h"
#include "metrics/resample.h"
#include "metrics/statistics.h"
#include "tests/unit/oracle.h"

enum { SPEAKERS = 20, TRIALS = 4000 };

static struct pool pool;
static struct trial items[TRIALS], copies[TRIALS];
static const uint32_t HALF_OF[SPEAKERS] = {[SPEAKERS / 2] = 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
static const struct grouping HALVES = {SPEAKERS, 2, HALF_OF};

static struct bootstrap bootstrap_of(size_t speakers, const struct grouping *strata, int threads)
{
    struct bootstrap bootstrap;
    assert_ok(draw_bootstrap(&pool, speakers, strata, DEFAULT_REPLICATES, 7, threads, &bootstrap));
    return bootstrap;
}

/* Scores in `steps` to a unit. The first half of the speakers is recognised `better`. */
static struct trials random_trials(double better, double steps)
{
    for (uint32_t i = 0; i < TRIALS; i++) {
        uint32_t a = i % SPEAKERS, b = i < TRIALS / 4 ? a : (uint32_t)random_below(1, i, SPEAKERS);
        double lift = 0.3 + 0.2 * random_unit(2, a) + (HALF_OF[a] ? 0 : better);
        double score = random_unit(3, i) + (a == b ? lift : 0);
        items[i] = (struct trial){rint(score * steps), (float)(1 + i % 3), a, b, a == b};
    }
    return sort_trials(items, TRIALS);
}

/* The trials as a replicate weighs them. */
static struct trials reweighted(const struct bootstrap *bootstrap, size_t replicate)
{
    const float *weights = bootstrap->weights + replicate * SPEAKERS;
    size_t count = 0;
    for (size_t i = 0; i < TRIALS; i++) {
        copies[count] = items[i];
        copies[count].weight *=
            weights[items[i].enrol] * (items[i].target ? 1 : weights[items[i].test]);
        count += copies[count].weight > 0;
    }
    return sort_trials(copies, count);
}

TEST(a_replicate_equals_a_pass_over_reweighted_trials)
{
    struct bootstrap one = bootstrap_of(SPEAKERS, &HALVES, 1),
                     three = bootstrap_of(SPEAKERS, &HALVES, 3);
    for (int steps = 1; steps <= 10000; steps *= 100) {
        struct trials trials = random_trials(0, steps);
        struct estimate eer, threaded;
        assert_ok(estimate_eer(&pool, &one, &trials, EER_INTERPOLATED, &eer));
        assert_ok(estimate_eer(&pool, &three, &trials, EER_INTERPOLATED, &threaded));
        assert_memory_equal(eer.replicates, threaded.replicates, eer.count * sizeof(double));
        assert_int_equal(eer.speakers, SPEAKERS);
        for (size_t r = 0; r < 50; r++) {
            struct trials drawn = reweighted(&one, r);
            double expected;
            assert_ok(equal_error_rate(&drawn, EER_INTERPOLATED, &expected));
            assert_near(eer.replicates[r], expected, 1e-7);
        }
    }
}

TEST(det_bands_match_a_full_bootstrap)
{
    struct bootstrap bootstrap = bootstrap_of(SPEAKERS, NULL, 1), none = bootstrap;
    struct trials trials = random_trials(0, 10000);
    struct det_point curve[DET_POINTS], drawn_curve[DET_POINTS];
    double replicates[200];
    none.replicates = 0;
    assert_ok(det_curve(&bootstrap, &trials, curve));
    for (size_t r = 0; r < COUNT_OF(replicates); r++) {
        struct trials drawn = reweighted(&bootstrap, r);
        assert_ok(det_curve(&none, &drawn, drawn_curve));
        replicates[r] = drawn_curve[16].fnr;
    }
    struct interval full = interval_of(&(struct estimate){
        curve[16].fnr, RANGE_RATE, SPEAKERS, COUNT_OF(replicates), replicates, trials.targets, 0});
    assert_near((curve[16].high - curve[16].low) / (full.high - full.low), 1, 0.15);
}

TEST(students_t_agrees_with_scipy)
{
    json_t *cases = oracle_cases("student");
    for (size_t i = 0; i < json_array_size(cases); i++) {
        int degrees;
        double critical;
        assert_int_equal(json_unpack(json_array_get(cases, i), "[if]", &degrees, &critical), 0);
        assert_near(student_critical(0.05, (size_t)degrees), critical, 1e-9);
    }
    json_decref(cases);
}

TEST(the_highest_values_come_to_the_front)
{
    for (size_t wanted = 1; wanted <= 40; wanted++) {
        double values[40];
        for (size_t i = 0; i < COUNT_OF(values); i++)
            values[i] = (double)random_below(wanted, i, 12); /* with ties */
        double mean = mean_of(values, 40);
        gather_highest(values, 40, wanted);
        assert_near(mean_of(values, 40), mean, 0);
        for (size_t i = 0; i < wanted; i++)
            for (size_t j = wanted; j < 40; j++)
                assert_true(values[i] >= values[j]);
    }
}

TEST(holm)
{
    double p[] = {0.04, NAN, 0.01, 0.03, 0.5};
    assert_ok(correct_p_values(p, 5));
    assert_near(p[2], 0.04, 1e-15);
    assert_near(p[3], 0.09, 1e-15);
    assert_near(p[0], 0.09, 1e-15);
    assert_near(p[4], 0.5, 1e-15);
    assert_true(isnan(p[1]));
}

static struct gap gap_with(double better)
{
    struct trials trials = random_trials(better, 10000);
    struct split split;
    double contributions[SPEAKERS], eers[2];
    struct gap gaps[2];
    assert_ok(split_trials(&pool, &trials, &HALVES, BOTH_SPEAKERS, &split));
    assert_ok(eer_contributions(&split, contributions));
    assert_ok(test_gaps(&HALVES, contributions, 1, 0, gaps));
    for (size_t g = 0; g < 2; g++)
        assert_ok(equal_error_rate(&split.groups[g], EER_INTERPOLATED, &eers[g]));
    assert_near(gaps[0].value, eers[0] - eers[1], 1e-9);
    assert_int_equal(split.pooled.count, split.groups[0].count + split.groups[1].count);
    return gaps[0];
}

TEST(a_planted_gap_is_found_and_no_other)
{
    assert_true(gap_with(0.3).p < 0.01);
    assert_true(gap_with(0).p > 0.1);
}

TEST(a_contribution_comes_from_the_eer_without_that_speaker)
{
    struct trials trials = random_trials(0, 100);
    const uint32_t together[SPEAKERS] = {0};
    struct grouping everyone = {SPEAKERS, 1, together};
    struct split split;
    double contributions[SPEAKERS], without[2];
    assert_ok(split_trials(&pool, &trials, &everyone, BOTH_SPEAKERS, &split));
    assert_ok(eer_contributions(&split, contributions));
    for (size_t gone = 0; gone < 2; gone++) {
        float weights[SPEAKERS];
        for (size_t s = 0; s < SPEAKERS; s++)
            weights[s] = s != gone;
        struct trials rest = reweighted(&(struct bootstrap){.weights = weights}, 0);
        assert_ok(equal_error_rate(&rest, EER_INTERPOLATED, &without[gone]));
    }
    assert_near(contributions[0] - contributions[1], (SPEAKERS - 1) * (without[1] - without[0]),
                1e-9);
}

/* Of the 252 ways to halve ten speakers, two are as uneven as this. */
TEST(the_permutation_test_is_exact)
{
    struct grouping grouping = {10, 2, HALF_OF + 5};
    const double parts[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10},
                 wholes[] = {2, 2, 2, 2, 2, 2, 2, 2, 2, 2};
    double contributions[10];
    struct gap gaps[2];
    assert_ok(ratio_contributions(&grouping, parts, wholes, contributions));
    assert_ok(test_gaps(&grouping, contributions, 1, 0, gaps));
    assert_near(gaps[1].value, 2.5, 1e-12);
    assert_near(gaps[1].p, 2.0 / 252, 0.005);
    contributions[0] = NAN; /* four speakers get no verdict */
    assert_ok(test_gaps(&grouping, contributions, 1, 0, gaps));
    assert_true(isnan(gaps[0].p) && isnan(gaps[1].p));
}

TEST(ranks_and_linkability_by_hand)
{
    /* Speaker 0 comes first and then second; speaker 1 ties with both others. */
    struct lineup lineup = {3, 3, (double[]){.9, .1, .2, .5, .6, .2, .4, .4, .4},
                            (uint32_t[]){0, 0, 1}};
    struct ranks ranks;
    assert_ok(measure_ranks(&pool, &lineup, &ranks));
    assert_near(ranks.rank1, (1 + 1.0 / 3) / 3, 1e-12);
    assert_near(ranks.speakers[0].mean_rank, 1.5, 1e-12);
    assert_near(ranks.speakers[1].mean_rank, 2, 1e-12);
    assert_near(ranks.speakers[1].enrolled_score, .35, 1e-12);
    assert_near(ranks.max_disclosure, log2(4.0 / 3), 1e-12);
    assert_true(isnan(ranks.speakers[2].mean_rank));
    struct populations linked = linkability(&lineup);
    assert_int_equal(linked.count, 2); /* of 2 and of 3 */
    assert_near(linked.points[0].value, (1 + 0.5 + 0) / 3, 1e-12);
    assert_near(linked.points[1].value, 1.0 / 3, 1e-12);

    /* Two tests among four speakers share a rank a quarter of the time: 2 bits, and else 1. */
    lineup = (struct lineup){2, 4, (double[8]){0}, (uint32_t[2]){0}};
    assert_ok(measure_ranks(&pool, &lineup, &ranks));
    assert_near(ranks.disclosure_floor, 1.25, 1e-12);
}

TEST(singling_out_runs_from_chance_to_certainty)
{
    enum { PEOPLE = 100, TESTS = 10 * PEOPLE };
    static double scores[TESTS][PEOPLE];
    static uint32_t truth[TESTS];
    for (int lift = 0; lift <= 10; lift += 10) {
        for (size_t t = 0; t < TESTS; t++) {
            truth[t] = t % PEOPLE;
            for (size_t s = 0; s < PEOPLE; s++)
                scores[t][s] = random_unit(t, s) + (s == truth[t] ? lift : 0);
        }
        struct singling found;
        assert_ok(singling_out(&pool, &(struct lineup){TESTS, PEOPLE, scores[0], truth}, PEOPLE, 1,
                               &found));
        struct population_point fifty = found.populations.points[4];
        assert_int_equal(fifty.speakers, 50);
        assert_near(fifty.value, lift ? 1 : 0.35, lift ? 0 : 0.03);
        assert_near(fifty.chance, pow(0.98, 49), 1e-12);
    }
}

TEST(classification_agrees_with_scikit_learn)
{
    json_t *cases = oracle_cases("classes"), *expected = json_array_get(cases, 0);
    struct bootstrap bootstrap = bootstrap_of(14, NULL, 1);
    struct prediction predictions[90];
    struct classification found;
    for (uint32_t i = 0; i < 90; i++)
        predictions[i] = (struct prediction){i % 14, i % 14 % 3,
                                             (uint32_t)oracle_item(expected, "predicted", i)};
    assert_ok(measure_classification(&pool, &bootstrap, predictions, 90, 4, 0, &found));
    assert_near(found.war.value, oracle_number(expected, "war"), 1e-12);
    assert_near(found.uar.value, oracle_number(expected, "uar"), 1e-12);
    assert_near(found.information, oracle_number(expected, "information"), 1e-12);
    for (size_t c = 0; c < 4; c++)
        assert_near(found.classes[c].precision, oracle_item(expected, "precision", c), 1e-12);
    assert_true(found.information_p < 0.01);
    json_decref(cases);

    /* Collapse onto one class: a perfect recall that leaks nothing. */
    for (size_t i = 0; i < 90; i++)
        predictions[i].predicted = 0;
    assert_ok(measure_classification(&pool, &bootstrap, predictions, 90, 4, 0, &found));
    assert_near(found.classes[0].recall.value, 1, 0);
    assert_near(found.classes[0].excess.value, 0, 0);
    assert_near(found.chance, found.war.value, 1e-12);
    assert_near(found.information_p, 1, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_replicate_equals_a_pass_over_reweighted_trials),
        cmocka_unit_test(det_bands_match_a_full_bootstrap),
        cmocka_unit_test(students_t_agrees_with_scipy),
        cmocka_unit_test(the_highest_values_come_to_the_front),
        cmocka_unit_test(holm),
        cmocka_unit_test(a_planted_gap_is_found_and_no_other),
        cmocka_unit_test(a_contribution_comes_from_the_eer_without_that_speaker),
        cmocka_unit_test(the_permutation_test_is_exact),
        cmocka_unit_test(ranks_and_linkability_by_hand),
        cmocka_unit_test(singling_out_runs_from_chance_to_certainty),
        cmocka_unit_test(classification_agrees_with_scikit_learn),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    pool_free(&pool);
    return failed;
}
