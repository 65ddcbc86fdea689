#include "audit/attack/backend.h"
#include "base/random.h"
#include "tests/unit/unit.h"

enum { ROWS = 40, TRAINED = 24, CLASSES = 4, LONG = 75 };

/* The cosines between the rows that were not trained on. */
static void held_out_cosines(struct pool *pool, enum backend backend, const struct span *span,
                             struct vectors *cosines)
{
    uint32_t rows[TRAINED], classes[TRAINED];
    for (uint32_t i = 0; i < TRAINED; i++) {
        rows[i] = i;
        classes[i] = i % CLASSES;
    }
    struct vectors held = {vector_at(&span->vectors, TRAINED), ROWS - TRAINED,
                           span->vectors.columns};
    bool fitted;
    assert_ok(backend_apply(backend, span, &(struct training){rows, classes, TRAINED, CLASSES},
                            &held, &fitted));
    assert_true(fitted);
    normalise_rows(&held);
    assert_ok(gram_matrix(pool, &held, cosines));
}

TEST(working_in_the_span_changes_no_score)
{
    for (enum backend backend = BACKEND_WCCN; backend <= BACKEND_LDA; backend++) {
        struct pool pool = {0};
        struct span whole = {.dimensions = LONG}, reduced;
        assert_ok(vectors_new(&pool, ROWS, LONG, &whole.vectors));
        for (size_t i = 0; i < ROWS * LONG; i++) /* the last two rows repeat the first two */
            whole.vectors.values[i] = random_unit(1, i % ((ROWS - 2) * LONG)) - 0.3;
        assert_ok(span_of(&pool, &whole.vectors, &reduced));
        assert_int_equal(reduced.vectors.columns, ROWS);
        normalise_rows(&whole.vectors);

        struct vectors expected, actual;
        held_out_cosines(&pool, backend, &whole, &expected);
        held_out_cosines(&pool, backend, &reduced, &actual);
        for (size_t i = 0; i < expected.rows * expected.columns; i++)
            assert_near(actual.values[i], expected.values[i], 1e-9);
        pool_free(&pool);
    }
}

/* The scatter is diag(4, 0). Shrunk half-way to its mean of 2, it is diag(3, 1). */
TEST(whitening_matches_a_hand_calculation)
{
    struct span span = {{(double[]){1, 1, -1, 1, 1, -1, -1, -1}, 4, 2}, 2};
    struct training training = {(uint32_t[]){0, 1, 2, 3}, (uint32_t[]){0, 0, 1, 1}, 4, 2};
    struct vectors x = {(double[]){1, 1}, 1, 2};
    bool fitted;
    assert_ok(backend_apply(BACKEND_WCCN, &span, &training, &x, &fitted));
    assert_near(x.values[1] / x.values[0], sqrt(3), 1e-12);

    training.classes = training.rows;
    training.class_count = 4;
    assert_ok(backend_apply(BACKEND_WCCN, &span, &training, &x, &fitted));
    assert_false(fitted);
}

TEST(standardising_leaves_a_constant_column_at_zero)
{
    struct vectors x = {(double[]){1, 5, 2, 5, 6, 5}, 3, 2};
    assert_ok(standardise_columns(&x));
    assert_near(x.values[4], 3 / sqrt(14.0 / 3), 1e-12);
    assert_near(x.values[5], 0, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(working_in_the_span_changes_no_score),
        cmocka_unit_test(whitening_matches_a_hand_calculation),
        cmocka_unit_test(standardising_leaves_a_constant_column_at_zero),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
