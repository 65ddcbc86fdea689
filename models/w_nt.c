/* W-NT (Gengembre et al. 2024): Orange's non-timbral speaker embedding.
 *
 *     the first 20 s, standardised
 *     WavLM-large                       [T][1024]
 *     mean and deviation over time      [2048]
 *     twice: linear, ReLU, batch norm   [512], [E]     E = 250, 128 or 64
 *     scaled to unit length */
#include "models/network.h"

#include "models/encoder.h"
#include "nn/layers/pooling.h"
#include "weights/config.h"
#include "weights/layers.h"

enum { TOP_LAYERS = 2 };

struct w_nt {
    struct encoder encoder;
    struct linear affine[TOP_LAYERS];
    struct batch_norm norm[TOP_LAYERS];
};

static struct outputs forward(struct pass *pass, const void *weights, struct matrix samples)
{
    const struct w_nt *net = weights;
    struct matrix h = encode(pass, &net->encoder, samples, net->encoder.layer_count);
    struct matrix x = pool_statistics(pass, h, h.rows - 1, 1e-10F);
    for (int i = 0; i < TOP_LAYERS; i++) {
        struct epilogue relu_then_norm = {
            .first = RELU, .norm_scale = net->norm[i].scale, .norm_shift = net->norm[i].shift};
        x = project(pass, &net->affine[i], x, relu_then_norm);
        observe(pass, x, "top_layers.batchnorm%d", i + 1);
    }
    scale_to_unit_length(pass, x);
    return (struct outputs){.embedding = x};
}

void bind_w_nt(struct binder *binder, struct network *network)
{
    static const char *const size_keys[TOP_LAYERS] = {"top_interm_size", "embd_size"};
    struct w_nt *net = bind_memory(binder, 1, sizeof *net);
    if (!net)
        return;
    bind_encoder(binder, &net->encoder, "wavlm.");
    size_t size = 2 * net->encoder.width;
    for (int i = 0; i < TOP_LAYERS; i++) {
        const char *affine = bind_name(binder, "top_layers.affine%d", i + 1);
        size_t inputs = size;
        size = config_size(binder, size_keys[i],
                           tensor_size(binder, bind_name(binder, "%s.weight", affine), 0));
        bind_linear(binder, &net->affine[i], affine, SHAPE(size, inputs, 1), true, VL_FP32);
        net->norm[i] = bind_batch_norm(binder, bind_name(binder, "top_layers.batchnorm%d", i + 1),
                                       size, 1e-3, false);
    }
    skip_tensors(binder, "*.num_batches_tracked");

    *network = (struct network){
        .waveform = {.max_seconds = 20, .standardise = true, .lost_degrees = 1},
        .min_samples =
            net->encoder.stem.span + net->encoder.stem.hop, /* a deviation takes 2 frames */
        .forward = forward,
        .weights = net,
        .embedding_size = size,
        .encoder = &net->encoder,
    };
}
