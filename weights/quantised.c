#include "weights/quantised.h"

#include "base/guard.h"
#include "weights/safetensors.h"
#include "weights/verified.h"

#include <math.h>
#include <string.h>

/* ROTATION weights of one output, transformed as the layer's input will be. */
static void rotated_weights(const struct linear *layer, size_t output, size_t first,
                            float rotated[ROTATION])
{
    const float *lane = (const float *)layer->panels +
                        panel_index(VL_FP32, layer->taps * layer->inputs, output, first);
    for (size_t k = 0; k < ROTATION; k++)
        rotated[k] = lane[k * PANEL];
    kernels_available(0)->rotate(rotated, ROTATION, rotated);
}

static float largest_weight(const struct linear *layer, size_t output)
{
    float largest = 0x1p-40F, rotated[ROTATION];
    for (size_t first = 0; first < layer->taps * layer->inputs; first += ROTATION) {
        rotated_weights(layer, output, first, rotated);
        for (size_t k = 0; k < ROTATION; k++)
            largest = fabsf(rotated[k]) > largest ? fabsf(rotated[k]) : largest;
    }
    return largest;
}

void quantise_weights(const struct linear *layer, vl_precision precision, void *panels,
                      float *scales)
{
    const size_t depth = layer->taps * layer->inputs;
    const float limit = precisions[precision].weight_limit;
    for (size_t output = 0; output < round_up(layer->outputs, PANEL); output++) {
        float largest = largest_weight(layer, output), factor = limit / largest, rotated[ROTATION];
        scales[output] = largest / limit / ROTATION;
        for (size_t first = 0; first < depth; first += ROTATION) {
            rotated_weights(layer, output, first, rotated);
            for (size_t k = 0; k < ROTATION; k++) {
                long level = isfinite(rotated[k]) ? lrintf(rotated[k] * factor) : 0;
                if (precision == VL_INT8)
                    ((uint8_t *)panels)[panel_index(VL_INT8, depth, output, first + k)] =
                        (uint8_t)(level + INT8_WEIGHT_ZERO);
                else
                    ((int16_t *)panels)[panel_index(VL_INT16, depth, output, first + k)] =
                        (int16_t)level;
            }
        }
    }
}

/* Sets each layer's precision, and gives it two tensors as yet without data: panels and scales. */
static struct tensor *describe(struct binder *binder, vl_precision wanted)
{
    struct tensor *tensors = bind_memory(binder, 2 * binder->reducible_count, sizeof *tensors);
    for (size_t i = 0; tensors && i < binder->reducible_count; i++) {
        const struct reducible *reducible = &binder->reducible[i];
        struct linear *layer = reducible->layer;
        layer->precision = wanted < reducible->narrowest ? wanted : reducible->narrowest;
        size_t outputs = round_up(layer->outputs, PANEL), depth = layer->taps * layer->inputs;
        tensors[2 * i] =
            (struct tensor){bind_name(binder, "%s.weight", reducible->name),
                            precisions[layer->precision].dtype, 1, .shape = {outputs * depth}};
        tensors[2 * i + 1] = (struct tensor){bind_name(binder, "%s.scale", reducible->name),
                                             DTYPE_F32, 1, .shape = {outputs}};
    }
    return tensors;
}

/* Whether the file holds all the tensors; if so they now point into it. */
static bool map_stored(const char *path, struct tensor *tensors, size_t count, struct mapping *file,
                       struct file_state *state)
{
    struct pool pool = {0};
    struct tensor_set set;
    bool is_whole = map_with_state(path, file, state) == VL_OK &&
                    safetensors_parse(file->bytes, file->size, &pool, &set, NULL) == VL_OK;
    for (size_t i = 0; is_whole && i < count; i++) {
        const struct tensor *found = tensor_find(&set, tensors[i].name);
        is_whole = found && found->dtype == tensors[i].dtype &&
                   tensor_elements(found) == tensors[i].shape[0] &&
                   (uintptr_t)found->data % CACHE_LINE == 0;
        tensors[i].data = is_whole ? found->data : NULL;
    }
    pool_free(&pool);
    if (!is_whole)
        mapping_close(file);
    return is_whole;
}

static vl_status make(struct binder *binder, struct tensor *tensors)
{
    for (size_t i = 0; i < binder->reducible_count; i++) {
        struct tensor *panels = &tensors[2 * i], *scales = panels + 1;
        size_t panels_size = panels->shape[0] * dtype_size(panels->dtype);
        char *memory =
            bind_memory(binder, panels_size + scales->shape[0] * sizeof(float) + CACHE_LINE, 1);
        if (!memory)
            return binder->status;
        memory += -(uintptr_t)memory % CACHE_LINE;
        const struct linear *layer = binder->reducible[i].layer;
        quantise_weights(layer, layer->precision, memory, (float *)(memory + panels_size));
        panels->data = memory;
        scales->data = memory + panels_size;
    }
    return VL_OK;
}

/* Whether the file holds exactly these values; if so it is recorded as verified. */
static bool verify_stored(struct binder *binder, const char *path, const struct tensor *made,
                          size_t count)
{
    struct mapping file = {0};
    struct file_state state;
    struct tensor *stored = bind_memory(binder, count, sizeof *stored);
    bool is_sound = stored && map_stored(path, memcpy(stored, made, count * sizeof *made), count,
                                         &file, &state);
    for (size_t i = 0; is_sound && i < count; i++)
        is_sound = made[i].data && memcmp(stored[i].data, made[i].data,
                                          made[i].shape[0] * dtype_size(made[i].dtype)) == 0;
    if (is_sound)
        record_verified(&state);
    mapping_close(&file);
    return is_sound;
}

vl_status quantise_layers(struct binder *binder, vl_precision precision, const char *key,
                          struct mapping *file)
{
    size_t count = 2 * binder->reducible_count;
    if (precision == VL_FP32 || count == 0)
        return VL_OK;
    struct tensor *tensors = describe(binder, precision);
    TRY(binder->status);

    char folder[PATH_MAX], path[PATH_MAX];
    bool has_place = key && models_folder(folder) == VL_OK &&
                     path_printf(path, "%s/quantised/%s.safetensors", folder, key) == VL_OK;
    struct file_state state;
    if (!has_place || !map_stored(path, tensors, count, file, &state) || !was_verified(&state)) {
        mapping_close(file);
        TRY(make(binder, tensors));
        /* If storing fails, the next opening only takes longer. */
        if (has_place && !verify_stored(binder, path, tensors, count)) {
            guard_release(path);
            if (safetensors_write(path, tensors, count, NULL) == VL_OK)
                verify_stored(binder, path, tensors, count);
        }
    }
    for (size_t i = 0; i < binder->reducible_count; i++) {
        struct linear *layer = binder->reducible[i].layer;
        layer->panels = tensors[2 * i].data;
        layer->scale = tensors[2 * i + 1].data;
        binder->bytes -= tensors[2 * i].shape[0] * (sizeof(float) - value_size(layer->precision));
    }
    return VL_OK;
}
