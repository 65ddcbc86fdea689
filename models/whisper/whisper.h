/* Whisper: transformers' WhisperForConditionalGeneration. The encoder hears one window, 30 s in
 * every published model, and the decoder writes its words a token at a time. */
#ifndef MODELS_WHISPER_WHISPER_H
#define MODELS_WHISPER_WHISPER_H

#include "models/decoding.h"
#include "models/network.h"
#include "nn/audio/fbank.h"
#include "nn/layers/attention.h"
#include "nn/layers/cached_attention.h"
#include "nn/layers/norm.h"

enum { SAMPLES_PER_FRAME = 2 * FBANK_HOP, LONGEST_PROMPT = 4 };

struct whisper_layer {
    const char *name;
    struct layer_norm attention_norm, feed_forward_norm;
    struct attention attention;
    struct linear expand, contract;

    /* In the decoder only: attention to what was heard. */
    struct layer_norm cross_norm;
    struct linear query, key, value, cross_output;
};

struct whisper_stack {
    size_t heads, layer_count;
    struct matrix positions; /* [frames or tokens][D] */
    struct whisper_layer *layers;
    struct layer_norm norm;
};

struct whisper {
    size_t width; /* D */
    struct fbank fbank;
    float feature_scale[MAX_BANDS], feature_shift[MAX_BANDS]; /* from decibels */
    struct linear conv1, conv2;
    struct whisper_stack encoder, decoder;
    struct linear head;
    const float *embeddings; /* the head's panels, in floats whatever its precision */

    struct decoding decoding;
};

/* Fills the cache, which has the heads of every decoder layer, from a window or less of samples. */
void whisper_hear(struct pass *pass, const struct whisper *net, struct matrix samples,
                  struct attention_cache heard);

/* A token for the decoder, and the cache of those before it, which it joins. */
struct step {
    uint32_t token;
    size_t position;
    struct attention_cache said;
};

/* Takes the steps in order, and gives the logits of the last logits.rows of them. */
void whisper_say(struct pass *pass, const struct whisper *net, struct attention_cache heard,
                 const struct step *steps, size_t count, struct matrix logits);

/* The likeliest text of what was heard. `ids` has room for a token at each of the decoder's
 * positions. `opening` takes the logits of the first token, or else any that are not finite. */
struct tokens whisper_search(struct pass *pass, const struct whisper *net,
                             struct attention_cache heard, uint32_t *ids, struct matrix opening);

/* The network's forward and decode. */
struct outputs whisper_transcribe(struct pass *pass, const void *weights, struct matrix samples);
char *whisper_text(const void *weights, const struct outputs *outputs);

#endif
