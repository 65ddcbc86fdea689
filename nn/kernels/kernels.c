#include "nn/kernels/kernels.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <strings.h>
#if defined(__x86_64__)
#include <cpuid.h>
#elif defined(__aarch64__)
#include <sys/auxv.h>
#endif

struct epilogue epilogue_from(struct epilogue epilogue, size_t row, size_t column)
{
    const float **vectors[] = {&epilogue.scale, &epilogue.bias, &epilogue.norm_scale,
                               &epilogue.norm_shift};
    for (size_t i = 0; i < COUNT_OF(vectors); i++)
        if (*vectors[i])
            *vectors[i] += column;
    if (epilogue.residual.data)
        epilogue.residual.data = row_of(epilogue.residual, row) + column;
    return epilogue;
}

#if defined(__x86_64__) && !defined(VL_SIMDE)
/* Clang's __builtin_cpu_supports does not know it. A virtual machine is slow to answer, so it is
 * asked once. */
static bool has_avx_vnni(void)
{
    static atomic_int answer = -1;
    unsigned features = 0, unused;
    if (answer < 0)
        answer = __get_cpuid_count(7, 1, &features, &unused, &unused, &unused) && features >> 4 & 1;
    return answer;
}
#endif

const struct kernels *kernels_available(size_t index)
{
    const struct kernels *tables[6];
    size_t count = 0;
#if defined(__x86_64__)
    bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#ifdef VL_SIMDE
    bool has_avx512 = has_avx2, has_vnni = has_avx2, has_narrow_vnni = has_avx2, is_amd = true;
#else
    bool has_avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                      __builtin_cpu_supports("avx512dq");
    bool has_vnni = has_avx512 && __builtin_cpu_supports("avx512vnni");
    bool has_narrow_vnni = has_avx2 && avxvnni_kernels.isa && has_avx_vnni();
    bool is_amd = __builtin_cpu_is("amd"); /* Intel has no idle adders for pairs.h */
#endif
    if (has_vnni && is_amd)
        tables[count++] = &zen4_kernels;
    if (has_vnni)
        tables[count++] = &avx512vnni_kernels;
    if (has_avx512)
        tables[count++] = &avx512_kernels;
    if (has_narrow_vnni)
        tables[count++] = &avxvnni_kernels;
    if (has_avx2)
        tables[count++] = &avx2_kernels;
#elif defined(__aarch64__)
    if (getauxval(AT_HWCAP) & HWCAP_ASIMDDP)
        tables[count++] = &dotprod_kernels;
    tables[count++] = &neon_kernels;
#endif
    tables[count++] = &portable_kernels;
    return index < count ? tables[index] : NULL;
}

vl_status kernels_find(const char *isa, const struct kernels **kernels)
{
    char names[64];
    int length = 0;
    for (size_t i = 0; kernels_available(i); i++) {
        const struct kernels *table = kernels_available(i);
        if (!isa || strcasecmp(isa, table->isa) == 0) {
            *kernels = table;
            return VL_OK;
        }
        length += snprintf(names + length, sizeof names - (size_t)length, "%s%s", i ? ", " : "",
                           table->isa);
    }
    return FAIL(VL_ERROR_ARGUMENT, "this CPU has no '%s' kernels; choose from: %s", isa, names);
}
