#include "weights/binder.h"

#include "base/random.h"

#include <fnmatch.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = PANEL * sizeof(float) };

bool require(struct binder *binder, bool condition, const char *format, ...)
{
    if (!condition && binder->status == VL_OK) {
        char text[MESSAGE_SIZE];
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(text, sizeof text, format, arguments);
        va_end(arguments);
        binder->status = FAIL(VL_ERROR_FORMAT, "%s", text);
    }
    return binder->status == VL_OK;
}

static void *allocated(struct binder *binder, void *memory)
{
    if (!memory && binder->status == VL_OK)
        binder->status = FAIL_MEMORY();
    return memory;
}

void *bind_memory(struct binder *binder, size_t count, size_t size)
{
    return binder->status == VL_OK ? allocated(binder, pool_alloc(binder->pool, count, size))
                                   : NULL;
}

const char *bind_name(struct binder *binder, const char *format, ...)
{
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    const char *name = allocated(binder, pool_strdup(binder->pool, text));
    return name ? name : "";
}

static size_t published_count(const struct binder *binder)
{
    return binder->origin == PUBLISHED ? binder->tensors->count : 0;
}

bool has_tensor(const struct binder *binder, const char *name)
{
    return binder->origin == PUBLISHED && tensor_find(binder->tensors, name);
}

static const struct tensor *find(struct binder *binder, const char *name)
{
    const struct tensor *tensor = tensor_find(binder->tensors, name);
    return require(binder, tensor, "tensor %s is missing; is this the right kind of model?", name)
               ? tensor
               : NULL;
}

size_t tensor_size(struct binder *binder, const char *name, int axis)
{
    const struct tensor *tensor = binder->origin == PUBLISHED ? find(binder, name) : NULL;
    if (!tensor ||
        !require(binder, axis < tensor->rank, "tensor %s has only %d axes", name, tensor->rank))
        return 0;
    return tensor->shape[axis];
}

size_t count_tensors(const struct binder *binder, const char *prefix, const char *suffix)
{
    size_t count = 0, length = strlen(prefix);
    for (size_t i = 0; i < published_count(binder); i++) {
        const char *name = binder->tensors->items[i].name;
        if (strncmp(name, prefix, length) != 0)
            continue;
        char *end;
        size_t number = strtoul(name + length, &end, 10);
        if (end != name + length && strncmp(end, suffix, strlen(suffix)) == 0 && number >= count)
            count = min_size(number, MAX_SIZE) + 1;
    }
    return count;
}

void skip_tensors(struct binder *binder, const char *pattern)
{
    for (size_t i = 0; i < published_count(binder); i++)
        if (fnmatch(pattern, binder->tensors->items[i].name, 0) == 0)
            binder->is_read[i] = true;
}

void require_all_read(struct binder *binder)
{
    for (size_t i = 0; i < published_count(binder); i++)
        require(binder, binder->is_read[i],
                "tensor %s is no part of this architecture; is this the right kind of model?",
                binder->tensors->items[i].name);
}

static size_t shape_elements(struct shape shape)
{
    size_t count = 1;
    for (int axis = 0; axis < shape.rank; axis++)
        count *= shape.sizes[axis];
    return count;
}

static void format_shape(char text[256], int rank, const size_t *sizes)
{
    *text = '\0';
    for (int axis = 0; axis < rank; axis++)
        text += sprintf(text, axis ? ", %zu" : "%zu", sizes[axis]);
}

static const struct tensor *find_shaped(struct binder *binder, const char *name, struct shape shape)
{
    const struct tensor *tensor = find(binder, name);
    if (!tensor || (tensor->rank == shape.rank &&
                    memcmp(tensor->shape, shape.sizes, (size_t)shape.rank * sizeof(size_t)) == 0))
        return tensor;
    char actual[256], expected[256];
    format_shape(actual, tensor->rank, tensor->shape);
    format_shape(expected, shape.rank, shape.sizes);
    require(binder, false, "tensor %s has shape [%s], but the rest of the model calls for [%s]",
            name, actual, expected);
    return NULL;
}

/* Uniform values at the scale of a freshly initialised network: gains and variances around 1,
 * biases small, and weights that keep the variance of their input. */
static void seed_tensor(const char *name, struct shape shape, float *values)
{
    uint64_t seed = 0;
    for (const char *letter = name; *letter; letter++)
        seed = random_bits(seed, (unsigned char)*letter);
    size_t count = shape_elements(shape);
    bool is_gain = strstr(name, "running_var") || strstr(name, "weight_g") ||
                   (shape.rank == 1 && strstr(name, "weight"));
    double reach =
        shape.rank == 1 || is_gain ? 0.25 : sqrt(3.0 * (double)shape.sizes[0] / (double)count);
    for (size_t i = 0; i < count; i++)
        values[i] = (float)(is_gain + reach * (2 * random_unit(seed, i) - 1));
}

