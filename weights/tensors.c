#include "weights/tensors.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "tensor data is used as it is stored");

size_t dtype_size(enum dtype dtype)
{
    static const size_t sizes[] = {
        [DTYPE_F32] = 4, [DTYPE_F64] = 8, [DTYPE_F16] = 2, [DTYPE_BF16] = 2, [DTYPE_I64] = 8,
        [DTYPE_I32] = 4, [DTYPE_I16] = 2, [DTYPE_I8] = 1,  [DTYPE_U8] = 1,   [DTYPE_BOOL] = 1,
    };
    return sizes[dtype];
}

size_t tensor_elements(const struct tensor *tensor)
{
    size_t count = 1;
    for (int axis = 0; axis < tensor->rank; axis++)
        count *= tensor->shape[axis];
    return count;
}

bool tensor_fits(const struct tensor *tensor, size_t limit)
{
    size_t count = 1;
    for (int axis = 0; axis < tensor->rank; axis++)
        if (__builtin_mul_overflow(count, tensor->shape[axis], &count))
            return false;
    return count <= limit;
}

void tensor_make_row_major(struct tensor *tensor)
{
    size_t stride = 1;
    for (int axis = tensor->rank - 1; axis >= 0; axis--) {
        tensor->strides[axis] = stride;
        stride *= tensor->shape[axis];
    }
}

int tensor_compare(const void *a, const void *b)
{
    return strcmp(((const struct tensor *)a)->name, ((const struct tensor *)b)->name);
}

const struct tensor *tensor_find(const struct tensor_set *set, const char *name)
{
    if (set->count == 0)
        return NULL;
    const struct tensor key = {.name = name};
    return bsearch(&key, set->items, set->count, sizeof key, tensor_compare);
}

vl_status tensors_sort(struct tensor_set *set)
{
    if (set->count > 1)
        qsort(set->items, set->count, sizeof *set->items, tensor_compare);
    for (size_t i = 1; i < set->count; i++)
        if (tensor_compare(&set->items[i - 1], &set->items[i]) == 0)
            return FAIL(VL_ERROR_FORMAT, "two tensors are named %s", set->items[i].name);
    return VL_OK;
}

uint64_t read_little_endian(const uint8_t *bytes, size_t size)
{
    uint64_t value = 0;
    memcpy(&value, bytes, size);
    return value;
}

static double from_half(uint16_t bits)
{
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    double magnitude = exponent == 31  ? (fraction ? NAN : INFINITY)
                       : exponent == 0 ? ldexp(fraction, -24)
                                       : ldexp(1024 + fraction, exponent - 25);
    return bits >> 15 ? -magnitude : magnitude;
}

/* Element number `index`, counted in row-major order. */
static double element(const struct tensor *tensor, size_t index)
{
    size_t offset = 0, size = dtype_size(tensor->dtype);
    for (int axis = tensor->rank - 1; axis >= 0; axis--) {
        offset += index % tensor->shape[axis] * tensor->strides[axis];
        index /= tensor->shape[axis];
    }
    union {
        uint64_t bits;
        float f32;
        double f64;
    } value = {read_little_endian((const uint8_t *)tensor->data + offset * size, size)};

    switch (tensor->dtype) {
    case DTYPE_BF16:
        value.bits <<= 16;
        return value.f32;
    case DTYPE_F32:
        return value.f32;
    case DTYPE_F64:
        return value.f64;
    case DTYPE_F16:
        return from_half((uint16_t)value.bits);
    case DTYPE_I32:
        return (int32_t)value.bits;
    case DTYPE_I16:
        return (int16_t)value.bits;
    case DTYPE_I8:
        return (int8_t)value.bits;
    default:
        return (double)(int64_t)value.bits;
    }
}

static bool is_row_major(const struct tensor *tensor)
{
    struct tensor dense = *tensor;
    tensor_make_row_major(&dense);
    for (int axis = 0; axis < tensor->rank; axis++)
        if (tensor->shape[axis] > 1 && tensor->strides[axis] != dense.strides[axis])
            return false;
    return true;
}

void tensor_to_float(const struct tensor *tensor, float *values)
{
    size_t count = tensor_elements(tensor);
    if (count > 0 && tensor->dtype == DTYPE_F32 && is_row_major(tensor)) {
        memcpy(values, tensor->data, count * sizeof *values);
        return;
    }
    for (size_t i = 0; i < count; i++)
        values[i] = (float)element(tensor, i);
}

void tensor_to_double(const struct tensor *tensor, double *values)
{
    for (size_t i = 0, count = tensor_elements(tensor); i < count; i++)
        values[i] = element(tensor, i);
}
