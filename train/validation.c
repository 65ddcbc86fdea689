#include "train/validation.h"

#include "base/random.h"
#include "metrics/detection.h"
#include "train/feed.h"

#include <string.h>

enum { EXCERPT_SAMPLES = 6 * MODEL_RATE };

struct embedding_job {
    const struct network *network;
    struct audio excerpt;
    struct matrix embedding;
};

static void embed(struct pass *pass, void *argument)
{
    struct embedding_job *job = argument;
    struct matrix samples = {job->excerpt.samples, job->excerpt.count, 1, 1};
    job->embedding = job->network->forward(pass, job->network->weights, samples).embedding;
}

static vl_status embed_all(const struct network *network, struct pass *pass,
                           const struct corpus *corpus, struct lessons lessons, uint64_t seed,
                           struct matrix embeddings)
{
    for (size_t i = 0; i < lessons.count; i++) {
        struct embedding_job job = {.network = network};
        TRY(read_excerpt(&corpus->utterances[lessons.items[i].utterance], EXCERPT_SAMPLES,
                         random_bits(seed, i), &job.excerpt));
        vl_status status = pass_run(pass, embed, &job);
        audio_free(&job.excerpt);
        TRY(status);
        memcpy(row_of(embeddings, i), job.embedding.data, embeddings.columns * sizeof(float));
    }
    return VL_OK;
}

static vl_status rate_pairs(struct lessons lessons, struct matrix embeddings, struct trial *pairs,
                            double *eer)
{
    size_t count = 0;
    for (size_t i = 0; i < lessons.count; i++) {
        for (size_t j = 0; j < i; j++) {
            uint32_t a = lessons.items[i].speaker, b = lessons.items[j].speaker;
            double score =
                vl_cosine(row_of(embeddings, i), row_of(embeddings, j), embeddings.columns);
            if (!isfinite(score))
                return FAIL(VL_ERROR_LIMIT, DIVERGED("an embedding"));
            pairs[count++] = (struct trial){score, 1, a, b, a == b};
        }
    }
    struct trials trials = sort_trials(pairs, count);
    return equal_error_rate(&trials, EER_INTERPOLATED, eer);
}

vl_status validate(const struct network *network, struct pass *pass, const struct corpus *corpus,
                   struct lessons lessons, uint64_t seed, double *eer)
{
    struct pool pool = {0};
    size_t count = lessons.count, size = network->embedding_size;
    struct matrix embeddings = {POOL_NEW(&pool, float, count *size), count, size, size};
    struct trial *pairs = POOL_NEW(&pool, struct trial, count * (count - 1) / 2);
    vl_status status = embeddings.data && pairs
                           ? embed_all(network, pass, corpus, lessons, seed, embeddings)
                           : VL_ERROR_MEMORY;
    if (status == VL_OK)
        status = rate_pairs(lessons, embeddings, pairs, eer);
    pool_free(&pool);
    return status;
}
