/* An extraction's results, kept in memory. */
#include "corpus/extract/extract.h"

#include <string.h>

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

vl_status extract_together(const struct ensemble *ensemble, struct corpus *corpus,
                           const struct extract_options *options, struct problems *problems,
                           struct pool *pool, struct result **results)
{
    struct collection collections[MAX_TOGETHER];
    void *users[MAX_TOGETHER] = {0};
    for (size_t m = 0; results && m < ensemble->count - ensemble->spare; m++) {
        if (!(results[m] = POOL_NEW(pool, struct result, corpus->count)))
            return VL_ERROR_MEMORY;
        collections[m] = (struct collection){ensemble->models[m], corpus, pool, results[m]};
        users[m] = &collections[m];
    }
    return extract_to_sinks(ensemble, corpus, options, problems, results ? collect : NULL, users);
}

vl_status extract(const vl_model *model, struct corpus *corpus,
                  const struct extract_options *options, struct problems *problems,
                  struct pool *pool, struct result **results)
{
    return extract_together(&(struct ensemble){{model}, .count = 1}, corpus, options, problems,
                            pool, results);
}
