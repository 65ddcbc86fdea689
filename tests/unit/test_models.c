/* The public API's promises, on small seeded models. */
#include "base/random.h"
#include "models/architecture.h"
#include "models/handles.h"
#include "tests/unit/unit.h"

/* Several blocks of the stem, and more frames than a chunk. */
enum { LONG = 85000, SHORT = 9000, MOST_VALUES = 16384 };

static float clip[LONG];

struct runner {
    vl_model *model;
    vl_context *context;
};

struct values {
    size_t count;
    float items[MOST_VALUES];
};

static struct runner start(const char *name, vl_precision precision, int threads)
{
    struct runner runner;
    assert_ok(model_open_seeded(name, SMALL_SIZE, precision, &runner.model));
    assert_ok(vl_context_create(runner.model, threads, &runner.context));
    return runner;
}

static void finish(struct runner runner)
{
    vl_context_destroy(runner.context);
    vl_model_close(runner.model);
}

/* The embedding, else a recogniser's logits, else the probabilities. */
static void run(struct runner runner, size_t samples, struct values *values)
{
    assert_ok(vl_run(runner.context, clip, samples, MODEL_RATE));
    struct outputs outputs = runner.context->outputs;
    struct matrix output = outputs.embedding.data ? outputs.embedding : outputs.token_logits;
    output = output.data ? output : outputs.probabilities;
    memset(values, 0, sizeof *values);
    for (size_t row = 0; row < output.rows; row++, values->count += output.columns)
        memcpy(values->items + values->count, row_of(output, row), output.columns * sizeof(float));
    assert_true(values->count > 0);
}

static void count_tensor(void *count, const char *name, const float *values, size_t rows,
                         size_t columns, size_t stride)
{
    assert_true(*name && isfinite(values[(rows - 1) * stride + columns - 1]));
    ++*(size_t *)count;
}

TEST(no_bit_depends_on_threads_observing_or_earlier_runs)
{
    static struct values alone, other;
    for (size_t i = 0; architecture_at(i); i++) {
        for (vl_precision precision = VL_FP32; precision <= VL_INT8; precision += VL_INT8) {
            struct runner single = start(architecture_at(i)->name, precision, 1);
            struct runner shared = {single.model, NULL};
            run(single, LONG, &alone);

            assert_ok(vl_context_create(single.model, 3, &shared.context));
            run(shared, SHORT, &other);
            run(shared, LONG, &other);
            assert_memory_equal(&alone, &other, sizeof alone);
            vl_context_destroy(shared.context);

            size_t tensors = 0;
            vl_context_observe(single.context, count_tensor, &tensors);
            run(single, LONG, &other);
            assert_memory_equal(&alone, &other, sizeof alone);
            assert_true(tensors >= 3);
            finish(single);
        }
    }
}

/* The bounds are those promised for trained weights. */
TEST(integers_stay_close_to_floats)
{
    static struct values floats, integers;
    for (size_t i = 0; strcmp(architecture_at(i)->name, "fbank-stats") != 0; i++) {
        for (vl_precision precision = VL_FP32; precision <= VL_INT8; precision++) {
            struct runner runner = start(architecture_at(i)->name, precision, 1);
            run(runner, SHORT, precision == VL_FP32 ? &floats : &integers);
            finish(runner);
            if (precision == VL_FP32)
                continue;
            assert_memory_not_equal(&floats, &integers, sizeof floats);
            assert_near(vl_cosine(floats.items, integers.items, floats.count), 1,
                        precision == VL_INT16 ? 1e-4 : 5e-3);
        }
    }
}

TEST(each_model_takes_its_shortest_clip_and_no_shorter)
{
    const struct {
        const char *name;
        size_t samples;
    } limits[] = {
        {"e-vpc", 640}, {"w-nt", 720}, {"genaid", 400}, {"asr", 400}, {"fbank-stats", 400}};
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        struct runner runner = start(limits[i].name, VL_FP32, 2);
        assert_ok(vl_run(runner.context, clip, limits[i].samples, MODEL_RATE));
        assert_fails(vl_run(runner.context, clip, limits[i].samples - 1, MODEL_RATE),
                     VL_ERROR_AUDIO, "too short");
        assert_null(vl_embedding(runner.context));
        assert_null(vl_transcript(runner.context));
        finish(runner);
    }
}

