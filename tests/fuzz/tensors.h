/* What the targets for tensor files share. */
#ifndef TESTS_FUZZ_TENSORS_H
#define TESTS_FUZZ_TENSORS_H

#include "tests/fuzz/fuzz.h"
#include "weights/tensors.h"

/* Reads every element, so that the sanitiser sees a tensor that reaches outside its file. */
static inline void touch_tensor(const struct tensor *tensor)
{
    float *values = malloc((tensor_elements(tensor) + 1) * sizeof *values);
    if (values)
        tensor_to_float(tensor, values);
    free(values);
}

static inline void touch_tensors(const struct tensor_set *set)
{
    for (size_t i = 0; i < set->count; i++)
        touch_tensor(tensor_find(set, set->items[i].name));
}

#endif
