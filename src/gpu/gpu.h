/* What the GPU's kernels share on the host. Each family's file checks nothing that `infer` has,
 * prepares its operands, and launches functions of its file in kernels/ on the thread's device. */
#ifndef UM_GPU_GPU_H
#define UM_GPU_GPU_H

#include <stdio.h>

#include "gpu/kernels/shared.h"
#include "ops/ops.h"

typedef struct {
    const char *op;
    um_kernel *kernel;
} um_gpu_entry;

typedef struct um_gpu um_gpu;

typedef struct {
    char model[128];
    int64_t memory, shared_memory; /* in bytes: in all, and for one group */
    bool is_cpu;                   /* as PoCL's is, where barriers are dear */
    int processors;
    int major, minor; /* CUDA's compute capability, or OpenCL's version */
} um_gpu_properties;

/* The device of the kernel that is running. */
static inline um_gpu *um_this_gpu(void)
{
    return (um_gpu *)um_thread_device;
}

const um_gpu_properties *um_gpu_properties_of(const um_gpu *gpu);

/* ---- Launching ---- */

/* Groups along three axes, each of `size` threads, which is at most UM_GROUP. The second and third
 * counts are at most 65535. With no groups, nothing is launched. */
typedef struct {
    int64_t groups[3];
    int size;
} um_grid;

enum { UM_MOST_GROUPS = 1 << 20 };

/* For FOR_EACH_GROUP(i, count). */
static inline um_grid um_group_each(int64_t count)
{
    return (um_grid){{um_least(count, UM_MOST_GROUPS), 1, 1}, UM_GROUP};
}

/* For FOR_EACH(i, count). */
static inline um_grid um_thread_each(int64_t count)
{
    return um_group_each(um_ceil_div(count, UM_GROUP));
}

typedef struct {
    enum { UM_ARG_POINTER, UM_ARG_VALUE, UM_ARG_SHARED, UM_ARG_FAULT } kind;
    const char *type;
    const void *value; /* a tensor, or a value's bytes. A driver gets a block's memory instead */
    int64_t size;      /* in bytes: of the value, of the shared memory, or a pointer's offset */
} um_arg;

/* The first element of a tensor on this device, for any GLOBAL pointer. NULL gives a null one. */
#define UM_POINTER(tensor) ((um_arg){UM_ARG_POINTER, .value = (const um_tensor *){tensor}})

/* They convert to the function's parameters as in C. */
#define UM_INT(number) ((um_arg){UM_ARG_VALUE, "int64_t", &(int64_t){number}, 8})
#define UM_REAL(number) ((um_arg){UM_ARG_VALUE, "double", &(double){number}, 8})

/* A variable whose type a header in kernels/ declares, with no pointers or bools in it. */
#define UM_STRUCT(type, variable) \
    ((um_arg){UM_ARG_VALUE, #type, (const type *){&(variable)}, sizeof(type)})

/* Memory for each group, for a SHARED pointer. A launch has at most one, of at most 32 KiB. */
#define UM_SHARED(bytes) ((um_arg){UM_ARG_SHARED, .size = (bytes)})

/* For report_fault, which is how a kernel refuses a value without making the host wait. */
#define UM_FAULT ((um_arg){.kind = UM_ARG_FAULT})

enum { UM_MOST_ARGS = 32, UM_LONGEST_DEFINES = 1024 };

/* `function` is "file.function", for kernels/file.cl. `defines` is "NAME=text;NAME=text" or "", and
 * each such variant is compiled on its first use. So sizes belong in the arguments. */
bool um_launch(const char *function, const char *defines, um_grid grid, const um_arg *args,
               int count);

#define UM_LAUNCH(function, defines, grid, ...) \
    um_launch(function, defines, grid, (um_arg[]){__VA_ARGS__}, UM_COUNT(((um_arg[]){__VA_ARGS__})))

const char *um_format_defines(char *text, const char *format, ...) UM_PRINTF(2);
#define UM_DEFINES(...) um_format_defines((char[UM_LONGEST_DEFINES]){0}, __VA_ARGS__)

/* Gives a kernel S, T, get and put: see kernels/elements.h. */
#define UM_FOR_DTYPE(dtype) UM_DEFINES("DTYPE=%s", um_dtype_name(dtype))

/* ---- Operands. Each leaves any copy in the frame, and NULL stays NULL. ---- */

/* x on this device, as it lies. A host tensor or a plain number is uploaded. */
um_tensor *um_gpu_operand(um_tensor *x);

/* x on this device, row-major and of this dtype. */
static inline um_tensor *um_gpu_input(um_tensor *x, um_dtype dtype)
{
    if (x && um_device_of(x) == &um_cpu)
        return um_gpu_operand(um_as(x, dtype));
    return x ? um_contiguous(um_as(x, dtype)) : NULL;
}

/* The dtype that a kernel's T has. */
static inline um_dtype um_working_dtype(um_dtype dtype)
{
    return um_is_half(dtype) ? UM_FLOAT32 : dtype;
}

/* Broadcasts and converts, from anywhere to this device. They must not overlap. */
bool um_gpu_assign(um_tensor *target, um_tensor *source);

/* For walking the first tensor in its memory's order, and the others broadcast beside it. */
um_strided um_strided_over(um_tensor *const *operands, int count);

/* ---- Between a contiguous tensor on a device and the host's memory ---- */

bool um_gpu_write(um_tensor *target, const void *from);
bool um_gpu_read(const um_tensor *source, void *to);

#endif
