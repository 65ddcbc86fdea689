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

/* One model's share of an extraction. */
struct member {
    const vl_model *model;
    size_t embedding_size, label_count;
    struct cache cache;
    void *user; /* the sink's */

    float *values;      /* [window_size][embedding_size + label_count] */
    char **transcripts; /* [window_size]; NULL until the slot holds a result */
};

struct extraction {
    const struct ensemble *ensemble;
    struct corpus *corpus;
    const struct extract_options *options;
    result_sink *sink;
    const struct model_info *info; /* of the first model: all hear the same samples */
    double max_seconds;
    struct pool pool;
    struct sweep sweep;
    bool *chosen; /* [corpus.count]: in this shard, and not bad at the start */

    struct member *members; /* [ensemble.count] */
    size_t wanted;          /* those that are not spare */

    atomic_bool cache_failed;
    char cache_failure[MESSAGE_SIZE];

    vl_context **contexts; /* [threads] of one thread each, then one of them all; made on demand */
    bool sharing;          /* whether that last one is in use */

    size_t window_start, window_size;
    struct utterance **pending; /* [window_size] */
};

static float *values_at(const struct member *member, size_t slot)
{
    return member->values + slot * (member->embedding_size + member->label_count);
}

static vl_status make_context(const struct extraction *run, int threads, vl_context **context)
{
    TRY(vl_context_create(run->ensemble->models[0], threads, context));
    if (run->options->isa)
        TRY(vl_context_set_isa(*context, run->options->isa));
    return vl_context_set_max_seconds(*context, run->options->max_seconds);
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
                     run->info->resamples_at_hq && utterance->rate != MODEL_RATE);
}

