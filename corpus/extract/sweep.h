/* One task for each utterance of a corpus, on many threads, with progress and problems gathered. */
#ifndef CORPUS_EXTRACT_SWEEP_H
#define CORPUS_EXTRACT_SWEEP_H

#include "corpus/extract/check.h"

#include <pthread.h>

/* All but the first two come with a message in vl_last_error(). */
enum outcome {
    OUTCOME_DONE,
    OUTCOME_CACHED,  /* took no time, and so says nothing of the time left */
    OUTCOME_SUSPECT, /* a warning */
    OUTCOME_BAD,     /* the utterance's fault */
    OUTCOME_FATAL    /* not its fault, such as a full disk: the sweep ends */
};

/* For a failure to read or use audio. */
enum outcome outcome_of(vl_status status);

typedef enum outcome sweep_task(void *job, struct utterance *utterance, int thread);

struct sweep {
    /* Set by the caller; the rest starts as zero. */
    struct corpus *corpus;
    sweep_task *task;
    void *job;
    struct watcher watcher;
    bool by_duration; /* else each utterance is one unit of progress */
    double total;     /* units to do */

    double done;
    struct finding *findings; /* [corpus.count] */
    struct utterance *const *batch;
    bool stopped;
    pthread_mutex_t lock;
};

vl_status sweep_begin(struct sweep *sweep);

/* Runs the task on those of the utterances that are not bad, starting them in the order given.
 * NULL stands for the corpus's own. */
vl_status sweep_run(struct sweep *sweep, struct utterance *const *utterances, size_t count,
                    int threads);

/* Adds what was found to `problems`, in the corpus's order. Returns the first failure. */
vl_status sweep_end(struct sweep *sweep, struct problems *problems, vl_status status);

/* All three, over a whole corpus. */
vl_status sweep_corpus(struct corpus *corpus, int threads, sweep_task *task, void *job,
                       struct watcher watcher, struct problems *problems);

#endif
