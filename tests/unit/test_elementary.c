/* Against the C library in long double. */
#include "base/elementary.h"
#include "base/random.h"
#include "tests/unit/unit.h"

#include <float.h>

enum { DRAWS = 20000 };

TEST(exp_and_log_are_within_a_few_ulp)
{
    for (int i = 0; i < DRAWS; i++) {
        double x = (random_unit(1, i) - 0.5) * (i % 2 ? 1400 : 2), y = (double)expl(x);
        assert_near(fixed_exp(x), y, 2 * DBL_EPSILON * y);
        double log_y = (double)logl(y);
        assert_near(fixed_log(y), log_y, 2 * DBL_EPSILON * fabs(log_y));
    }
    assert_true(fixed_exp(-800) == 0 && isinf(fixed_exp(800)) && isnan(fixed_exp(NAN)));
    assert_true(fixed_log(0) == -INFINITY && isnan(fixed_log(-1)) && fixed_log(1) == 0);
}

TEST(sine_and_cosine_hold_in_every_quadrant)
{
    const long double pi = acosl(-1);
    for (int i = 0; i < DRAWS; i++) {
        double x = (random_unit(2, i) - 0.5) * 20;
        assert_near(fixed_sinpi(x), (double)sinl(pi * x), 2 * DBL_EPSILON);
        assert_near(fixed_cospi(x), (double)cosl(pi * x), 2 * DBL_EPSILON);
    }
    assert_true(fixed_sinpi(7) == 0 && fixed_cospi(-3) == -1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exp_and_log_are_within_a_few_ulp),
        cmocka_unit_test(sine_and_cosine_hold_in_every_quadrant),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
