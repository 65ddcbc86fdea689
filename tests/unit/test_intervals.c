/* Intervals of rates, of differences and of the strongest attacker. bench/simulate.c checks how
 * often they cover. */
#include "tests/unit/unit.h"

#include "base/random.h"
#include "metrics/bootstrap.h"

enum { MOST = 40 };

static struct pool pool;

/* Of speakers who each have `whole` cases. */
static struct estimate ratio_of(size_t speakers, const double *parts, double whole,
                                enum range range)
{
    struct bootstrap bootstrap;
    struct estimate estimate;
    double wholes[MOST];
    for (size_t s = 0; s < speakers; s++)
        wholes[s] = whole;
    assert_ok(draw_bootstrap(&pool, speakers, NULL, DEFAULT_REPLICATES, 7, 1, &bootstrap));
    assert_ok(estimate_ratio(&pool, &bootstrap, parts, wholes, range, &estimate));
    return estimate;
}

static struct interval interval_of_five(const double *parts, double whole, enum range range)
{
    struct estimate estimate = ratio_of(5, parts, whole, range);
    return interval_of(&estimate);
}

/* 1 to 5 have a mean of 3 and a standard error of sqrt(1/2); t is 2.776 at 4 degrees. */
TEST(the_interval_of_a_mean_is_students)
{
    struct estimate mean = ratio_of(5, (double[]){100, 200, 300, 400, 500}, 1000, RANGE_CHANGE);
    assert_near(interval_of(&mean).high, 0.3 + 0.2776 * sqrt(0.5), 0.01);

    /* Paired, a shift of 1 that varies by 0.1 stands out, though the two intervals overlap. */
    struct estimate shifted = ratio_of(5, (double[]){210, 290, 400, 510, 590}, 1000, RANGE_CHANGE);
    assert_near(paired_difference(&shifted, &mean).interval.low, 0.1 - 0.02776 / sqrt(5), 0.001);
    assert_true(paired_difference(&shifted, &mean).p < 0.001);
}

TEST(four_speakers_get_no_interval)
{
    struct estimate a = ratio_of(4, (double[]){1, 2, 3, 9}, 10, RANGE_POSITIVE);
    struct estimate b = ratio_of(4, (double[]){0, 0, 0, 0}, 10, RANGE_RATE);
    assert_near(a.value, 0.375, 0);
    assert_true(isnan(interval_of(&a).high) && isnan(interval_of(&b).low));
    assert_true(isnan(interval_of_pick(&b, 1, 0).low));
    assert_true(isnan(paired_difference(&a, &b).interval.low));
    assert_true(isnan(paired_difference(&a, &b).p));
}

/* Wilson's bound on no hit in n cases is t^2 / (n + t^2). */
TEST(one_hit_proves_no_more_than_none)
{
    assert_near(interval_of_five((double[5]){0}, 1, RANGE_RATE).high, 0.6066, 1e-4);
    double none = interval_of_five((double[5]){0}, 45, RANGE_RATE).high;
    assert_true(interval_of_five((double[5]){1}, 45, RANGE_RATE).high >= none);
    assert_true(interval_of_five((double[5]){1}, 45, RANGE_POSITIVE).high >= none);
    assert_true(interval_of_five((double[]){44, 45, 45, 45, 45}, 45, RANGE_RATE).low <= 1 - none);
}

/* One event in a Poisson count is at most 5.57, at 95%. */
TEST(one_bad_speaker_does_not_send_the_bound_out_of_sight)
{
    struct interval wer = interval_of_five((double[5]){100}, 100, RANGE_POSITIVE);
    assert_true(wer.high > 5.57 * 0.2 && wer.high < 7 * 0.2);
}

/* 10 hits in 50 independent cases have a Wilson interval of 11.2 to 33.0%. */
TEST(speakers_who_happen_to_agree_are_not_certainty)
{
    const double twos[] = {2, 2, 2, 2, 2}, tens[] = {10, 10, 10, 10, 10};
    assert_near(interval_of_five(twos, 10, RANGE_RATE).low, 0.112, 0.005);
    assert_near(interval_of_five(twos, 10, RANGE_RATE).high, 0.330, 0.005);
    assert_true(interval_of_five(twos, 10, RANGE_POSITIVE).high > 0.330);
    assert_true(interval_of_five(tens, 10, RANGE_POSITIVE).low < 0.9);

    struct estimate all = ratio_of(5, tens, 10, RANGE_RATE);
    struct estimate none = ratio_of(5, (double[5]){0}, 10, RANGE_RATE);
    assert_near(paired_difference(&none, &none).interval.high, interval_of(&none).high, 1e-12);
    assert_near(paired_difference(&all, &none).interval.low, interval_of(&all).low, 1e-12);
    assert_near(paired_difference(&all, &none).interval.high, 1, 0);
    assert_true(paired_difference(&all, &none).p > 1e-4);
}

