#include "models/encoder.h"

#include "base/elementary.h"
#include "nn/layers/padding.h"
#include "weights/config.h"
#include "weights/layers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* In place: no group reads another's channels. Each frame sees taps / 2 frames back. */
static void add_positions(struct pass *pass, const struct encoder *encoder, struct matrix h)
{
    size_t mark = pass->used, width = encoder->width / encoder->position_groups;
    const struct epilogue norm = {.scale = encoder->position_norm.scale,
                                  .bias = encoder->position_norm.shift};
    for (size_t g = 0; g < encoder->position_groups; g++) {
        const struct linear *conv = &encoder->position_convs[g];
        struct matrix group = slice_columns(h, g * width, width);
        const size_t joined = conv->inputs / width; /* frames under one tap */
        struct matrix padded =
            pad(pass, group, epilogue_from(norm, 0, g * width), joined * conv->taps / 2, ZEROS);
        struct matrix runs = {padded.data, padded.rows - (joined - 1), conv->inputs, width};
        convolve(pass, conv, runs, 1, joined, (struct epilogue){.first = GELU, .residual = group},
                 group);
        pass->used = mark;
    }
}

/* h += feed_forward(x). x may be h. */
static void add_feed_forward(struct pass *pass, const struct encoder_layer *layer, struct matrix x,
                             struct matrix h)
{
    size_t mark = pass->used;
    struct matrix wide = project(pass, &layer->expand, x, (struct epilogue){.first = GELU});
    observe(pass, wide, "%s.feed_forward.intermediate_act_fn", layer->name);
    linear(pass, &layer->contract, wide, (struct epilogue){.residual = h}, h);
    pass->used = mark;
}

static void norm_first_layer(struct pass *pass, const struct encoder_layer *layer,
                             struct matrix biases, struct matrix h)
{
    size_t mark = pass->used;
    struct matrix normed = new_matrix(pass, h.rows, h.columns);
    layer_norm(pass, &layer->attention_norm, h, IDENTITY, normed);
    add_attention(pass, &layer->attention, normed, biases, h);
    layer_norm(pass, &layer->feed_forward_norm, h, IDENTITY, normed);
    add_feed_forward(pass, layer, normed, h);
    pass->used = mark;
}

static void norm_last_layer(struct pass *pass, const struct encoder_layer *layer,
                            struct matrix biases, struct matrix h)
{
    add_attention(pass, &layer->attention, h, biases, h);
    layer_norm(pass, &layer->attention_norm, h, IDENTITY, h);
    add_feed_forward(pass, layer, h, h);
    layer_norm(pass, &layer->feed_forward_norm, h, IDENTITY, h);
}

/* Shows the tap a state. Then sum += its weight * h, if there is a sum; state 0 starts it. */
static void add_state(struct pass *pass, const struct encoder *encoder, size_t state,
                      struct matrix h, struct matrix sum)
{
    if (pass->tap.take)
        pass->tap.take(pass, pass->tap.user, state, h);
    if (!sum.data)
        return;
    struct epilogue term = {.scale = encoder->state_weights + state * encoder->width,
                            .residual = state > 0 ? sum : (struct matrix){0}};
    elementwise(pass, h, term, sum);
}

static struct matrix run_encoder(struct pass *pass, const struct encoder *encoder,
                                 struct matrix samples, size_t state, struct matrix sum)
{
    struct matrix h = new_matrix(pass, stem_frames(&encoder->stem, samples.rows), encoder->width);
    size_t mark = pass->used;
    struct matrix features = run_stem(pass, &encoder->stem, samples);
    if (encoder->projection_norm.weight)
        layer_norm(pass, &encoder->projection_norm, features, IDENTITY, features);
    linear(pass, &encoder->projection, features, PLAIN, h);
    pass->used = mark;

    add_positions(pass, encoder, h);
    if (!encoder->norm_first)
        layer_norm(pass, &encoder->norm, h, IDENTITY, h);
    observe(pass, h, "%sencoder.dropout", encoder->prefix); /* the module that passes it on */

    struct matrix biases = position_biases(pass, &encoder->positions, encoder->heads, h.rows);
    for (size_t i = 0; i < state; i++) {
        const struct encoder_layer *layer = &encoder->layers[i];
        add_state(pass, encoder, i, h, sum);
        if (encoder->norm_first)
            norm_first_layer(pass, layer, biases, h);
        else
            norm_last_layer(pass, layer, biases, h);
        observe(pass, h, "%s", layer->name);
    }
    if (encoder->norm_first && state == encoder->layer_count &&
        !(sum.data && encoder->sums_before_norm))
        layer_norm(pass, &encoder->norm, h, IDENTITY, h);
    add_state(pass, encoder, state, h, sum);
    pass->used = mark;
    return h;
}

struct matrix encode(struct pass *pass, const struct encoder *encoder, struct matrix samples,
                     size_t state)
{
    return run_encoder(pass, encoder, samples, state, (struct matrix){0});
}

