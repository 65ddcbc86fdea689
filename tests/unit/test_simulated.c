/* How often the verdicts are wrong: a small form of bench/simulate.c. */
#include "tests/unit/unit.h"

#include "results/verdict.h"
#include "tests/unit/simulated.h"

static size_t count_verdicts(enum verdict verdict, size_t audits, struct experiment experiment)
{
    size_t count = 0;
    experiment.replicates = 100;
    for (size_t audit = 0; audit < audits; audit++) {
        struct interval found = simulate_headline(&experiment, audit);
        count += verdict_of_eer(found.low, found.high) == verdict;
    }
    return count;
}

/* Half of the speakers are hidden, and two attackers of three hear nothing. */
TEST(a_true_35_percent_is_not_called_private)
{
    struct experiment leaky = {
        .first = population_with(0.35, 0.5, 1000), .utterances = 8, .attackers = 3, .blind = 2};
    assert_near(leaky.first.eer, 0.35, 0.015);
    for (leaky.sizes[0] = 4; leaky.sizes[0] <= 16; leaky.sizes[0] += leaky.sizes[0] / 2)
        assert_in_range(count_verdicts(VERDICT_NOT_RECOGNISED, 100, leaky), 0, 1);
    leaky.sizes[0] = 100;
    leaky.utterances = 3;
    assert_int_equal(count_verdicts(VERDICT_RECOGNISED, 5, leaky), 5);
}

TEST(a_true_50_percent_is_called_private_with_100_speakers)
{
    struct experiment hidden = {.first = HIDDEN, .sizes = {100}, .utterances = 3, .attackers = 6};
    assert_in_range(count_verdicts(VERDICT_NOT_RECOGNISED, 30, hidden), 27, 30);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_true_35_percent_is_not_called_private),
        cmocka_unit_test(a_true_50_percent_is_called_private_with_100_speakers),
    };
    start_simulating();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
