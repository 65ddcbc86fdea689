/* What lies behind the public API's two handles. */
#ifndef MODELS_HANDLES_H
#define MODELS_HANDLES_H

#include "base/digest.h"
#include "base/file.h"
#include "models/model.h"
#include "models/network.h"

/* Of a converted file. Raised whenever an older voxleak would misread a newer file. */
#define MODEL_FORMAT "voxleak-model"
#define MODEL_FORMAT_VERSION "1"

struct vl_model {
    struct model_info info;
    struct network network;
    json_t *config, *metadata;
    struct digest content_hash;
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
};

#endif
