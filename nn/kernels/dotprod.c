#ifdef __aarch64__
#define WITH_DOTPROD
#include "nn/simd/neon.h"

#include "nn/kernels/table.h"

const struct kernels dotprod_kernels = KERNEL_TABLE("dotprod");
#endif
