/* A speech recogniser: transformers' Wav2Vec2ForCTC or WavLMForCTC, decoded greedily.
 *
 *     encoder    [T][D]
 *     linear     [T][tokens] */
#include "models/network.h"

#include "models/encoder.h"
#include "weights/config.h"
#include "weights/layers.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct recogniser {
    struct encoder encoder;
    struct linear head;
};

static struct outputs forward(struct pass *pass, const void *weights, struct matrix samples)
{
    const struct recogniser *net = weights;
    struct matrix h = encode(pass, &net->encoder, samples, net->encoder.layer_count);
    struct matrix logits = new_matrix(pass, h.rows, net->head.outputs);
    linear(pass, &net->head, h, PLAIN, logits);
    return (struct outputs){.token_logits = logits};
}

static size_t first_largest(const float *values, size_t count)
{
    size_t best = 0;
    for (size_t i = 1; i < count; i++)
        best = values[i] > values[best] ? i : best;
    return best;
}

char *decode_tokens(const struct network *network, struct matrix logits)
{
    char *text = NULL;
    size_t length;
    FILE *stream = open_memstream(&text, &length);
    if (!stream)
        return NULL;
    /* Spaces wait for the next letter, so none is left at either end. */
    size_t previous = network->blank;
    int spaces = 0;
    for (size_t frame = 0; frame < logits.rows; frame++) {
        size_t token = first_largest(row_of(logits, frame), logits.columns);
        if (token != previous && token != network->blank) {
            if (strcmp(network->tokens[token], "|") == 0) {
                spaces += ftell(stream) > 0;
            } else {
                fprintf(stream, "%*s%s", spaces, "", network->tokens[token]);
                spaces = 0;
            }
        }
        previous = token;
    }
    if (fclose(stream) == 0)
        return text;
    free(text);
    return NULL;
}

void bind_asr(struct binder *binder, struct network *network)
{
    struct recogniser *net = bind_memory(binder, 1, sizeof *net);
    if (!net)
        return;
    bool is_wavlm = has_tensor(binder, "wavlm.feature_projection.projection.weight");
    const char *type = config_text(binder, "model_type", is_wavlm ? "wavlm" : "wav2vec2");
    bind_encoder(binder, &net->encoder, bind_name(binder, "%s.", type));
    size_t tokens = config_size(binder, "vocab_size", tensor_size(binder, "lm_head.weight", 0));
    bind_linear(binder, &net->head, "lm_head", SHAPE(tokens, net->encoder.width), true, VL_FP32);

    *network = (struct network){
        .waveform = {.standardise = config_flag(binder, "do_normalize", true), .epsilon = 1e-7},
        .min_samples = net->encoder.stem.span,
        .forward = forward,
        .weights = net,
        .token_count = tokens,
        .encoder = &net->encoder,
    };
    network->tokens = config_names(binder, "vocabulary", tokens, "vocab.json");
    network->blank = (size_t)config_number(binder, "pad_token_id", 0);
    require(binder, network->blank < tokens,
            "pad_token_id in config.json is not in the vocabulary");
}
