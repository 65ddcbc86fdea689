#if defined(__AVXVNNI__) || defined(VL_SIMDE)
#define WITH_VNNI
#include "nn/simd/avx2.h"

#include "nn/kernels/table.h"

const struct kernels avxvnni_kernels = KERNEL_TABLE("avxvnni");
#else /* another architecture, or a compiler before gcc 11 and clang 12 */
#include "nn/kernels/kernels.h"

const struct kernels avxvnni_kernels = {0};
#endif
