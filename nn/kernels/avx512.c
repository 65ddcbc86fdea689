#ifdef __x86_64__
#include "nn/simd/avx512.h"

#include "nn/kernels/table.h"

const struct kernels avx512_kernels = KERNEL_TABLE("avx512");
#endif
