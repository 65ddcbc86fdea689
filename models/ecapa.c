/* ECAPA-TDNN (Desplanques et al. 2020), as in speechbrain.lobes.models.ECAPA_TDNN.
 *
 *     80 log-mel bands, less their means over time
 *     TDNN                          [T][C]     C = 512 in e-vpc, 1024 in ecapa-voxceleb
 *     3 SE-Res2Net blocks, joined   [T][3 C]
 *     TDNN                          [T][3 C]
 *     attentive statistics pooling  [6 C]
 *     batch norm, linear            [192]      the embedding, not scaled to unit length */
#include "models/ecapa.h"

#include "nn/layers/pooling.h"
#include "weights/config.h"
#include "weights/layers.h"

#include <stdlib.h>
#include <string.h>

struct matrix ecapa_features(struct pass *pass, const struct fbank *fbank, struct matrix samples)
{
    struct matrix bands = log_mel(pass, fbank, samples);
    subtract_means(pass, bands);
    observe(pass, bands, "mean_var_norm");
    return bands;
}

static struct outputs forward(struct pass *pass, const void *weights, struct matrix samples)
{
    const struct ecapa *net = weights;
    struct matrix bands = ecapa_features(pass, &net->fbank, samples);
    struct matrix aggregate = new_matrix(pass, bands.rows, net->mfa.conv.outputs);

    size_t mark = pass->used, column = 0;
    struct matrix joined = new_matrix(pass, bands.rows, net->mfa.conv.inputs);
    struct matrix x = new_matrix(pass, bands.rows, net->first.conv.outputs);
    tdnn(pass, &net->first, bands, x);
    for (size_t i = 0; i < net->block_count; i++) {
        struct matrix y = slice_columns(joined, column, net->blocks[i].tdnn2.conv.outputs);
        se_res2net(pass, &net->blocks[i], x, y);
        column += y.columns;
        x = y;
    }
    tdnn(pass, &net->mfa, joined, aggregate);
    pass->used = mark;

    struct matrix pooled = attentive_pooling(pass, &net->asp, aggregate);
    elementwise(pass, pooled,
                (struct epilogue){.scale = net->asp_bn.scale, .bias = net->asp_bn.shift}, pooled);
    observe(pass, pooled, "asp_bn");
    return (struct outputs){.embedding = project(pass, &net->fc, pooled, PLAIN)};
}

const struct ecapa *ecapa_of(const struct network *network)
{
    return network->forward == forward ? network->weights : NULL;
}

/* ---- Binding ---- */

/* One entry of SpeechBrain's lists `channels`, `kernel_sizes` and `dilations`. */
struct stage {
    size_t channels, taps, dilation;
};

/* `wide` and `tapped` name the stage's TDNNs that show its width and its kernel. */
static struct stage bind_stage(struct binder *binder, size_t index, const char *wide,
                               const char *tapped, size_t dilation)
{
    struct stage stage;
    stage.channels =
        config_item(binder, "channels", index,
                    tensor_size(binder, bind_name(binder, "%s.conv.conv.weight", wide), 0));
    stage.taps =
        config_item(binder, "kernel_sizes", index,
                    tensor_size(binder, bind_name(binder, "%s.conv.conv.weight", tapped), 2));
    stage.dilation = config_item(binder, "dilations", index, dilation);
    require(binder, stage.taps % 2 == 1, "tensor %s.conv.conv.weight has an even kernel", tapped);
    return stage;
}

static struct batch_norm bind_norm(struct binder *binder, const char *name, size_t channels)
{
    return bind_batch_norm(binder, bind_name(binder, "%s.norm.norm", name), channels,
                           ECAPA_NORM_EPSILON, true);
}

static void bind_tdnn(struct binder *binder, struct tdnn *layer, const char *name, size_t inputs,
                      struct stage stage, vl_precision narrowest)
{
    layer->name = name;
    layer->dilation = stage.dilation;
    bind_linear(binder, &layer->conv, bind_name(binder, "%s.conv.conv", name),
                SHAPE(stage.channels, inputs, stage.taps), true, narrowest);
    layer->norm = bind_norm(binder, name, stage.channels);
}

static void bind_block(struct binder *binder, struct se_res2net *block, size_t number,
                       size_t inputs)
{
    const char *name = block->name = bind_name(binder, "blocks.%zu", number);
    const char *first = bind_name(binder, "%s.tdnn1", name),
               *branches = bind_name(binder, "%s.res2net_block.blocks.", name);
    const char *squeeze = bind_name(binder, "%s.se_block.conv1.conv", name);
    struct stage stage =
        bind_stage(binder, number, first, bind_name(binder, "%s0", branches), number + 1);
    struct stage pointwise = {stage.channels, 1, 1}, branch = stage;
    size_t squeezed = config_size(binder, "se_channels",
                                  tensor_size(binder, bind_name(binder, "%s.weight", squeeze), 0));
    block->scale = config_size(binder, "res2net_scale", count_tensors(binder, branches, ".") + 1);
    require(binder, block->scale > 1 && stage.channels % block->scale == 0,
            "%s: %zu channels do not split into %zu groups", name, stage.channels, block->scale);
    branch.channels /= block->scale;

    bind_tdnn(binder, &block->tdnn1, first, inputs, pointwise, VL_INT8);
    block->branches = bind_memory(binder, block->scale - 1, sizeof *block->branches);
    for (size_t j = 0; binder->status == VL_OK && j < block->scale - 1; j++)
        bind_tdnn(binder, &block->branches[j], bind_name(binder, "%s%zu", branches, j),
                  branch.channels, branch, VL_INT8);
    bind_tdnn(binder, &block->tdnn2, bind_name(binder, "%s.tdnn2", name), stage.channels, pointwise,
              VL_INT8);
    bind_linear(binder, &block->squeeze, squeeze, SHAPE(squeezed, stage.channels, 1), true,
                VL_FP32);
    bind_linear(binder, &block->excite, bind_name(binder, "%s.se_block.conv2.conv", name),
                SHAPE(stage.channels, squeezed, 1), true, VL_FP32);
    if (inputs != stage.channels)
        bind_linear(binder, &block->shortcut, bind_name(binder, "%s.shortcut.conv", name),
                    SHAPE(stage.channels, inputs, 1), true, VL_INT8);
}

