/* The parts of training that have no counterpart in PyTorch, and those too large for a fixture. */
#include "tests/unit/unit.h"

#include "base/file.h"
#include "base/guard.h"
#include "base/random.h"
#include "corpus/extract/check.h"
#include "models/draft.h"
#include "models/model.h"
#include "train/survey.h"
#include "train/train.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SPEAKERS = 5, EACH = 3, UTTERANCES = SPEAKERS * EACH };

static struct pool pool;
static vl_model *tiny;
static struct corpus corpus;
static double eer;

static struct matrix noise(size_t rows, size_t columns, uint64_t seed)
{
    struct matrix x = {POOL_NEW(&pool, float, rows *columns), rows, columns, columns};
    for (size_t i = 0; i < rows * columns; i++)
        x.data[i] = (float)(random_unit(seed, i) - 0.5);
    return x;
}

/* Each speaker has 1.5, 3.5 and 6.5 s of noise, the first of them at 8 kHz. */
static int set_up(__attribute__((unused)) void **state)
{
    assert_ok(model_convert(pool_printf(&pool, "%s/training", getenv("FIXTURES")), "ecapa-voxceleb",
                            NULL, "tiny.safetensors"));
    assert_ok(vl_model_open("tiny.safetensors", VL_FP32, &tiny));
    static struct utterance utterances[UTTERANCES];
    static struct audio held[UTTERANCES];
    for (size_t i = 0; i < UTTERANCES; i++) {
        size_t count = (size_t[]){12000, 56000, 104000}[i % EACH];
        held[i] = (struct audio){noise(count, 1, i).data, count, .rate = i % EACH ? 16000 : 8000};
        utterances[i] = (struct utterance){pool_printf(&pool, "u%02zu", i),
                                           pool_printf(&pool, "s%zu", i / EACH), .path = "noise",
                                           .held = &held[i]};
        struct audio audio;
        assert_ok(utterance_load(&utterances[i], 0, &audio));
        audio_free(&audio);
    }
    corpus = (struct corpus){.name = "noise", .utterances = utterances, .count = UTTERANCES};
    return 0;
}

static int tear_down(__attribute__((unused)) void **state)
{
    vl_model_close(tiny);
    pool_free(&pool);
    return 0;
}

static struct recipe recipe_of(const char *name)
{
    struct recipe recipe;
    assert_ok(recipe_find(name, &recipe));
    return recipe;
}

/* ---- A layer wide and long enough for Strassen's method and for several stretches ---- */

struct wide_job {
    struct dense layer;
    struct matrix x, dy, dx;
};

static void run_wide(struct pass *pass, void *argument)
{
    struct wide_job *job = argument;
    job->layer.x = job->x;
    dense_backward(&(struct step){pass, .crops = 1}, &job->layer, job->dy, REPLACE, job->dx);
}

TEST(a_wide_layers_gradients_are_the_plain_sums)
{
    enum { FRAMES = 1061, INPUTS = 131, OUTPUTS = 768, SAMPLES = 300 };
    struct parameters all = {0};
    struct wide_job job = {.x = noise(FRAMES, INPUTS, 1),
                           .dy = noise(FRAMES, OUTPUTS, 2),
                           .dx = noise(FRAMES, INPUTS, 3)};
    struct linear layer = {NULL,
                           OUTPUTS,
                           INPUTS,
                           1,
                           VL_FP32,
                           noise(OUTPUTS, INPUTS, 4).data,
                           .bias = noise(1, OUTPUTS, 5).data};
    dense_init(&job.layer, &all, &layer, "wide", LEARNED);
    struct pass pass = {kernels_available(0), .threads = 1};
    assert_ok(pass_run(&pass, run_wide, &job));
    for (size_t i = 0; i < SAMPLES; i++) {
        size_t frame = FRAMES - 1 - 3 * i, input = i % INPUTS, output = OUTPUTS - 1 - 5 * i / 2;
        double dweight = 0, dbias = 0, dx = 0;
        for (size_t t = 0; t < FRAMES; t++) {
            dweight += (double)row_of(job.dy, t)[output] * row_of(job.x, t)[input];
            dbias += row_of(job.dy, t)[output];
        }
        for (size_t o = 0; o < OUTPUTS; o++)
            dx += (double)row_of(job.dy, frame)[o] * *dense_weight(&job.layer, o, input);
        assert_near(job.layer.dweights[panel_index(VL_FP32, INPUTS, output, input)], dweight, 2e-5);
        assert_near(job.layer.dbias[output], dbias, 2e-5);
        assert_near(row_of(job.dx, frame)[input], dx, 2e-5);
    }
    pass_free(&pass);
    pool_free(&all.pool);
}

/* ---- Recipes ---- */

