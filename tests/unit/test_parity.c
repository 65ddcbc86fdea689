/* Every case of upstream's results: tests/fixtures/expected.json, in float64, and the same file
 * in families and whispers, in float32. A case that names no model converts by its own files. */
#include "models/model.h"
#include "nn/audio/decode.h"
#include "tests/unit/fixtures.h"

static const double tolerance = 1e-5; /* relative L2; a tenth of what is promised at full size */

static struct pool pool;

static const char *text_of(const json_t *test_case, const char *key)
{
    return json_string_value(json_object_get(test_case, key));
}

static vl_model *open_model(const json_t *test_case)
{
    const char *folder = text_of(test_case, "folder"), *name = text_of(test_case, "model");
    if (*folder) {
        const char *layer = strchrnul(name, ':'),
                   *path = pool_printf(&pool, "./%s.model", basename(folder));
        if (!is_file(path))
            assert_ok(model_convert(fixture_path(&pool, "models", folder),
                                    layer > name ? pool_strndup(&pool, name, (size_t)(layer - name))
                                                 : NULL,
                                    NULL, path));
        name = pool_printf(&pool, "%s%s", path, layer);
    }
    vl_model *model;
    assert_ok(vl_model_open(name, VL_FP32, &model));
    return model;
}

static void run_audio(vl_context *context, const json_t *test_case)
{
    struct audio audio;
    assert_ok(audio_read(fixture_path(&pool, "audio", text_of(test_case, "audio")), &audio));
    size_t count = audio.count * (size_t)json_integer_value(json_object_get(test_case, "repeat"));
    float *samples = POOL_NEW(&pool, float, count);
    for (size_t i = 0; i < count; i++)
        samples[i] = audio.samples[i % audio.count];
    assert_ok(vl_run(context, samples, count, audio.rate));
    audio_free(&audio);
}

static void assert_close(const float *values, size_t count, const json_t *expected)
{
    assert_int_equal(count, json_array_size(expected));
    double error = 0, norm = 0;
    for (size_t i = 0; i < count; i++) {
        double reference = json_number_value(json_array_get(expected, i));
        error += (values[i] - reference) * (values[i] - reference);
        norm += reference * reference;
    }
    if (count > 0)
        assert_near(sqrt(error / norm), 0, tolerance);
}

struct logits {
    float last_frame[32];
    size_t count;
};

static void keep_logits(void *user, const char *name, const float *values, size_t rows,
                        size_t columns, size_t stride)
{
    struct logits *logits = user;
    if ((strcmp(name, "lm_head") == 0 || strcmp(name, "1.w") == 0 ||
         strcmp(name, "proj_out.0") == 0) &&
        columns <= COUNT_OF(logits->last_frame)) {
        memcpy(logits->last_frame, values + (rows - 1) * stride, columns * sizeof *values);
        logits->count = columns;
    }
}

static void agrees_with_upstream(void **state)
{
    const json_t *test_case = *state;
    vl_model *model = open_model(test_case);
    vl_context *context;
    struct logits logits = {0};
    assert_ok(vl_context_create(model, 1, &context));
    if (vl_model_transcribes(model))
        vl_context_observe(context, keep_logits, &logits);
    run_audio(context, test_case);

    const float *probabilities = vl_probabilities(context);
    size_t labels = vl_model_label_count(model), best = 0;
    assert_close(vl_embedding(context), vl_model_embedding_size(model),
                 json_object_get(test_case, "embedding"));
    assert_close(probabilities, labels, json_object_get(test_case, "probabilities"));
    assert_close(logits.last_frame, logits.count, json_object_get(test_case, "logits"));
    for (size_t i = 0; i < labels; i++)
        best = probabilities[i] > probabilities[best] ? i : best;
    if (text_of(test_case, "label"))
        assert_string_equal(vl_model_label(model, best), text_of(test_case, "label"));
    if (text_of(test_case, "predicts"))
        assert_string_equal(model_info(model)->attribute, text_of(test_case, "predicts"));
    if (text_of(test_case, "transcript"))
        assert_string_equal(vl_transcript(context), text_of(test_case, "transcript"));
    vl_context_destroy(context);
    vl_model_close(model);
}

int main(void)
{
    json_t *cases = json_load_file(fixture_path(&pool, ".", "expected.json"), 0, NULL);
    bool is_whole = cases != NULL;
    for (size_t i = 0; i < 2; i++) {
        json_t *more = json_load_file(
            fixture_path(&pool, i ? "whispers" : "families", "expected.json"), 0, NULL);
        is_whole &= json_array_extend(cases, more) == 0;
        json_decref(more);
    }
    size_t count = is_whole ? json_array_size(cases) : 0;
    struct CMUnitTest *tests = POOL_NEW(&pool, struct CMUnitTest, count);
    for (size_t i = 0; i < count; i++) {
        json_t *test_case = json_array_get(cases, i);
        const char *name =
            pool_printf(&pool, "case %zu: %s as %s on %s", i + 1, text_of(test_case, "folder"),
                        text_of(test_case, "model"), text_of(test_case, "audio"));
        tests[i] = (struct CMUnitTest){name, agrees_with_upstream, .initial_state = test_case};
    }
    int failures = count > 0 ? _cmocka_run_group_tests("parity", tests, count, NULL, NULL) : 1;
    json_decref(cases);
    pool_free(&pool);
    return failures;
}
