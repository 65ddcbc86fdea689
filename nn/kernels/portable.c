#include "nn/simd/portable.h"

#include "nn/kernels/table.h"

const struct kernels portable_kernels = KERNEL_TABLE("portable");