struct matrix encode_for_head(struct pass *pass, const struct encoder *encoder,
                              struct matrix samples)
{
    if (!encoder->state_weights)
        return encode(pass, encoder, samples, encoder->layer_count);
    struct matrix sum = new_matrix(pass, stem_frames(&encoder->stem, samples.rows), encoder->width);
    run_encoder(pass, encoder, samples, encoder->layer_count, sum);
    return sum;
}

/* ---- Binding ---- */

enum { USUAL_HEAD_WIDTH = 64 };

static const char *within(struct binder *binder, const struct encoder *encoder, const char *name)
{
    return bind_name(binder, "%s%s", encoder->prefix, name);
}

/* `likely` is the model_type to assume. */
static void refuse_other_designs(struct binder *binder, const char *likely)
{
    const char *type = config_text(binder, "model_type", likely);
    require(binder,
            strcmp(type, "wav2vec2") == 0 || strcmp(type, "wavlm") == 0 ||
                strcmp(type, "hubert") == 0,
            "model_type in config.json is %s; voxleak runs wav2vec2, wavlm and hubert", type);
    require(binder, strcmp(config_text(binder, "hidden_act", "gelu"), "gelu") == 0,
            "hidden_act in config.json must be gelu");
    require(binder, strcmp(config_text(binder, "feat_extract_activation", "gelu"), "gelu") == 0,
            "feat_extract_activation in config.json must be gelu");
    require(binder,
            !config_flag(binder, "add_adapter", false) &&
                !json_is_integer(json_object_get(binder->settings, "adapter_attn_dim")),
            "config.json asks for adapter layers, which voxleak does not run");
}

vl_status check_encoder_settings(const json_t *settings)
{
    struct binder binder = {.config = json_object(), .settings = settings};
    refuse_other_designs(&binder, "wav2vec2");
    json_decref(binder.config);
    return binder.status;
}

static bool is_of_type(struct binder *binder, const char *type)
{
    return strcmp(config_text(binder, "model_type", ""), type) == 0;
}

static void bind_position_convs(struct binder *binder, struct encoder *encoder)
{
    const char *name = within(binder, encoder, "encoder.pos_conv_embed.conv");
    bool has_norm =
        is_of_type(binder, "hubert") && config_rare_flag(binder, "conv_pos_batch_norm", false);
    const char *direction = bind_name(binder, "%s.parametrizations.weight.original1", name);
    if (!has_tensor(binder, direction))
        direction = bind_name(binder, has_norm ? "%s.weight" : "%s.weight_v", name);
    if (has_norm) {
        const char *norm = within(binder, encoder, "encoder.pos_conv_embed.batch_norm");
        encoder->position_norm = bind_batch_norm(binder, norm, encoder->width, 1e-5, true);
        skip_tensors(binder, "*.num_batches_tracked");
    }
    size_t taps = config_size(binder, "num_conv_pos_embeddings", tensor_size(binder, direction, 2));
    size_t groups = config_size(binder, "num_conv_pos_embedding_groups",
                                encoder->width / max_size(1, tensor_size(binder, direction, 1)));
    require(binder, encoder->width % groups == 0, "%s: %zu channels do not split into %zu groups",
            name, encoder->width, groups);
    encoder->position_groups = groups;
    encoder->position_convs =
        bind_grouped_conv(binder, name, encoder->width, groups, taps, VL_INT16);
}

/* Only the first layer holds the embedding, and all layers use it. */
static void bind_relative_positions(struct binder *binder, struct encoder *encoder,
                                    const char *name)
{
    struct relative_positions *positions = &encoder->positions;
    positions->buckets = config_size(binder, "num_buckets", tensor_size(binder, name, 0));
    positions->max_distance = config_size(binder, "max_bucket_distance", 800);
    require(binder, positions->buckets >= 4 && positions->max_distance > positions->buckets / 4,
            "num_buckets and max_bucket_distance do not fit each other");
    positions->embedding = bind_tensor(binder, name, SHAPE(positions->buckets, encoder->heads));
}

static void bind_layer(struct binder *binder, struct encoder *encoder, size_t index, double epsilon)
{
    struct encoder_layer *layer = &encoder->layers[index];
    const char *name = layer->name =
        bind_name(binder, "%sencoder.layers.%zu", encoder->prefix, index);
    const char *expand = bind_name(binder, "%s.feed_forward.intermediate_dense", name);
    size_t width = encoder->width;
    size_t wide = config_size(binder, "intermediate_size",
                              tensor_size(binder, bind_name(binder, "%s.weight", expand), 0));

    bind_attention(binder, &layer->attention, bind_name(binder, "%s.attention", name), width,
                   encoder->heads, encoder->positions.buckets > 0 ? WITH_GATE : PLAIN_ATTENTION);
    layer->attention_norm =
        bind_layer_norm(binder, bind_name(binder, "%s.layer_norm", name), width, epsilon);
    bind_linear(binder, &layer->expand, expand, SHAPE(wide, width), true, VL_INT8);
    bind_linear(binder, &layer->contract, bind_name(binder, "%s.feed_forward.output_dense", name),
                SHAPE(width, wide), true, VL_INT8);
    layer->feed_forward_norm =
        bind_layer_norm(binder, bind_name(binder, "%s.final_layer_norm", name), width, epsilon);
}

