/* Training against SpeechBrain's classes in float64: tests/reference/training.py. */
#include "tests/unit/unit.h"

#include "base/file.h"
#include "models/draft.h"
#include "models/model.h"
#include "train/learner.h"
#include "train/recipe.h"
#include "weights/safetensors.h"

#include <stdlib.h>

enum { STEPS = 20, MAX_CROPS = 16 };

static struct {
    vl_model *model;
    struct mapping file;
    struct tensor_set tensors;
    struct pool pool;
} oracle;

static const struct tensor *find(const char *group, const char *name)
{
    return tensor_find(&oracle.tensors, pool_printf(&oracle.pool, "%s/%s", group, name));
}

static const float *expected(const char *group, const char *name, size_t count)
{
    const struct tensor *tensor = find(group, name);
    if (!tensor || tensor_elements(tensor) != count)
        fail_msg("the oracle has no %s/%s of %zu values", group, name, count);
    return tensor ? tensor->data : NULL;
}

static int open_oracle(__attribute__((unused)) void **state)
{
    const char *folder = pool_printf(&oracle.pool, "%s/training", getenv("FIXTURES"));
    assert_ok(model_convert(folder, "ecapa-voxceleb", NULL, "start.safetensors"));
    assert_ok(vl_model_open("start.safetensors", VL_FP32, &oracle.model));
    assert_ok(
        mapping_open(pool_printf(&oracle.pool, "%s/expected.safetensors", folder), &oracle.file));
    assert_ok(safetensors_parse(oracle.file.bytes, oracle.file.size, &oracle.pool, &oracle.tensors,
                                NULL));
    return 0;
}

static int close_oracle(__attribute__((unused)) void **state)
{
    vl_model_close(oracle.model);
    mapping_close(&oracle.file);
    pool_free(&oracle.pool);
    return 0;
}

struct trial_run {
    struct draft draft;
    struct learner learner;
    struct pass pass;
    struct crops crops;
    uint32_t speakers[MAX_CROPS];
};

/* A converted file lacks the batch norms' parameters and the classifier: they are the oracle's. */
static void begin(struct trial_run *run, enum learning aggregation)
{
    *run = (struct trial_run){.pass = {kernels_available(0), .threads = 1}};
    assert_ok(draft_open(oracle.model, &run->draft));
    size_t classes = (size_t)*expected("batches", "classes", 1);
    assert_ok(learner_init(&run->learner, ecapa_of(&run->draft.network), classes, aggregation));
    const struct parameters *all = &run->learner.parameters;
    for (const struct parameter *item = all->items; item < all->items + all->count; item++)
        if (find("start", item->name))
            memcpy(item->values, expected("start", item->name, item->count),
                   item->count * sizeof(float));
}

static void end(struct trial_run *run)
{
    pass_free(&run->pass);
    learner_free(&run->learner);
    draft_close(&run->draft);
}

static const struct crops *batch(struct trial_run *run, size_t step)
{
    const struct tensor *features = find("batches", "features");
    size_t index = step % features->shape[0], crops = features->shape[1];
    size_t rows = crops * features->shape[2], bands = features->shape[3];
    const float *speakers = find("batches", "speakers")->data;
    for (size_t i = 0; i < crops; i++)
        run->speakers[i] = (uint32_t)speakers[index * crops + i];
    run->crops = (struct crops){
        crops, {(float *)features->data + index * rows * bands, rows, bands, bands}, run->speakers};
    return &run->crops;
}

/* The largest difference, over the largest expected value or `floor`. */
static double relative_error(const float *actual, const float *wanted, size_t count, double floor)
{
    double error = 0;
    for (size_t i = 0; i < count; i++) {
        assert_true(isfinite(actual[i]));
        error = fmax(error, fabs((double)actual[i] - wanted[i]));
        floor = fmax(floor, fabsf(wanted[i]));
    }
    return error / floor;
}

static void compare_gradients(struct trial_run *run, const char *group)
{
    double loss, worst = 0;
    size_t compared = 0, stored = 0;
    assert_ok(learner_step(&run->learner, &run->pass, batch(run, 0),
                           (struct update){1, .max_norm = INFINITY}, &loss));
    const struct parameters *all = &run->learner.parameters;
    for (const struct parameter *item = all->items; item < all->items + all->count; item++) {
        if (!item->gradient)
            continue;
        /* A softmax ignores its logits' bias, so that gradient is rounding error alone. */
        double floor = strcmp(item->name, "asp.conv.conv.bias") == 0 ? 1 : 1e-30;
        double error = relative_error(item->gradient, expected(group, item->name, item->count),
                                      item->count, floor);
        if (error > 1e-4)
            fail_msg("the gradient of %s is off by %g", item->name, error);
        worst = fmax(worst, error);
        compared++;
    }
    for (size_t i = 0; i < oracle.tensors.count; i++)
        stored += strncmp(oracle.tensors.items[i].name, group, strlen(group)) == 0;
    assert_int_equal(compared, stored);
    print_message("%s: the worst of %zu is off by %.1e\n", group, compared, worst);
}

