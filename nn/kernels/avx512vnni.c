#ifdef __x86_64__
#define WITH_VNNI
#include "nn/simd/avx512.h"

#include "nn/kernels/table.h"

const struct kernels avx512vnni_kernels = KERNEL_TABLE("avx512vnni");
#endif
