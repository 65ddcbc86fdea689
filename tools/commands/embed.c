#include "tools/commands.h"

#include "corpus/extract/embeddings.h"
#include "tools/inference.h"

#include <string.h>

struct destination {
    struct embedding_writer *writer;
    size_t size;
};

static vl_status write_one(void *user, const struct utterance *utterance,
                           const struct result *result)
{
    const struct destination *to = user;
    return embedding_writer_add(to->writer, utterance->id, result->embedding, to->size);
}

static vl_status print_one(void *user, const struct utterance *utterance,
                           const struct result *result)
{
    const struct inference *inference = user;
    json_t *values = json_array();
    for (size_t i = 0; i < vl_model_embedding_size(inference->model); i++) {
        if (json_array_append_new(values, json_real(result->embedding[i])) != 0) {
            json_decref(values);
            return FAIL_MEMORY();
        }
    }
    return inference_print_item(inference,
                                json_pack("{ss so}", "id", utterance->id, "embedding", values));
}

static vl_status write_all(struct inference *inference, const char *path)
{
    const struct corpus *corpus = &inference->corpus;
    for (size_t i = 0; i < corpus->count; i++) /* now, and not hours later */
        if (!corpus->utterances[i].bad)
            TRY(embedding_id_check(path, corpus->utterances[i].id));
    struct destination to = {.size = vl_model_embedding_size(inference->model)};
    TRY(embedding_writer_open(path, &to.writer));
    return embedding_writer_close(to.writer, inference_run(inference, write_one, &to));
}

static vl_status embed(const struct call *call, struct inference *inference)
{
    TRY(inference_open(call, PRODUCT_EMBEDDING, inference));
    TRY(inference_read(inference));
    const char *shard = inference->batch.shard, *path = shard ? NULL : inference->output_path;
    if (!shard && !path)
        return call->json ? inference_print(inference, print_one) : write_all(inference, "-");

    TRY(shard ? inference_run(inference, NULL, NULL) : write_all(inference, path));
    size_t count = inference->results, size = vl_model_embedding_size(inference->model);
    if (shard)
        notice(call, "shard %s: %zu of %zu utterances are in the cache", shard, count,
               inference->corpus.count);
    if (!call->json)
        return VL_OK;
    return print_json(json_pack("{so? sI sI}", "output", json_string(path), "utterances",
                                (json_int_t)count, "size", (json_int_t)size));
}

static enum exit_code run(struct call *call)
{
    struct inference inference = {0};
    const struct flag flags[] = {
        {"output", 'o', "FILE", "ends in .tsv, .npz or .ark (default: TSV on standard output)",
         .text = &inference.output_path},
        INFERENCE_FLAGS(inference),
        SHARD_FLAG(inference.batch),
    };
    parse_options(call, flags, COUNT_OF(flags));
    const char *path = inference.output_path;
    if (!inference.model_name || call->operands.count == 0)
        return usage_error(call, "embed needs a model and an input");
    if (path && strcmp(path, "-") != 0 && !is_embedding_file(path))
        return usage_error(call, "the output ends in .tsv, .npz or .ark, unlike '%s'", path);
    return inference_close(&inference, embed(call, &inference));
}

const struct command embed_command = {
    .name = "embed",
    .arguments = "-m MODEL INPUT... [-o FILE]",
    .summary = "Compute an embedding for each utterance",
    .details = INPUT_HELP,
    .run = run,
};