TEST(the_challenges_rate_rises_and_falls_over_130000_steps)
{
    struct recipe recipe = recipe_of("challenge");
    assert_near(recipe_update(&recipe, 13000, 13000).rate, 0.002000008, 1e-12);
    assert_near(recipe_update(&recipe, 65000, 200000).rate, 0.01, 1e-12);
    assert_near(recipe_update(&recipe, 97500, 200000).rate, 0.005000005, 1e-12);
    assert_near(recipe_update(&recipe, 130000, 200000).rate, 1e-8, 1e-12);
}

TEST(an_utterance_comes_once_for_each_whole_crop)
{
    struct syllabus syllabus;
    struct recipe recipe = recipe_of("challenge");
    assert_ok(syllabus_make(&corpus, &recipe, &pool, &syllabus));
    assert_int_equal(syllabus.epoch.count, SPEAKERS * (0 + 1 + 2));
    assert_int_equal(syllabus.batch, syllabus.epoch.count);
    recipe = recipe_of("fine-tune");
    assert_ok(syllabus_make(&corpus, &recipe, &pool, &syllabus));
    assert_int_equal(syllabus.epoch.count, SPEAKERS * (1 + 1 + 3));
}

TEST(no_held_out_speaker_is_trained_on)
{
    struct recipe recipe = recipe_of("fine-tune");
    recipe.held_out = 2;
    unsigned ever = 0;
    for (recipe.seed = 0; recipe.seed < 20; recipe.seed++) {
        struct syllabus syllabus;
        assert_ok(syllabus_make(&corpus, &recipe, &pool, &syllabus));
        unsigned sets[3] = {0};
        const struct lessons lists[] = {syllabus.validation, syllabus.epoch, syllabus.survey};
        for (size_t list = 0; list < COUNT_OF(lists); list++)
            for (size_t i = 0; i < lists[list].count; i++)
                sets[list] |= 1U << lists[list].items[i].utterance / EACH;
        assert_int_equal(__builtin_popcount(sets[0]), 2);
        assert_int_equal(sets[0] ^ sets[1], (1U << SPEAKERS) - 1);
        assert_int_equal(sets[2], sets[1]);
        ever |= sets[0];
    }
    assert_int_equal(ever, (1U << SPEAKERS) - 1);
}

static void assert_fills(const struct dense *layer, double reach)
{
    double least = 0, most = 0;
    for (size_t o = 0; o < layer->linear.outputs; o++) {
        for (size_t i = 0; i < layer->linear.inputs; i++) {
            least = fmin(least, *dense_weight(layer, o, i));
            most = fmax(most, *dense_weight(layer, o, i));
        }
    }
    assert_near(least, -0.98 * reach, 0.02 * reach);
    assert_near(most, 0.98 * reach, 0.02 * reach);
}

TEST(new_weights_have_upstreams_ranges)
{
    struct draft draft;
    struct learner learner;
    assert_ok(draft_open(tiny, &draft));
    assert_ok(learner_init(&learner, ecapa_of(&draft.network), 30, LEARNED));
    learner_draw(&learner, 0);
    assert_fills(&learner.first.conv, 1 / sqrt(11 * 5));
    assert_fills(&learner.blocks[0].shortcut, 1 / sqrt(12));
    assert_fills(&learner.mfa.conv, 1 / sqrt(60 * 3));
    assert_fills(&learner.asp.frames, 1 / sqrt(3 * 35));
    assert_fills(&learner.asp.context, 1 / sqrt(3 * 35));
    assert_fills(&learner.fc, 1 / sqrt(2 * 35));
    assert_fills(&learner.classifier.rows, sqrt(6.0 / (30 + 18)));
    learner_free(&learner);
    draft_close(&draft);
}

/* ---- The survey ---- */

TEST(the_survey_keeps_each_norms_function_and_centres_the_embedding)
{
    struct recipe recipe = recipe_of("fine-tune");
    struct pass pass = {kernels_available(0), .threads = 1};
    struct syllabus syllabus;
    struct draft draft, untouched;
    struct learner learner;
    struct feed feed;
    assert_ok(syllabus_make(&corpus, &recipe, &pool, &syllabus));
    assert_ok(draft_open(tiny, &draft));
    assert_ok(draft_open(tiny, &untouched));
    const struct ecapa *net = ecapa_of(&draft.network), *before = ecapa_of(&untouched.network);
    assert_ok(learner_init(&learner, net, SPEAKERS, FROZEN));
    assert_ok(feed_open(&feed, &corpus, &net->fbank, syllabus.survey.count, 4000, &pass, &pool));
    assert_ok(survey(&learner, &pass, &feed, syllabus.survey, 0));

    learner_fold(&learner);
    for (size_t c = 0; c < net->mfa.conv.outputs; c++) {
        assert_near(net->mfa.norm.scale[c], before->mfa.norm.scale[c], 1e-6);
        assert_near(net->mfa.norm.shift[c], before->mfa.norm.shift[c], 1e-5);
    }
    struct matrix embeddings;
    assert_ok(learner_survey(&learner, &pass, &feed.crops, 1, &embeddings));
    for (size_t c = 0; c < embeddings.columns; c++) {
        double sum = 0, size = 0;
        for (size_t crop = 0; crop < embeddings.rows; crop++) {
            sum += row_of(embeddings, crop)[c];
            size += fabsf(row_of(embeddings, crop)[c]);
        }
        assert_near(sum / size, 0, 1e-3);
    }
    feed_close(&feed);
    pass_free(&pass);
    learner_free(&learner);
    draft_close(&untouched);
    draft_close(&draft);
}

