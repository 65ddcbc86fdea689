/* Running a model. */
#include "models/handles.h"

#include "nn/audio/channels.h"

#include <math.h>
#include <stdlib.h>

vl_status vl_context_create(const vl_model *model, int threads, vl_context **context)
{
    *context = NULL;
    if (threads < 0 || threads > MAX_THREADS)
        return FAIL(VL_ERROR_ARGUMENT, "a context takes 0 to %d threads, not %d", MAX_THREADS,
                    threads);
    *context = malloc(sizeof **context);
    if (!*context)
        return FAIL_MEMORY();
    **context = (vl_context){model, model->network.waveform,
                             .pass = {kernels_available(0), .threads = thread_count(threads)}};
    return VL_OK;
}

void vl_context_destroy(vl_context *context)
{
    if (!context)
        return;
    pass_free(&context->pass);
    free(context->transcript);
    free(context);
}

vl_status vl_context_set_isa(vl_context *context, const char *isa)
{
    return kernels_find(isa, &context->pass.kernels);
}

vl_status vl_context_set_max_seconds(vl_context *context, double seconds)
{
    const vl_model *model = context->model;
    if (!(seconds == 0 || seconds >= model->info.min_seconds))
        return FAIL(VL_ERROR_ARGUMENT, "cannot cut recordings to %g s: %s needs at least %g s",
                    seconds, model->info.name, model->info.min_seconds);
    context->waveform.max_seconds = seconds > 0 ? seconds : model->network.waveform.max_seconds;
    return VL_OK;
}

vl_status vl_context_set_channel(vl_context *context, int channel)
{
    if (channel < VL_CHANNELS_ALIKE || channel > MAX_CHANNELS)
        return FAIL(VL_ERROR_ARGUMENT, "channels are numbered from 1 to %d, not %d", MAX_CHANNELS,
                    channel);
    context->channel = channel;
    return VL_OK;
}

void vl_context_stop(vl_context *context)
{
    context->pass.is_stopped = true;
}

void vl_context_observe(vl_context *context, vl_observer *observer, void *user)
{
    context->pass.observer = observer;
    context->pass.user = user;
}

struct run {
    const struct network *network;
    struct matrix samples;
    struct outputs outputs;
};

static void forward(struct pass *pass, void *argument)
{
    struct run *run = argument;
    observe(pass, run->samples, "waveform");
    run->outputs = run->network->forward(pass, run->network->weights, run->samples);
    if (run->outputs.embedding.data)
        observe(pass, run->outputs.embedding, "embedding");
    if (run->outputs.probabilities.data)
        observe(pass, run->outputs.probabilities, "probabilities");
}

static bool is_finite(struct matrix x)
{
    for (size_t row = 0; row < x.rows; row++)
        for (size_t column = 0; column < x.columns; column++)
            if (!isfinite(row_of(x, row)[column]))
                return false;
    return true;
}

vl_status fail_overflow(const vl_model *model)
{
    return FAIL(VL_ERROR_AUDIO, "%s overflowed on this audio; check its level, and the model file",
                model->info.name);
}

static void forget_results(vl_context *context)
{
    free(context->transcript);
    context->transcript = NULL;
    context->outputs = (struct outputs){0};
}

vl_status vl_run(vl_context *context, const float *samples, size_t count, int rate)
{
    const struct network *network = &context->model->network;
    forget_results(context);
    struct audio audio;
    TRY(prepare_waveform(&context->waveform, network->min_samples, samples, count, rate, &audio));
    struct run run = {network, .samples = {audio.samples, audio.count, 1, 1}};
    vl_status status = pass_run(&context->pass, forward, &run);
    audio_free(&audio);
    TRY(status);

    struct outputs outputs = run.outputs;
    if (!is_finite(outputs.embedding) || !is_finite(outputs.probabilities) ||
        !is_finite(outputs.token_logits))
        return fail_overflow(context->model);
    if (network->decode && !(context->transcript = network->decode(network->weights, &outputs)))
        return FAIL_MEMORY();
    context->outputs = outputs;
    return VL_OK;
}

vl_status vl_run_file(vl_context *context, const char *path)
{
    forget_results(context);
    struct audio audio;
    bool must_be_alike = context->channel == VL_CHANNELS_ALIKE;
    TRY(audio_read_segment(path, (struct segment){.channel = must_be_alike ? 0 : context->channel},
                           &audio));
    vl_status status =
        must_be_alike && (audio.remarks & (AUDIO_CHANNELS_DIFFER | AUDIO_CHANNELS_CANCEL))
            ? FAIL(VL_ERROR_AUDIO,
                   "%s: its channels hold different sounds, or cancel; choose a channel", path)
            : blame(path, vl_run(context, audio.samples, audio.count, audio.rate));
    audio_free(&audio);
    return status;
}

const float *vl_embedding(const vl_context *context)
{
    return context->outputs.embedding.data;
}

const float *vl_probabilities(const vl_context *context)
{
    return context->outputs.probabilities.data;
}

const char *vl_transcript(const vl_context *context)
{
    return context->transcript;
}

double vl_cosine(const float *a, const float *b, size_t size)
{
    double dot = 0, a_squares = 0, b_squares = 0;
    for (size_t i = 0; i < size; i++) {
        dot += (double)a[i] * b[i];
        a_squares += (double)a[i] * a[i];
        b_squares += (double)b[i] * b[i];
    }
    double cosine = dot / sqrt(a_squares * b_squares);
    return cosine > 1 ? 1 : cosine < -1 ? -1 : cosine;
}
