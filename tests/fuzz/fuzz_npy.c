#include "tests/fuzz/tensors.h"
#include "weights/npy.h"

#include <string.h>

static void touch_array(const struct npy_array *array)
{
    if (!array->texts) {
        touch_tensor(&array->tensor);
        return;
    }
    for (size_t i = 0; i < tensor_elements(&array->tensor); i++)
        if (strlen(array->texts[i]) == SIZE_MAX)
            abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct pool pool = {0};
    struct npy_array array, *arrays;
    size_t count;
    if (npy_parse(data, size, &pool, &array) == VL_OK)
        touch_array(&array);
    if (npz_parse(data, size, &pool, &arrays, &count) == VL_OK)
        for (size_t i = 0; i < count; i++)
            touch_array(&arrays[i]);
    pool_free(&pool);
    return 0;
}
