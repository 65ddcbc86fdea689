#include "corpus/extract/extract.h"

#include "corpus/extract/cache.h"
#include "corpus/extract/plan.h"
#include "corpus/extract/remarks.h"
#include "corpus/extract/sweep.h"
#include "models/model.h"
#include "models/waveform.h"
#include "nn/matrix.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* The corpus is taken a window at a time: only that many results wait to be handed on in order. */
enum { WINDOW_PER_THREAD = 128 };

struct extraction {
    const vl_model *model;
    struct corpus *corpus;
    const struct extract_options *options;
    size_t embedding_size, label_count;
    double max_seconds;
    struct pool pool;
    struct sweep sweep;
    bool *chosen; /* [corpus.count]: in this shard, and not bad at the start */

    struct cache cache;
    atomic_bool cache_failed;
    char cache_failure[MESSAGE_SIZE];

    vl_context **contexts; /* [threads] of one thread each, then one of them all; made on demand */
    bool sharing;          /* whether that last one is in use */

    size_t window_start, window_size;
    struct utterance **pending; /* [window_size] */
    float *values;              /* [window_size][embedding_size + label_count] */
    char **transcripts;         /* [window_size]; NULL until the slot holds a result */
};

static vl_status make_context(const struct extraction *run, int threads, vl_context **context)
{
    TRY(vl_context_create(run->model, threads, context));
    if (run->options->isa)
        TRY(vl_context_set_isa(*context, run->options->isa));
    return vl_context_set_max_seconds(*context, run->options->max_seconds);
}

static vl_status run_model(struct extraction *run, int thread, struct audio *audio, float *values,
                           char **transcript)
{
    vl_context **context = &run->contexts[run->sharing ? run->options->threads : thread];
    if (!*context)
        TRY(make_context(run, 1, context));
    const struct transform *transform = run->options->transform;
    if (transform)
        TRY(transform->apply(audio, transform->amount));
    TRY(vl_run(*context, audio->samples, audio->count, audio->rate));
    if (run->embedding_size > 0)
        memcpy(values, vl_embedding(*context), run->embedding_size * sizeof *values);
    if (run->label_count > 0)
        memcpy(values + run->embedding_size, vl_probabilities(*context),
               run->label_count * sizeof *values);
    *transcript = strdup(vl_transcript(*context) ? vl_transcript(*context) : "");
    return *transcript ? VL_OK : FAIL_MEMORY();
}

static bool is_cut(const struct extraction *run, const struct utterance *utterance)
{
    return (utterance->speech_only ? utterance->speech_seconds : utterance->seconds) >
           run->max_seconds;
}

static struct digest key_of(const struct extraction *run, const struct utterance *utterance)
{
    const struct transform *transform = run->options->transform;
    if (transform) { /* it may change the duration, and with it whether there is a cut */
        char identity[MESSAGE_SIZE];
        snprintf(identity, sizeof identity, "%s %s", utterance->digest.hex, transform->name);
        struct digest changed = digest_bytes(identity, strlen(identity));
        return cache_key(&changed, run->max_seconds, false);
    }
    return cache_key(&utterance->digest, is_cut(run, utterance) ? run->max_seconds : INFINITY,
                     model_info(run->model)->resamples_at_hq && utterance->rate != MODEL_RATE);
}

static bool recall(const struct extraction *run, const struct utterance *utterance, float *values,
                   char **transcript)
{
    if (run->options->no_cache || !*utterance->digest.hex)
        return false;
    struct digest key = key_of(run, utterance);
    return cache_load(&run->cache, &key, values, transcript);
}

/* A cache that cannot be written costs only time, unless filling it is the whole job. */
static vl_status tolerate_cache_failure(struct extraction *run, vl_status status)
{
    if (status == VL_OK || run->options->shard.count > 0)
        return status;
    if (!atomic_exchange(&run->cache_failed, true))
        snprintf(run->cache_failure, sizeof run->cache_failure, "%s", vl_last_error());
    return VL_OK;
}

static vl_status remember(struct extraction *run, const struct utterance *utterance,
                          const float *values, const char *transcript)
{
    if (run->options->no_cache)
        return VL_OK;
    struct digest key = key_of(run, utterance);
    return tolerate_cache_failure(run, cache_store(&run->cache, &key, values, transcript));
}

