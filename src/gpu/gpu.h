/* What the GPU's kernels share on the host. Each family's file checks nothing that `infer` has,
 * prepares its operands, and launches functions of its file in kernels/ on the thread's device. */
#ifndef UM_GPU_GPU_H
#define UM_GPU_GPU_H

#include <stdio.h>

#include "gpu/kernels/shared.h"
#include "ops/channels_last.h"

typedef struct {
    const char *op;
    um_kernel *kernel;
} um_gpu_entry;

typedef struct um_gpu um_gpu;

enum { UM_MOST_DEVICES = 64 }; /* of one type */

/* The device of the kernel that is running. */
static inline um_gpu *um_this_gpu(void)
{
    return (um_gpu *)um_thread_device;
}

const um_device_properties *um_gpu_properties_of(const um_gpu *gpu);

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

enum { UM_MOST_ARGS = 32, UM_LONGEST_DEFINES = 1024, UM_MOST_SHARED = 32 << 10 };

/* `function` is "file.function", for kernels/file.cl. `defines` is "NAME=text;NAME=text" or "", and
 * each such variant is compiled on its first use. So sizes belong in the arguments. */
bool um_launch(const char *function, const char *defines, um_grid grid, const um_arg *args,
               int count);

#define UM_LAUNCH(function, defines, grid, ...) \
    um_launch(function, defines, grid, (um_arg[]){__VA_ARGS__}, UM_COUNT(((um_arg[]){__VA_ARGS__})))

const char *um_format_defines(char *text, const char *format, ...) UM_PRINTF(2);
#define UM_DEFINES(...) um_format_defines((char[UM_LONGEST_DEFINES]){0}, __VA_ARGS__)

/* Gives a kernel S, T, get and put: see kernels/elements.h. */
#define UM_FOR_DTYPE(dtype) um_dtype_defines[dtype]
extern const char *const um_dtype_defines[UM_DTYPE_COUNT];

/* And `pack` too: see kernels/packs.h. */
#define UM_FOR_PACKS(dtype, elements) \
    UM_DEFINES("DTYPE=%s;PACK=%d", um_dtype_name(dtype), (int)(elements))

/* The bytes in a pack: the most, up to 16, to which rows of this size are aligned in each of some
 * contiguous tensors. */
static inline int64_t um_pack_bytes(int64_t row_bytes, um_tensor *const *tensors, int count)
{
    int64_t places = row_bytes | 16;
    for (int i = 0; i < count; i++)
        places |= tensors[i] ? tensors[i]->layout.offset * um_itemsize(tensors[i]->dtype) : 0;
    return places & -places;
}

/* The multiplier serves numbers below 2^31. */
static inline um_radix um_radix_of(int64_t count)
{
    if (count <= 1 || count > INT32_MAX)
        return (um_radix){count, 0, count > 1 ? 31 : 0};
    int shift = 64 - __builtin_clzll((uint64_t)count - 1);
    return (um_radix){count, (uint32_t)((((1LL << shift) - count) << 32) / count + 1),
                      (uint32_t)shift};
}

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

/* The same, but channels-last. */
um_tensor *um_gpu_channels_last(um_tensor *x, um_dtype dtype);

/* The integer dtype of a size, up to 8 bytes. */
static inline um_dtype um_word_dtype(int64_t bytes)
{
    return bytes == 8 ? UM_INT64 : bytes == 4 ? UM_INT32 : bytes == 2 ? UM_INT16 : UM_INT8;
}

/* The dtype that a kernel's T has. */
static inline um_dtype um_working_dtype(um_dtype dtype)
{
    return um_is_half(dtype) ? UM_FLOAT32 : dtype;
}

/* Broadcasts and converts, from anywhere to this device. They must not overlap. */
bool um_gpu_assign(um_tensor *target, um_tensor *source);

/* `out`, or room of its shape that um_gpu_settle then converts into it. */
static inline um_tensor *um_gpu_room_for(um_tensor *out, um_dtype dtype)
{
    return out->dtype == dtype ? out : um_empty(um_dims(&out->shape), dtype);
}

static inline bool um_gpu_settle(um_tensor *out, um_tensor *room)
{
    return room == out || um_gpu_assign(out, room);
}

/* For walking the first tensor in its memory's order, and the others broadcast beside it. */
um_strided um_strided_over(um_tensor *const *operands, int count);

/* A define that spares a kernel the code and the registers for axes that a walk lacks. */
static inline const char *um_axes_define(const um_strided *s)
{
    return s->rank <= 1 ? ";STRIDED_AXES=1" : s->rank <= 3 ? ";STRIDED_AXES=3" : "";
}

/* ---- Between a contiguous tensor on a device and the host's memory ---- */

bool um_gpu_write(um_tensor *target, const void *from);
bool um_gpu_read(const um_tensor *source, void *to);

#endif
