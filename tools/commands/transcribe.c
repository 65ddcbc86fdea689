#include "tools/commands.h"

#include "tools/inference.h"

#include <string.h>

static vl_status print_one(void *user, const struct utterance *utterance,
                           const struct result *result)
{
    const struct inference *inference = user;
    if (inference->batch.call->json)
        return inference_print_item(
            inference, json_pack("{ss ss}", "id", utterance->id, "text", result->transcript));
    /* Kaldi's ids have no spaces. After one that has, a tab shows where it ends. */
    const char *gap = strchr(utterance->id, ' ') ? "\t" : *result->transcript ? " " : "";
    fprintf(inference->stream, "%s%s%s\n", utterance->id, gap, result->transcript);
    return VL_OK;
}

static vl_status transcribe(const struct call *call, struct inference *inference)
{
    TRY(inference_open(call, PRODUCT_TRANSCRIPT, inference));
    TRY(inference_read(inference));
    return inference_print(inference, print_one);
}

static enum exit_code run(struct call *call)
{
    struct inference inference = {0};
    const struct flag flags[] = {
        {"output", 'o', "FILE", "write the text there", .text = &inference.output_path},
        INFERENCE_FLAGS(inference),
    };
    parse_options(call, flags, COUNT_OF(flags));
    if (!inference.model_name || call->operands.count == 0)
        return usage_error(call, "transcribe needs a model and an input");
    return inference_close(&inference, transcribe(call, &inference));
}

const struct command transcribe_command = {
    .name = "transcribe",
    .arguments = "-m MODEL INPUT... [-o FILE]",
    .summary = "Write down the words of each utterance, as Kaldi text",
    .details = INPUT_HELP,
    .run = run,
};
