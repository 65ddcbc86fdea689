#include "tools/inference.h"

#include "models/model.h"

#include <string.h>

static const struct {
    const char *activity, *lack;
} products[] = {
    [PRODUCT_EMBEDDING] = {"embedding", "gives no embedding; a probe such as asr:6 does"},
    [PRODUCT_LABEL] = {"classifying", "is not a classifier; genaid is"},
    [PRODUCT_TRANSCRIPT] = {"transcribing", "is not a recogniser; asr is"},
};

vl_status inference_open(const struct call *call, enum product product, struct inference *inference)
{
    if (inference->output_path && strcmp(inference->output_path, "-") == 0)
        inference->output_path = NULL;
    inference->product = product;
    inference->batch.corpus.audio_only = true;
    TRY(batch_begin(call, &inference->batch));
    TRY(vl_model_open(inference->model_name, call->precision, &inference->model));
    const vl_model *model = inference->model;
    bool gives = product == PRODUCT_EMBEDDING ? vl_model_embedding_size(model) > 0
                 : product == PRODUCT_LABEL   ? vl_model_label_count(model) > 0
                                              : vl_model_transcribes(model);
    return gives ? VL_OK
                 : FAIL(VL_ERROR_ARGUMENT, "%s %s", inference->model_name, products[product].lack);
}

vl_status inference_read(struct inference *inference)
{
    TRY(batch_read(&inference->batch, model_info(inference->model)->min_seconds,
                   &inference->corpus));
    return inference->output_path ? output_check(inference->output_path) : VL_OK;
}

struct relay {
    struct inference *inference;
    result_sink *sink;
    void *user;
};

static vl_status pass_on(void *user, const struct utterance *utterance, const struct result *result)
{
    const struct relay *relay = user;
    if (!relay->inference->output_path) /* results and the bar may share a terminal */
        progress_end(&relay->inference->batch.progress);
    if (relay->sink)
        TRY(relay->sink(relay->user, utterance, result));
    relay->inference->results++;
    return VL_OK;
}

vl_status inference_run(struct inference *inference, result_sink *sink, void *user)
{
    struct batch *batch = &inference->batch;
    batch_step(batch, products[inference->product].activity);
    void *relay = &(struct relay){inference, sink, user};
    TRY(extract_to_sinks(&(struct ensemble){{inference->model}, .count = 1}, &inference->corpus,
                         &batch->extract, &batch->problems, pass_on, &relay));
    return batch_finish(batch, &inference->corpus);
}

static vl_status print_all(struct inference *inference, result_sink *sink, FILE *stream)
{
    inference->stream = stream;
    TRY(inference_run(inference, sink, inference));
    if (inference->batch.call->json) /* left open after a failure, so as not to pass for whole */
        fputs("\n]\n", stream);
    return VL_OK;
}

vl_status inference_print(struct inference *inference, result_sink *sink)
{
    if (!inference->output_path)
        return print_all(inference, sink, stdout);
    struct output output;
    TRY(output_open(&output, inference->output_path, ACCESS_USUAL));
    return output_close(&output, print_all(inference, sink, output.stream));
}

vl_status inference_print_item(const struct inference *inference, json_t *item)
{
    if (!item)
        return FAIL_MEMORY();
    fputs(inference->results == 0 ? "[\n  " : ",\n  ", inference->stream);
    json_dumpf(item, inference->stream, JSON_REAL_PRECISION(9));
    json_decref(item);
    return VL_OK;
}

enum exit_code inference_close(struct inference *inference, vl_status status)
{
    corpus_free(&inference->corpus);
    vl_model_close(inference->model);
    batch_end(&inference->batch);
    return exit_with(status);
}
