/* The CPU as a device, and the choice of loops. */
#include <string.h>

#include "base/machine.h"
#include "cpu/cpu.h"
#include "cpu/families.h"

extern const um_loops um_loops_bool_baseline, um_loops_int32_baseline, um_loops_int64_baseline,
    um_loops_complex128_baseline, um_loops_float32_baseline, um_loops_float64_baseline,
    um_loops_float32_avx2, um_loops_float64_avx2, um_loops_float32_avx512;

static const um_loops *const real_loops[UM_ISA_COUNT][2] = {
    [UM_ISA_BASELINE] = {&um_loops_float32_baseline, &um_loops_float64_baseline},
#ifdef __x86_64__
    [UM_ISA_AVX2] = {&um_loops_float32_avx2, &um_loops_float64_avx2},
    [UM_ISA_AVX512] = {&um_loops_float32_avx512, &um_loops_float64_avx2},
#endif
};

const um_loops *um_map_loops(um_dtype dtype)
{
    switch (um_kind_of(dtype)) {
    case UM_KIND_BOOL:
        return &um_loops_bool_baseline;
    case UM_KIND_INTEGER:
        return dtype == UM_INT64 ? &um_loops_int64_baseline : &um_loops_int32_baseline;
    case UM_KIND_REAL:
        return real_loops[um_active_isa][dtype == UM_FLOAT64];
    default:
        return &um_loops_complex128_baseline;
    }
}

const um_loops *um_wide_loops(um_dtype dtype)
{
    return um_map_loops(um_kind_of(dtype) <= UM_KIND_INTEGER ? UM_INT64 : dtype);
}

/* Each family's file ends with its kernels, and then an empty entry. */
#define DECLARE(family) extern const um_cpu_entry um_cpu_##family[];
UM_CPU_FAMILIES(DECLARE)

#define LIST(family) um_cpu_##family,
static const um_cpu_entry *const families[] = {UM_CPU_FAMILIES(LIST)};

static um_kernel *find_kernel(const um_op *op)
{
    if (op->elementwise)
        return um_cpu_elementwise;
    for (int family = 0; family < UM_COUNT(families); family++)
        for (const um_cpu_entry *entry = families[family]; entry->op; entry++)
            if (strcmp(entry->op, op->name) == 0)
                return entry->kernel;
    return NULL;
}

static void *allocate(const um_device *device, size_t bytes)
{
    (void)device;
    return um_block_alloc(bytes);
}

static void release(const um_device *device, void *handle)
{
    (void)device;
    um_block_free(handle);
}

const um_device um_cpu = {
    .name = "cpu",
    .kind = UM_HOST,
    .allocate = allocate,
    .release = release,
    .find_kernel = find_kernel,
};