static enum outcome extract_one(void *job, struct utterance *utterance, int thread)
{
    struct extraction *run = job;
    size_t slot = (size_t)(utterance - run->corpus->utterances) - run->window_start;
    float *values = run->values + slot * (run->embedding_size + run->label_count);
    char **transcript = &run->transcripts[slot];
    if (recall(run, utterance, values, transcript)) /* a checked corpus needs no second decoding */
        return OUTCOME_CACHED;

    struct audio audio;
    struct digest checked = utterance->digest;
    vl_status status = utterance_load(utterance, model_info(run->model)->min_seconds, &audio);
    if (status != VL_OK)
        return outcome_of(status);
    bool cached = strcmp(checked.hex, utterance->digest.hex) != 0 &&
                  recall(run, utterance, values, transcript);
    if (!cached)
        status =
            blame(utterance_name(utterance), run_model(run, thread, &audio, values, transcript));
    audio_free(&audio);
    if (cached || status != VL_OK)
        return cached ? OUTCOME_CACHED : outcome_of(status);
    return remember(run, utterance, values, *transcript) == VL_OK ? OUTCOME_DONE : OUTCOME_FATAL;
}

static vl_status fill_window(struct extraction *run, size_t end)
{
    size_t count = 0;
    for (size_t i = run->window_start; i < end; i++)
        if (run->chosen[i])
            run->pending[count++] = &run->corpus->utterances[i];
    int threads = run->options->threads;
    struct plan plan = plan_threads(run->pending, count, run->max_seconds, threads);
    run->sharing = true;
    TRY(sweep_run(&run->sweep, run->pending, plan.first, 1));
    run->sharing = false;
    TRY(sweep_run(&run->sweep, run->pending + plan.first, plan.end - plan.first, threads));
    run->sharing = true;
    return sweep_run(&run->sweep, run->pending + plan.end, count - plan.end, 1);
}

/* Empties the window, whether or not all has gone well so far. */
static vl_status drain_window(struct extraction *run, size_t end, result_sink *sink, void *user,
                              vl_status status)
{
    for (size_t slot = 0; slot < end - run->window_start; slot++) {
        const float *values = run->values + slot * (run->embedding_size + run->label_count);
        const struct result result = {
            .embedding = run->embedding_size > 0 ? values : NULL,
            .probabilities = run->label_count > 0 ? values + run->embedding_size : NULL,
            .transcript = vl_model_transcribes(run->model) ? run->transcripts[slot] : NULL,
        };
        if (status == VL_OK && sink && run->transcripts[slot])
            status = sink(user, &run->corpus->utterances[run->window_start + slot], &result);
        free(run->transcripts[slot]);
        run->transcripts[slot] = NULL;
    }
    return status;
}

static vl_status allocate(struct extraction *run)
{
    size_t threads = (size_t)run->options->threads, count = run->corpus->count;
    size_t parts = run->options->shard.count > 0 ? (size_t)run->options->shard.count : 1;
    size_t size = min_size(WINDOW_PER_THREAD * threads * parts, count);
    run->window_size = size;
    run->chosen = POOL_NEW(&run->pool, bool, count);
    run->contexts = POOL_NEW(&run->pool, vl_context *, threads + 1);
    run->pending = POOL_NEW(&run->pool, struct utterance *, size);
    run->values = POOL_NEW(&run->pool, float, size *(run->embedding_size + run->label_count));
    run->transcripts = POOL_NEW(&run->pool, char *, size);
    return run->chosen && run->contexts && run->pending && run->values && run->transcripts
               ? VL_OK
               : VL_ERROR_MEMORY;
}

