/* The legacy seeds lead straight into the pickle machine, and the zip ones carry no checksums. */
#include "tests/fuzz/tensors.h"
#include "weights/checkpoint.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct pool pool = {0};
    struct tensor_set set;
    if (checkpoint_parse(data, size, &pool, &set) == VL_OK)
        touch_tensors(&set);
    pool_free(&pool);
    return 0;
}