/* ---- Whole runs, on one thread so that they may fork ---- */

struct witness {
    size_t fatal_step; /* 0 for none */
    size_t steps_seen;
    struct epoch_record records[3];
};

static void watch(void *user, const struct training_news *news)
{
    struct witness *witness = user;
    if (news->event == STEP_TAKEN && news->history->steps == witness->fatal_step)
        raise(SIGKILL);
    witness->steps_seen += news->event == STEP_TAKEN;
    memcpy(witness->records, news->history->records, sizeof witness->records);
}

/* Two epochs of three steps. */
static struct training short_run(const char *name, struct witness *witness)
{
    struct training training = {tiny, &corpus, recipe_of(name), .threads = 1,
                                .watcher = {watch, witness}};
    training.recipe.epochs = 2;
    training.recipe.batch = training.recipe.from_scratch ? 3 : 5;
    training.recipe.held_out = 2;
    return training;
}

static void kill_at(const char *recipe, size_t step, const char *path)
{
    pid_t child = fork();
    if (child == 0) {
        struct witness witness = {.fatal_step = step};
        struct training training = short_run(recipe, &witness);
        guard_begin(); /* as a command does */
        _exit((int)train(&training, path, &eer));
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
    assert_false(is_file(path));
}

static void assert_resumes(const char *recipe)
{
    struct witness whole = {0}, rest = {0};
    struct training training = short_run(recipe, &whole);
    assert_ok(train(&training, "whole", &eer));
    assert_int_equal(whole.steps_seen, 6);

    kill_at(recipe, 2, recipe);
    kill_at(recipe, 4, recipe); /* at the start of an epoch */
    kill_at(recipe, 6, recipe);
    training.watcher.user = &rest;
    assert_ok(train(&training, recipe, &eer));
    assert_int_equal(rest.steps_seen, 1);
    assert_near(eer, whole.records[2].eer, 0);
    assert_memory_equal(rest.records, whole.records, sizeof whole.records);

    struct digest expected, actual;
    assert_ok(digest_file("whole", &expected));
    assert_ok(digest_file(recipe, &actual));
    assert_string_equal(actual.hex, expected.hex);
    assert_false(is_file(pool_printf(&pool, "%s.resume", recipe)));
}

TEST(a_killed_run_resumes_to_the_same_bits)
{
    assert_resumes("fine-tune");
    assert_resumes("challenge");
}

TEST(another_runs_state_or_a_damaged_one_is_refused_and_kept)
{
    kill_at("fine-tune", 2, "out");
    struct witness witness = {0};
    struct training training = short_run("fine-tune", &witness);
    training.recipe.rate *= 2;
    assert_fails(train(&training, "out", &eer), VL_ERROR_FORMAT,
                 "out.resume: cannot resume: it is from");

    FILE *file = fopen("out.resume", "r+b");
    assert_non_null(file);
    fseek(file, -100, SEEK_END);
    fputs("damage", file);
    fclose(file);
    training = short_run("fine-tune", &witness);
    assert_fails(train(&training, "out", &eer), VL_ERROR_FORMAT, "its content is damaged");
    assert_true(is_file("out.resume"));
}

TEST(audio_that_changes_during_a_run_stops_it)
{
    struct witness witness = {0};
    struct training training = short_run("challenge", &witness);
    training.recipe.held_out = 0;
    float *sample = corpus.utterances[2].held->samples;
    *sample = -*sample;
    assert_fails(train(&training, "changed", &eer), VL_ERROR_FILE,
                 "has changed since training began");
    *sample = -*sample;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wide_layers_gradients_are_the_plain_sums),
        cmocka_unit_test(the_challenges_rate_rises_and_falls_over_130000_steps),
        cmocka_unit_test(an_utterance_comes_once_for_each_whole_crop),
        cmocka_unit_test(no_held_out_speaker_is_trained_on),
        cmocka_unit_test(new_weights_have_upstreams_ranges),
        cmocka_unit_test(the_survey_keeps_each_norms_function_and_centres_the_embedding),
        cmocka_unit_test(a_killed_run_resumes_to_the_same_bits),
        cmocka_unit_test(another_runs_state_or_a_damaged_one_is_refused_and_kept),
        cmocka_unit_test(audio_that_changes_during_a_run_stops_it),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
