#include "corpus/extract/sweep.h"

#include "base/parallel.h"

#include <stdlib.h>
#include <string.h>

struct finding {
    enum outcome outcome;
    char *message;
};

enum outcome outcome_of(vl_status status)
{
    if (is_machine_fault(status) || status == VL_ERROR_ARGUMENT)
        return OUTCOME_FATAL;
    return status == VL_OK ? OUTCOME_DONE : OUTCOME_BAD;
}

vl_status sweep_begin(struct sweep *sweep)
{
    sweep->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    sweep->findings = calloc(sweep->corpus->count + 1, sizeof *sweep->findings);
    return sweep->findings ? VL_OK : FAIL_MEMORY();
}

static void record(struct sweep *sweep, struct utterance *utterance, enum outcome outcome)
{
    if (outcome >= OUTCOME_SUSPECT) {
        char *message = strdup(vl_last_error());
        outcome = message ? outcome : OUTCOME_FATAL;
        sweep->findings[utterance - sweep->corpus->utterances] = (struct finding){outcome, message};
        utterance->bad = outcome == OUTCOME_BAD;
    }
    double units = sweep->by_duration ? utterance->seconds : 1;
    pthread_mutex_lock(&sweep->lock);
    sweep->stopped |= outcome == OUTCOME_FATAL;
    if (outcome == OUTCOME_CACHED)
        sweep->total -= units;
    else
        sweep->done += units;
    if (sweep->watcher.report && sweep->total > 0)
        sweep->watcher.report(sweep->watcher.user, sweep->done / sweep->total);
    pthread_mutex_unlock(&sweep->lock);
}

static void run_one(void *job, size_t index, int thread)
{
    struct sweep *sweep = job;
    struct utterance *utterance =
        sweep->batch ? sweep->batch[index] : &sweep->corpus->utterances[index];
    pthread_mutex_lock(&sweep->lock);
    bool stopped = sweep->stopped;
    pthread_mutex_unlock(&sweep->lock);
    if (!stopped)
        record(sweep, utterance,
               utterance->bad ? OUTCOME_CACHED : sweep->task(sweep->job, utterance, thread));
}

vl_status sweep_run(struct sweep *sweep, struct utterance *const *utterances, size_t count,
                    int threads)
{
    sweep->batch = utterances;
    parallel_for(threads, count, run_one, sweep);
    for (size_t i = 0; sweep->stopped && i < sweep->corpus->count; i++) {
        const struct finding *finding = &sweep->findings[i];
        if (finding->outcome == OUTCOME_FATAL)
            return finding->message ? FAIL(VL_ERROR_SYSTEM, "%s", finding->message) : FAIL_MEMORY();
    }
    return VL_OK;
}

vl_status sweep_end(struct sweep *sweep, struct problems *problems, vl_status status)
{
    struct corpus *corpus = sweep->corpus;
    for (size_t i = 0; sweep->findings && i < corpus->count; i++) {
        const struct finding *finding = &sweep->findings[i];
        if (finding->message && status == VL_OK)
            status =
                utterance_problem(corpus, &corpus->utterances[i], problems,
                                  finding->outcome == OUTCOME_BAD ? PROBLEM_ERROR : PROBLEM_WARNING,
                                  "%s", finding->message);
        free(finding->message);
    }
    free(sweep->findings);
    sweep->findings = NULL;
    return status;
}

vl_status sweep_corpus(struct corpus *corpus, int threads, sweep_task *task, void *job,
                       struct watcher watcher, struct problems *problems)
{
    struct sweep sweep = {
        .corpus = corpus, .task = task, .job = job, .watcher = watcher, .total = corpus->count};
    TRY(sweep_begin(&sweep));
    return sweep_end(&sweep, problems, sweep_run(&sweep, NULL, corpus->count, threads));
}
