/* What lies behind the public API's two handles. */
#ifndef MODELS_HANDLES_H
#define MODELS_HANDLES_H

#include "models/model.h"
#include "models/network.h"
#include "weights/converted.h"

struct vl_model {
    struct model_info info;
    struct network network;
    struct converted converted; /* zero for seeded weights */
    json_t *config;
    struct digest content_hash;
    struct digest weights_hash; /* the same, before a probe or a choice joins it */
    struct mapping file, quantised_file;
    size_t weight_bytes; /* that a run reads */
    struct pool pool;
};

struct vl_context {
    const vl_model *model;
    struct waveform_steps waveform;
    struct pass pass;
    struct outputs outputs;
    char *transcript;
    int channel;
};

vl_status fail_overflow(const vl_model *model);

#endif
