#include "base/random.h"
#include "models/architecture.h"
#include "models/model.h"
#include "tests/unit/unit.h"

struct watch {
    vl_context *context;
    size_t seen, stop_at;
};

static void count_and_stop(void *user, const char *name, const float *values, size_t rows,
                           size_t columns, size_t stride)
{
    (void)name, (void)values, (void)rows, (void)columns, (void)stride;
    struct watch *watch = user;
    if (++watch->seen == watch->stop_at)
        vl_context_stop(watch->context);
}

static vl_status run_until(const vl_model *model, struct watch *watch)
{
    static float clip[4800];
    for (size_t i = 0; i < COUNT_OF(clip); i++)
        clip[i] = (float)random_unit(0, i) - 0.5F;
    assert_int_equal(vl_context_create(model, 2, &watch->context), VL_OK);
    vl_context_observe(watch->context, count_and_stop, watch);
    vl_status status = vl_run(watch->context, clip, COUNT_OF(clip), MODEL_RATE);
    assert_true(status == VL_OK ||
                (!vl_embedding(watch->context) && !vl_transcript(watch->context)));
    vl_context_destroy(watch->context);
    return status;
}

static void a_run_stops_at_any_layer(void **state)
{
    (void)state;
    const char *names[] = {"e-vpc", "w-nt", "genaid", "asr"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        vl_model *model;
        assert_int_equal(model_open_seeded(names[i], SMALL_SIZE, VL_INT8, &model), VL_OK);
        struct watch whole = {0};
        assert_int_equal(run_until(model, &whole), VL_OK);
        for (size_t at = 1; at < whole.seen; at += 3) {
            struct watch watch = {.stop_at = at};
            assert_int_equal(run_until(model, &watch), VL_ERROR_STOPPED);
            assert_in_range(watch.seen, at, at + 3); /* a few may be shown before the next task */
        }
        vl_model_close(model);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_run_stops_at_any_layer)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