static vl_status prepare(struct extraction *run, struct problems *problems)
{
    const struct extract_options *options = run->options;
    struct corpus *corpus = run->corpus;
    TRY(allocate(run));
    /* Made first, so that a wrong option is refused even when everything is cached. */
    TRY(make_context(run, options->threads, &run->contexts[options->threads]));
    if (!options->no_cache)
        TRY(tolerate_cache_failure(run, cache_open(run->model, &run->cache)));
    TRY(corpus_probe(corpus, options->threads, problems));
    if (options->shard.count > 0)
        TRY(plan_shard(corpus, run->max_seconds, options->shard, run->chosen));

    run->sweep = (struct sweep){.corpus = corpus,
                                .task = extract_one,
                                .job = run,
                                .watcher = options->watcher,
                                .by_duration = true};
    for (size_t i = 0; i < corpus->count; i++) {
        run->chosen[i] =
            (run->chosen[i] || options->shard.count == 0) && !corpus->utterances[i].bad;
        run->sweep.total += run->chosen[i] ? corpus->utterances[i].seconds : 0;
    }
    return sweep_begin(&run->sweep);
}

static vl_status add_notices(const struct extraction *run, struct problems *problems)
{
    TRY(corpus_tell_remarks(run->corpus, problems));
    size_t cut = 0;
    const char *example = NULL;
    for (size_t i = 0; i < run->corpus->count; i++) {
        const struct utterance *utterance = &run->corpus->utterances[i];
        if (run->chosen[i] && !utterance->bad && is_cut(run, utterance) && !cut++)
            example = utterance_name(utterance);
    }
    if (cut > 0)
        TRY(problems_add(problems, PROBLEM_NOTICE,
                         "%s: cut %zu recording%s to the first %g s (%s%s); --max-seconds inf uses "
                         "all of each",
                         model_info(run->model)->name, cut, cut == 1 ? "" : "s", run->max_seconds,
                         example, cut == 1 ? "" : ", ..."));
    if (run->cache_failed)
        TRY(problems_add(problems, PROBLEM_WARNING, "some results were not cached: %s",
                         run->cache_failure));
    return VL_OK;
}

vl_status extract_each(const vl_model *model, struct corpus *corpus,
                       const struct extract_options *options, struct problems *problems,
                       result_sink *sink, void *user)
{
    struct extraction run = {
        .model = model,
        .corpus = corpus,
        .options = options,
        .embedding_size = vl_model_embedding_size(model),
        .label_count = vl_model_label_count(model),
        .max_seconds =
            options->max_seconds > 0 ? options->max_seconds : model_info(model)->max_seconds,
    };
    vl_status status = prepare(&run, problems);
    for (size_t end; status == VL_OK && run.window_start < corpus->count; run.window_start = end) {
        end = min_size(run.window_start + run.window_size, corpus->count);
        status = drain_window(&run, end, sink, user, fill_window(&run, end));
    }
    status = sweep_end(&run.sweep, problems, status);
    if (status == VL_OK)
        status = add_notices(&run, problems);
    for (int i = 0; run.contexts && i <= options->threads; i++)
        vl_context_destroy(run.contexts[i]);
    pool_free(&run.pool);
    return status;
}

struct collection {
    const vl_model *model;
    const struct corpus *corpus;
    struct pool *pool;
    struct result *results;
};

static vl_status keep_values(struct pool *pool, const float *values, size_t count,
                             const float **kept)
{
    float *copy = values ? POOL_NEW(pool, float, count) : NULL;
    *kept = copy ? memcpy(copy, values, count * sizeof *copy) : NULL;
    return copy || !values ? VL_OK : VL_ERROR_MEMORY;
}

static vl_status collect(void *user, const struct utterance *utterance, const struct result *result)
{
    const struct collection *all = user;
    struct result *kept = &all->results[utterance - all->corpus->utterances];
    TRY(keep_values(all->pool, result->embedding, vl_model_embedding_size(all->model),
                    &kept->embedding));
    TRY(keep_values(all->pool, result->probabilities, vl_model_label_count(all->model),
                    &kept->probabilities));
    if (result->transcript && !(kept->transcript = pool_strdup(all->pool, result->transcript)))
        return VL_ERROR_MEMORY;
    return VL_OK;
}

vl_status extract(const vl_model *model, struct corpus *corpus,
                  const struct extract_options *options, struct problems *problems,
                  struct pool *pool, struct result **results)
{
    if (!(*results = POOL_NEW(pool, struct result, corpus->count)))
        return VL_ERROR_MEMORY;
    return extract_each(model, corpus, options, problems, collect,
                        &(struct collection){model, corpus, pool, *results});
}
