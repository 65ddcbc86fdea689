#include "tools/commands.h"

#include "base/digest.h"
#include "base/elementary.h"
#include "base/random.h"
#include "models/architecture.h"
#include "models/model.h"

#include <stdio.h>
#include <string.h>

enum { CLIP_SAMPLES = 4800, MOST_THREADS = 3, PRECISIONS = VL_INT8 + 1, DIGITS = 16 };

/* The start of the SHA-256 of all the tensors of a pass, for each precision. These guard the
 * promise of equal bits, and say nothing of being right: the parity tests do that. Changing one
 * means raising ARITHMETIC_VERSION. */
static const struct golden {
    const char *architecture, *hashes[PRECISIONS];
} goldens[] = {
    {"e-vpc", {"2ea3aeb1097f98ce", "49d3904bb7ef4ea2", "29431afad982cc8d"}},
    {"w-nt", {"b7ef20c37cb41dd2", "81f21105c96f0dbc", "33973ce3a14fbce3"}},
    {"genaid", {"d4c219eff1546b05", "b055932eba19d488", "883716fd198b6670"}},
    {"ecapa-voxceleb", {"f9558c7a95a5809c", "8da9f663665c2527", "f7b2c4608dd5f9ad"}},
    {"asr", {"738b43463a012c1e", "5389f59216934a99", "90fdb543cc885384"}},
    {"fbank-stats", {"99c4c5bff26d012c", "99c4c5bff26d012c", "99c4c5bff26d012c"}},
};

struct selftest {
    const struct call *call;
    float clip[CLIP_SAMPLES];
    json_t *checks;
    size_t passed, failed;
};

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
static vl_status hash_passes(const struct selftest *test, const vl_model *model, const char *isa,
                             int threads, struct digest *digest)
{
    struct sha256_ctx hash;
    sha256_init(&hash);
    vl_context *context;
    TRY(vl_context_create(model, threads, &context));
    vl_status status = vl_context_set_isa(context, isa);
    for (int round = 0; round < 2 && status == VL_OK; round++) {
        vl_context_observe(context, round == 0 ? hash_tensor : NULL, &hash);
        status = vl_run(context, test->clip, CLIP_SAMPLES, MODEL_RATE);
    }
    hash_results(&hash, model, context);
    vl_context_destroy(context);
    *digest = digest_finish(&hash);
    digest->hex[DIGITS] = '\0';
    return status;
}

static vl_status check_isa(struct selftest *test, const vl_model *model, const char *isa,
                           const char *expected)
{
    const struct model_info *info = model_info(model);
    struct digest digest;
    int threads = 0;
    bool is_same = true;
    while (is_same && threads < MOST_THREADS) {
        TRY(hash_passes(test, model, isa, ++threads, &digest));
        is_same = strcmp(digest.hex, expected) == 0;
    }
    ++*(is_same ? &test->passed : &test->failed);
    json_array_append_new(test->checks,
                          json_pack("{s:s, s:s, s:s, s:s, s:s, s:b}", "model", info->name,
                                    "precision", precision_name(info->precision), "isa", isa,
                                    "hash", digest.hex, "expected", expected, "ok", is_same));
    if (test->call->json)
        return VL_OK;
    printf("%-15s %-6s %-10s %s  ", info->name, precision_name(info->precision), isa, digest.hex);
    if (is_same)
        puts("ok");
    else
        printf("DIFFERS from %s, with --threads %d\n", expected, threads);
    return VL_OK;
}

static vl_status check_model(struct selftest *test, const struct golden *golden,
                             vl_precision precision)
{
    vl_model *model;
    TRY(model_open_seeded(golden->architecture, SMALL_SIZE, precision, &model));
    const char *only = test->call->isa;
    vl_status status = VL_OK;
    for (size_t i = 0; status == VL_OK && (only ? i == 0 : kernels_available(i) != NULL); i++)
        status = check_isa(test, model, only ? only : kernels_available(i)->isa,
                           golden->hashes[precision]);
    vl_model_close(model);
    return status;
}

static enum exit_code run(struct call *call)
{
    parse_options(call, NULL, 0);
    if (call->operands.count > 0)
        return usage_error(call, "selftest takes no arguments");
    struct selftest test = {call, .checks = json_array()};
    for (size_t i = 0; i < CLIP_SAMPLES; i++) /* a rising tone in noise */
        test.clip[i] =
            (float)(0.4 * fixed_sinpi((double)(i * i) * 4e-5) + 0.1 * random_unit(0, i) - 0.05);

    vl_status status = VL_OK;
    for (size_t i = 0; status == VL_OK && i < COUNT_OF(goldens) * PRECISIONS; i++)
        status = check_model(&test, &goldens[i / PRECISIONS], (vl_precision)(i % PRECISIONS));
    if (status == VL_OK && call->json)
        status = print_json(json_pack("{s:i, s:O, s:b}", "arithmetic_version", ARITHMETIC_VERSION,
                                      "checks", test.checks, "ok", test.failed == 0));
    else if (status == VL_OK)
        printf("%zu agree and %zu differ, each on 1 to %d threads\n", test.passed, test.failed,
               MOST_THREADS);
    json_decref(test.checks);
    if (status == VL_OK && test.failed > 0)
        status =
            FAIL(VL_ERROR_FORMAT, "this build's arithmetic differs from the reference; check its "
                                  "compiler flags, and FFTW's if only filterbank models differ");
    return exit_with(status);
}

const struct command selftest_command = {
    .name = "selftest",
    .arguments = "",
    .summary = "Check that this CPU and build give the reference bits",
    .details = "Runs a small seeded model of each architecture, in each precision, on each ISA "
               "that the CPU\nhas (or that of --isa), on 1, 2 and 3 threads. It needs no download.",
    .run = run,
};
