/* transformers' Wav2Vec2ForSequenceClassification, and its twins for WavLM and HuBERT.
 *
 *     encoder, or the weighted sum of its states   [T][D]
 *     linear, then the mean over time              [P]
 *     linear, softmax                              [classes] */
#include "models/network.h"

#include "models/encoder.h"
#include "nn/layers/pooling.h"
#include "weights/config.h"
#include "weights/layers.h"

struct classifier {
    struct encoder encoder;
    struct linear projector, output;
};

static struct outputs forward(struct pass *pass, const void *weights, struct matrix samples)
{
    const struct classifier *net = weights;
    struct matrix h = encode_for_head(pass, &net->encoder, samples);
    struct matrix pooled = pool_means(pass, project(pass, &net->projector, h, PLAIN));
    struct matrix classes = project(pass, &net->output, pooled, PLAIN);
    softmax(pass, classes);
    return (struct outputs){.probabilities = classes};
}

void bind_classifier(struct binder *binder, struct network *network)
{
    struct classifier *net = bind_memory(binder, 1, sizeof *net);
    if (!net)
        return;
    *network = bind_transformers_encoder(binder, &net->encoder, true);
    bind_state_weights(binder, &net->encoder);
    size_t size =
        config_size(binder, "classifier_proj_size", tensor_size(binder, "projector.weight", 0));
    size_t classes = config_size(binder, "classes", tensor_size(binder, "classifier.weight", 0));
    bind_linear(binder, &net->projector, "projector", SHAPE(size, net->encoder.width), true,
                VL_FP32);
    bind_linear(binder, &net->output, "classifier", SHAPE(classes, size), true, VL_FP32);

    network->forward = forward;
    network->weights = net;
    network->label_count = classes;
    network->labels = config_names(binder, "labels", classes, "id2label in config.json");
    network->attribute = config_attribute(binder, "unknown");
}
