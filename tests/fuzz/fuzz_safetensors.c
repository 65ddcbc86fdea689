#include "tests/fuzz/tensors.h"
#include "weights/safetensors.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct pool pool = {0};
    struct tensor_set set;
    json_t *metadata;
    if (safetensors_parse(data, size, &pool, &set, &metadata) == VL_OK)
        touch_tensors(&set);
    json_decref(metadata);
    pool_free(&pool);
    return 0;
}
