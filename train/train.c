#include "train/train.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/random.h"
#include "models/draft.h"
#include "models/handles.h"
#include "train/survey.h"
#include "train/validation.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

struct course {
    const struct training *training;
    char state_path[PATH_MAX];
    struct pool pool;
    struct syllabus syllabus;
    struct draft draft;
    struct learner learner;
    struct pass pass;
    struct feed feed;

    struct training_state state;
    struct lessons order; /* of the current epoch */
    size_t first_step, steps;
    double saved_at;
};

vl_status require_trainable(const vl_model *model)
{
    if (!can_be_drafted(model))
        return FAIL(VL_ERROR_ARGUMENT,
                    "%s cannot be trained: only an ECAPA model can, such as "
                    "ecapa-voxceleb or e-vpc",
                    model->info.name);
    return VL_OK;
}

static void hash_line(struct sha256_ctx *hash, const char *text)
{
    sha256_update(hash, strlen(text) + 1, (const uint8_t *)text);
}

struct digest training_key(const struct training *training)
{
    const struct recipe *recipe = &training->recipe;
    char settings[512];
    snprintf(settings, sizeof settings, "%d %d %s %d %d %zu %zu %zu %d %d %a %a %a %zu %" PRIu64,
             TRAINING_VERSION, ARITHMETIC_VERSION, training->start->info.content_hash,
             recipe->from_scratch, recipe->aggregation, recipe->epochs, recipe->batch,
             recipe->crop_samples, recipe->uses_short, recipe->schedule, recipe->rate,
             recipe->decay, recipe->max_norm, recipe->held_out, recipe->seed);
    struct sha256_ctx hash;
    sha256_init(&hash);
    hash_line(&hash, settings);
    for (size_t i = 0; i < training->corpus->count; i++) {
        const struct utterance *utterance = &training->corpus->utterances[i];
        if (!utterance->bad) {
            hash_line(&hash, utterance->speaker);
            hash_line(&hash, utterance->digest.hex);
        }
    }
    return digest_finish(&hash);
}

static uint64_t seed_for(const struct course *course, enum draw draw, size_t index)
{
    return random_bits(random_bits(course->training->recipe.seed, draw), index);
}

static void tell(const struct course *course, enum training_event event, size_t epoch)
{
    const struct history *history = &course->state.history;
    double share = (double)(history->steps - course->first_step) /
                   (double)max_size(course->steps - course->first_step, 1);
    struct training_watcher watcher = course->training->watcher;
    if (watcher.report)
        watcher.report(watcher.user,
                       &(struct training_news){event, &course->syllabus, history, epoch, share});
}

static vl_status open_history(struct course *course)
{
    size_t epochs = course->training->recipe.epochs;
    struct epoch_record *records = POOL_NEW(&course->pool, struct epoch_record, 1 + epochs);
    if (!records)
        return VL_ERROR_MEMORY;
    for (size_t epoch = 0; epoch <= epochs; epoch++)
        records[epoch] = (struct epoch_record){NAN, NAN};
    course->state = (struct training_state){
        training_key(course->training), &course->learner.parameters, {0, epochs, records}};
    course->steps = epochs * course->syllabus.epoch_steps;
    return VL_OK;
}

static vl_status open_course(struct course *course)
{
    const struct training *training = course->training;
    const struct recipe *recipe = &training->recipe;
    const struct syllabus *syllabus = &course->syllabus;
    TRY(require_trainable(training->start));
    if (training->start->network.min_samples > recipe->crop_samples)
        return FAIL(VL_ERROR_LIMIT, "%s cannot be trained: its convolutions are wider than a crop",
                    training->start->info.name);
    course->pass.threads = training->threads;
    TRY(kernels_find(training->isa, &course->pass.kernels));
    TRY(syllabus_make(training->corpus, recipe, &course->pool, &course->syllabus));
    TRY(draft_open(training->start, &course->draft));
    const struct ecapa *net = ecapa_of(&course->draft.network);
    TRY(learner_init(&course->learner, net, syllabus->speakers, recipe->aggregation));
    TRY(feed_open(&course->feed, training->corpus, &net->fbank, syllabus->batch,
                  recipe->crop_samples, &course->pass, &course->pool));
    course->order.count = syllabus->epoch.count;
    course->order.items = POOL_NEW(&course->pool, struct lesson, course->order.count);
    return course->order.items ? open_history(course) : VL_ERROR_MEMORY;
}

