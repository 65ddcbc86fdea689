/* What the commands that work through a corpus share: flags, progress and the list of problems.
 *
 *     struct batch batch = {0};
 *     const struct flag flags[] = {..., CORPUS_FLAGS(batch), MODEL_FLAGS(batch),
 * SHARD_FLAG(batch)}; parse_options(call, flags, COUNT_OF(flags)); batch_begin(call, &batch);
 * corpus_read(path, &batch.corpus, &batch.problems, &corpus); corpus_check(...);
 * batch_review(&batch); batch_step(&batch, "embedding"); extract(..., &batch.extract, ...);
 * batch_review(&batch); batch_end(&batch);
 */
#ifndef TOOLS_BATCH_H
#define TOOLS_BATCH_H

#include "corpus/extract/extract.h"
#include "tools/cli.h"
#include "tools/progress.h"

struct batch {
    struct corpus_options corpus;
    struct extract_options extract; /* its watcher draws the current step's progress */
    struct problems problems;
    bool skip_bad;

    const struct call *call;
    const char *shard, *channel; /* as typed */
    struct progress progress;
};

/* clang-format off */
#define CORPUS_FLAGS(batch)                                                                        \
    {"skip-bad", 0, NULL, "list bad utterances and go on without them", .on = &(batch).skip_bad},  \
    {"allow-pipes", 0, NULL, "run the shell commands in a wav.scp",                                \
     .on = &(batch).corpus.allow_pipes},                                                           \
    {"data-root", 0, "DIR", "where a manifest's audio is (default: beside it)",                    \
     .text = &(batch).corpus.data_root},                                                           \
    {"channel", 0, "N", "use this channel, from 1 or A (default: their average)",                  \
     .text = &(batch).channel}
#define MODEL_FLAGS(batch)                                                                         \
    {"max-seconds", 0, "S", "use the first S seconds, or inf (default: 20 for w-nt, else inf)",    \
     .number = &(batch).extract.max_seconds},                                                      \
    {"speech-only", 0, NULL, "drop long pauses and line noise before the model runs",              \
     .on = &(batch).corpus.speech_only},                                                           \
    {"no-cache", 0, NULL, "neither read nor write the cache", .on = &(batch).extract.no_cache}
#define SHARD_FLAG(batch)                                                                          \
    {"shard", 0, "I/N", "only fill the cache, with part I of N (from 1)", .text = &(batch).shard}
/* clang-format on */

/* Checks the flags and completes the options. batch.extract.shard.count > 0 under --shard. */
vl_status batch_begin(const struct call *call, struct batch *batch);

/* Starts a new progress line. `label` must last until the next step. */
void batch_step(struct batch *batch, const char *label);

/* Ends the progress line and prints the problems not yet shown. Fails if there has been an error,
 * unless under --skip-bad. */
vl_status batch_review(struct batch *batch);

/* Reads the call's operands as one corpus, looks at the headers of its audio, and reviews. */
vl_status batch_read(struct batch *batch, double min_seconds, struct corpus *corpus);

/* The last review, which also fails if every utterance was skipped. */
vl_status batch_finish(struct batch *batch, const struct corpus *corpus);

void batch_end(struct batch *batch);

#endif
