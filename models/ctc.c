/* A speech recogniser: transformers' Wav2Vec2ForCTC or one of its twins, decoded greedily.
 *
 *     encoder    [T][D]
 *     linear     [T][tokens] */
#include "models/ctc.h"

#include "models/encoder.h"
#include "weights/config.h"
#include "weights/layers.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct recogniser {
    struct encoder encoder;
    struct linear head;
    struct alphabet alphabet;
};

static struct outputs forward(struct pass *pass, const void *weights, struct matrix samples)
{
    const struct recogniser *net = weights;
    struct matrix h = encode(pass, &net->encoder, samples, net->encoder.layer_count);
    return (struct outputs){.token_logits = project(pass, &net->head, h, PLAIN)};
}

/* Upstream's clean_up_tokenization_spaces: these lose their spaces, one kind after the other. */
static void close_up(char *text)
{
    static const char *const marks[] = {" .",   " ?",  " !",  " ,",   " ' ",
                                        " n't", " 'm", " 's", " 've", " 're"};
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        char *to = text;
        for (size_t within = 0, from = 0; text[from]; from++, within -= within > 0) {
            if (!within && strncmp(text + from, marks[i], strlen(marks[i])) == 0)
                within = strlen(marks[i]);
            if (!within || text[from] != ' ')
                *to++ = text[from];
        }
        *to = '\0';
    }
}

char *ctc_decode(const struct alphabet *alphabet, struct matrix logits)
{
    char *text = NULL;
    size_t length;
    FILE *stream = open_memstream(&text, &length);
    if (!stream)
        return NULL;
    const char *blank = alphabet->tokens[alphabet->blank], *previous = blank;
    for (size_t frame = 0; frame < logits.rows; frame++) {
        size_t id = first_largest(row_of(logits, frame), logits.columns);
        const char *token = alphabet->tokens[id], *usual = strcmp(token, "|") == 0 ? " " : token;
        const char *spelling = alphabet->spellings ? alphabet->spellings[id] : usual;
        if (strcmp(token, previous) != 0 && strcmp(token, blank) != 0)
            fputs(spelling + (ftell(stream) > 0 ? 0 : strspn(spelling, " ")), stream);
        previous = token;
    }
    if (fclose(stream) != 0) {
        free(text);
        return NULL;
    }
    while (length > 0 && text[length - 1] == ' ')
        text[--length] = '\0';
    if (alphabet->closes_up)
        close_up(text);
    return text;
}

static char *decode(const void *weights, const struct outputs *outputs)
{
    return ctc_decode(&((const struct recogniser *)weights)->alphabet, outputs->token_logits);
}

void bind_asr(struct binder *binder, struct network *network)
{
    struct recogniser *net = bind_memory(binder, 1, sizeof *net);
    if (!net)
        return;
    *network = bind_transformers_encoder(binder, &net->encoder, true);
    size_t tokens = config_size(binder, "vocab_size", tensor_size(binder, "lm_head.weight", 0));
    bind_linear(binder, &net->head, "lm_head", SHAPE(tokens, net->encoder.width), true, VL_FP32);

    struct alphabet *alphabet = &net->alphabet;
    alphabet->tokens = config_names(binder, "vocabulary", tokens, "vocab.json");
    if (config_has_rare(binder, "spellings"))
        alphabet->spellings = config_names(binder, "spellings", tokens, "vocab.json");
    alphabet->closes_up = config_rare_flag(binder, "clean_up_tokenization_spaces", false);
    alphabet->blank = (size_t)config_number(binder, "pad_token_id", 0);
    require(binder, alphabet->blank < tokens,
            "pad_token_id in config.json is not in the vocabulary");

    network->forward = forward;
    network->decode = decode;
    network->weights = net;
}
