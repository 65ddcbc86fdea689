/* Attackers with no trained head: each channel's mean over time, then each one's deviation. */
#include "models/network.h"

#include "models/encoder.h"
#include "nn/audio/fbank.h"
#include "nn/layers/pooling.h"
#include "weights/config.h"

enum { PROBE_BANDS = 80 };

/* The mean of all bands is the recording's level, which says nothing of the speaker. */
static struct outputs probe_fbank(struct pass *pass, const void *fbank, struct matrix samples)
{
    struct matrix bands = log_mel(pass, fbank, samples);
    struct matrix statistics = pool_statistics(pass, bands, bands.rows, 0);
    centre_row(pass, slice_columns(statistics, 0, PROBE_BANDS));
    return (struct outputs){.embedding = statistics};
}

void bind_fbank_stats(struct binder *binder, struct network *network)
{
    struct fbank *fbank = bind_memory(binder, 1, sizeof *fbank);
    if (!fbank)
        return;
    fbank_init(fbank, PROBE_BANDS);
    *network = (struct network){.min_samples = FFT_SIZE,
                                .forward = probe_fbank,
                                .weights = fbank,
                                .embedding_size = 2 * PROBE_BANDS,
                                .is_probe = true};
}

struct state_probe {
    const struct encoder *encoder;
    size_t state;
};

struct matrix pool_state(struct pass *pass, struct matrix h)
{
    return pool_statistics(pass, h, h.rows, 0);
}

static struct outputs probe_state(struct pass *pass, const void *weights, struct matrix samples)
{
    const struct state_probe *probe = weights;
    struct matrix h = encode(pass, probe->encoder, samples, probe->state);
    return (struct outputs){.embedding = pool_state(pass, h)};
}

vl_status attach_probe(struct pool *pool, size_t state, struct network *network)
{
    const struct encoder *encoder = network->encoder;
    if (!encoder)
        return FAIL(VL_ERROR_ARGUMENT,
                    "only wav2vec2, WavLM and HuBERT models have hidden states to probe");
    if (state > encoder->layer_count)
        return FAIL(VL_ERROR_ARGUMENT, "this model's hidden states are 0 to %zu",
                    encoder->layer_count);
    struct state_probe *probe = POOL_NEW(pool, struct state_probe, 1);
    if (!probe)
        return FAIL_MEMORY();
    *probe = (struct state_probe){encoder, state};
    *network = (struct network){.waveform = network->waveform,
                                .min_samples = encoder->stem.span,
                                .forward = probe_state,
                                .weights = probe,
                                .embedding_size = 2 * encoder->width,
                                .is_probe = true,
                                .state = state,
                                .encoder = encoder};
    return VL_OK;
}

/* An encoder without a head is a probe of its output, unless another state is asked for. */
void bind_bare_encoder(struct binder *binder, struct network *network)
{
    struct encoder *encoder = bind_memory(binder, 1, sizeof *encoder);
    if (!encoder)
        return;
    bool has_prefix = config_flag(binder, "has_prefix",
                                  !has_tensor(binder, "feature_projection.projection.weight"));
    *network = bind_transformers_encoder(binder, encoder, has_prefix);
    if (binder->status == VL_OK)
        binder->status = attach_probe(binder->pool, encoder->layer_count, network);
}