/* Upstream's first layer reads a frame, the means and the deviations side by side. Its weights are
 * split into those for the frame and those for the rest. */
static void bind_pooling(struct binder *binder, struct attentive_pooling *asp, size_t channels)
{
    const char *name = "asp.tdnn.conv.conv";
    size_t hidden = config_size(binder, "attention_channels",
                                tensor_size(binder, "asp.tdnn.conv.conv.weight", 0));
    float *weights =
        read_tensor(binder, "asp.tdnn.conv.conv.weight", SHAPE(hidden, 3 * channels, 1));
    float *for_frames = weights ? bind_memory(binder, hidden * channels, sizeof(float)) : NULL;
    for (size_t i = 0; for_frames && i < hidden; i++) {
        const float *row = weights + i * 3 * channels;
        memcpy(for_frames + i * channels, row, channels * sizeof(float));
        memmove(weights + i * 2 * channels, row + channels, 2 * channels * sizeof(float));
    }
    keep_linear(binder, &asp->tdnn.conv, name, for_frames, SHAPE(hidden, channels), VL_INT16);
    keep_linear(binder, &asp->context, "asp.context", weights, SHAPE(hidden, 2 * channels),
                VL_FP32);
    free(weights);
    asp->tdnn.conv.name = name;
    asp->context.bias = bind_tensor(binder, "asp.tdnn.conv.conv.bias", SHAPE(hidden));
    asp->tdnn.norm = bind_norm(binder, "asp.tdnn", hidden);
    bind_linear(binder, &asp->conv, "asp.conv.conv", SHAPE(channels, hidden, 1), true, VL_INT16);
}

/* Upstream passes its activation neither to the Res2Net branches nor to the pooling. */
static void bind_activation(struct binder *binder, struct ecapa *net)
{
    bool is_leaky = config_activation(binder, "activation", "ReLU") == LEAKY_RELU;
    net->first.is_leaky = net->mfa.is_leaky = is_leaky;
    for (size_t i = 0; i < net->block_count; i++)
        net->blocks[i].tdnn1.is_leaky = net->blocks[i].tdnn2.is_leaky = is_leaky;
}

static size_t widest_margin(const struct ecapa *net)
{
    size_t margin = max_size(tdnn_margin(&net->first), tdnn_margin(&net->mfa));
    for (size_t i = 0; i < net->block_count; i++)
        margin = max_size(margin, tdnn_margin(net->blocks[i].branches));
    return margin;
}

void bind_ecapa(struct binder *binder, struct network *network)
{
    size_t bands =
        config_size(binder, "n_mels", tensor_size(binder, "blocks.0.conv.conv.weight", 1));
    size_t stages = config_count(binder, "channels", count_tensors(binder, "blocks.", ".") + 1);
    require(binder, bands <= MAX_BANDS, "%zu mel bands are more than the limit of %d", bands,
            MAX_BANDS);
    require(binder, stages > 2, "tensor blocks.1.tdnn1.conv.conv.weight is missing");
    require(binder, config_count(binder, "dilations", stages) == stages,
            "the dilations of hyperparams.yaml do not fit a checkpoint of %zu layers", stages);
    struct ecapa *net = bind_memory(binder, 1, sizeof *net);
    struct se_res2net *blocks = bind_memory(binder, stages - 2, sizeof *blocks);
    if (!net || !blocks)
        return;

    fbank_init(&net->fbank, bands);
    bind_tdnn(binder, &net->first, "blocks.0", bands,
              bind_stage(binder, 0, "blocks.0", "blocks.0", 1), VL_FP32);
    net->blocks = blocks;
    size_t inputs = net->first.conv.outputs, joined = 0;
    for (size_t i = 0; binder->status == VL_OK && i < stages - 2; i++) {
        bind_block(binder, &blocks[net->block_count++], i + 1, inputs);
        inputs = blocks[i].tdnn2.conv.outputs;
        joined += inputs;
    }
    struct stage last = bind_stage(binder, stages - 1, "mfa", "mfa", 1);
    bind_tdnn(binder, &net->mfa, "mfa", joined, last, VL_INT8);
    bind_pooling(binder, &net->asp, last.channels);
    net->asp_bn =
        bind_batch_norm(binder, "asp_bn.norm", 2 * last.channels, ECAPA_NORM_EPSILON, true);
    size_t size = config_size(binder, "lin_neurons", tensor_size(binder, "fc.conv.weight", 0));
    bind_linear(binder, &net->fc, "fc.conv", SHAPE(size, 2 * last.channels, 1), true, VL_FP32);
    bind_activation(binder, net);
    skip_tensors(binder, "*.num_batches_tracked");

    if (binder->status == VL_OK)
        *network = (struct network){.waveform.resampler = RESAMPLER_SINC,
                                    .min_samples = widest_margin(net) * FBANK_HOP,
                                    .forward = forward,
                                    .weights = net,
                                    .embedding_size = size};
}

/* The VoicePrivacy Challenge's evaluation adds two waveform steps. */
void bind_e_vpc(struct binder *binder, struct network *network)
{
    bind_ecapa(binder, network);
    network->waveform.scale_to_peak = true;
    network->waveform.trim_zeros = true;
}