static void close_course(struct course *course)
{
    feed_close(&course->feed);
    pass_free(&course->pass);
    learner_free(&course->learner);
    draft_close(&course->draft);
    pool_free(&course->pool);
}

static vl_status end_epoch(struct course *course, size_t epoch)
{
    if (course->syllabus.held_out > 0)
        TRY(validate(&course->draft.network, &course->pass, course->training->corpus,
                     course->syllabus.validation, seed_for(course, DRAW_OTHER_CROPS, 0),
                     &course->state.history.records[epoch].eer));
    tell(course, EPOCH_ENDED, epoch);
    return VL_OK;
}

static vl_status save_state(struct course *course)
{
    TRY(state_save(&course->state, course->state_path));
    course->saved_at = clock_seconds();
    return VL_OK;
}

static vl_status start_afresh(struct course *course)
{
    if (course->training->recipe.from_scratch) {
        learner_draw(&course->learner, seed_for(course, DRAW_WEIGHTS, 0));
        return VL_OK;
    }
    TRY(end_epoch(course, 0));
    TRY(survey(&course->learner, &course->pass, &course->feed, course->syllabus.survey,
               seed_for(course, DRAW_OTHER_CROPS, 1)));
    return VL_OK;
}

static vl_status take_step(struct course *course)
{
    struct history *history = &course->state.history;
    const struct syllabus *syllabus = &course->syllabus;
    size_t epoch = history->steps / syllabus->epoch_steps + 1;
    size_t earlier = history->steps % syllabus->epoch_steps; /* steps of this epoch */
    if (earlier == 0 || history->steps == course->first_step)
        shuffle_lessons(syllabus->epoch, seed_for(course, DRAW_ORDER, epoch), course->order.items);
    TRY(feed_batch(&course->feed, course->order, earlier * syllabus->batch,
                   seed_for(course, DRAW_CROPS, epoch)));

    double loss, *mean = &history->records[epoch].loss;
    TRY(learner_step(&course->learner, &course->pass, &course->feed.crops,
                     recipe_update(&course->training->recipe, history->steps + 1, course->steps),
                     &loss));
    history->steps++;
    *mean = earlier == 0 ? loss : *mean + (loss - *mean) / (double)(earlier + 1);
    tell(course, STEP_TAKEN, epoch);
    if (earlier + 1 < syllabus->epoch_steps)
        return VL_OK;
    learner_fold(&course->learner);
    return end_epoch(course, epoch);
}

/* No loss follows the last step, so a pair of utterances shows whether it wrecked the model. */
static vl_status try_model(struct course *course)
{
    double unused;
    return validate(&course->draft.network, &course->pass, course->training->corpus,
                    (struct lessons){course->order.items, 2}, 0, &unused);
}

static vl_status save_model(const struct course *course, const char *path)
{
    json_t *sources = json_pack("{s:s, s:s}", "start", course->training->start->info.content_hash,
                                "training", course->state.key.hex);
    vl_status status = sources ? draft_save(&course->draft, sources, path) : FAIL_MEMORY();
    json_decref(sources);
    return status;
}

/* So that hours of work do not end at a file that cannot be written, or that is an input. */
static vl_status try_output(const char *path)
{
    struct output output;
    TRY(output_open(&output, path, ACCESS_USUAL));
    output_close(&output, VL_ERROR_FILE); /* discards it */
    return VL_OK;
}

static vl_status run_course(struct course *course, const char *path)
{
    const struct history *history = &course->state.history;
    TRY(path_printf(course->state_path, "%s.resume", path));
    TRY(open_course(course));
    TRY(try_output(path));
    bool resumes = is_file(course->state_path);
    if (resumes)
        TRY(state_load(&course->state, course->state_path));
    course->first_step = history->steps;
    tell(course, TRAINING_PLANNED, 0);
    if (!resumes)
        TRY(start_afresh(course));

    tell(course, TRAINING_BEGUN, 0);
    course->saved_at = clock_seconds();
    while (history->steps < course->steps) {
        if (clock_seconds() - course->saved_at >= course->training->save_seconds)
            TRY(save_state(course));
        TRY(take_step(course));
    }
    TRY(try_model(course));
    TRY(save_model(course, path));
    unlink(course->state_path);
    return VL_OK;
}

vl_status train(const struct training *training, const char *path, double *eer)
{
    struct course course = {.training = training};
    vl_status status = run_course(&course, path);
    *eer = status == VL_OK ? course.state.history.records[training->recipe.epochs].eer : NAN;
    close_course(&course);
    return status;
}
