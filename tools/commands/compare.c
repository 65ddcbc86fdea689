#include "tools/commands.h"

#include "tools/inference.h"

#include <math.h>

/* The mean of the raw embeddings, as VoicePrivacy enrols a speaker. */
struct voice {
    size_t size, count;
    double *sum;
    float *mean;
};

static vl_status add_one(void *user, const struct utterance *utterance, const struct result *result)
{
    (void)utterance;
    struct voice *voice = user;
    voice->count++;
    for (size_t i = 0; i < voice->size; i++) {
        voice->sum[i] += result->embedding[i];
        voice->mean[i] = (float)(voice->sum[i] / (double)voice->count);
    }
    return VL_OK;
}

static vl_status enrol(struct call *call, struct inference *inference, const char *input,
                       struct voice *voice)
{
    size_t size = vl_model_embedding_size(inference->model);
    *voice = (struct voice){size, 0, POOL_NEW(&call->pool, double, size),
                            POOL_NEW(&call->pool, float, size)};
    if (!voice->sum || !voice->mean)
        return VL_ERROR_MEMORY;
    corpus_free(&inference->corpus);
    TRY(corpus_read(input, &inference->batch.corpus, &inference->batch.problems,
                    &inference->corpus));
    return inference_run(inference, add_one, voice);
}

static vl_status compare(struct call *call, struct inference *inference)
{
    TRY(inference_open(call, PRODUCT_EMBEDDING, inference));
    struct voice a, b;
    TRY(enrol(call, inference, call->operands.items[0], &a));
    TRY(enrol(call, inference, call->operands.items[1], &b));
    double score = vl_cosine(a.mean, b.mean, a.size);
    if (isnan(score))
        return FAIL(VL_ERROR_AUDIO, "%s and %s have no score: an embedding is all zero",
                    call->operands.items[0], call->operands.items[1]);
    if (call->json)
        return print_json(json_pack("{sf s[II]}", "score", score, "utterances", (json_int_t)a.count,
                                    (json_int_t)b.count));
    printf("%.6f\n", score);
    return VL_OK;
}

static enum exit_code run(struct call *call)
{
    struct inference inference = {0};
    const struct flag flags[] = {INFERENCE_FLAGS(inference)};
    parse_options(call, flags, COUNT_OF(flags));
    if (!inference.model_name || call->operands.count != 2)
        return usage_error(call, "compare needs a model and two inputs");
    return inference_close(&inference, compare(call, &inference));
}

const struct command compare_command = {
    .name = "compare",
    .arguments = "-m MODEL A B",
    .summary = "Score two voices by the cosine of their embeddings, from -1 to 1",
    .details = "A and B are audio files, or folders or lists whose embeddings are averaged.",
    .run = run,
};
