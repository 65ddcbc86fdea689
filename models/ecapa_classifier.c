/* SpeechBrain's EncoderClassifier: ECAPA-TDNN, and one of two heads on its embedding.
 *
 *     ECAPA_TDNN.Classifier   some times: batch norm, linear; then the cosine with each class
 *     Xvector.Classifier      some times: activation, batch norm, linear
 *
 * Upstream stops at the cosines. We take the softmax that its recipes train them under. */
#include "models/network.h"

#include "weights/config.h"
#include "weights/layers.h"

#include <math.h>
#include <stdlib.h>

static const double NORM_EPSILON = 1e-5;
static const float COSINE_SCALE = 30;

struct stage {
    struct batch_norm norm;
    struct linear linear;
};

struct classifier {
    struct network ecapa;
    enum function activation;
    struct stage *stages;
    size_t stage_count;
    struct linear directions; /* of the classes, if the head takes cosines */
    const float *scales;
};

static struct matrix transformed(struct pass *pass, struct matrix x, struct epilogue epilogue)
{
    struct matrix y = new_matrix(pass, x.rows, x.columns);
    elementwise(pass, x, epilogue, y);
    return y;
}

static struct outputs forward(struct pass *pass, const void *weights, struct matrix samples)
{
    const struct classifier *net = weights;
    struct matrix embedding = net->ecapa.forward(pass, net->ecapa.weights, samples).embedding;
    struct matrix x = embedding;
    for (const struct stage *stage = net->stages; stage < net->stages + net->stage_count; stage++) {
        struct epilogue before = {.first = net->activation,
                                  .norm_scale = stage->norm.scale,
                                  .norm_shift = stage->norm.shift};
        x = project(pass, &stage->linear, transformed(pass, x, before), PLAIN);
    }
    if (net->scales) {
        x = transformed(pass, x, PLAIN);
        scale_to_unit_length(pass, x);
        x = project(pass, &net->directions, x, PLAIN);
        observe(pass, x, "classifier");
        elementwise(pass, x, (struct epilogue){.scale = net->scales}, x);
    }
    softmax(pass, x);
    return (struct outputs){.embedding = embedding, .probabilities = x};
}

/* ---- Binding ---- */

/* Returns its outputs. */
static size_t bind_stage(struct binder *binder, struct classifier *net, const char *norm,
                         const char *linear, size_t inputs)
{
    size_t outputs = config_item(binder, "classifier_sizes", net->stage_count,
                                 tensor_size(binder, bind_name(binder, "%s.weight", linear), 0));
    struct stage *stage = &net->stages[net->stage_count++];
    stage->norm = bind_batch_norm(binder, norm, inputs, NORM_EPSILON, true);
    bind_linear(binder, &stage->linear, linear, SHAPE(outputs, inputs), true, VL_FP32);
    return outputs;
}

static void bind_directions(struct binder *binder, struct classifier *net, size_t size)
{
    size_t classes = config_size(binder, "classes", tensor_size(binder, "classifier.weight", 0));
    float *rows = read_tensor(binder, "classifier.weight", SHAPE(classes, size));
    for (size_t first = 0; rows && first < classes * size; first += size) {
        double squares = 0;
        for (size_t i = first; i < first + size; i++)
            squares += (double)rows[i] * rows[i];
        for (size_t i = first; i < first + size; i++)
            rows[i] = (float)(rows[i] / fmax(sqrt(squares), 1e-12));
    }
    keep_linear(binder, &net->directions, "classifier", rows, SHAPE(classes, size), VL_FP32);
    for (size_t i = 0; rows && i < classes; i++)
        rows[i] = COSINE_SCALE;
    net->scales = keep_vector(binder, "classifier.scale", rows, classes);
    free(rows);
}

/* Both heads return the number of classes. */
static size_t bind_cosine_head(struct binder *binder, struct classifier *net, size_t size)
{
    size_t count = config_count(binder, "classifier_sizes",
                                count_tensors(binder, "classifier.blocks.", ".") / 2);
    net->stages = bind_memory(binder, count, sizeof *net->stages);
    for (size_t i = 0; binder->status == VL_OK && i < count; i++)
        size = bind_stage(binder, net, bind_name(binder, "classifier.blocks.%zu.norm", 2 * i),
                          bind_name(binder, "classifier.blocks.%zu.w", 2 * i + 1), size);
    bind_directions(binder, net, size);
    return net->directions.outputs;
}

static size_t bind_xvector_head(struct binder *binder, struct classifier *net, size_t size)
{
    size_t count = config_count(binder, "classifier_sizes",
                                count_tensors(binder, "classifier.DNN.block_", ".") + 1);
    net->activation = config_activation(binder, "classifier_activation", "LeakyReLU");
    net->stages = bind_memory(binder, count, sizeof *net->stages);
    require(binder, count > 0, "the classifier has no layer");
    const char *norm = "classifier.norm.norm";
    for (size_t i = 0; binder->status == VL_OK && i < count; i++) {
        const char *block = bind_name(binder, "classifier.DNN.block_%zu", i);
        size = bind_stage(
            binder, net, norm,
            i + 1 < count ? bind_name(binder, "%s.linear.w", block) : "classifier.out.w", size);
        norm = bind_name(binder, "%s.norm.norm", block);
    }
    return size;
}

void bind_ecapa_classifier(struct binder *binder, struct network *network)
{
    struct classifier *net = bind_memory(binder, 1, sizeof *net);
    if (!net)
        return;
    bind_ecapa(binder, &net->ecapa);
    if (binder->status != VL_OK)
        return;
    *network = net->ecapa;
    network->forward = forward;
    network->weights = net;
    network->label_count = config_flag(binder, "cosine", has_tensor(binder, "classifier.weight"))
                               ? bind_cosine_head(binder, net, network->embedding_size)
                               : bind_xvector_head(binder, net, network->embedding_size);
    network->labels = config_names(binder, "labels", network->label_count, "the label file");
    network->attribute = config_attribute(binder, "unknown");
}
