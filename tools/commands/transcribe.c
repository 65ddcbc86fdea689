#include "tools/commands.h"

#include "tools/inference.h"

#include <string.h>

static vl_status print_item(void *user, const struct utterance *utterance,
                            const struct result *result)
{
    return inference_print_item(
        user, json_pack("{ss ss}", "id", utterance->id, "text", result->transcript));
}

static vl_status print_spaced(void *user, const struct utterance *utterance,
                              const struct result *result)
{
    const struct inference *inference = user;
    const char *words = result->transcript;
    fprintf(inference->stream, "%s%s%s\n", utterance->id, *words ? " " : "", words);
    return VL_OK;
}

static vl_status print_tabbed(void *user, const struct utterance *utterance,
                              const struct result *result)
{
    const struct inference *inference = user;
    fprintf(inference->stream, "%s\t%s\n", utterance->id, result->transcript);
    return VL_OK;
}

static vl_status transcribe(const struct call *call, struct inference *inference)
{
    TRY(inference_open(call, PRODUCT_TRANSCRIPT, inference));
    TRY(inference_read(inference));
    /* Kaldi's ids have no spaces. If some here do, tabs show where they end. */
    result_sink *print_line = print_spaced;
    for (size_t i = 0; i < inference->corpus.count; i++)
        if (strchr(inference->corpus.utterances[i].id, ' '))
            print_line = print_tabbed;
    return inference_print(inference, call->json ? print_item : print_line);
}

static enum exit_code run(struct call *call)
{
    struct inference inference = {0};
    const char *language = NULL, *beams = NULL;
    const struct flag flags[] = {
        {"output", 'o', "FILE", "write the text there", .text = &inference.output_path},
        {"language", 0, "L", "for Whisper: a code such as de (default: detect it)",
         .text = &language},
        {"beams", 0, "N", "for Whisper: how many readings to follow (default: 1)", .text = &beams},
        INFERENCE_FLAGS(inference),
    };
    parse_options(call, flags, COUNT_OF(flags));
    if (!inference.model_name || call->operands.count == 0)
        return usage_error(call, "transcribe needs a model and an input");
    char name[PATH_MAX];
    vl_status status =
        path_printf(name, "%s%s%s%s%s", inference.model_name, language ? ":language=" : "",
                    language ? language : "", beams ? ":beams=" : "", beams ? beams : "");
    if (status != VL_OK)
        return exit_with(status);
    inference.model_name = name;
    return inference_close(&inference, transcribe(call, &inference));
}

const struct command transcribe_command = {
    .name = "transcribe",
    .arguments = "-m MODEL INPUT... [-o FILE]",
    .summary = "Write down the words of each utterance, as Kaldi text",
    .details = INPUT_HELP,
    .run = run,
};
