#include "tests/unit/unit.h"
#include "weights/difference.h"

TEST(errors_match_a_hand_calculation)
{
    struct difference difference;
    assert_ok(difference_measure((double[]){3, 4.5, 0}, (double[]){3, 4, -0.0}, 3, &difference));
    assert_near(difference.absolute, 0.5, 0);
    assert_near(difference.relative, 0.1, 1e-16);
    assert_int_equal(difference.median_ulp, 0);
    assert_int_equal(difference.max_ulp, 1 << 20); /* floats from 4 to 8 are 2^-21 apart */
}

TEST(steps_are_counted_across_zero)
{
    struct difference difference;
    const double values[] = {0x1p-149, 1 + 0x3p-23, -1 - 0x9p-23}, reference[] = {-0x1p-149, 1, -1};
    assert_ok(difference_measure(values, reference, 1, &difference));
    assert_int_equal(difference.max_ulp, 2);
    assert_ok(difference_measure(values, reference, 3, &difference));
    assert_int_equal(difference.median_ulp, 3);
    assert_int_equal(difference.max_ulp, 9);
}

TEST(a_nan_is_never_close)
{
    struct difference difference;
    assert_ok(difference_measure((double[]){1, 1}, (double[]){1, NAN}, 2, &difference));
    assert_true(isinf(difference.absolute) && isinf(difference.relative));
    assert_ok(difference_measure((double[]){0, NAN}, (double[]){0, NAN}, 2, &difference));
    assert_near(difference.relative, 0, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(errors_match_a_hand_calculation),
        cmocka_unit_test(steps_are_counted_across_zero),
        cmocka_unit_test(a_nan_is_never_close),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
