#include "tools/commands.h"

#include "models/architecture.h"
#include "models/model.h"
#include "models/selftest.h"

#include <stdio.h>
#include <string.h>

struct selftest {
    const struct call *call;

    json_t *checks;
    size_t passed, failed;
};

static vl_status check_isa(struct selftest *test, const vl_model *model, const char *isa,
                           const char *expected)
{
    const struct model_info *info = model_info(model);
    struct digest digest;
    int threads;
    TRY(selftest_hash(model, isa, expected, &digest, &threads));
    bool is_same = strcmp(digest.hex, expected) == 0;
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
    vl_status status = VL_OK;
    for (size_t i = 0; status == VL_OK && goldens[i / PRECISIONS].architecture; i++)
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
