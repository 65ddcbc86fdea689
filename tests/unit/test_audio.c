#include "tests/unit/unit.h"

#include <fftw3.h>
#include <stdbool.h>
#include <stdlib.h>

/* Whatever FFTW plans, it remembers as wisdom. */
static bool has_planned(void)
{
    char *wisdom = fftw_export_wisdom_to_string();
    bool planned = strstr(wisdom, "(fftw_");
    free(wisdom);
    return planned;
}

TEST(fftw_plans_when_a_model_opens_and_not_when_it_runs)
{
    static float samples[4000] = {1};
    vl_model *model;
    vl_context *context;
    assert_false(has_planned());
    assert_ok(vl_model_open("fbank-stats", VL_FP32, &model));
    assert_true(has_planned());
    fftw_forget_wisdom();
    assert_ok(vl_context_create(model, 1, &context));
    assert_ok(vl_run(context, samples, COUNT_OF(samples), 16000));
    assert_false(has_planned());
    vl_context_destroy(context);
    vl_model_close(model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fftw_plans_when_a_model_opens_and_not_when_it_runs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