/* Fills the slot from the cache. Gives the member to run for what is still wanted, or NULL. */
static struct member *recall(const struct extraction *run, const struct utterance *utterance,
                             size_t slot)
{
    struct digest key = key_of(run, utterance);
    struct member *host = NULL;
    for (size_t m = 0; m < (host ? run->ensemble->count : run->wanted); m++) {
        struct member *member = &run->members[m];
        free(member->transcripts[slot]);
        member->transcripts[slot] = NULL;
        if (!run->options->no_cache && *utterance->digest.hex &&
            cache_load(&member->cache, &key, values_at(member, slot), &member->transcripts[slot]))
            continue;
        if (m < run->wanted && (!host || model_depth(member->model) > model_depth(host->model)))
            host = member;
    }
    return host;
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

/* Completes a slot whose values are in place. */
static vl_status remember(struct extraction *run, const struct utterance *utterance,
                          struct member *member, size_t slot, const char *transcript)
{
    if (!(member->transcripts[slot] = strdup(transcript)))
        return FAIL_MEMORY();
    if (run->options->no_cache)
        return VL_OK;
    struct digest key = key_of(run, utterance);
    return tolerate_cache_failure(
        run, cache_store(&member->cache, &key, values_at(member, slot), transcript));
}

static bool rides(const struct member *member, const struct member *host, size_t slot)
{
    return member != host && !member->transcripts[slot] &&
           model_carries(host->model, member->model);
}

static vl_status run_host(struct extraction *run, const struct member *host, size_t slot,
                          struct audio *audio, vl_context **context)
{
    if (!*context)
        TRY(make_context(run, 1, context));
    const struct transform *transform = run->options->transform;
    if (transform)
        TRY(transform->apply(audio, transform->amount));
    struct rider riders[MAX_TOGETHER];
    size_t count = 0;
    for (const struct member *m = run->members; m < run->members + run->ensemble->count; m++)
        if (rides(m, host, slot))
            riders[count++] = (struct rider){m->model, values_at(m, slot)};
    return run_together(*context, host->model, riders, count, audio);
}

static vl_status keep_run(struct extraction *run, const struct utterance *utterance,
                          struct member *host, size_t slot, const vl_context *context)
{
    float *values = values_at(host, slot);
    if (host->embedding_size > 0)
        memcpy(values, vl_embedding(context), host->embedding_size * sizeof *values);
    if (host->label_count > 0)
        memcpy(values + host->embedding_size, vl_probabilities(context),
               host->label_count * sizeof *values);
    TRY(remember(run, utterance, host, slot, vl_transcript(context) ? vl_transcript(context) : ""));
    for (struct member *m = run->members; m < run->members + run->ensemble->count; m++)
        if (rides(m, host, slot))
            TRY(remember(run, utterance, m, slot, ""));
    return VL_OK;
}

static enum outcome extract_one(void *job, struct utterance *utterance, int thread)
{
    struct extraction *run = job;
    size_t slot = (size_t)(utterance - run->corpus->utterances) - run->window_start;
    struct member *host = recall(run, utterance, slot);
    if (!host) /* a checked corpus needs no second decoding */
        return OUTCOME_CACHED;

    struct audio audio;
    struct digest checked = utterance->digest;
    vl_status status = utterance_load(utterance, run->info->min_seconds, &audio);
    if (status != VL_OK)
        return outcome_of(status);
    if (strcmp(checked.hex, utterance->digest.hex) != 0)
        host = recall(run, utterance, slot);
    vl_context **context = &run->contexts[run->sharing ? run->options->threads : thread];
    if (host)
        status = blame(utterance_name(utterance), run_host(run, host, slot, &audio, context));
    audio_free(&audio);
    if (!host || status != VL_OK)
        return host ? outcome_of(status) : OUTCOME_CACHED;
    return keep_run(run, utterance, host, slot, *context) == VL_OK ? OUTCOME_DONE : OUTCOME_FATAL;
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

static vl_status hand_on(const struct extraction *run, const struct member *member, size_t slot)
{
    const struct utterance *utterance = &run->corpus->utterances[run->window_start + slot];
    const float *values = values_at(member, slot);
    const struct result result = {
        .embedding = member->embedding_size > 0 ? values : NULL,
        .probabilities = member->label_count > 0 ? values + member->embedding_size : NULL,
        .transcript = vl_model_transcribes(member->model) ? member->transcripts[slot] : NULL,
    };
    return run->sink && member->transcripts[slot] && !utterance->bad
               ? run->sink(member->user, utterance, &result)
               : VL_OK;
}

/* Empties the window, whether or not all has gone well so far. */
static vl_status drain_window(struct extraction *run, size_t end, vl_status status)
{
    for (size_t m = 0; m < run->ensemble->count; m++) {
        const struct member *member = &run->members[m];
        for (size_t slot = 0; slot < end - run->window_start; slot++) {
            if (status == VL_OK && m < run->wanted)
                status = hand_on(run, member, slot);
            free(member->transcripts[slot]);
            member->transcripts[slot] = NULL;
        }
    }
    return status;
}

static vl_status allocate(struct extraction *run)
{
    size_t threads = (size_t)run->options->threads, count = run->corpus->count;
    size_t parts = run->options->shard.count > 0 ? (size_t)run->options->shard.count : 1;
    run->window_size = min_size(WINDOW_PER_THREAD * threads * parts, count);
    run->chosen = POOL_NEW(&run->pool, bool, count);
    run->contexts = POOL_NEW(&run->pool, vl_context *, threads + 1);
    run->pending = POOL_NEW(&run->pool, struct utterance *, run->window_size);
    run->members = POOL_NEW(&run->pool, struct member, run->ensemble->count);
    return run->chosen && run->contexts && run->pending && run->members ? VL_OK : VL_ERROR_MEMORY;
}

static vl_status enlist(struct extraction *run, const vl_model *model, void *user,
                        struct member *member)
{
    *member = (struct member){model, vl_model_embedding_size(model), vl_model_label_count(model),
                              .user = user};
    size_t values = member->embedding_size + member->label_count;
    member->values = POOL_NEW(&run->pool, float, values * run->window_size);
    member->transcripts = POOL_NEW(&run->pool, char *, run->window_size);
    if (!member->values || !member->transcripts)
        return VL_ERROR_MEMORY;
    return run->options->no_cache ? VL_OK
                                  : tolerate_cache_failure(run, cache_open(model, &member->cache));
}

static vl_status prepare(struct extraction *run, void *const *users, struct problems *problems)
{
    const struct extract_options *options = run->options;
    struct corpus *corpus = run->corpus;
    TRY(allocate(run));
    /* Made first, so that a wrong option is refused even when everything is cached. */
    TRY(make_context(run, options->threads, &run->contexts[options->threads]));
    for (size_t m = 0; m < run->ensemble->count; m++)
        TRY(enlist(run, run->ensemble->models[m], users[m], &run->members[m]));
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
    for (size_t m = 0; cut > 0 && m < run->wanted; m++)
        TRY(problems_add(problems, PROBLEM_NOTICE,
                         "%s: cut %zu recording%s to the first %g s (%s%s); --max-seconds inf uses "
                         "all of each",
                         model_info(run->members[m].model)->name, cut, cut == 1 ? "" : "s",
                         run->max_seconds, example, cut == 1 ? "" : ", ..."));
    if (run->cache_failed)
        TRY(problems_add(problems, PROBLEM_WARNING, "some results were not cached: %s",
                         run->cache_failure));
    return VL_OK;
}

vl_status extract_to_sinks(const struct ensemble *ensemble, struct corpus *corpus,
                           const struct extract_options *options, struct problems *problems,
                           result_sink *sink, void *const *users)
{
    const struct model_info *info = model_info(ensemble->models[0]);
    struct extraction run = {
        .ensemble = ensemble,
        .corpus = corpus,
        .options = options,
        .sink = sink,
        .info = info,
        .max_seconds = options->max_seconds > 0 ? options->max_seconds : info->max_seconds,
        .wanted = ensemble->count - ensemble->spare,
    };
    vl_status status = prepare(&run, users, problems);
    for (size_t end; status == VL_OK && run.window_start < corpus->count; run.window_start = end) {
        end = min_size(run.window_start + run.window_size, corpus->count);
        status = drain_window(&run, end, fill_window(&run, end));
    }
    status = sweep_end(&run.sweep, problems, status);
    if (status == VL_OK)
        status = add_notices(&run, problems);
    for (int i = 0; run.contexts && i <= options->threads; i++)
        vl_context_destroy(run.contexts[i]);
    pool_free(&run.pool);
    return status;
}
