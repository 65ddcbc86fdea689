/* Whisper's two forward functions.
 *
 *     log-mel            [2T][bands]
 *     two convolutions   [T][D]
 *     encoder            [T][D], of which each decoder layer keeps keys and values
 *     decoder            [steps][D]
 *     the embeddings     [steps][tokens] */
#include "models/whisper/whisper.h"

#include "nn/layers/padding.h"

#include <string.h>

/* Every window is heard whole, with silence after the audio and no mask. */
static void listen(struct pass *pass, const struct whisper *net, struct matrix samples,
                   struct matrix h)
{
    const size_t mark = pass->used;
    struct matrix window = new_dense_matrix(pass, h.rows * SAMPLES_PER_FRAME, 1);
    if (!pass->is_rehearsal) {
        memset(window.data, 0, window.rows * sizeof(float));
        memcpy(window.data, samples.data, samples.rows * sizeof(float));
    }
    const struct epilogue to_features = {.scale = net->feature_scale, .bias = net->feature_shift};
    struct matrix features = pad(pass, log_mel(pass, &net->fbank, window), to_features, 1, ZEROS);
    observe(pass, slice_rows(features, 1, 2 * h.rows), "input_features");

    struct matrix x = new_matrix(pass, 2 * h.rows, net->width);
    convolve(pass, &net->conv1, features, 1, 1, (struct epilogue){.first = GELU}, x);
    convolve(pass, &net->conv2, pad(pass, x, PLAIN, 1, ZEROS), 2, 1,
             (struct epilogue){.first = GELU, .residual = net->encoder.positions}, h);
    pass->used = mark;
}

/* `normed` is scratch. */
static void finish_layer(struct pass *pass, const struct whisper_layer *layer, struct matrix normed,
                         struct matrix h)
{
    const size_t mark = pass->used;
    layer_norm(pass, &layer->feed_forward_norm, h, IDENTITY, normed);
    struct matrix wide = project(pass, &layer->expand, normed, (struct epilogue){.first = GELU});
    linear(pass, &layer->contract, wide, (struct epilogue){.residual = h}, h);
    observe(pass, h, "%s", layer->name);
    pass->used = mark;
}

void whisper_hear(struct pass *pass, const struct whisper *net, struct matrix samples,
                  struct attention_cache heard)
{
    const size_t mark = pass->used, frames = net->encoder.positions.rows;
    struct matrix h = new_matrix(pass, frames, net->width);
    listen(pass, net, samples, h);

    struct matrix normed = new_matrix(pass, frames, net->width);
    for (size_t i = 0; i < net->encoder.layer_count; i++) {
        const struct whisper_layer *layer = &net->encoder.layers[i];
        layer_norm(pass, &layer->attention_norm, h, IDENTITY, normed);
        add_attention(pass, &layer->attention, normed, (struct matrix){0}, h);
        finish_layer(pass, layer, normed, h);
    }
    layer_norm(pass, &net->encoder.norm, h, IDENTITY, normed);

    struct matrix keys = h, values = new_matrix(pass, frames, net->width);
    for (size_t i = 0; i < net->decoder.layer_count; i++) {
        linear(pass, &net->decoder.layers[i].key, normed, PLAIN, keys);
        linear(pass, &net->decoder.layers[i].value, normed, PLAIN, values);
        cache_frames(pass, share_of_heads(heard, i, net->decoder.layer_count), 0, keys, values);
    }
    pass->used = mark;
}

static void embed(const struct whisper *net, const struct step *step, float *h)
{
    const float *lane = net->embeddings + panel_index(VL_FP32, net->width, step->token, 0),
                *position = row_of(net->decoder.positions, step->position);
    for (size_t c = 0; c < net->width; c++)
        h[c] = lane[c * PANEL] + position[c];
}

/* A step sees its own token and those before it. */
static void add_self_attention(struct pass *pass, const struct whisper *net, size_t index,
                               const struct step *steps, struct matrix x, struct matrix h)
{
    const struct attention *layer = &net->decoder.layers[index].attention;
    const size_t mark = pass->used, width = net->width;
    struct matrix projected = project(pass, &layer->projections, x, PLAIN);
    for (size_t i = 0; i < h.rows; i++) {
        struct matrix row = slice_rows(projected, i, 1);
        struct attention_cache said =
            share_of_heads(steps[i].said, index, net->decoder.layer_count);
        cache_frames(pass, said, steps[i].position, slice_columns(row, width, width),
                     slice_columns(row, 2 * width, width));
        attend_to_cache(pass, said, steps[i].position + 1, slice_columns(row, 0, width));
    }
    linear(pass, &layer->output, slice_columns(projected, 0, width),
           (struct epilogue){.residual = h}, h);
    pass->used = mark;
}

void whisper_say(struct pass *pass, const struct whisper *net, struct attention_cache heard,
                 const struct step *steps, size_t count, struct matrix logits)
{
    const size_t mark = pass->used, layers = net->decoder.layer_count;
    struct matrix h = new_matrix(pass, count, net->width),
                  normed = new_matrix(pass, count, net->width),
                  queries = new_matrix(pass, count, net->width);
    for (size_t i = 0; i < count && !pass->is_rehearsal; i++)
        embed(net, &steps[i], row_of(h, i));

    for (size_t i = 0; i < layers; i++) {
        const struct whisper_layer *layer = &net->decoder.layers[i];
        layer_norm(pass, &layer->attention_norm, h, IDENTITY, normed);
        add_self_attention(pass, net, i, steps, normed, h);

        layer_norm(pass, &layer->cross_norm, h, IDENTITY, normed);
        linear(pass, &layer->query, normed, PLAIN, queries);
        attend_to_cache(pass, share_of_heads(heard, i, layers), net->encoder.positions.rows,
                        queries);
        linear(pass, &layer->cross_output, queries, (struct epilogue){.residual = h}, h);
        finish_layer(pass, layer, normed, h);
    }
    layer_norm(pass, &net->decoder.norm, h, IDENTITY, h);
    linear(pass, &net->head, slice_rows(h, count - logits.rows, logits.rows), PLAIN, logits);
    pass->used = mark;
}
