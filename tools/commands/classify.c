#include "tools/commands.h"

#include "base/table.h"
#include "nn/matrix.h"
#include "tools/inference.h"

static vl_status print_row(void *user, const struct utterance *utterance,
                           const struct result *result)
{
    const struct inference *inference = user;
    size_t best = first_largest(result->probabilities, vl_model_label_count(inference->model));
    if (inference->results == 0)
        fputs("id\tlabel\tprobability\n", inference->stream);
    write_field(inference->stream, utterance->id, '\t');
    fputc('\t', inference->stream);
    write_field(inference->stream, vl_model_label(inference->model, best), '\t');
    fprintf(inference->stream, "\t%.6f\n", result->probabilities[best]);
    return VL_OK;
}

static vl_status print_item(void *user, const struct utterance *utterance,
                            const struct result *result)
{
    const struct inference *inference = user;
    const vl_model *model = inference->model;
    json_t *all = json_object();
    for (size_t i = 0; i < vl_model_label_count(model); i++) {
        if (json_object_set_new(all, vl_model_label(model, i),
                                json_real(result->probabilities[i])) != 0) {
            json_decref(all);
            return FAIL_MEMORY();
        }
    }
    size_t best = first_largest(result->probabilities, vl_model_label_count(model));
    return inference_print_item(inference,
                                json_pack("{ss ss sf so}", "id", utterance->id, "label",
                                          vl_model_label(model, best), "probability",
                                          result->probabilities[best], "probabilities", all));
}

static vl_status classify(const struct call *call, struct inference *inference)
{
    TRY(inference_open(call, PRODUCT_LABEL, inference));
    TRY(inference_read(inference));
    return inference_print(inference, call->json ? print_item : print_row);
}

static enum exit_code run(struct call *call)
{
    struct inference inference = {0};
    const struct flag flags[] = {
        {"output", 'o', "FILE", "write the table there", .text = &inference.output_path},
        INFERENCE_FLAGS(inference),
    };
    parse_options(call, flags, COUNT_OF(flags));
    if (!inference.model_name || call->operands.count == 0)
        return usage_error(call, "classify needs a model and an input");
    return inference_close(&inference, classify(call, &inference));
}

const struct command classify_command = {
    .name = "classify",
    .arguments = "-m MODEL INPUT... [-o FILE]",
    .summary = "Name the likeliest class, such as the accent, of each utterance",
    .details = INPUT_HELP " --json gives the probability of every class.",
    .run = run,
};
