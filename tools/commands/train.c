#include "tools/commands.h"

#include "base/file.h"
#include "models/model.h"
#include "tools/training.h"

#include <math.h>

#define UNSET LONG_MIN

struct request {
    const char *start, *output, *recipe;
    long epochs, batch, held_out, seed;
    double rate;
};

struct logbook {
    struct training_display display;
    json_t *summary; /* for --json */
};

static json_t *figure(double value)
{
    return isnan(value) ? json_null() : json_real(value);
}

static json_t *summarise(const struct training_news *news)
{
    json_t *epochs = json_array();
    for (size_t i = 0; i <= news->epoch; i++) {
        struct epoch_record record = news->history->records[i];
        json_array_append_new(epochs, json_pack("{sI so so}", "epoch", (json_int_t)i, "loss",
                                                figure(record.loss), "eer", figure(record.eer)));
    }
    return json_pack("{sI sI sI so}", "speakers", (json_int_t)news->syllabus->speakers, "held_out",
                     (json_int_t)news->syllabus->held_out, "steps",
                     (json_int_t)news->history->steps, "epochs", epochs);
}

static void report(void *user, const struct training_news *news)
{
    struct logbook *log = user;
    show_training(&log->display, news);
    if (log->display.batch->call->json && news->event == EPOCH_ENDED &&
        news->epoch == news->history->epochs)
        log->summary = summarise(news);
}

static vl_status choose_recipe(const struct request *request, struct recipe *recipe)
{
    TRY(recipe_find(request->recipe, recipe));
    if (request->epochs != UNSET && (request->epochs < 1 || request->epochs > MAX_EPOCHS))
        return FAIL(VL_ERROR_ARGUMENT, "--epochs is from 1 to %d", MAX_EPOCHS);
    if (request->batch != UNSET && (request->batch < 2 || request->batch > MAX_BATCH))
        return FAIL(VL_ERROR_ARGUMENT, "--batch is from 2 to %d", MAX_BATCH);
    if (request->held_out != UNSET &&
        (request->held_out < 0 || request->held_out == 1 || request->held_out > MAX_HELD_OUT))
        return FAIL(VL_ERROR_ARGUMENT, "--held-out is 0, or from 2 to %d", MAX_HELD_OUT);
    if (request->rate <= 0 || isinf(request->rate))
        return FAIL(VL_ERROR_ARGUMENT, "--rate is a positive number");
    if (!request->start && !recipe->from_scratch)
        return FAIL(VL_ERROR_ARGUMENT, "a fine-tune needs --from MODEL, such as ecapa-voxceleb");

    recipe->epochs = request->epochs == UNSET ? recipe->epochs : (size_t)request->epochs;
    recipe->batch = request->batch == UNSET ? recipe->batch : (size_t)request->batch;
    recipe->held_out = request->held_out == UNSET ? recipe->held_out : (size_t)request->held_out;
    recipe->rate = isnan(request->rate) ? recipe->rate : request->rate;
    recipe->seed = (uint64_t)request->seed;
    return VL_OK;
}

static vl_status read_and_train(struct batch *batch, struct training training,
                                struct corpus *corpus, const char *path)
{
    const struct call *call = batch->call;
    TRY(require_trainable(training.start));
    TRY(corpus_read(call->operands.items[0], &batch->corpus, &batch->problems, corpus));
    TRY(corpus_check(corpus, model_info(training.start)->min_seconds, call->threads,
                     batch->extract.watcher, NULL, &batch->problems));
    TRY(batch_finish(batch, corpus));

    struct logbook log = {.display.batch = batch};
    training.corpus = corpus;
    training.watcher = (struct training_watcher){report, &log};
    double eer;
    vl_status status = train(&training, path, &eer);
    if (status != VL_OK || !call->json) {
        json_decref(log.summary);
        return status;
    }
    json_object_set_new(log.summary, "eer", figure(eer));
    json_object_set_new(log.summary, "output", json_string(path));
    return print_json(log.summary);
}

static enum exit_code run(struct call *call)
{
    struct batch batch = {0};
    struct request request = {.epochs = UNSET, .batch = UNSET, .held_out = UNSET, .rate = NAN};
    const struct flag flags[] = {
        {"from", 0, "MODEL", "the ECAPA model to start from", .text = &request.start},
        {"output", 'o', "FILE", "the trained model", .text = &request.output},
        {"recipe", 0, "NAME", "fine-tune (default), or challenge: VoicePrivacy's, from scratch",
         .text = &request.recipe},
        {"epochs", 0, "N", "passes over the speech (default: 2; challenge: 10)",
         .integer = &request.epochs},
        {"batch", 0, "N", "crops in a step (default: 16; challenge: 256)",
         .integer = &request.batch},
        {"rate", 0, "R", "the peak learning rate (default: 0.0003; challenge: 0.01)",
         .number = &request.rate},
        {"held-out", 0, "N", "speakers kept for validation (default: a tenth, at most 40)",
         .integer = &request.held_out},
        {"seed", 0, "N", "for every random draw (default: 0)", .integer = &request.seed},
        CORPUS_FLAGS(batch),
    };
    parse_options(call, flags, COUNT_OF(flags));
    struct training training = {
        .threads = call->threads, .isa = call->isa, .save_seconds = USUAL_SAVE_SECONDS};
    if (call->operands.count != 1 || !request.output || !*request.output)
        return usage_error(call, "train needs one corpus and -o FILE");
    if (call->precision != VL_FP32)
        return usage_error(call, "training is in fp32; the model that it writes runs in any");
    if (choose_recipe(&request, &training.recipe) != VL_OK)
        return usage_error(call, "%s", vl_last_error());

    vl_model *start = NULL;
    struct corpus corpus = {0};
    vl_status status = batch_begin(call, &batch);
    if (status == VL_OK)
        status = request.start ? vl_model_open(request.start, VL_FP32, &start)
                               : model_open_seeded("e-vpc", FULL_SIZE, VL_FP32, &start);
    training.start = start;
    if (status == VL_OK)
        status = read_and_train(&batch, training, &corpus, request.output);
    corpus_free(&corpus);
    vl_model_close(start);
    batch_end(&batch);
    return exit_with(status);
}

const struct command train_command = {
    .name = "train",
    .arguments = "CORPUS --from MODEL -o FILE [--epochs N]",
    .summary = "Train a speaker model on anonymised speech, as an attacker would",
    .details =
        "CORPUS is a system's output, labelled with the true speakers: a folder for each, a Kaldi\n"
        "folder or a manifest. FILE goes to -m, or to `audit --retrained`. To resume a run that\n"
        "was stopped, repeat the command. The challenge's recipe takes only MODEL's sizes, and\n"
        "without --from has those of e-vpc.",
    .run = run,
};
