#include "tools/commands.h"

#include "corpus/anonymise/anonymise.h"
#include "corpus/anonymise/mcadams.h"
#include "tools/batch.h"

#include <math.h>
#include <string.h>

#define DEFAULT_ALPHA 0.8

static vl_status report(const struct call *call, const struct corpus *corpus, const char *folder)
{
    size_t written = 0;
    for (size_t i = 0; i < corpus->count; i++)
        written += !corpus->utterances[i].bad;
    notice(call, "wrote %zu file%s to %s", written, written == 1 ? "" : "s", folder);
    if (!call->json)
        return VL_OK;
    return print_json(
        json_pack("{so? sI}", "output", json_string(folder), "utterances", (json_int_t)written));
}

static vl_status anonymise_inputs(const struct call *call, struct batch *batch,
                                  const struct anonymiser *anonymiser, struct corpus *corpus)
{
    TRY(batch_begin(call, batch));
    TRY(batch_read(batch, MCADAMS_FRAME_SECONDS, corpus));
    TRY(anonymise_check(anonymiser, corpus, &batch->problems));
    TRY(batch_review(batch));
    batch_step(batch, "anonymising");
    TRY(anonymise(anonymiser, corpus, call->threads, batch->extract.watcher, &batch->problems));
    TRY(batch_finish(batch, corpus));
    return report(call, corpus, anonymiser->folder);
}

static vl_status read_alphas(struct pool *pool, const char *path, struct keyed_list *alphas)
{
    TRY(keyed_list_read(pool, path, alphas));
    return keyed_list_unique(alphas);
}

static enum exit_code run(struct call *call)
{
    struct batch batch = {0};
    struct anonymiser anonymiser = {.alpha = NAN};
    const char *per = NULL, *table = NULL;
    const struct flag flags[] = {
        {"output", 'o', "DIR", "the folder for ID.wav", .text = &anonymiser.folder},
        {"alpha", 0, "A", "one McAdams coefficient for all (default: 0.8)",
         .number = &anonymiser.alpha},
        {"key", 0, "K", "draw each alpha from 0.5 to 0.9 with this secret",
         .text = &anonymiser.key},
        {"per", 0, "UNIT", "draw one per utterance (default) or speaker", .text = &per},
        {"alphas", 0, "FILE", "lines of an utterance or speaker, and its alpha", .text = &table},
        CORPUS_FLAGS(batch),
    };
    parse_options(call, flags, COUNT_OF(flags));
    if (call->operands.count == 0 || !anonymiser.folder || !*anonymiser.folder)
        return usage_error(call, "anonymise needs an input and -o DIR");
    if (!isnan(anonymiser.alpha) + !!anonymiser.key + !!table > 1)
        return usage_error(call, "give only one of --alpha, --key and --alphas");
    if (anonymiser.alpha <= 0 || anonymiser.alpha > MAX_ALPHA)
        return usage_error(call, "--alpha is above 0 and at most %g", MAX_ALPHA);
    if (anonymiser.key && !*anonymiser.key)
        return usage_error(call, "--key is empty");
    if (per && (!anonymiser.key || !is_one_of(per, "utterance|speaker")))
        return usage_error(call, "--per goes with --key, and is utterance or speaker");
    anonymiser.per_speaker = per && strcmp(per, "speaker") == 0;
    if (isnan(anonymiser.alpha))
        anonymiser.alpha = DEFAULT_ALPHA;

    struct keyed_list alphas;
    struct corpus corpus = {0};
    anonymiser.alphas = table ? &alphas : NULL;
    vl_status status = table ? read_alphas(&call->pool, table, &alphas) : VL_OK;
    if (status == VL_OK)
        status = anonymise_inputs(call, &batch, &anonymiser, &corpus);
    corpus_free(&corpus);
    batch_end(&batch);
    return exit_with(status);
}

const struct command anonymise_command = {
    .name = "anonymise",
    .arguments = "INPUT... -o DIR [--alpha A | --key K]",
    .summary = "Anonymise speech with the McAdams baseline (VoicePrivacy B2)",
    .details =
        "It is a baseline to audit, and weak protection. Each utterance becomes DIR/ID.wav,\n"
        "16-bit mono at its own rate. Use different keys for enrolment and test speech.",
    .run = run,
};