void bind_encoder(struct binder *binder, struct encoder *encoder, const char *prefix)
{
    encoder->prefix = prefix;
    const char *biases =
        within(binder, encoder, "encoder.layers.0.attention.rel_attn_embed.weight");
    refuse_other_designs(binder, has_tensor(binder, biases) ? "wavlm" : "wav2vec2");
    bind_stem(binder, &encoder->stem, within(binder, encoder, "feature_extractor.conv_layers."));

    size_t width = encoder->width = config_size(
        binder, "hidden_size",
        tensor_size(binder, within(binder, encoder, "feature_projection.projection.weight"), 0));
    encoder->heads =
        config_size(binder, "num_attention_heads", max_size(1, width / USUAL_HEAD_WIDTH));
    encoder->layer_count =
        config_size(binder, "num_hidden_layers",
                    count_tensors(binder, within(binder, encoder, "encoder.layers."), "."));
    encoder->norm_first =
        config_flag(binder, "do_stable_layer_norm", encoder->stem.has_layer_norms);
    double epsilon = config_number(binder, "layer_norm_eps", 1e-5);
    if (!require(binder, width % encoder->heads == 0,
                 "a width of %zu does not split into %zu attention heads", width, encoder->heads))
        return;

    size_t features = encoder->stem.layers[encoder->stem.count - 1].conv.outputs;
    if (!is_of_type(binder, "hubert") || config_rare_flag(binder, "feat_proj_layer_norm", true))
        encoder->projection_norm = bind_layer_norm(
            binder, within(binder, encoder, "feature_projection.layer_norm"), features, epsilon);
    bind_linear(binder, &encoder->projection,
                within(binder, encoder, "feature_projection.projection"), SHAPE(width, features),
                true, VL_INT16);
    bind_position_convs(binder, encoder);
    if (is_of_type(binder, "wavlm"))
        bind_relative_positions(binder, encoder, biases);
    encoder->norm =
        bind_layer_norm(binder, within(binder, encoder, "encoder.layer_norm"), width, epsilon);
    encoder->layers = bind_memory(binder, encoder->layer_count, sizeof *encoder->layers);
    for (size_t i = 0; binder->status == VL_OK && i < encoder->layer_count; i++)
        bind_layer(binder, encoder, i, epsilon);

    /* Used in training only. */
    skip_tensors(binder, "*masked_spec_embed");
    skip_tensors(binder, "*quantizer.*");
    skip_tensors(binder, "*project_q.*");
    skip_tensors(binder, "*project_hid.*");
}

struct network bind_transformers_encoder(struct binder *binder, struct encoder *encoder,
                                         bool has_prefix)
{
    const char *likely = has_tensor(binder, "wavlm.feature_projection.projection.weight") ? "wavlm"
                         : has_tensor(binder, "hubert.feature_projection.projection.weight")
                             ? "hubert"
                             : "wav2vec2";
    const char *type = config_text(binder, "model_type", likely);
    bind_encoder(binder, encoder, has_prefix ? bind_name(binder, "%s.", type) : "");
    return (struct network){
        .waveform = {.standardise = config_flag(binder, "do_normalize", true), .epsilon = 1e-7},
        .min_samples = encoder->stem.span,
        .encoder = encoder,
    };
}

/* transformers took the last state after the norm until 5.16, and takes it before since then. A
 * head was trained under the version that saved it. */
static bool saver_sums_after_norm(const struct binder *binder)
{
    const char *version =
        json_string_value(json_object_get(binder->settings, "transformers_version"));
    return !version || strverscmp(version, "5.16") < 0;
}

void bind_state_weights(struct binder *binder, struct encoder *encoder)
{
    if (!config_flag(binder, "use_weighted_layer_sum", has_tensor(binder, "layer_weights")))
        return;
    encoder->sums_before_norm =
        encoder->norm_first &&
        !config_flag(binder, "tie_last_hidden_states", saver_sums_after_norm(binder));
    size_t states = encoder->layer_count + 1, count = states * encoder->width;
    float *logits = read_tensor(binder, "layer_weights", SHAPE(states));
    float *weights = logits ? bind_memory(binder, count, sizeof *weights) : NULL;
    for (size_t state = 0; weights && state < states; state++) {
        double total = 0; /* of the softmax, relative to this state's term */
        for (size_t other = 0; other < states; other++)
            total += fixed_exp(fmin((double)logits[other] - logits[state], 100));
        for (size_t channel = 0; channel < encoder->width; channel++)
            weights[state * encoder->width + channel] =
                isfinite(logits[state]) ? (float)(1 / total) : NAN;
    }
    encoder->state_weights = keep_vector(binder, "layer_weights", weights, count);
    free(logits);
}
