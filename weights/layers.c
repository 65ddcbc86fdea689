#include "weights/layers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *member(struct binder *binder, const char *module, const char *name)
{
    return bind_name(binder, "%s.%s", module, name);
}

static void allow_integers(struct binder *binder, struct reducible layer)
{
    if (layer.narrowest == VL_FP32 || layer.layer->inputs % ROTATION != 0)
        return;
    struct reducible *all =
        pool_grow(binder->pool, binder->reducible, binder->reducible_count, sizeof *all);
    if (!all) {
        binder->status = VL_ERROR_MEMORY;
        return;
    }
    all[binder->reducible_count++] = layer;
    binder->reducible = all;
}

void keep_linear(struct binder *binder, struct linear *layer, const char *name,
                 const float *weights, struct shape shape, vl_precision narrowest)
{
    *layer = (struct linear){.outputs = shape.sizes[0],
                             .inputs = shape.sizes[1],
                             .taps = shape.rank > 2 ? shape.sizes[2] : 1};
    layer->panels = keep_panels(binder, member(binder, name, "weight"), weights, layer->outputs,
                                layer->inputs, layer->taps);
    allow_integers(binder, (struct reducible){layer, name, narrowest});
}

void bind_linear(struct binder *binder, struct linear *layer, const char *name, struct shape shape,
                 bool has_bias, vl_precision narrowest)
{
    float *weights = read_tensor(binder, member(binder, name, "weight"), shape);
    keep_linear(binder, layer, name, weights, shape, narrowest);
    free(weights);
    layer->name = name;
    if (has_bias)
        layer->bias = bind_tensor(binder, member(binder, name, "bias"), SHAPE(layer->outputs));
}

struct layer_norm bind_layer_norm(struct binder *binder, const char *name, size_t channels,
                                  double epsilon)
{
    struct layer_norm norm = {.name = name, .epsilon = (float)epsilon};
    norm.weight = bind_tensor(binder, member(binder, name, "weight"), SHAPE(channels));
    norm.bias = bind_tensor(binder, member(binder, name, "bias"), SHAPE(channels));
    return norm;
}

struct batch_norm bind_batch_norm(struct binder *binder, const char *name, size_t channels,
                                  double epsilon, bool is_affine)
{
    struct shape shape = SHAPE(channels);
    float *weight = is_affine ? read_tensor(binder, member(binder, name, "weight"), shape) : NULL;
    float *bias = is_affine ? read_tensor(binder, member(binder, name, "bias"), shape) : NULL;
    float *shift = read_tensor(binder, member(binder, name, "running_mean"), shape);
    float *scale = read_tensor(binder, member(binder, name, "running_var"), shape);
    for (size_t c = 0; scale && shift && c < channels; c++) {
        double gain = (weight ? weight[c] : 1) / sqrt(scale[c] + epsilon);
        scale[c] = (float)gain;
        shift[c] = (float)((bias ? bias[c] : 0) - shift[c] * gain);
    }
    struct batch_norm norm;
    norm.scale = keep_vector(binder, member(binder, name, "scale"), scale, channels);
    norm.shift = keep_vector(binder, member(binder, name, "shift"), shift, channels);
    free(weight);
    free(bias);
    free(shift);
    free(scale);
    return norm;
}

/* The weights, or the biases, of q_proj, k_proj and v_proj, one after the other. The keys' are
 * zeros unless `has_keys`. */
static float *read_projections(struct binder *binder, const char *name, const char *kind,
                               struct shape shape, bool has_keys)
{
    size_t count = shape.sizes[0] * (shape.rank > 1 ? shape.sizes[1] : 1);
    float *joined = NULL;
    for (size_t i = 0; i < 3; i += has_keys ? 1 : 2) {
        float *part =
            read_tensor(binder, bind_name(binder, "%s.%c_proj.%s", name, "qkv"[i], kind), shape);
        if (part && i == 0)
            joined = calloc(3 * count, sizeof *joined);
        if (part && joined)
            memcpy(joined + i * count, part, count * sizeof *joined);
        else if (part)
            binder->status = FAIL_MEMORY();
        free(part);
    }
    return joined;
}

/* Upstream computes 8 logits and adds them in fours; adding the rows gives the 2 sums directly. */
static void add_in_fours(float *rows, size_t width)
{
    for (size_t i = 0; rows && i < 2 * width; i++) {
        const float *first = rows + i / width * 4 * width + i % width;
        rows[i] = (float)((double)first[0] + first[width] + first[2 * width] + first[3 * width]);
    }
}

