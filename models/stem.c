#include "models/stem.h"

#include "weights/config.h"
#include "weights/layers.h"

#include <string.h>

/* The first layer's output is 64 times as long as the last's, so time is taken in blocks. */
enum { BLOCK_FRAMES = 72 };

/* A trained stem magnifies rounding, but its later layers average that of the early ones, which do
 * most of the work. That is known of wav2vec2-base only, so a stem with layer norms takes no int8.
 */
enum { LAST_INT8_LAYER = 2 };

static const double NORM_EPSILON = 1e-5; /* whatever the config says of the other norms */

size_t stem_frames(const struct stem *stem, size_t samples)
{
    return (samples - stem->span) / stem->hop + 1;
}

static void run_block(struct pass *pass, const struct stem *stem, struct batch_norm over_time,
                      struct matrix x, struct matrix frames)
{
    size_t mark = pass->used;
    for (size_t i = 0; i < stem->count; i++) {
        const struct stem_layer *layer = &stem->layers[i];
        size_t rows = (x.rows - layer->conv.taps) / layer->stride + 1;
        struct matrix y =
            i + 1 < stem->count ? new_matrix(pass, rows, layer->conv.outputs) : frames;
        struct epilogue epilogue = {.first = stem->has_layer_norms ? IDENTITY : GELU};
        if (i == 0 && !stem->has_layer_norms)
            epilogue = (struct epilogue){
                .norm_scale = over_time.scale, .norm_shift = over_time.shift, .last = GELU};

        convolve(pass, &layer->conv, x, layer->stride, 1, epilogue, y);
        if (stem->has_layer_norms)
            layer_norm(pass, &layer->norm, y, GELU, y);
        observe(pass, y, "%s", layer->name);
        x = y;
    }
    pass->used = mark;
}

struct matrix run_stem(struct pass *pass, const struct stem *stem, struct matrix samples)
{
    const struct stem_layer *first = stem->layers, *last = &stem->layers[stem->count - 1];
    struct matrix frames = new_matrix(pass, stem_frames(stem, samples.rows), last->conv.outputs);
    struct batch_norm over_time = {0};
    if (!stem->has_layer_norms)
        over_time = time_norm(pass, &first->norm, &first->conv, samples, first->stride);

    if (pass->observer) { /* it wants whole tensors */
        run_block(pass, stem, over_time, samples, frames);
        return frames;
    }
    /* An even number, so that polyphase() pairs the same rows as it would in the whole. */
    size_t block_frames = round_up(divide_up(frames.rows, divide_up(frames.rows, BLOCK_FRAMES)), 2);
    for (size_t frame = 0; frame < frames.rows; frame += block_frames) {
        struct matrix block = slice_rows(frames, frame, block_frames);
        struct matrix under =
            slice_rows(samples, frame * stem->hop, (block.rows - 1) * stem->hop + stem->span);
        run_block(pass, stem, over_time, under, block);
    }
    return frames;
}

void bind_stem(struct binder *binder, struct stem *stem, const char *prefix)
{
    bool has_bias =
        config_flag(binder, "conv_bias", count_tensors(binder, prefix, ".conv.bias") > 0);
    const char *norm =
        config_text(binder, "feat_extract_norm",
                    count_tensors(binder, prefix, ".layer_norm.") > 1 ? "layer" : "group");
    stem->has_layer_norms = strcmp(norm, "layer") == 0;
    stem->count = max_size(1, config_count(binder, "conv_dim", count_tensors(binder, prefix, ".")));
    stem->hop = stem->span = 1;
    require(binder, stem->has_layer_norms || strcmp(norm, "group") == 0,
            "feat_extract_norm in config.json must be group or layer");
    require(binder, stem->count <= MAX_STEM_LAYERS, "more than %d convolutions in the stem",
            MAX_STEM_LAYERS);

    for (size_t i = 0, inputs = 1; binder->status == VL_OK && i < stem->count; i++) {
        struct stem_layer *layer = &stem->layers[i];
        layer->name = bind_name(binder, "%s%zu", prefix, i);
        const char *conv = bind_name(binder, "%s.conv", layer->name),
                   *weight = bind_name(binder, "%s.weight", conv);
        size_t outputs = config_item(binder, "conv_dim", i, tensor_size(binder, weight, 0));
        size_t taps = config_item(binder, "conv_kernel", i, tensor_size(binder, weight, 2));
        layer->stride = config_item(binder, "conv_stride", i, i == 0 ? 5 : 2);
        const bool bears_int8 = !stem->has_layer_norms && i <= LAST_INT8_LAYER;
        bind_linear(binder, &layer->conv, conv, SHAPE(outputs, inputs, taps), has_bias,
                    bears_int8 ? VL_INT8 : VL_INT16);
        if (i == 0 || stem->has_layer_norms)
            layer->norm = bind_layer_norm(binder, bind_name(binder, "%s.layer_norm", layer->name),
                                          outputs, NORM_EPSILON);

        stem->span += (taps - 1) * stem->hop;
        stem->hop *= layer->stride;
        require(binder, max_size(stem->span, stem->hop) <= MAX_SIZE,
                "a frame of the stem spans more than %d samples", MAX_SIZE);
        inputs = outputs;
    }
}
