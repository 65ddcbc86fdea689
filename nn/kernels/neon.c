#ifdef __aarch64__
#include "nn/simd/neon.h"

#include "nn/kernels/table.h"

const struct kernels neon_kernels = KERNEL_TABLE("neon");
#endif
