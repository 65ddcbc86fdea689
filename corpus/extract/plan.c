#include "corpus/extract/plan.h"

#include <math.h>
#include <stdlib.h>

/* The most that sharing one file among many threads is taken to gain. */
enum { MAX_GAIN = 8 };

/* Longer files run one at a time, so that scratch memory does not multiply by the thread count. */
#define LONG_SECONDS 60.0

static int compare_longest_first(const void *a, const void *b)
{
    const struct utterance *x = *(struct utterance *const *)a, *y = *(struct utterance *const *)b;
    int order = (x->seconds < y->seconds) - (x->seconds > y->seconds);
    return order ? order : (x > y) - (x < y);
}

static void sort_longest_first(struct utterance **utterances, size_t count)
{
    qsort((void *)utterances, count, sizeof(struct utterance *), compare_longest_first);
}

/* Each utterance, longest first, goes to the part that has least so far. */
vl_status plan_shard(const struct corpus *corpus, double max_seconds, struct shard shard,
                     bool *chosen)
{
    struct pool scratch = {0};
    struct utterance **order = POOL_NEW(&scratch, struct utterance *, corpus->count);
    double *loads = POOL_NEW(&scratch, double, (size_t)shard.count);
    vl_status status = order && loads ? VL_OK : VL_ERROR_MEMORY;
    if (status == VL_OK) {
        for (size_t i = 0; i < corpus->count; i++)
            order[i] = &corpus->utterances[i];
        sort_longest_first(order, corpus->count);
        for (size_t i = 0; i < corpus->count; i++) {
            int lightest = 0;
            for (int part = 1; part < shard.count; part++)
                lightest = loads[part] < loads[lightest] ? part : lightest;
            loads[lightest] += fmin(order[i]->seconds, max_seconds);
            chosen[order[i] - corpus->utterances] = lightest + 1 == shard.index;
        }
    }
    pool_free(&scratch);
    return status;
}

struct plan plan_threads(struct utterance **utterances, size_t count, double max_seconds,
                         int threads)
{
    if (threads == 1)
        return (struct plan){count, count};
    sort_longest_first(utterances, count);
    double remaining = 0;
    for (size_t i = 0; i < count; i++)
        remaining += fmin(utterances[i]->seconds, max_seconds);

    /* A file is shared if on one thread it would outlast all the rest put together and shared. */
    size_t first = 0, gain = threads < MAX_GAIN ? (size_t)threads : MAX_GAIN;
    for (; first < count; first++) {
        double seconds = fmin(utterances[first]->seconds, max_seconds);
        if (seconds <= LONG_SECONDS && seconds * (double)gain <= remaining)
            break;
        remaining -= seconds;
    }
    /* So is a last round that would leave most threads idle. */
    size_t last_round = (count - first) % (size_t)threads;
    return (struct plan){first, count - (2 * last_round <= gain ? last_round : 0)};
}