TEST(bad_samples_are_refused)
{
    static float samples[SHORT];
    struct runner runner = start("e-vpc", VL_FP32, 1);
    assert_fails(vl_run(runner.context, samples, SHORT, MODEL_RATE), VL_ERROR_AUDIO, "silent");
    assert_fails(vl_run(runner.context, samples, 0, MODEL_RATE), VL_ERROR_AUDIO, "too short");
    samples[100] = 1; /* all that is left once the zeros are trimmed */
    assert_fails(vl_run(runner.context, samples, SHORT, MODEL_RATE), VL_ERROR_AUDIO, "too short");
    const float damaged[] = {NAN, -INFINITY, 1e30F};
    for (size_t i = 0; i < COUNT_OF(damaged); i++) {
        samples[7] = damaged[i];
        assert_fails(vl_run(runner.context, samples, SHORT, MODEL_RATE), VL_ERROR_AUDIO,
                     "sample 7 ");
    }
    assert_fails(vl_run(runner.context, clip, SHORT, 0), VL_ERROR_LIMIT, "0 Hz");
    assert_fails(vl_run(runner.context, clip, (size_t)3601 * 8000, 8000), VL_ERROR_LIMIT, "3600 s");
    assert_fails(vl_run_file(runner.context, "absent.wav"), VL_ERROR_FILE, "absent.wav");
    finish(runner);
}

TEST(a_cut_gives_the_result_of_a_shorter_clip)
{
    static struct values cut, shorter;
    struct runner runner = start("w-nt", VL_FP32, 1);
    run(runner, 8000, &shorter);
    assert_ok(vl_context_set_max_seconds(runner.context, 0.5));
    run(runner, SHORT, &cut);
    assert_memory_equal(&cut, &shorter, sizeof cut);
    assert_ok(vl_context_set_max_seconds(runner.context, 0));
    run(runner, SHORT, &cut);
    assert_memory_not_equal(&cut, &shorter, sizeof cut);
    assert_fails(vl_context_set_max_seconds(runner.context, NAN), VL_ERROR_ARGUMENT, "at least");
    finish(runner);
}

TEST(memory_grows_no_faster_than_duration)
{
    static struct values values;
    for (size_t i = 0; architecture_at(i); i++) {
        struct runner runner = start(architecture_at(i)->name, VL_FP32, 1);
        run(runner, LONG / 10, &values);
        size_t short_peak = runner.context->pass.peak;
        run(runner, LONG, &values);
        assert_in_range(runner.context->pass.peak, short_peak, 11 * short_peak);
        finish(runner);
    }
}

TEST(wrong_calls_say_what_to_do)
{
    vl_model *model;
    vl_context *context;
    assert_fails(vl_model_open("w-nt", VL_FP32, &model), VL_ERROR_FILE, "voxleak pull w-nt");
    assert_null(model);
    assert_fails(vl_model_open("wnt:3", VL_FP32, &model), VL_ERROR_FILE, "voxleak models");
    assert_fails(vl_model_open(".", VL_FP32, &model), VL_ERROR_FILE, "voxleak convert");
    assert_fails(vl_model_open("fbank-stats:1", VL_FP32, &model), VL_ERROR_ARGUMENT,
                 "hidden states");
    assert_fails(vl_model_open("fbank-stats", 3, &model), VL_ERROR_ARGUMENT, "precision");

    assert_ok(vl_model_open("fbank-stats", VL_FP32, &model));
    assert_fails(vl_context_create(model, -1, &context), VL_ERROR_ARGUMENT, "threads");
    assert_ok(vl_context_create(model, 0, &context));
    assert_fails(vl_context_set_isa(context, "mmx"), VL_ERROR_ARGUMENT, "portable");
    finish((struct runner){model, context});
}

TEST(cosines)
{
    const float a[] = {3, 4}, b[] = {4, 3}, zero[] = {0, 0};
    assert_near(vl_cosine(a, b, 2), 24.0 / 25, 1e-15);
    assert_true(isnan(vl_cosine(a, zero, 2)));
}

int main(void)
{
    for (size_t i = 0; i < LONG; i++)
        clip[i] = (float)((random_unit(3, i) - 0.5) * (1.1 + sin((double)i / 500)));
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_bit_depends_on_threads_observing_or_earlier_runs),
        cmocka_unit_test(integers_stay_close_to_floats),
        cmocka_unit_test(each_model_takes_its_shortest_clip_and_no_shorter),
        cmocka_unit_test(bad_samples_are_refused),
        cmocka_unit_test(a_cut_gives_the_result_of_a_shorter_clip),
        cmocka_unit_test(memory_grows_no_faster_than_duration),
        cmocka_unit_test(wrong_calls_say_what_to_do),
        cmocka_unit_test(cosines),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
