#include "models/selftest.h"

#include "base/elementary.h"
#include "base/random.h"
#include "models/architecture.h"
#include "models/model.h"

#include <string.h>

enum { CLIP_SAMPLES = 4800, DIGITS = 16 };

const struct golden goldens[] = {
    {"e-vpc", {"2ea3aeb1097f98ce", "49d3904bb7ef4ea2", "29431afad982cc8d"}},
    {"w-nt", {"79d4a85dfc1b7dfa", "4b72964c5d60db9e", "770384452df21ae6"}},
    {"genaid", {"e0699448550ed935", "7cee23791ddcda75", "bac865b0c5682979"}},
    {"ecapa-voxceleb", {"f9558c7a95a5809c", "8da9f663665c2527", "f7b2c4608dd5f9ad"}},
    {"asr", {"e4549db0c5456afa", "5eb4952839edeb1a", "13921f87476b2baa"}},
    {"whisper", {"7f86081daa386174", "226517a255523205", "716ce5f94e19bb46"}},
    {"fbank-stats", {"99c4c5bff26d012c", "99c4c5bff26d012c", "99c4c5bff26d012c"}},
    {0}};

static void hash_tensor(void *hash, const char *name, const float *values, size_t rows,
                        size_t columns, size_t stride)
{
    sha256_update(hash, strlen(name), (const uint8_t *)name);
    for (size_t row = 0; row < rows; row++)
        sha256_update(hash, columns * sizeof *values, (const uint8_t *)(values + row * stride));
}

static void hash_results(struct sha256_ctx *hash, const vl_model *model, const vl_context *context)
{
    if (vl_embedding(context))
        hash_tensor(hash, "", vl_embedding(context), 1, vl_model_embedding_size(model), 0);
    if (vl_transcript(context))
        hash_tensor(hash, vl_transcript(context), NULL, 0, 0, 0);
}

/* Hashes every tensor of an observed pass, then the results of a plain one, whose layers are fused.
 */
static vl_status hash_passes(const float *clip, const vl_model *model, const char *isa, int threads,
                             struct digest *digest)
{
    struct sha256_ctx hash;
    sha256_init(&hash);
    vl_context *context;
    TRY(vl_context_create(model, threads, &context));
    vl_status status = vl_context_set_isa(context, isa);
    for (int round = 0; round < 2 && status == VL_OK; round++) {
        vl_context_observe(context, round == 0 ? hash_tensor : NULL, &hash);
        status = vl_run(context, clip, CLIP_SAMPLES, MODEL_RATE);
    }
    hash_results(&hash, model, context);
    vl_context_destroy(context);
    *digest = digest_finish(&hash);
    digest->hex[DIGITS] = '\0';
    return status;
}

vl_status selftest_hash(const vl_model *model, const char *isa, const char *expected,
                        struct digest *digest, int *threads)
{
    float clip[CLIP_SAMPLES];
    for (size_t i = 0; i < CLIP_SAMPLES; i++) /* a rising tone in noise */
        clip[i] =
            (float)(0.4 * fixed_sinpi((double)(i * i) * 4e-5) + 0.1 * random_unit(0, i) - 0.05);
    *threads = 0;
    do
        TRY(hash_passes(clip, model, isa, ++*threads, digest));
    while (strcmp(digest->hex, expected) == 0 && *threads < MOST_THREADS);
    return VL_OK;
}