static void bind_gate(struct binder *binder, struct attention *layer, size_t width)
{
    const char *name = member(binder, layer->name, "gru_rel_pos_linear");
    float *weights = read_tensor(binder, member(binder, name, "weight"), SHAPE(8, width));
    float *bias = read_tensor(binder, member(binder, name, "bias"), SHAPE(8));
    add_in_fours(weights, width);
    add_in_fours(bias, 1);
    keep_linear(binder, &layer->gate, name, weights, SHAPE(2, width), VL_FP32);
    layer->gate.bias = keep_vector(binder, member(binder, name, "bias"), bias, 2);
    layer->gate_constants = bind_tensor(binder, member(binder, layer->name, "gru_rel_pos_const"),
                                        SHAPE(1, layer->heads, 1, 1));
    free(weights);
    free(bias);
}

void bind_attention(struct binder *binder, struct attention *layer, const char *name,
                    size_t channels, size_t heads, enum attention_kind kind)
{
    *layer = (struct attention){.name = name, .heads = heads};
    const char *joined = member(binder, name, "qkv_proj");
    float *weights = read_projections(binder, name, "weight", SHAPE(channels, channels), true);
    float *bias = read_projections(binder, name, "bias", SHAPE(channels), kind != WITHOUT_KEY_BIAS);
    keep_linear(binder, &layer->projections, joined, weights, SHAPE(3 * channels, channels),
                VL_INT8);
    layer->projections.bias =
        keep_vector(binder, member(binder, joined, "bias"), bias, 3 * channels);
    free(weights);
    free(bias);
    bind_linear(binder, &layer->output, member(binder, name, "out_proj"), SHAPE(channels, channels),
                true, VL_INT8);
    if (kind == WITH_GATE)
        bind_gate(binder, layer, channels / heads);
}

/* weight = magnitude * direction / |direction|, with one norm for each tap. */
static float *read_normalised(struct binder *binder, const char *name, size_t outputs,
                              size_t inputs, size_t taps)
{
    bool is_parametrised =
        has_tensor(binder, member(binder, name, "parametrizations.weight.original1"));
    const char *magnitude_name = is_parametrised ? "parametrizations.weight.original0" : "weight_g";
    const char *direction_name = is_parametrised ? "parametrizations.weight.original1" : "weight_v";
    float *magnitudes =
        read_tensor(binder, member(binder, name, magnitude_name), SHAPE(1, 1, taps));
    float *weights =
        read_tensor(binder, member(binder, name, direction_name), SHAPE(outputs, inputs, taps));
    double *squares = weights ? bind_memory(binder, taps, sizeof *squares) : NULL;

    size_t rows = squares && magnitudes ? outputs * inputs : 0;
    for (size_t row = 0; row < rows; row++)
        for (size_t j = 0; j < taps; j++)
            squares[j] += (double)weights[row * taps + j] * weights[row * taps + j];
    for (size_t row = 0; row < rows; row++)
        for (size_t j = 0; j < taps; j++)
            weights[row * taps + j] =
                (float)(weights[row * taps + j] * (magnitudes[j] / sqrt(squares[j])));
    free(magnitudes);
    return weights;
}

struct linear *bind_grouped_conv(struct binder *binder, const char *name, size_t channels,
                                 size_t groups, size_t taps, vl_precision narrowest)
{
    const size_t width = channels / groups, joined = taps % 4 == 0 ? 4 : 1;
    const char *plain = member(binder, name, "weight");
    float *weights = has_tensor(binder, plain)
                         ? read_tensor(binder, plain, SHAPE(channels, width, taps))
                         : read_normalised(binder, name, channels, width, taps);
    const float *bias = bind_tensor(binder, member(binder, name, "bias"), SHAPE(channels));
    struct linear *layers = bind_memory(binder, groups, sizeof *layers);
    for (size_t g = 0; layers && g < groups; g++) {
        const float *part = weights ? weights + g * width * width * taps : NULL;
        const char *group = bind_name(binder, "%s.group%zu", name, g);
        keep_linear(binder, &layers[g], group, part, SHAPE(width, width, taps), VL_FP32);
        layers[g].bias = bias + g * width;
        layers[g].inputs *= joined; /* the panels are the same */
        layers[g].taps /= joined;
        allow_integers(binder, (struct reducible){&layers[g], group, narrowest});
    }
    free(weights);
    return layers;
}
