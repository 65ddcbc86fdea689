#include "tools/commands.h"

#include "base/clock.h"
#include "base/random.h"
#include "models/architecture.h"
#include "models/timing.h"
#include "weights/catalogue.h"

#include <math.h>
#include <stdio.h>

enum { MAX_RUNS = 1000 };

struct bench {
    struct call *call;
    const struct kernels *kernels;
    struct audio clip;
    long runs;
    bool always_seeded;
    double peak, single_peak; /* operations a second: on all the threads, and on one */
};

static bool is_installed(const char *name)
{
    char path[PATH_MAX];
    const struct catalogue_entry *entry = catalogue_find(name);
    return entry && catalogue_path(entry, path) == VL_OK && is_file(path);
}

static vl_status measure(const struct bench *bench, const char *name, struct timing *result)
{
    *result = (struct timing){.name = name,
                              .is_seeded = catalogue_find(name) && architecture_find(name) &&
                                           (bench->always_seeded || !is_installed(name))};
    vl_model *model;
    vl_context *context;
    double start = clock_seconds();
    TRY(result->is_seeded ? model_open_seeded(name, FULL_SIZE, bench->call->precision, &model)
                          : vl_model_open(name, bench->call->precision, &model));
    result->open_seconds = clock_seconds() - start;
    result->weight_bytes = model->weight_bytes;
    vl_status status = open_context(bench->call, model, &context);
    if (status == VL_OK)
        status = blame(
            name, time_runs(&bench->call->pool, context, bench->clip, (size_t)bench->runs, result));
    vl_context_destroy(context);
    vl_model_close(model);
    return status;
}

static double audio_seconds(const struct bench *bench)
{
    return (double)bench->clip.count / bench->clip.rate;
}

static json_t *result_json(const struct bench *bench, const struct timing *result)
{
    double seconds = result->median.seconds;
    json_t *by_kind = json_object();
    for (int kind = 0; kind < WORK_KINDS; kind++)
        json_object_set_new(by_kind, work_names[kind], json_real(result->median.by_kind[kind]));
    return json_pack("{s:o?, s:b, s:f, s:f, s:f, s:f, s:I, s:I, s:f, s:f, s:o}", "model",
                     json_string(result->name), "seeded", result->is_seeded, "seconds", seconds,
                     "real_time_factor", seconds / audio_seconds(bench), "operations",
                     result->operations, "share_of_peak",
                     result->operations / seconds / bench->peak, "weight_bytes",
                     (json_int_t)result->weight_bytes, "scratch_bytes",
                     (json_int_t)result->scratch_bytes, "open_seconds", result->open_seconds,
                     "first_run_seconds", result->first_seconds, "seconds_by_kind", by_kind);
}

static void print_result(const struct bench *bench, const struct timing *result)
{
    const double mebibyte = 1 << 20, seconds = result->median.seconds;
    printf("\n%s%s\n", result->name, result->is_seeded ? " (seeded weights)" : "");
    printf("  time          %.1f ms, a real-time factor of %.4f\n", 1e3 * seconds,
           seconds / audio_seconds(bench));
    printf("  work          %.1f GFLOP, at %.0f%% of the fp32 peak\n", 1e-9 * result->operations,
           100 * result->operations / seconds / bench->peak);
    printf("  peak memory   %.0f MiB of weights, and %.0f MiB beyond them\n",
           (double)result->weight_bytes / mebibyte, (double)result->scratch_bytes / mebibyte);
    printf("  start-up      %.1f ms to %s, and %.1f ms for the first run\n",
           1e3 * result->open_seconds, result->is_seeded ? "seed" : "open",
           1e3 * result->first_seconds);
    for (int kind = 0; kind < WORK_KINDS; kind++)
        if (result->median.by_kind[kind] > 0)
            printf("    %-12s %8.1f ms %5.1f%%\n", work_names[kind],
                   1e3 * result->median.by_kind[kind],
                   100 * result->median.by_kind[kind] / seconds);
    fflush(stdout);
}

static vl_status report(struct bench *bench, struct string_list names)
{
    const struct call *call = bench->call;
    TRY(kernels_find(call->isa, &bench->kernels));
    bench->single_peak = measure_peak(bench->kernels, 1);
    bench->peak = measure_peak(bench->kernels, call->threads);
    if (!call->json)
        printf("%s, %s, %g s of audio, median of %ld runs\nfp32 peak: %.1f GFLOP/s on one thread, "
               "%.1f on the %d in use\n",
               bench->kernels->isa, precision_name(call->precision), audio_seconds(bench),
               bench->runs, 1e-9 * bench->single_peak, 1e-9 * bench->peak, call->threads);

    json_t *models = json_array();
    vl_status status = VL_OK;
    for (size_t i = 0; status == VL_OK && i < names.count; i++) {
        struct timing result;
        status = measure(bench, names.items[i], &result);
        if (status == VL_OK && call->json)
            json_array_append_new(models, result_json(bench, &result));
        else if (status == VL_OK)
            print_result(bench, &result);
    }
    if (status == VL_OK && call->json)
        status = print_json(
            json_pack("{s:s, s:s, s:i, s:f, s:f, s:f, s:O}", "isa", bench->kernels->isa,
                      "precision", precision_name(call->precision), "threads", call->threads,
                      "audio_seconds", audio_seconds(bench), "peak_flops", bench->peak,
                      "single_thread_peak_flops", bench->single_peak, "models", models));
    json_decref(models);
    return status;
}

static enum exit_code run(struct call *call)
{
    struct bench bench = {call, .runs = 5};
    struct string_list names = {0};
    double seconds = 8;
    const struct flag flags[] = {
        {"model", 'm', "MODEL", "may be repeated (default: e-vpc, w-nt and genaid)",
         .list = &names},
        {"seconds", 0, "S", "the length of the clip (default 8)", .number = &seconds},
        {"runs", 0, "N", "timed runs, after a first one (default 5)", .integer = &bench.runs},
        {"seeded", 0, NULL, "use seeded weights even for an installed model",
         .on = &bench.always_seeded},
    };
    parse_options(call, flags, COUNT_OF(flags));
    if (call->operands.count > 0)
        return usage_error(call, "name a model with -m");
    if (!(seconds >= 0.1 && seconds <= MAX_AUDIO_SECONDS) || bench.runs < 1 ||
        bench.runs > MAX_RUNS)
        return usage_error(call, "--seconds takes 0.1 to %d, and --runs 1 to %d", MAX_AUDIO_SECONDS,
                           MAX_RUNS);

    size_t count = (size_t)(seconds * MODEL_RATE);
    bench.clip = (struct audio){
        .samples = POOL_NEW(&call->pool, float, count), .count = count, .rate = MODEL_RATE};
    if (!bench.clip.samples)
        return exit_with(VL_ERROR_MEMORY);
    for (size_t i = 0; i < count; i++)
        bench.clip.samples[i] = (float)random_unit(0, i) - 0.5F;
    const char *attackers[] = {"e-vpc", "w-nt", "genaid"};
    return exit_with(
        report(&bench, names.count ? names : (struct string_list){attackers, COUNT_OF(attackers)}));
}

const struct command bench_command = {
    .name = "bench",
    .arguments = "[-m MODEL]... [--seconds S]",
    .summary = "Time models, layer by layer, against this machine's measured peak",
    .details = "A model that is not installed is filled with seeded weights at its full size. The "
               "clip is\nnoise, and is never cut. Work is counted as the frameworks do it.",
    .run = run,
};
