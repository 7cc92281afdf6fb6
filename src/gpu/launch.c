/* Compiles each variant of a kernel when it is first asked for, and launches it. */
#include <inttypes.h>
#include <stdarg.h>

#include "gpu/compile.h"
#include "gpu/hash.h"

typedef struct um_compiled {
    struct um_compiled *next;
    uint64_t hash;
    void *kernel;
    const char *defines;
    char function[]; /* and then the defines */
} um_compiled;

const char *const um_dtype_defines[UM_DTYPE_COUNT] = {
    [UM_BOOL] = "DTYPE=bool",           [UM_UINT8] = "DTYPE=uint8",
    [UM_INT8] = "DTYPE=int8",           [UM_INT16] = "DTYPE=int16",
    [UM_INT32] = "DTYPE=int32",         [UM_INT64] = "DTYPE=int64",
    [UM_FLOAT16] = "DTYPE=float16",     [UM_BFLOAT16] = "DTYPE=bfloat16",
    [UM_FLOAT32] = "DTYPE=float32",     [UM_FLOAT64] = "DTYPE=float64",
    [UM_COMPLEX64] = "DTYPE=complex64", [UM_COMPLEX128] = "DTYPE=complex128",
};

const char *um_format_defines(char *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, UM_LONGEST_DEFINES, format, arguments);
    va_end(arguments);
    return text;
}

/* The kinds of the arguments decide the entry's parameters, so they count too. */
static uint64_t hash_of(const um_variant *v)
{
    uint64_t kinds = 0;
    for (const um_arg *arg = v->args; arg < v->args + v->count; arg++)
        kinds =
            33 * kinds + (arg->kind == UM_ARG_VALUE ? (uint64_t)arg->size << 8 | (uint8_t)*arg->type
                                                    : 1 + (arg->kind == UM_ARG_SHARED));
    return um_hash_text(um_hash_text(kinds, v->function), v->defines);
}

static void *kernel_for(um_gpu *gpu, const um_variant *v)
{
    uint64_t hash = hash_of(v);
    um_compiled **bucket = &gpu->kernels[hash % UM_GPU_KERNEL_BUCKETS];
    for (const um_compiled *c = *bucket; c; c = c->next)
        if (c->hash == hash && strcmp(c->function, v->function) == 0 &&
            strcmp(c->defines, v->defines) == 0)
            return c->kernel;
    size_t first = strlen(v->function) + 1, second = strlen(v->defines) + 1;
    um_compiled *made = um_alloc(sizeof *made + first + second);
    void *kernel = made ? um_gpu_compile(gpu, v) : NULL;
    if (!kernel) {
        um_free(made);
        return NULL;
    }
    *made = (um_compiled){*bucket, hash, kernel, made->function + first};
    memcpy(made->function, v->function, first);
    memcpy(made->function + first, v->defines, second);
    *bucket = made;
    return kernel;
}

/* Puts a pointer in a driver's terms. */
static bool resolve(um_gpu *gpu, um_arg *arg)
{
    if (arg->kind == UM_ARG_FAULT) {
        const um_gpu_block *record = um_gpu_fault_record(gpu);
        *arg = (um_arg){UM_ARG_POINTER, .value = record ? record->memory : NULL};
        return record != NULL;
    }
    if (arg->kind == UM_ARG_SHARED)
        return arg->size <= UM_MOST_SHARED ||
               um_invalid("a group cannot share %" PRId64 " bytes", arg->size);
    const um_tensor *tensor = arg->value;
    if (arg->kind != UM_ARG_POINTER || !tensor)
        return true;
    if (!tensor->is.storage || um_device_of(tensor) != &gpu->device)
        return um_invalid("a kernel on %s was given a tensor that is not there", gpu->name);
    arg->value = ((const um_gpu_block *)tensor->is.storage->handle)->memory;
    arg->size = tensor->layout.offset * um_itemsize(tensor->dtype);
    return true;
}

/* These are CUDA's bounds. OpenCL is held to them too, so that its tests speak for both. */
static bool check_grid(um_grid grid)
{
    const int64_t *n = grid.groups;
    return (n[0] > 0 && n[0] <= INT32_MAX && n[1] > 0 && n[1] <= UINT16_MAX && n[2] > 0 &&
            n[2] <= UINT16_MAX && grid.size > 0 && grid.size <= UM_GROUP) ||
           um_invalid("%" PRId64 " by %" PRId64 " by %" PRId64 " groups of %d cannot be launched",
                      n[0], n[1], n[2], grid.size);
}

bool um_launch(const char *function, const char *defines, um_grid grid, const um_arg *args,
               int count)
{
    if (grid.groups[0] == 0 || grid.groups[1] == 0 || grid.groups[2] == 0)
        return true;
    UM_ASSUME(count <= UM_MOST_ARGS);
    um_gpu *gpu = um_this_gpu();
    um_arg resolved[UM_MOST_ARGS];
    if (!um_gpu_lock(gpu))
        return false;
    void *kernel =
        check_grid(grid) ? kernel_for(gpu, &(um_variant){function, defines, args, count}) : NULL;
    bool ok = kernel != NULL;
    for (int i = 0; ok && i < count; i++) {
        resolved[i] = args[i];
        ok = resolve(gpu, &resolved[i]);
    }
    ok = ok && gpu->driver->launch(gpu, kernel, grid, resolved, count);
    um_gpu_unlock(gpu);
    um_device_tallies.launches += ok;
    if (!ok)
        um_error_prefix(function);
    return ok;
}
