/* A model and probes of its encoder, in one run. Each gets the bits that it would get alone. */
#ifndef MODELS_TOGETHER_H
#define MODELS_TOGETHER_H

#include "nn/audio/decode.h"

#include <stdbool.h>

enum { MAX_TOGETHER = 64 };

/* The hidden state that a probe stops at; SIZE_MAX for any other model. */
size_t model_depth(const vl_model *model);

/* Whether a run of `host` passes the hidden state of `probe`. */
bool model_carries(const vl_model *host, const vl_model *probe);

struct rider {
    const vl_model *probe;
    float *embedding; /* the caller's */
};

/* As vl_run, with a host that carries each of the riders. The context may have been made for any
 * model of the host's encoder, and is the host's from then on. */
vl_status run_together(vl_context *context, const vl_model *host, const struct rider *riders,
                       size_t count, const struct audio *audio);

#endif
