/* What tests/cli/test_eval.sh cannot see: the exact scores and the ids of a list. */
#include "tests/unit/unit.h"

#include "audit/trials/trials.h"
#include "base/random.h"

#include <stdio.h>
#include <stdlib.h>

TEST(scores_are_rounded_as_strtod_rounds_them)
{
    static double expected[20000];
    FILE *file = fopen("scores", "w");
    assert_non_null(file);
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        char text[64];
        double score = (random_unit(1, i) - 0.5) * pow(10, (double)(i % 7));
        if (i % 10 == 0) /* odd numbers past 2^53 lie halfway between two doubles */
            snprintf(text, sizeof text, "%llu", (1ULL << 53) + i / 10);
        else
            snprintf(text, sizeof text, i % 11 ? "%.*f" : "%.*e", (int)random_below(2, i, 21),
                     score);
        expected[i] = strtod(text, NULL);
        fprintf(file, "%s target\n", text);
    }
    assert_int_equal(fclose(file), 0);

    struct trial_list list;
    assert_ok(score_list_read("scores", NULL, false, &list));
    assert_int_equal(list.count, COUNT_OF(expected));
    for (size_t i = 0; i < list.count; i++)
        assert_near(list.trials[i].score, expected[i], 0);
    trial_list_free(&list);
}

TEST(ids_and_lines_are_kept_in_order)
{
    FILE *file = fopen("trials", "w");
    assert_non_null(file);
    for (int i = 0; i < 3000; i++) /* the last thousand are repeats */
        fprintf(file, "%d id%d/a.wav id%d/b.wav\n\n", i % 2, i % 2000, i % 10);
    assert_int_equal(fclose(file), 0);

    struct trial_list list;
    assert_ok(trial_list_read("trials", &list));
    assert_int_equal(list.count, 2000);
    assert_int_equal(list.repeats, 1000);
    assert_int_equal(list.ids.count, 2010);
    assert_string_equal(list.ids.items[list.trials[1999].enrol], "id1999/a.wav");
    assert_string_equal(list.ids.items[list.trials[1999].test], "id9/b.wav");
    assert_true(list.trials[1999].target);
    assert_int_equal(list.lines[1999], 3999);
    trial_list_free(&list);
}

/* More than a batch, with repeats in the key and scores that it lacks. */
TEST(scores_in_another_order_find_their_trials)
{
    enum { COUNT = 530000, SURPLUS = 9001, STRIDE = 7919, IDS = 1000 };
    FILE *key = fopen("key", "w"), *scores = fopen("scores", "w");
    assert_true(key && scores);
    fputs("1 e0 t0\n", key);
    for (size_t i = 0; i < COUNT + SURPLUS; i++) {
        size_t other = i * STRIDE % (COUNT + SURPLUS);
        fprintf(scores, "e%zu t%zu %zu.5\n", other % IDS, other / IDS, other);
        if (i < COUNT)
            fprintf(key, "%d e%zu t%zu\n", i % 3 == 0, i % IDS, i / IDS);
    }
    assert_int_equal(fclose(key) | fclose(scores), 0);

    struct trial_list list;
    assert_ok(score_list_read("scores", "key", true, &list));
    assert_int_equal(list.count, COUNT);
    assert_int_equal(list.surplus, SURPLUS);
    for (size_t i = 0; i < COUNT; i++) {
        assert_near(list.trials[i].score, (double)i + 0.5, 0);
        assert_int_equal(strtoul(list.ids.items[list.trials[i].test] + 1, NULL, 10), i / IDS);
    }
    trial_list_free(&list);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scores_are_rounded_as_strtod_rounds_them),
        cmocka_unit_test(ids_and_lines_are_kept_in_order),
        cmocka_unit_test(scores_in_another_order_find_their_trials),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