float *read_tensor(struct binder *binder, const char *name, struct shape shape)
{
    if (binder->origin == CONVERTED || binder->status != VL_OK)
        return NULL;
    const struct tensor *tensor =
        binder->origin == PUBLISHED ? find_shaped(binder, name, shape) : NULL;
    if (tensor)
        require(binder, tensor->dtype <= DTYPE_BF16,
                "tensor %s holds integers, not floating-point weights", name);
    float *values = binder->status == VL_OK
                        ? allocated(binder, malloc(shape_elements(shape) * sizeof *values))
                        : NULL;
    if (values && tensor) {
        tensor_to_float(tensor, values);
        binder->is_read[tensor - binder->tensors->items] = true;
    } else if (values) {
        seed_tensor(name, shape, values);
    }
    return values;
}

static const float *stored(struct binder *binder, const char *name, struct shape shape)
{
    const struct tensor *tensor = find_shaped(binder, name, shape);
    if (!tensor ||
        !require(binder, tensor->dtype == DTYPE_F32 && (uintptr_t)tensor->data % sizeof(float) == 0,
                 "tensor %s is not aligned float32; convert the model again", name))
        return NULL;
    return tensor->data;
}

/* Zeroed, aligned room for a tensor of the converted model. */
static float *reserve(struct binder *binder, const char *name, struct shape shape)
{
    char *memory = bind_memory(binder, shape_elements(shape) * sizeof(float) + ALIGNMENT, 1);
    if (memory)
        binder->kept = allocated(binder, pool_grow(binder->pool, binder->kept, binder->kept_count,
                                                   sizeof *binder->kept));
    if (!memory || !binder->kept)
        return NULL;
    memory += -(uintptr_t)memory % ALIGNMENT;
    struct tensor *tensor = &binder->kept[binder->kept_count++];
    *tensor = (struct tensor){name, DTYPE_F32, shape.rank, .data = memory};
    memcpy(tensor->shape, shape.sizes, sizeof shape.sizes);
    return (float *)memory;
}

/* Trained checkpoints hold subnormal values, which are very slow on many CPUs. */
static const float *cleaned(struct binder *binder, const char *name, float *values, size_t count)
{
    bool is_finite = true;
    for (size_t i = 0; i < count; i++) {
        is_finite &= isfinite(values[i]) != 0;
        values[i] = fabsf(values[i]) < 0x1p-60F ? 0 : values[i];
    }
    require(binder, is_finite,
            "tensor %s is not finite; the checkpoint is damaged, or its training diverged", name);
    return values;
}

const float *keep_vector(struct binder *binder, const char *name, const float *values, size_t count)
{
    struct shape shape = SHAPE(round_up(count, PANEL));
    binder->bytes += shape_elements(shape) * sizeof(float);
    if (binder->origin == CONVERTED)
        return stored(binder, name, shape);
    float *copy = values ? reserve(binder, name, shape) : NULL;
    return copy ? cleaned(binder, name, memcpy(copy, values, count * sizeof *copy), count) : NULL;
}

const float *keep_panels(struct binder *binder, const char *name, const float *weights,
                         size_t outputs, size_t inputs, size_t taps)
{
    size_t depth = taps * inputs;
    struct shape shape = SHAPE(divide_up(outputs, PANEL), depth, PANEL);
    binder->bytes += shape_elements(shape) * sizeof(float);
    if (binder->origin == CONVERTED)
        return stored(binder, name, shape);
    float *panels = weights ? reserve(binder, name, shape) : NULL;
    if (!panels)
        return NULL;
    for (size_t output = 0; output < outputs; output++) {
        float *lane = panels + panel_index(VL_FP32, depth, output, 0);
        for (size_t tap = 0; tap < taps; tap++)
            for (size_t input = 0; input < inputs; input++)
                lane[(tap * inputs + input) * PANEL] = weights[output * depth + input * taps + tap];
    }
    return cleaned(binder, name, panels, shape_elements(shape));
}

const float *bind_tensor(struct binder *binder, const char *name, struct shape shape)
{
    float *values = read_tensor(binder, name, shape);
    const float *kept = keep_vector(binder, name, values, shape_elements(shape));
    free(values);
    return kept;
}
