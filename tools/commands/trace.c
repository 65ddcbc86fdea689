#include "weights/trace.h"
#include "base/guard.h"
#include "models/model.h"
#include "models/waveform.h"
#include "tools/commands.h"

#include <fnmatch.h>
#include <string.h>

struct tracer {
    const char *model, *folder;
    struct string_list patterns; /* of the names to keep; none means all */
    double max_seconds;

    struct trace trace;
    json_t *listing;
    vl_status status; /* the first failure, which an observer cannot return */
};

static bool keeps(const struct tracer *tracer, const char *name)
{
    for (size_t i = 0; i < tracer->patterns.count; i++)
        if (fnmatch(tracer->patterns.items[i], name, 0) == 0)
            return true;
    return tracer->folder && tracer->patterns.count == 0;
}

static void observe(void *user, const char *name, const float *values, size_t rows, size_t columns,
                    size_t stride)
{
    struct tracer *tracer = user;
    if (tracer->status == VL_OK)
        tracer->status =
            trace_add(&tracer->trace, name, values, rows, columns, stride, keeps(tracer, name));
}

static vl_status record(const struct call *call, const vl_model *model, struct tracer *tracer)
{
    vl_context *context;
    TRY(open_context(call, model, &context));
    vl_context_observe(context, observe, tracer);
    vl_status status = vl_context_set_max_seconds(context, tracer->max_seconds);
    if (status == VL_OK)
        status = vl_run_file(context, call->operands.items[0]);
    vl_context_destroy(context);
    return status == VL_OK ? tracer->status : status;
}

static void warn_of_idle_patterns(const struct call *call, const struct tracer *tracer)
{
    for (size_t p = 0; p < tracer->patterns.count; p++) {
        bool matched = false;
        for (size_t i = 0; i < tracer->trace.count; i++)
            matched |= fnmatch(tracer->patterns.items[p], tracer->trace.entries[i].name, 0) == 0;
        if (!matched)
            notice(call, "--keep '%s' matches no tensor", tracer->patterns.items[p]);
    }
}

static void warn_of_cut(const struct call *call, const vl_model *model, const struct tracer *tracer)
{
    double limit = model_info(model)->max_seconds;
    const struct trace_entry *waveform = trace_find(&tracer->trace, "waveform");
    if (tracer->max_seconds == 0 && waveform && (double)waveform->rows >= limit * MODEL_RATE)
        notice(call, "only the first %g s are used, as the model's authors do; see --max-seconds",
               limit);
}

static void print_table(const struct trace *trace)
{
    int width = 0;
    for (size_t i = 0; i < trace->count; i++)
        if ((int)strlen(trace->entries[i].name) > width)
            width = (int)strlen(trace->entries[i].name);
    printf("%-*s %7s %8s %12s %12s  %s\n", width, "tensor", "frames", "channels", "min", "max",
           "sha256");
    for (size_t i = 0; i < trace->count; i++) {
        const struct trace_entry *entry = &trace->entries[i];
        printf("%-*s %7zu %8zu %12.6g %12.6g  %s\n", width, entry->name, entry->rows,
               entry->columns, entry->least, entry->greatest, entry->sha256.hex);
    }
}

static vl_status make_listing(const struct call *call, const vl_model *model, struct tracer *tracer)
{
    TRY(record(call, model, tracer));
    warn_of_idle_patterns(call, tracer);
    warn_of_cut(call, model, tracer);
    const struct model_info *info = model_info(model);
    json_t *about = json_pack("{s:s, s:s, s:s, s:s}", "producer", "voxleak " VL_VERSION, "model",
                              info->architecture, "content_hash", info->content_hash, "precision",
                              precision_name(info->precision));
    tracer->listing = trace_listing(&tracer->trace, about);
    json_decref(about);
    if (!tracer->listing)
        return FAIL_MEMORY();
    return tracer->folder ? trace_finish(&tracer->trace, tracer->listing) : VL_OK;
}

static vl_status keep_trace(const struct call *call, const vl_model *model, struct tracer *tracer)
{
    struct output_folder folder;
    TRY(guard_path(call->operands.items[0]));
    TRY(trace_folder_open(&folder, tracer->folder));
    tracer->trace.folder = folder.staging;
    vl_status status = folder_close(&folder, make_listing(call, model, tracer));
    tracer->trace.folder = NULL;
    print_notes(&folder.notes);
    pool_free(&folder.notes.pool);
    return status;
}

static vl_status trace(const struct call *call, const vl_model *model, struct tracer *tracer)
{
    TRY(tracer->folder ? keep_trace(call, model, tracer) : make_listing(call, model, tracer));
    if (call->json)
        return print_json(json_incref(tracer->listing));
    print_table(&tracer->trace);
    return VL_OK;
}

static enum exit_code run(struct call *call)
{
    struct tracer tracer = {.trace.pool = &call->pool};
    const struct flag flags[] = {
        {"model", 'm', "MODEL", "a catalogue name or a converted file", .text = &tracer.model},
        {"output", 'o', "DIR", "keep the listing, and the tensors as .npy", .text = &tracer.folder},
        {"keep", 0, "PATTERN", "keep only these tensors, as in 'blocks.1*'; may be repeated",
         .list = &tracer.patterns},
        {"max-seconds", 0, "S", "use the first S seconds (default: as the model's authors do)",
         .number = &tracer.max_seconds},
    };
    parse_options(call, flags, COUNT_OF(flags));
    if (!tracer.model || call->operands.count != 1)
        return usage_error(call, "give a model with -m, and one audio file");
    if (tracer.patterns.count > 0 && !tracer.folder)
        return usage_error(call, "--keep needs -o");

    vl_model *model;
    vl_status status = vl_model_open(tracer.model, call->precision, &model);
    if (status == VL_OK)
        status = trace(call, model, &tracer);
    json_decref(tracer.listing);
    vl_model_close(model);
    return exit_with(status);
}

const struct command trace_command = {
    "trace",
    "-m MODEL AUDIO [-o DIR]",
    "List every intermediate tensor of one run",
    "Each tensor has the name of its module in PyTorch, and is [frames][channels]. Tracing\n"
    "changes no bit of the result. `voxleak diff` compares two traces kept with -o.",
    run,
};
