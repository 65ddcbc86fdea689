/* GenAID (Zhong et al. 2025): an accent embedding and classifier, built with SpeechBrain.
 *
 *     the waveform, standardised
 *     XLSR-53                              [T][1024]
 *     standardised as a whole, then the mean over time
 *     twice: linear, GELU                  [64]      the embedding
 *     linear, softmax                      [13]
 *
 * Upstream adds random noise of about 5e-5 to the mean, even at inference. This does not. */
#include "models/network.h"

#include "models/encoder.h"
#include "nn/layers/pooling.h"
#include "weights/config.h"
#include "weights/layers.h"

enum { BOTTLENECK_LAYERS = 2 };

static const double NORM_EPSILON = 1e-5;

struct genaid {
    struct encoder encoder;
    struct linear bottleneck[BOTTLENECK_LAYERS], classifier;
    enum function activation;
    bool has_output_norm;
};

static struct outputs forward(struct pass *pass, const void *weights, struct matrix samples)
{
    const struct genaid *net = weights;
    struct matrix h = encode(pass, &net->encoder, samples, net->encoder.layer_count);
    struct matrix statistics = pool_statistics(pass, h, h.rows, 0);
    struct matrix x = slice_columns(statistics, 0, h.columns);
    if (net->has_output_norm)
        standardise_by(pass, statistics, NORM_EPSILON, x);
    observe(pass, x, "avg_pool");
    for (int i = 0; i < BOTTLENECK_LAYERS; i++)
        x = project(pass, &net->bottleneck[i], x, (struct epilogue){.first = net->activation});
    struct matrix classes = project(pass, &net->classifier, x, PLAIN);
    softmax(pass, classes);
    return (struct outputs){.embedding = x, .probabilities = classes};
}

void bind_genaid(struct binder *binder, struct network *network)
{
    static const char *const names[BOTTLENECK_LAYERS] = {"0.linear.w", "0.linear_0.w"};
    struct genaid *net = bind_memory(binder, 1, sizeof *net);
    if (!net)
        return;
    bind_encoder(binder, &net->encoder, "model.");
    net->activation = config_activation(binder, "activation", "GELU");
    net->has_output_norm = config_rare_flag(binder, "output_norm", true);
    size_t size = net->encoder.width;
    for (size_t i = 0; i < BOTTLENECK_LAYERS; i++) {
        size_t inputs = size;
        size = config_item(binder, "bottleneck", i,
                           tensor_size(binder, bind_name(binder, "%s.weight", names[i]), 0));
        bind_linear(binder, &net->bottleneck[i], names[i], SHAPE(size, inputs), true, VL_FP32);
    }
    size_t classes = config_size(binder, "classes", tensor_size(binder, "1.w.weight", 0));
    bind_linear(binder, &net->classifier, "1.w", SHAPE(classes, size), false, VL_FP32);
    skip_tensors(binder, "2.w.weight"); /* the adversarial speaker head of training */

    *network = (struct network){
        .waveform = {.resampler = RESAMPLER_SOXR_HQ,
                     .standardise = config_rare_flag(binder, "do_normalize", true),
                     .epsilon = NORM_EPSILON},
        .min_samples = net->encoder.stem.span,
        .forward = forward,
        .weights = net,
        .embedding_size = size,
        .label_count = classes,
        .labels = config_names(binder, "labels", classes, "accent_encoder.txt"),
        .attribute = "accent",
        .encoder = &net->encoder,
    };
}
