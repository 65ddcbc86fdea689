/* The score metrics, against published vectors and other toolkits (tests/reference/metrics.py). */
#include "tests/unit/unit.h"

#include "base/random.h"
#include "metrics/calibration.h"
#include "metrics/det.h"
#include "metrics/fairness.h"
#include "metrics/overlap.h"
#include "metrics/statistics.h"
#include "tests/unit/oracle.h"

static struct trial items[20000];

static struct trials trials_of(const double *targets, size_t target_count, const double *nontargets,
                               size_t nontarget_count)
{
    for (size_t i = 0; i < target_count; i++)
        items[i] = (struct trial){.score = targets[i], .weight = 1, .target = true};
    for (size_t i = 0; i < nontarget_count; i++)
        items[target_count + i] = (struct trial){.score = nontargets[i], .weight = 1};
    return sort_trials(items, target_count + nontarget_count);
}

#define SCORES(...) (double[]){__VA_ARGS__}, COUNT_OF(((double[]){__VA_ARGS__}))

static double eer_of(const struct trials *trials, enum eer_variant variant)
{
    double eer;
    assert_ok(equal_error_rate(trials, variant, &eer));
    return eer;
}

static struct disclosure disclosure_of(const struct trials *trials, enum ties ties)
{
    struct disclosure disclosure;
    assert_ok(measure_disclosure(trials, ties, &disclosure));
    return disclosure;
}

static double min_dcf(const struct trials *trials, struct costs costs)
{
    return detection_cost(costs, min_cost_point(trials, costs));
}

/* Four EERs, minDCF, Cllr, min Cllr with pooled and split ties, D_ECE, and both worst cases. */
static void check_vector(struct trials trials, const double expected[11])
{
    struct disclosure pooled = disclosure_of(&trials, TIES_POOLED);
    struct disclosure split = disclosure_of(&trials, TIES_NONTARGETS_FIRST);
    double found[] = {eer_of(&trials, EER_INTERPOLATED),
                      eer_of(&trials, EER_SPEECHBRAIN),
                      eer_of(&trials, EER_BT4VT),
                      eer_of(&trials, EER_ROCCH),
                      min_dcf(&trials, DEFAULT_COSTS),
                      cllr(&trials),
                      pooled.min_cllr,
                      split.min_cllr,
                      pooled.d_ece,
                      pooled.worst,
                      split.worst};
    for (size_t i = 0; i < COUNT_OF(found); i++)
        if (!(fabs(found[i] - expected[i]) <= 1e-6))
            fail_msg("figure %zu is %.7f, expected %.7f", i, found[i], expected[i]);
}

TEST(small_vectors)
{
    check_vector(trials_of(SCORES(.9, .8, .6, .35), SCORES(.7, .5, .4, .3, .2)),
                 (double[]){.25, .225, .25, .230769, .025, .973340, .535394, .535394, .334360,
                            .574031, .574031});
    check_vector(trials_of(SCORES(.1, .2, .3), SCORES(.7, .8, .9)),
                 (double[]){1, 1, 1, .5, .05, 1.277346, 1, 1, 0, 0, 0});
    check_vector(trials_of(SCORES(.5, .5, .5, .5), SCORES(.5, .5, .5, .5)),
                 (double[]){.5, .5, 1, .5, .05, 1.044622, 1, 0, 0, 0, .698970});
}

TEST(two_ramps)
{
    double targets[100], nontargets[200];
    for (int i = 0; i < 200; i++) {
        targets[i % 100] = (i % 100 + 30.25) / 100;
        nontargets[i] = i / 200.0;
    }
    struct trials trials = trials_of(targets, 100, nontargets, 200);
    check_vector(trials, (double[]){.35, .35, .35, .3475, .035, .983221, .696887, .696887, .218618,
                                    1.792392, 1.792392});
    assert_near(measure_d_sys(&trials).trapezoid, .217771, 1e-6);
    assert_near(measure_d_sys(&trials).sum, .282771, 1e-6);
    assert_int_equal(disclosure_of(&trials, TIES_POOLED).tag, 'B');
}

/* The scores of bob.measure's "nonsep" test (Idiap Research Institute, BSD licence), as counts of
 * each tenth. It publishes the ROCCH-EER, the Cllr and the min Cllr with split ties. */
TEST(bob_measure)
{
    static const char TARGETS_FROM_49[] = "1211015553244232123111";
    static const char NONTARGETS_FROM_43[] = "1314254883152021";
    size_t count = 0;
    for (int target = 0; target < 2; target++) {
        const char *counts = target ? TARGETS_FROM_49 : NONTARGETS_FROM_43;
        for (int i = 0; counts[i]; i++)
            for (int n = 0; n < counts[i] - '0'; n++)
                items[count++] = (struct trial){((target ? 49 : 43) + i) / 10.0, 1, 0, 0, target};
    }
    struct trials trials = sort_trials(items, count);
    check_vector(trials, (double[]){.116667, .11, .12, .116364, .024, 3.618335, .403062, .337364,
                                    .422885, 1.431364, 1.477121});
    assert_near(measure_d_sys(&trials).trapezoid, .539032, 1e-6);
    assert_near(measure_d_sys(&trials).sum, .629032, 1e-6);
}