/* An attacker whose speakers' rates lie within `spread` of `rate`. */
static struct estimate attacker(size_t speakers, double rate, double spread, uint64_t seed)
{
    double parts[MOST];
    for (size_t s = 0; s < speakers; s += 2) {
        double offset = spread * random_unit(seed, s) * (random_bits(seed, s + 1) % 2 ? 1 : -1);
        parts[s] = 1e4 * (rate + offset);
        parts[s + 1] = 1e4 * (rate - offset);
    }
    return ratio_of(speakers, parts, 1e4, RANGE_RATE);
}

TEST(picking_widens_only_the_end_towards_chance)
{
    struct estimate eers[4];
    for (size_t i = 0; i < 4; i++)
        eers[i] = attacker(MOST, i == 2 ? 0.71 : 0.3, i == 2 ? 0.2 : 0.19, i);
    assert_int_equal(strongest_eer(eers, 4), 2); /* 71% is further from chance than 30% */
    struct interval picked = interval_of_pick(eers, 4, 2), own = interval_of(&eers[2]);
    assert_near(picked.high, own.high, 1e-12);
    assert_true(picked.low < own.low - 0.003);

    eers[0] = eers[1] = eers[3] = eers[2]; /* four copies are one attacker */
    assert_near(interval_of_pick(eers, 4, 2).low, own.low, 0.003);
    for (size_t i = 0; i < 4; i += 1 + (i == 1)) /* and clearly weaker ones cost nothing */
        eers[i] = attacker(MOST, 0.45, 0.2, i);
    assert_near(interval_of_pick(eers, 4, 2).low, own.low, 1e-12);
}

TEST(a_weaker_but_noisier_attacker_must_be_bounded_too)
{
    struct estimate eers[] = {attacker(10, 0.48, 0.01, 1), attacker(10, 0.51, 0.4, 2)};
    assert_true(interval_of(&eers[0]).low > 0.45 && interval_of(&eers[1]).high > 0.6);
    assert_near(interval_of_pick(eers, 2, 0).low, 1 - interval_of(&eers[1]).high, 1e-12);
}

/* If a third of all speakers are always recognised the EER is 40%. Eight speakers include none of
 * them 3.9% of the time, and ten 1.7%. */
TEST(few_speakers_cannot_show_that_none_is_exposed)
{
    struct estimate eight = attacker(8, 0.5, 0.01, 1), ten = attacker(10, 0.5, 0.01, 1);
    assert_true(interval_of_pick(&eight, 1, 0).low < 0.4);
    assert_true(interval_of_pick(&ten, 1, 0).low > 0.4);
}

TEST(a_rate_of_hits_gains_nothing_from_falling_below_chance)
{
    struct estimate uars[] = {attacker(MOST, 0.3, 0.3, 1), attacker(MOST, 0.6, 0.01, 2)};
    struct interval unlucky = interval_of(&uars[0]), good = interval_of(&uars[1]);
    assert_near(interval_of_highest(uars, 1, 0, 0.5).high, unlucky.high + 0.2, 1e-9);
    assert_near(interval_of_highest(uars, 2, 1, 0.5).high, good.high, 1e-12);
    assert_near(interval_of_highest(uars, 2, 1, 0.5).low, good.low, 1e-12); /* 30% is not 70% */
}

/* t / sqrt(n) is 0.4680 at 20 speakers, and half of that between 72 and 73. */
TEST(halving_a_margin_takes_about_four_times_the_speakers)
{
    struct interval wide = {.low = 0.3, .high = 0.55};
    assert_int_equal(speakers_needed(0.5, wide, 20, 0.4, 0.6), 80);
    assert_int_equal(speakers_needed(0.45, wide, 20, -INFINITY, 0.5), 80);
    assert_int_equal(speakers_needed(0.5, wide, 20, 0.2, 0.6), 20);
    assert_int_equal(speakers_needed(0.39, wide, 20, 0.4, 0.6), 0);
    assert_int_equal(speakers_needed(0.4001, wide, 20, 0.4, 0.6), 0);
    assert_int_equal(speakers_needed(0.5, (struct interval){NAN, NAN, 0}, 4, 0.4, 0.6), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_interval_of_a_mean_is_students),
        cmocka_unit_test(four_speakers_get_no_interval),
        cmocka_unit_test(one_hit_proves_no_more_than_none),
        cmocka_unit_test(one_bad_speaker_does_not_send_the_bound_out_of_sight),
        cmocka_unit_test(speakers_who_happen_to_agree_are_not_certainty),
        cmocka_unit_test(picking_widens_only_the_end_towards_chance),
        cmocka_unit_test(a_weaker_but_noisier_attacker_must_be_bounded_too),
        cmocka_unit_test(few_speakers_cannot_show_that_none_is_exposed),
        cmocka_unit_test(a_rate_of_hits_gains_nothing_from_falling_below_chance),
        cmocka_unit_test(halving_a_margin_takes_about_four_times_the_speakers),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    pool_free(&pool);
    return failed;
}
