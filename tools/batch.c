#include "tools/batch.h"

#include "nn/audio/channels.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_SHARDS = 100000, MAX_WARNINGS_SHOWN = 20 };

static vl_status parse_shard(const char *text, struct shard *shard)
{
    char *end;
    long index = strtol(text, &end, 10), count = *end == '/' ? strtol(end + 1, &end, 10) : 0;
    if (*end || index < 1 || index > count || count > MAX_SHARDS)
        return FAIL(VL_ERROR_ARGUMENT,
                    "--shard takes I/N, with I from 1 to N and N at most %d, not '%s'", MAX_SHARDS,
                    text);
    *shard = (struct shard){(int)index, (int)count};
    return VL_OK;
}

static vl_status parse_channel_flag(const char *text, int *channel)
{
    char *end;
    long number = strtol(text, &end, 10);
    if (strlen(text) == 1 && strchr("AaBb", *text))
        number = strchr("Aa", *text) ? 1 : 2;
    else if (*end || number < 1 || number > MAX_CHANNELS)
        return FAIL(VL_ERROR_ARGUMENT, "--channel takes a number from 1, or A or B, not '%s'",
                    text);
    *channel = (int)number;
    return VL_OK;
}

static void show_progress(void *user, double share)
{
    progress_update(user, share);
}

vl_status batch_begin(const struct call *call, struct batch *batch)
{
    batch->call = call;
    batch->progress = progress_start("checking", call->quiet);
    batch->extract.threads = call->threads;
    batch->extract.isa = call->isa;
    batch->extract.watcher = (struct watcher){show_progress, &batch->progress};
    if (batch->extract.max_seconds < 0)
        return FAIL(VL_ERROR_ARGUMENT, "--max-seconds takes a positive number, or inf");
    if (batch->channel)
        TRY(parse_channel_flag(batch->channel, &batch->corpus.channel));
    if (batch->shard && batch->extract.no_cache)
        return FAIL(VL_ERROR_ARGUMENT, "--shard fills the cache, so it cannot go with --no-cache");
    return batch->shard ? parse_shard(batch->shard, &batch->extract.shard) : VL_OK;
}

void batch_step(struct batch *batch, const char *label)
{
    progress_end(&batch->progress);
    batch->progress = progress_start(label, batch->call->quiet);
}

/* Every error and doubt is shown, even under --quiet: nothing is left out in silence. */
static void show_problems(struct batch *batch)
{
    struct problems *problems = &batch->problems;
    size_t warnings = 0;
    for (; problems->shown < problems->count; problems->shown++) {
        const struct problem *problem = &problems->items[problems->shown];
        if (problem->severity == PROBLEM_ERROR)
            fprintf(stderr, "voxleak: %s%s\n", batch->skip_bad ? "skipped: " : "",
                    problem->message);
        else if (problem->severity == PROBLEM_DOUBT)
            fprintf(stderr, "voxleak: warning: %s\n", problem->message);
        else if (problem->severity == PROBLEM_NOTICE)
            notice(batch->call, "%s", problem->message);
        else if (++warnings <= MAX_WARNINGS_SHOWN)
            notice(batch->call, "warning: %s", problem->message);
    }
    if (warnings > MAX_WARNINGS_SHOWN)
        notice(batch->call, "and %zu more warnings", warnings - MAX_WARNINGS_SHOWN);
}

vl_status batch_review(struct batch *batch)
{
    progress_end(&batch->progress);
    show_problems(batch);
    size_t errors = batch->problems.errors;
    if (errors == 0 || batch->skip_bad)
        return VL_OK;
    return FAIL(VL_ERROR_FORMAT,
                "stopped by %zu problem%s in the input; --skip-bad goes on without the bad "
                "utterances",
                errors, errors == 1 ? "" : "s");
}

vl_status batch_read(struct batch *batch, double min_seconds, struct corpus *corpus)
{
    const struct call *call = batch->call;
    TRY(corpus_gather(call->operands.items, call->operands.count, &batch->corpus, &batch->problems,
                      corpus));
    TRY(corpus_probe(corpus, call->threads, &batch->problems));
    if (batch->problems.errors > 0 && !batch->skip_bad) /* it will stop, so find the rest too */
        TRY(corpus_check(corpus, min_seconds, call->threads, batch->extract.watcher, NULL,
                         &batch->problems));
    return batch_review(batch);
}

vl_status batch_finish(struct batch *batch, const struct corpus *corpus)
{
    TRY(batch_review(batch));
    for (size_t i = 0; i < corpus->count; i++)
        if (!corpus->utterances[i].bad)
            return VL_OK;
    return FAIL(VL_ERROR_AUDIO, "no usable utterance is left");
}

void batch_end(struct batch *batch)
{
    progress_end(&batch->progress);
    pool_free(&batch->problems.pool);
}