/* From VoicePrivacy's own functions, which add up to 1e-6 to each likelihood ratio. */
static void check_voiceprivacy(struct trials trials, const double expected[5])
{
    struct disclosure found = disclosure_of(&trials, TIES_POOLED);
    assert_near(cllr(&trials), expected[0], 1e-6);
    assert_near(found.min_cllr, expected[1], 1e-5);
    assert_near(found.eer_rocch, expected[2], 1e-6);
    assert_near(found.d_ece, expected[3], 1e-5);
    assert_near(found.worst, expected[4], 1e-5);
}

TEST(voiceprivacy_vectors)
{
    struct trials trials = trials_of(SCORES(.9, .8, .6, .3), SCORES(.7, .4, .2, .1, 0));
    assert_near(eer_of(&trials, EER_SPEECHBRAIN), .225, 1e-12);
    assert_near(eer_of(&trials, EER_KALDI), .25, 0); /* by hand: .3 is below .7, .6 above .4 */
    check_voiceprivacy(trials, (double[]){.920729, .445984, .222222, .399419, .574032});
    check_voiceprivacy(trials_of(SCORES(.2, .4, .6), SCORES(.3, .5)),
                       (double[]){1.031837, .809126, .4, .136385, .176091});
    trials = trials_of(SCORES(.5, .5), SCORES(.5, .5, .5));
    assert_near(eer_of(&trials, EER_SPEECHBRAIN), .5, 0);
}

static struct trials oracle_trials(const json_t *set, bool weighted)
{
    size_t count = json_array_size(json_object_get(set, "scores"));
    for (uint32_t i = 0; i < count; i++)
        items[i] = (struct trial){oracle_item(set, "scores", i),
                                  weighted ? (float)oracle_item(set, "weights", i) : 1, i % 3, 0,
                                  i < oracle_number(set, "targets")};
    return sort_trials(items, count);
}

static void check_subgroup_bias(const json_t *set, const struct trials *trials)
{
    struct pool pool = {0};
    struct grouping grouping = {3, 3, (uint32_t[]){0, 1, 2}};
    struct split split;
    struct bias bias;
    assert_ok(split_trials(&pool, trials, &grouping, ENROLLED_SPEAKER, &split));
    assert_ok(measure_bias(&pool, &(struct bootstrap){.speakers = 3, .weights = (float[3]){0}},
                           &split, (struct bias_settings){DEFAULT_COSTS, .nearest = true}, &bias));
    for (size_t g = 0; g < 3; g++)
        assert_near(bias.groups[g].subgroup_bias.value, oracle_item(set, "subgroup_bias", g),
                    1e-12);
    pool_free(&pool);
}

TEST(agrees_with_other_toolkits)
{
    json_t *sets = oracle_cases("scores");
    for (size_t i = 0; i < json_array_size(sets); i++) {
        const json_t *set = json_array_get(sets, i);
        struct trials trials = oracle_trials(set, true);
        assert_near(eer_of(&trials, EER_INTERPOLATED), oracle_number(set, "weighted_eer"), 1e-12);
        trials = oracle_trials(set, false);
        for (enum eer_variant variant = 0; variant < EER_VARIANTS; variant++)
            if (variant != EER_KALDI) /* speechbrain's rates are float32 */
                assert_near(eer_of(&trials, variant),
                            oracle_number(set, eer_variant_names[variant]), 1e-7);
        assert_near(min_dcf(&trials, DEFAULT_COSTS), oracle_number(set, "min_dcf"), 1e-12);
        assert_near(min_dcf(&trials, (struct costs){0.01, 1, 1}),
                    oracle_number(set, "min_dcf_speechbrain"), 1e-7);
        assert_near(cllr(&trials), oracle_number(set, "cllr"), 1e-12);
        assert_near(disclosure_of(&trials, TIES_POOLED).min_cllr, oracle_number(set, "min_cllr"),
                    1e-12);
        if (json_array_size(json_object_get(set, "subgroup_bias")) > 0)
            check_subgroup_bias(set, &trials);
    }
    json_decref(sets);
}

TEST(a_weight_counts_as_repeats_do)
{
    struct trial weighted[] = {
        {.9, 2, 0, 0, true}, {.3, 1, 0, 0, true}, {.5, 1, 0, 0, false}, {.1, 3, 0, 0, false}};
    struct trials a = sort_trials(weighted, 4),
                  b = trials_of(SCORES(.9, .9, .3), SCORES(.5, .1, .1, .1));
    assert_near(cllr(&a), cllr(&b), 1e-15);
    assert_near(min_dcf(&a, BALANCED_COSTS), min_dcf(&b, BALANCED_COSTS), 1e-15);
    assert_near(disclosure_of(&a, TIES_POOLED).min_cllr, disclosure_of(&b, TIES_POOLED).min_cllr,
                1e-15);
}

