/* Models that share a run of their encoder: the bits of separate runs, from one run. */
#include "corpus/extract/extract.h"
#include "models/model.h"
#include "tests/unit/fixtures.h"

enum { HOST, FIRST_STATE, MIDDLE_STATE, LAST_STATE, MEMBERS };

static struct pool pool;
static struct problems problems;
static struct corpus corpus;
static size_t runs;

static vl_status count_run(struct audio *audio, double amount)
{
    (void)audio;
    runs += (size_t)amount;
    return VL_OK;
}

static vl_model *open_model(const char *folder, const char *name, const char *suffix,
                            vl_precision precision)
{
    const char *path = pool_printf(&pool, "./%s.safetensors", name);
    if (!is_file(path))
        assert_ok(model_convert(fixture_path(&pool, folder, name), NULL, NULL, path));
    vl_model *model;
    assert_ok(vl_model_open(pool_printf(&pool, "%s%s", path, suffix), precision, &model));
    return model;
}

static struct ensemble open_ensemble(const char *folder, const char *name, vl_precision precision)
{
    static const char *const suffixes[MEMBERS] = {"", ":0", ":1", ":2"};
    struct ensemble ensemble = {0};
    for (size_t m = 0; m < MEMBERS; m++)
        ensemble.models[ensemble.count++] = open_model(folder, name, suffixes[m], precision);
    return ensemble;
}

static void close_ensemble(const struct ensemble *ensemble)
{
    for (size_t m = 0; m < MEMBERS; m++)
        vl_model_close((vl_model *)ensemble->models[m]);
}

static void assert_as_alone(const vl_model *model, const struct result *result)
{
    vl_context *context;
    assert_ok(vl_context_create(model, 1, &context));
    assert_ok(vl_run_file(context, fixture_path(&pool, "audio", "low.wav")));
    if (vl_embedding(context))
        assert_memory_equal(result->embedding, vl_embedding(context),
                            vl_model_embedding_size(model) * sizeof(float));
    if (vl_probabilities(context))
        assert_memory_equal(result->probabilities, vl_probabilities(context),
                            vl_model_label_count(model) * sizeof(float));
    if (vl_transcript(context))
        assert_string_equal(result->transcript, vl_transcript(context));
    vl_context_destroy(context);
}

/* Each name of a `shelf` starts with nothing cached. */
static size_t runs_for(struct ensemble ensemble, const char *shelf)
{
    const struct transform counter = {shelf, count_run, 1};
    struct result *results[MEMBERS];
    runs = 0;
    assert_ok(extract_together(&ensemble, &corpus,
                               &(struct extract_options){.threads = 2, .transform = &counter},
                               &problems, &pool, results));
    for (size_t m = 0; m < ensemble.count - ensemble.spare; m++)
        assert_as_alone(ensemble.models[m], results[m]);
    return runs;
}

static struct ensemble only(const struct ensemble *all, size_t member)
{
    return (struct ensemble){{all->models[member]}, .count = 1};
}

TEST(one_run_gives_the_bits_of_separate_runs)
{
    static const char *const hosts[][2] = {
        {"models", "asr"}, {"models", "asr-layer-norm"}, {"families", "hubert-labels"}};
    for (size_t i = 0; i < COUNT_OF(hosts); i++) {
        struct ensemble all = open_ensemble(hosts[i][0], hosts[i][1], i == 0 ? VL_INT8 : VL_FP32);
        assert_int_equal(runs_for(all, "together"), 1);
        for (size_t m = 0; m < MEMBERS; m++)
            assert_int_equal(runs_for(only(&all, m), "together"), 0);
        close_ensemble(&all);
    }
}

TEST(what_is_missing_takes_one_run_whatever_is_cached)
{
    struct ensemble all = open_ensemble("models", "asr", VL_FP32);
    for (unsigned cached = 0; cached < 1U << MEMBERS; cached++) {
        const char *shelf = pool_printf(&pool, "%u", cached);
        for (size_t m = 0; m < MEMBERS; m++)
            if (cached >> m & 1)
                assert_int_equal(runs_for(only(&all, m), shelf), 1);
        assert_int_equal(runs_for(all, shelf), cached != (1U << MEMBERS) - 1);
    }
    close_ensemble(&all);
}

TEST(a_spare_probe_is_cached_in_passing_and_causes_no_run)
{
    struct ensemble all = open_ensemble("models", "asr", VL_FP32);
    struct ensemble pair = {{all.models[LAST_STATE], all.models[FIRST_STATE]}, 2, .spare = 1};
    assert_int_equal(runs_for(pair, "passing"), 1);
    assert_int_equal(runs_for(only(&all, FIRST_STATE), "passing"), 0);
    assert_int_equal(runs_for(only(&all, LAST_STATE), "alone"), 1);
    assert_int_equal(runs_for(pair, "alone"), 0);
    close_ensemble(&all);
}

TEST(only_states_that_a_run_passes_are_carried)
{
    struct ensemble own = open_ensemble("models", "asr", VL_FP32);
    struct ensemble rounded = open_ensemble("models", "asr", VL_INT8);
    struct ensemble summed = open_ensemble("families", "wav2vec2-labels-sum", VL_FP32);
    assert_true(model_carries(own.models[MIDDLE_STATE], own.models[FIRST_STATE]));
    assert_false(model_carries(own.models[MIDDLE_STATE], own.models[LAST_STATE]));
    assert_false(model_carries(own.models[LAST_STATE], own.models[HOST]));
    assert_false(model_carries(own.models[HOST], rounded.models[FIRST_STATE]));
    assert_false(model_carries(own.models[HOST], summed.models[FIRST_STATE]));
    assert_false(model_carries(summed.models[HOST], summed.models[LAST_STATE]));
    summed.count = LAST_STATE;
    assert_int_equal(runs_for(summed, "summed"), 1);
    close_ensemble(&own);
    close_ensemble(&rounded);
    close_ensemble(&summed);
}

static int read_corpus(void **state)
{
    (void)state;
    const char *path = fixture_path(&pool, "audio", "low.wav");
    return corpus_read(path, &(struct corpus_options){0}, &problems, &corpus) != VL_OK;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_run_gives_the_bits_of_separate_runs),
        cmocka_unit_test(what_is_missing_takes_one_run_whatever_is_cached),
        cmocka_unit_test(a_spare_probe_is_cached_in_passing_and_causes_no_run),
        cmocka_unit_test(only_states_that_a_run_passes_are_carried),
    };
    int failed = cmocka_run_group_tests(tests, read_corpus, NULL);
    corpus_free(&corpus);
    pool_free(&problems.pool);
    pool_free(&pool);
    return failed;
}
