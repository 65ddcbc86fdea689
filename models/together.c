#include "models/together.h"

#include "models/encoder.h"
#include "models/handles.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

static bool probes_encoder(const vl_model *model)
{
    return model->network.is_probe && model->network.encoder;
}

size_t model_depth(const vl_model *model)
{
    return probes_encoder(model) ? model->network.state : SIZE_MAX;
}

bool model_carries(const vl_model *host, const vl_model *probe)
{
    if (!probes_encoder(probe) || strcmp(host->weights_hash.hex, probe->weights_hash.hex) != 0 ||
        host->info.precision != probe->info.precision)
        return false;
    if (probes_encoder(host))
        return model_depth(probe) <= model_depth(host);
    const struct encoder *encoder = probe->network.encoder; /* a head may skip its last norm */
    return model_depth(probe) < encoder->layer_count || !encoder->sums_before_norm;
}

struct ride {
    const struct rider *riders;
    size_t count;
};

static void serve_riders(struct pass *pass, const void *user, size_t state, struct matrix h)
{
    const struct ride *ride = user;
    for (const struct rider *rider = ride->riders; rider < ride->riders + ride->count; rider++) {
        if (model_depth(rider->probe) != state)
            continue;
        size_t mark = pass->used;
        struct matrix embedding = pool_state(pass, h);
        if (!pass->is_rehearsal)
            memcpy(rider->embedding, embedding.data, embedding.columns * sizeof(float));
        pass->used = mark;
    }
}

vl_status run_together(vl_context *context, const vl_model *host, const struct rider *riders,
                       size_t count, const struct audio *audio)
{
    const struct ride ride = {riders, count};
    context->model = host;
    context->pass.tap = (struct tap){serve_riders, &ride};
    vl_status status = vl_run(context, audio->samples, audio->count, audio->rate);
    context->pass.tap = (struct tap){0};
    TRY(status);
    for (const struct rider *rider = riders; rider < riders + count; rider++)
        for (size_t i = 0; i < vl_model_embedding_size(rider->probe); i++)
            if (!isfinite(rider->embedding[i]))
                return fail_overflow(rider->probe);
    return VL_OK;
}
