/* SpeechBrain's models on a wav2vec2 encoder. A classifier, such as GenAID (Zhong et al. 2025):
 *
 *     the waveform, standardised
 *     encoder, standardised as a whole     [T][1024]
 *     the mean over time
 *     some times: linear, activation       [64]      the embedding; GenAID has GELU, twice
 *     linear, softmax                      [13]
 *
 * A recogniser has no mean and no softmax, and is decoded greedily.
 * Upstream adds random noise of about 5e-5 to the mean, even at inference. This does not. */
#include "models/network.h"

#include "models/ctc.h"
#include "models/encoder.h"
#include "nn/layers/pooling.h"
#include "weights/config.h"
#include "weights/layers.h"

static const double NORM_EPSILON = 1e-5;

struct recipe {
    struct encoder encoder;
    bool has_output_norm;
    struct linear *hidden; /* VanillaNN's layers */
    size_t hidden_count;
    enum function activation;
    struct linear output;
    struct alphabet alphabet;
};

static struct matrix run_hidden(struct pass *pass, const struct recipe *net, struct matrix x)
{
    for (size_t i = 0; i < net->hidden_count; i++)
        x = project(pass, &net->hidden[i], x, (struct epilogue){.first = net->activation});
    return x;
}

static struct outputs classify(struct pass *pass, const void *weights, struct matrix samples)
{
    const struct recipe *net = weights;
    struct matrix h = encode_for_head(pass, &net->encoder, samples);
    struct matrix statistics = pool_statistics(pass, h, h.rows, 0);
    struct matrix means = slice_columns(statistics, 0, h.columns);
    if (net->has_output_norm)
        standardise_by(pass, statistics, NORM_EPSILON, means);
    observe(pass, means, "avg_pool");
    struct matrix embedding = run_hidden(pass, net, means);
    struct matrix classes = project(pass, &net->output, embedding, PLAIN);
    softmax(pass, classes);
    return (struct outputs){.embedding = embedding, .probabilities = classes};
}

static struct outputs recognise(struct pass *pass, const void *weights, struct matrix samples)
{
    const struct recipe *net = weights;
    struct matrix h = encode_for_head(pass, &net->encoder, samples);
    if (net->has_output_norm)
        standardise_by(pass, pool_statistics(pass, h, h.rows, 0), NORM_EPSILON, h);
    return (struct outputs){.token_logits =
                                project(pass, &net->output, run_hidden(pass, net, h), PLAIN)};
}

static char *decode(const void *weights, const struct outputs *outputs)
{
    return ctc_decode(&((const struct recipe *)weights)->alphabet, outputs->token_logits);
}

/* ---- Binding ---- */

/* The head is a list: a VanillaNN if there is one, then a Linear. Returns what that one takes. */
static size_t bind_hidden(struct binder *binder, struct recipe *net)
{
    bool is_there = binder->origin == PUBLISHED && !has_tensor(binder, "0.w.weight");
    net->hidden_count = config_count(binder, "bottleneck",
                                     is_there ? 1 + count_tensors(binder, "0.linear_", ".") : 0);
    net->hidden = bind_memory(binder, net->hidden_count, sizeof *net->hidden);
    size_t size = net->encoder.width;
    for (size_t i = 0; binder->status == VL_OK && i < net->hidden_count; i++) {
        const char *name = i == 0 ? "0.linear.w" : bind_name(binder, "0.linear_%zu.w", i - 1);
        size_t inputs = size;
        size = config_item(binder, "bottleneck", i,
                           tensor_size(binder, bind_name(binder, "%s.weight", name), 0));
        bind_linear(binder, &net->hidden[i], name, SHAPE(size, inputs), true, VL_FP32);
    }
    return size;
}

/* NULL after a failure. */
static struct recipe *bind_recipe(struct binder *binder, const char *activation,
                                  struct network *network)
{
    struct recipe *net = bind_memory(binder, 1, sizeof *net);
    if (!net)
        return NULL;
    bind_encoder(binder, &net->encoder, "model.");
    net->has_output_norm = config_rare_flag(binder, "output_norm", true);
    net->activation = config_activation(binder, "activation", activation);
    size_t size = bind_hidden(binder, net);
    const char *name = net->hidden_count > 0 ? "1.w" : "0.w";
    size_t classes = config_size(binder, "classes",
                                 tensor_size(binder, bind_name(binder, "%s.weight", name), 0));
    if (has_tensor(binder, bind_name(binder, "%s.bias", name)))
        config_flag(binder, "output_bias", true);
    bind_linear(binder, &net->output, name, SHAPE(classes, size),
                config_rare_flag(binder, "output_bias", false), VL_FP32);

    *network = (struct network){
        .waveform = {.resampler = RESAMPLER_SINC,
                     .standardise = config_rare_flag(binder, "do_normalize", true),
                     .epsilon = NORM_EPSILON},
        .min_samples = net->encoder.stem.span,
        .weights = net,
        .encoder = &net->encoder,
    };
    return net;
}

static void bind_classes(struct binder *binder, const char *activation, const char *label_file,
                         struct network *network)
{
    const struct recipe *net = bind_recipe(binder, activation, network);
    if (!net)
        return;
    skip_tensors(binder, "2.w.weight"); /* GenAID's adversarial speaker head, for training */
    network->forward = classify;
    network->embedding_size = net->output.inputs;
    network->label_count = net->output.outputs;
    network->labels = config_names(binder, "labels", network->label_count, label_file);
}

void bind_speechbrain_classifier(struct binder *binder, struct network *network)
{
    bind_classes(binder, "LeakyReLU", "the label file", network);
    network->attribute = config_attribute(binder, "unknown");
}

void bind_genaid(struct binder *binder, struct network *network)
{
    bind_classes(binder, "GELU", "accent_encoder.txt", network);
    network->attribute = config_attribute(binder, "accent");
    network->waveform.resampler = RESAMPLER_SOXR_HQ; /* its scripts load audio with librosa */
}

void bind_speechbrain_asr(struct binder *binder, struct network *network)
{
    struct recipe *net = bind_recipe(binder, "LeakyReLU", network);
    if (!net)
        return;
    network->forward = recognise;
    network->decode = decode;
    struct alphabet *alphabet = &net->alphabet;
    alphabet->tokens = config_names(binder, "labels", net->output.outputs, "the label file");
    alphabet->spellings = alphabet->tokens;
    alphabet->blank = (size_t)config_number(binder, "blank_index", 0);
    require(binder, alphabet->blank < net->output.outputs,
            "blank_index in hyperparams.yaml is not among the labels");
}