TEST(every_gradient_is_pytorchs)
{
    struct trial_run run;
    begin(&run, LEARNED);
    compare_gradients(&run, "gradient");
    end(&run);
}

TEST(so_it_is_with_leaky_activations)
{
    if (!find("leaky", "fc.conv.bias")) /* only the tiny network has them */
        skip();
    struct trial_run run;
    begin(&run, LEARNED);
    struct learner *net = &run.learner;
    net->first.is_leaky = net->mfa.is_leaky = true;
    for (size_t i = 0; i < net->block_count; i++)
        net->blocks[i].tdnn1.is_leaky = net->blocks[i].tdnn2.is_leaky = true;
    compare_gradients(&run, "leaky");
    end(&run);
}

TEST(a_step_has_the_same_bits_on_every_isa_and_thread_count)
{
    struct trial_run first, other;
    const struct update update = {1, .rate = 1e-3, .decay = 1e-3, .max_norm = 5};
    double loss;
    begin(&first, LEARNED);
    assert_ok(learner_step(&first.learner, &first.pass, batch(&first, 0), update, &loss));
    for (size_t isa = 0; kernels_available(isa); isa++) {
        begin(&other, LEARNED);
        other.pass = (struct pass){kernels_available(isa), .threads = 2 + (int)isa};
        assert_ok(learner_step(&other.learner, &other.pass, batch(&other, 0), update, &loss));
        for (size_t i = 0; i < first.learner.parameters.count; i++) {
            const struct parameter *a = &first.learner.parameters.items[i],
                                   *b = &other.learner.parameters.items[i];
            assert_memory_equal(a->values, b->values, a->count * sizeof(float));
            if (a->gradient)
                assert_memory_equal(a->gradient, b->gradient, a->count * sizeof(float));
        }
        end(&other);
    }
    end(&first);
}

static void follow(const char *name, struct recipe recipe)
{
    struct trial_run run;
    begin(&run, recipe.aggregation);
    const float *losses = expected(name, "losses", STEPS);
    double worst_loss = 0, worst_embedding = 0;
    for (size_t step = 0; step < STEPS; step++) {
        double loss;
        assert_ok(learner_step(&run.learner, &run.pass, batch(&run, step),
                               recipe_update(&recipe, step + 1, STEPS), &loss));
        worst_loss = fmax(worst_loss, fabs(loss - losses[step]) / losses[0]);
    }
    struct matrix ours;
    learner_fold(&run.learner);
    assert_ok(learner_survey(&run.learner, &run.pass, batch(&run, 0), 1, &ours));
    const float *theirs = expected(name, "embeddings", ours.rows * ours.columns);
    for (size_t crop = 0; crop < ours.rows; crop++)
        worst_embedding =
            fmax(worst_embedding,
                 relative_error(row_of(ours, crop), theirs + crop * ours.columns, ours.columns, 0));
    const float *drift = expected(name, "drift", 2); /* of PyTorch in float32 */
    print_message("%s: losses are off by %.1e (PyTorch: %.1e), trained embeddings by %.1e (%.1e)\n",
                  name, worst_loss, drift[0], worst_embedding, drift[1]);
    assert_near(worst_loss, 0, fmax(1e-4, 5 * drift[0]));
    assert_near(worst_embedding, 0, fmax(1e-4, 5 * drift[1]));
    end(&run);
}

TEST(the_challenges_steps_follow_pytorchs)
{
    struct recipe recipe;
    assert_ok(recipe_find("challenge", &recipe));
    follow("challenge", recipe);
    recipe.rate = 1;
    recipe.decay = 0.5;
    follow("raised", recipe);
}

TEST(a_fine_tunes_steps_follow_pytorchs)
{
    struct recipe recipe;
    assert_ok(recipe_find("fine-tune", &recipe));
    recipe.rate = 3e-4;
    follow("fine-tune", recipe);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_gradient_is_pytorchs),
        cmocka_unit_test(so_it_is_with_leaky_activations),
        cmocka_unit_test(a_step_has_the_same_bits_on_every_isa_and_thread_count),
        cmocka_unit_test(the_challenges_steps_follow_pytorchs),
        cmocka_unit_test(a_fine_tunes_steps_follow_pytorchs),
    };
    return cmocka_run_group_tests(tests, open_oracle, close_oracle);
}
