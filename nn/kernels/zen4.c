#ifdef __x86_64__
#define WITH_VNNI
#define WITH_PAIRS
#include "nn/simd/avx512.h"

#include "nn/kernels/table.h"

const struct kernels zen4_kernels = KERNEL_TABLE("zen4");
#endif
