/* transformers' Wav2Vec2ForXVector and WavLMForXVector (Snyder et al. 2018).
 *
 *     encoder, or the weighted sum of its states       [T][D]
 *     linear                                           [T][512]
 *     5 times: dilated convolution, unpadded, ReLU     [T - 14][1500]
 *     mean and deviation over time                     [3000]
 *     linear                                           [512]     not scaled to unit length */
#include "models/network.h"

#include "models/encoder.h"
#include "nn/layers/pooling.h"
#include "weights/config.h"
#include "weights/layers.h"

struct frame_layer {
    struct linear conv;
    size_t dilation;
};

struct xvector {
    struct encoder encoder;
    struct linear projector;
    struct frame_layer *layers;
    size_t layer_count;
    struct linear output;
};

static size_t lost_frames(const struct frame_layer *layer)
{
    return (layer->conv.taps - 1) * layer->dilation;
}

static struct outputs forward(struct pass *pass, const void *weights, struct matrix samples)
{
    const struct xvector *net = weights;
    struct matrix x =
        project(pass, &net->projector, encode_for_head(pass, &net->encoder, samples), PLAIN);
    for (size_t i = 0; i < net->layer_count; i++) {
        const struct frame_layer *layer = &net->layers[i];
        struct matrix y = new_matrix(pass, x.rows - lost_frames(layer), layer->conv.outputs);
        convolve(pass, &layer->conv, x, 1, layer->dilation, (struct epilogue){.first = RELU}, y);
        observe(pass, y, "tdnn.%zu", i);
        x = y;
    }
    struct matrix statistics = pool_statistics(pass, x, x.rows - 1, 0);
    return (struct outputs){.embedding = project(pass, &net->output, statistics, PLAIN)};
}

/* Upstream keeps a linear layer over the taps side by side, which is the order of our panels. */
static void bind_layer(struct binder *binder, struct frame_layer *layer, size_t index,
                       size_t inputs)
{
    const char *name = bind_name(binder, "tdnn.%zu.kernel", index);
    const char *weight = bind_name(binder, "%s.weight", name);
    size_t outputs = config_item(binder, "tdnn_dim", index, tensor_size(binder, weight, 0));
    size_t taps =
        config_item(binder, "tdnn_kernel", index, tensor_size(binder, weight, 1) / inputs);
    layer->dilation = config_item(binder, "tdnn_dilation", index, index < 3 ? index + 1 : 1);
    bind_linear(binder, &layer->conv, name, SHAPE(outputs, taps * inputs), true, VL_FP32);
    layer->conv.name = NULL; /* upstream never calls that module */
    layer->conv.inputs = inputs;
    layer->conv.taps = taps;
}

void bind_xvector(struct binder *binder, struct network *network)
{
    size_t count = config_count(binder, "tdnn_dim", count_tensors(binder, "tdnn.", "."));
    struct xvector *net = bind_memory(binder, 1, sizeof *net);
    struct frame_layer *layers = bind_memory(binder, count, sizeof *layers);
    if (!net || !layers)
        return;
    *network = bind_transformers_encoder(binder, &net->encoder, true);
    bind_state_weights(binder, &net->encoder);
    size_t size = config_item(binder, "tdnn_dim", 0, tensor_size(binder, "projector.weight", 0));
    bind_linear(binder, &net->projector, "projector", SHAPE(size, net->encoder.width), true,
                VL_FP32);
    size_t lost = 0;
    for (size_t i = 0; binder->status == VL_OK && i < count; i++) {
        bind_layer(binder, &layers[i], i, size);
        size = layers[i].conv.outputs;
        lost += lost_frames(&layers[i]);
        require(binder, lost <= MAX_SIZE, "the TDNN spans more than %d frames", MAX_SIZE);
    }
    net->layers = layers;
    net->layer_count = count;
    network->embedding_size = config_size(binder, "xvector_output_dim",
                                          tensor_size(binder, "feature_extractor.weight", 0));
    bind_linear(binder, &net->output, "feature_extractor", SHAPE(network->embedding_size, 2 * size),
                true, VL_FP32);
    skip_tensors(binder, "classifier.*"); /* the speakers of training */
    skip_tensors(binder, "objective.weight");

    network->min_samples += (lost + 1) * net->encoder.stem.hop; /* a deviation takes 2 frames */
    network->forward = forward;
    network->weights = net;
}
