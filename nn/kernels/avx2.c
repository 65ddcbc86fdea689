#ifdef __x86_64__
#include "nn/simd/avx2.h"

#include "nn/kernels/table.h"

const struct kernels avx2_kernels = KERNEL_TABLE("avx2");
#endif
