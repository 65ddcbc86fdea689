#include "models/whisper/whisper.h"

#include "weights/layers.h"

static const double EPSILON = 1e-5;

static void bind_part(struct binder *binder, struct linear *part, const struct whisper_layer *layer,
                      const char *name, struct shape shape, bool has_bias)
{
    bind_linear(binder, part, bind_name(binder, "%s.%s", layer->name, name), shape, has_bias,
                VL_INT8);
}

static struct layer_norm bind_norm(struct binder *binder, const char *module, const char *name,
                                   size_t width)
{
    return bind_layer_norm(binder, bind_name(binder, "%s.%slayer_norm", module, name), width,
                           EPSILON);
}

/* `kind` is "encoder" or "decoder". */
static void bind_stack(struct binder *binder, struct whisper_stack *stack, const char *kind,
                       size_t positions, size_t width)
{
    const char *module = bind_name(binder, "model.%s", kind);
    const size_t wide = config_size(binder, bind_name(binder, "%s_ffn_dim", kind), 1536);
    stack->heads = config_size(binder, bind_name(binder, "%s_attention_heads", kind), 6);
    stack->layer_count = config_size(binder, bind_name(binder, "%s_layers", kind), 4);
    require(binder, width % stack->heads == 0, "%s_attention_heads does not divide d_model", kind);

    const float *table = bind_tensor(binder, bind_name(binder, "%s.embed_positions.weight", module),
                                     SHAPE(positions, width));
    stack->positions = (struct matrix){(float *)table, positions, width, width};
    stack->layers = bind_memory(binder, stack->layer_count, sizeof *stack->layers);
    for (size_t i = 0; binder->status == VL_OK && i < stack->layer_count; i++) {
        struct whisper_layer *layer = &stack->layers[i];
        layer->name = bind_name(binder, "%s.layers.%zu", module, i);
        layer->attention_norm = bind_norm(binder, layer->name, "self_attn_", width);
        bind_attention(binder, &layer->attention, bind_name(binder, "%s.self_attn", layer->name),
                       width, stack->heads, WITHOUT_KEY_BIAS);
        layer->feed_forward_norm = bind_norm(binder, layer->name, "final_", width);
        bind_part(binder, &layer->expand, layer, "fc1", SHAPE(wide, width), true);
        bind_part(binder, &layer->contract, layer, "fc2", SHAPE(width, wide), true);
    }
    stack->norm = bind_norm(binder, module, "", width);
}

static void bind_encoder_side(struct binder *binder, struct whisper *net)
{
    const size_t bands = config_size(binder, "num_mel_bins", 80), width = net->width;
    if (!require(binder, bands <= MAX_BANDS, "num_mel_bins is over %d", MAX_BANDS))
        return;
    fbank_init_whisper(&net->fbank, bands);
    for (size_t band = 0; band < bands; band++) { /* (log10 + 4) / 4 */
        net->feature_scale[band] = 1 / 40.0F;
        net->feature_shift[band] = 1;
    }
    bind_linear(binder, &net->conv1, "model.encoder.conv1", SHAPE(width, bands, 3), true, VL_FP32);
    bind_linear(binder, &net->conv2, "model.encoder.conv2", SHAPE(width, width, 3), true, VL_INT16);
    bind_stack(binder, &net->encoder, "encoder", config_size(binder, "max_source_positions", 1500),
               width);
}

static void bind_decoder_side(struct binder *binder, struct whisper *net)
{
    const size_t width = net->width, tokens = config_size(binder, "vocab_size", 51865),
                 positions = config_size(binder, "max_target_positions", 448);
    require(binder, positions > LONGEST_PROMPT, "max_target_positions leaves no room for text");
    bind_stack(binder, &net->decoder, "decoder", positions, width);
    const struct shape square = SHAPE(width, width);
    for (size_t i = 0; binder->status == VL_OK && i < net->decoder.layer_count; i++) {
        struct whisper_layer *layer = &net->decoder.layers[i];
        layer->cross_norm = bind_norm(binder, layer->name, "encoder_attn_", width);
        bind_part(binder, &layer->query, layer, "encoder_attn.q_proj", square, true);
        bind_part(binder, &layer->key, layer, "encoder_attn.k_proj", square, false);
        bind_part(binder, &layer->value, layer, "encoder_attn.v_proj", square, true);
        bind_part(binder, &layer->cross_output, layer, "encoder_attn.out_proj", square, true);
    }
    bind_linear(binder, &net->head, "model.decoder.embed_tokens", SHAPE(tokens, width), false,
                VL_INT8);
    skip_tensors(binder, "proj_out.weight"); /* the same values */
    net->head.name = NULL;
    net->embeddings = net->head.panels;
    bind_decoding(binder, tokens, &net->decoding);
}

void bind_whisper(struct binder *binder, struct network *network)
{
    struct whisper *net = bind_memory(binder, 1, sizeof *net);
    if (!net)
        return;
    net->width = config_size(binder, "d_model", 384);
    bind_encoder_side(binder, net);
    bind_decoder_side(binder, net);
    *network = (struct network){.min_samples = FFT_SIZE,
                                .forward = whisper_transcribe,
                                .decode = whisper_text,
                                .weights = net,
                                .decoding = &net->decoding};
}
