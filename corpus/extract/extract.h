/* Running a model over a corpus, through the cache. */
#ifndef CORPUS_EXTRACT_EXTRACT_H
#define CORPUS_EXTRACT_EXTRACT_H

#include "corpus/extract/check.h"
#include "models/together.h"

/* Part `index` of `count`, from 1. {0} is the whole. */
struct shard {
    int index, count;
};

/* A change made to each recording before the model hears it. */
struct transform {
    const char *name; /* enters the cache key, so it must change whenever the samples would */
    vl_status (*apply)(struct audio *audio, double amount);
    double amount;
};

struct extract_options {
    int threads;        /* at least 1 */
    const char *isa;    /* NULL for the fastest */
    double max_seconds; /* as vl_context_set_max_seconds */
    bool no_cache;
    struct shard shard; /* only this part is run; the parts have nearly equal durations */
    struct watcher watcher;
    const struct transform *transform; /* or NULL */
};

/* What a model gave for one utterance. Each is NULL if the model does not give it, and all are
 * for an utterance that is bad or in another shard. */
struct result {
    const float *embedding;     /* vl_model_embedding_size() */
    const float *probabilities; /* vl_model_label_count() */
    const char *transcript;
};

/* Sets *results to [corpus.count], allocated in `pool`. Audio that cannot be used goes to
 * `problems` and is marked bad, and the rest is still run. Cut recordings get a notice. */
vl_status extract(const vl_model *model, struct corpus *corpus,
                  const struct extract_options *options, struct problems *problems,
                  struct pool *pool, struct result **results);

/* Models that share one run of their encoder. The first carries all the others. */
struct ensemble {
    const vl_model *models[MAX_TOGETHER];
    size_t count;
    size_t spare; /* the last few cause no run, and are only cached if one passes their state */
};

/* Sets a results[] for each model but the spare ones. Without `results`, only fills the cache. */
vl_status extract_together(const struct ensemble *ensemble, struct corpus *corpus,
                           const struct extract_options *options, struct problems *problems,
                           struct pool *pool, struct result **results);

/* The same in constant memory: `sink` gets each result of model m with users[m], in the corpus's
 * order and on the calling thread, and may not keep it. A NULL sink only fills the cache. */
typedef vl_status result_sink(void *user, const struct utterance *utterance,
                              const struct result *result);
vl_status extract_to_sinks(const struct ensemble *ensemble, struct corpus *corpus,
                           const struct extract_options *options, struct problems *problems,
                           result_sink *sink, void *const *users);

#endif
