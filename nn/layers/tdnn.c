#include "nn/layers/tdnn.h"

#include "nn/layers/padding.h"
#include "nn/layers/pooling.h"

size_t tdnn_margin(const struct tdnn *layer)
{
    return layer->conv.taps / 2 * layer->dilation;
}

static struct epilogue relu_then_norm(const struct tdnn *layer)
{
    return (struct epilogue){.first = layer->is_leaky ? LEAKY_RELU : RELU,
                             .norm_scale = layer->norm.scale,
                             .norm_shift = layer->norm.shift};
}

/* y = tdnn(before(x)); y may be x. */
static void padded_tdnn(struct pass *pass, const struct tdnn *layer, struct matrix x,
                        struct epilogue before, struct matrix y)
{
    size_t mark = pass->used;
    struct matrix padded = pad(pass, x, before, tdnn_margin(layer), REFLECTED);
    convolve(pass, &layer->conv, padded, 1, layer->dilation, relu_then_norm(layer), y);
    observe(pass, y, "%s", layer->name);
    pass->used = mark;
}

void tdnn(struct pass *pass, const struct tdnn *layer, struct matrix x, struct matrix y)
{
    if (layer->conv.taps > 1) {
        padded_tdnn(pass, layer, x, PLAIN, y);
        return;
    }
    linear(pass, &layer->conv, x, relu_then_norm(layer), y);
    observe(pass, y, "%s", layer->name);
}

/* In place. The first group of channels passes through, and feeds no other. */
static void res2net(struct pass *pass, const struct se_res2net *block, struct matrix x)
{
    size_t width = x.columns / block->scale;
    struct matrix previous = {0};
    for (size_t j = 1; j < block->scale; j++) {
        struct matrix group = slice_columns(x, j * width, width);
        padded_tdnn(pass, &block->branches[j - 1], group, (struct epilogue){.residual = previous},
                    group);
        previous = group;
    }
    observe(pass, x, "%s.res2net_block", block->name);
}

static const float *excitation(struct pass *pass, const struct se_res2net *block, struct matrix x)
{
    struct matrix gates = pool_means(pass, x);
    gates = project(pass, &block->squeeze, gates, (struct epilogue){.first = RELU});
    gates = project(pass, &block->excite, gates, (struct epilogue){.first = SIGMOID});
    observe(pass, gates, "%s.se_block.sigmoid", block->name);
    return gates.data;
}

void se_res2net(struct pass *pass, const struct se_res2net *block, struct matrix x, struct matrix y)
{
    size_t mark = pass->used;
    struct matrix residual = x, inner = new_matrix(pass, y.rows, y.columns);
    if (block->shortcut.outputs)
        residual = project(pass, &block->shortcut, x, PLAIN);
    tdnn(pass, &block->tdnn1, x, inner);
    res2net(pass, block, inner);
    tdnn(pass, &block->tdnn2, inner, y);
    elementwise(pass, y,
                (struct epilogue){.scale = excitation(pass, block, y), .residual = residual}, y);
    observe(pass, y, "%s", block->name);
    pass->used = mark;
}

struct matrix attentive_pooling(struct pass *pass, const struct attentive_pooling *layer,
                                struct matrix x)
{
    const float floor = LEAST_POOLED_VARIANCE;
    struct linear frames = layer->tdnn.conv;

    /* Upstream appends the statistics to every frame. They never change, so they are a bias. */
    frames.bias =
        project(pass, &layer->context, pool_statistics(pass, x, x.rows, floor), PLAIN).data;
    pass->operations +=
        2.0 * (double)(x.rows - 1) * (double)(layer->context.inputs * frames.outputs);

    struct epilogue activations = relu_then_norm(&layer->tdnn);
    activations.last = TANH;
    struct matrix hidden = project(pass, &frames, x, activations);
    observe(pass, hidden, "asp.tanh");

    struct matrix logits = project(pass, &layer->conv, hidden, PLAIN);
    struct matrix pooled = pool_attentively(pass, x, logits, floor);
    observe(pass, pooled, "asp");
    return pooled;
}
