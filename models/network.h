/* What every architecture provides, and the bind function of each. */
#ifndef MODELS_NETWORK_H
#define MODELS_NETWORK_H

#include "models/waveform.h"
#include "weights/config.h"

/* In the pass's memory; a part that the network does not give stays zero. */
struct outputs {
    struct matrix embedding;     /* [1][embedding_size] */
    struct matrix probabilities; /* [1][label_count] */
    struct matrix token_logits;  /* [frames][tokens]; Whisper's are each window's first */
    struct tokens tokens;        /* that a decoder chose */
};

struct network {
    struct waveform_steps waveform;
    size_t min_samples;

    /* `samples` is [count][1], at MODEL_RATE and after the waveform steps. */
    struct outputs (*forward)(struct pass *pass, const void *weights, struct matrix samples);
    /* A recogniser's transcript, to be freed; NULL if memory runs out. */
    char *(*decode)(const void *weights, const struct outputs *outputs);
    const void *weights;

    size_t embedding_size, label_count;
    const char **labels;
    const char *attribute;         /* that the labels are values of */
    const struct encoder *encoder; /* if it has hidden states to probe */
    struct decoding *decoding;     /* if it takes a language and beams */
    bool is_probe;
    size_t state; /* of the encoder, that a probe pools */
};

void bind_e_vpc(struct binder *binder, struct network *network);
void bind_ecapa(struct binder *binder, struct network *network);
void bind_w_nt(struct binder *binder, struct network *network);
void bind_genaid(struct binder *binder, struct network *network);
void bind_asr(struct binder *binder, struct network *network);
void bind_classifier(struct binder *binder, struct network *network);
void bind_xvector(struct binder *binder, struct network *network);
void bind_bare_encoder(struct binder *binder, struct network *network);
void bind_ecapa_classifier(struct binder *binder, struct network *network);
void bind_speechbrain_classifier(struct binder *binder, struct network *network);
void bind_speechbrain_asr(struct binder *binder, struct network *network);
void bind_whisper(struct binder *binder, struct network *network);
void bind_fbank_stats(struct binder *binder, struct network *network);

/* Turns a bound network into a probe of its encoder's hidden state. */
vl_status attach_probe(struct pool *pool, size_t state, struct network *network);

/* What such a probe makes of its state: a new [1][2 * width]. */
struct matrix pool_state(struct pass *pass, struct matrix h);

#endif