TEST(sorts_scores_of_any_size)
{
    double before = 0, after = 0;
    for (uint32_t i = 0; i < COUNT_OF(items); i++) {
        int exponent = i % 3 ? 0 : (int)random_below(2, i, 2090) - 1070;
        items[i] = (struct trial){ldexp(rint(random_unit(1, i) * 999 - 500) / 512, exponent), 1, i,
                                  0, false};
        before += i;
    }
    sort_trials(items, COUNT_OF(items));
    for (size_t i = 0; i < COUNT_OF(items); i++) {
        assert_true(i == 0 || items[i - 1].score <= items[i].score);
        after += items[i].enrol;
    }
    assert_near(after, before, 0);
}

/* Two unit normals 2 apart: the DET curve is a straight line, and dense scores test Cllr's sum. */
TEST(normal_scores)
{
    double cost = 0;
    for (size_t i = 0; i < 4000; i++) {
        double z = probit(((double)(i % 2000) + 0.5) / 2000);
        bool target = i < 2000;
        items[i] = (struct trial){z + 2 * target, 1, 0, 0, target};
        cost += log2(1 + exp(target ? -z - 2 : z)) / 4000;
    }
    struct trials trials = sort_trials(items, 4000);
    assert_near(cllr(&trials), cost, 1e-12);
    struct det_point curve[DET_POINTS];
    assert_ok(
        det_curve(&(struct bootstrap){.speakers = 1, .weights = (float[1]){0}}, &trials, curve));
    assert_near(curve[0].fpr, 0.001, 1e-12);
    for (size_t k = 4; k < DET_POINTS; k++)
        assert_near(curve[k].fnr, erfc((2 + probit(curve[k].fpr)) / sqrt(2)) / 2, 0.005);
}

TEST(d_sys_floor_is_what_noise_gives)
{
    double sum = 0, floor = 0;
    for (uint64_t seed = 0; seed < 20; seed++) {
        for (size_t i = 0; i < 5500; i++)
            items[i] = (struct trial){random_unit(seed, i), 1, 0, 0, i < 500};
        struct trials trials = sort_trials(items, 5500);
        sum += measure_d_sys(&trials).sum / 20;
        floor += measure_d_sys(&trials).floor / 20;
    }
    assert_near(floor, sum, 0.01);
}

TEST(disparity)
{
    struct group_bias groups[] = {{.fpr = .1, .fnr = .4},
                                  {.fpr = NAN, .fnr = NAN},
                                  {.fpr = .2, .fnr = .4},
                                  {.fpr = .3, .fnr = .1}};
    assert_near(measure_disparity(groups, 4).discrepancy, .75, 1e-12);
    assert_near(measure_disparity(groups, 4).garbe, 1.0 / 3, 1e-12);
    assert_near(measure_disparity(groups, 4).inequity, sqrt(12), 1e-12);
    assert_true(isnan(measure_disparity(groups, 2).garbe));
}

/* By hand: with Laplace's four, the blocks hold 1 target in 6 and 3 in 4, at prior odds of 1/2. */
TEST(voice_similarity_matrix)
{
    struct trial pairs[] = {{.9, 1, 0, 0, true},  {.8, 1, 1, 1, true},  {.1, 1, 0, 1, false},
                            {.2, 1, 0, 1, false}, {.3, 1, 1, 0, false}, {.4, 1, 1, 0, false}};
    struct trials trials = sort_trials(pairs, 6);
    double dominance;
    assert_ok(similarity_dominance(&trials, 100000, &dominance));
    assert_near(dominance, 6.0 / 7 - 2.0 / 7, 1e-12);
    assert_near(deidentification(.8, .2), .75, 1e-12);
    assert_near(distinctiveness_gain(.8, .08), -10, 1e-12);
}

TEST(public_function)
{
    const double targets[] = {.9, .8, .6, .35}, nontargets[] = {.7, .5, .4, .3, .2};
    const double expected[] = {.25, .230769, .025, .973340, .535394};
    double value;
    for (vl_metric metric = VL_EER; metric <= VL_MIN_CLLR; metric++) {
        assert_ok(vl_measure(metric, targets, 4, nontargets, 5, &value));
        assert_near(value, expected[metric], 1e-6);
    }
    assert_fails(vl_measure(VL_EER, targets, 0, nontargets, 5, &value), VL_ERROR_ARGUMENT,
                 "no target");
    assert_fails(vl_measure(VL_EER, targets, 4, SCORES(0, NAN), &value), VL_ERROR_ARGUMENT,
                 "score 1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_vectors),
        cmocka_unit_test(two_ramps),
        cmocka_unit_test(bob_measure),
        cmocka_unit_test(voiceprivacy_vectors),
        cmocka_unit_test(agrees_with_other_toolkits),
        cmocka_unit_test(a_weight_counts_as_repeats_do),
        cmocka_unit_test(sorts_scores_of_any_size),
        cmocka_unit_test(normal_scores),
        cmocka_unit_test(d_sys_floor_is_what_noise_gives),
        cmocka_unit_test(disparity),
        cmocka_unit_test(voice_similarity_matrix),
        cmocka_unit_test(public_function),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
