/* Compiles each variant of a kernel when it is first asked for, and launches it. */
#include <stdarg.h>

#include "gpu/driver.h"
#include "gpu/source.h"

typedef struct um_compiled {
    struct um_compiled *next;
    const char *function; /* a literal, like every such name */
    void *kernel;
    char defines[];
} um_compiled;

const char *um_format_defines(char *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, UM_LONGEST_DEFINES, format, arguments);
    va_end(arguments);
    return text;
}

/* FNV-1a. */
static uint64_t hash_on(uint64_t hash, const char *text)
{
    for (; *text; text++)
        hash = (hash ^ (uint8_t)*text) * 0x100000001b3;
    return hash;
}

/* A function is always given the same kinds of argument, so those are not part of the key. */
static void *kernel_for(um_gpu *gpu, const char *function, const char *defines, const um_arg *args,
                        int count)
{
    uint64_t hash = hash_on(hash_on(0xcbf29ce484222325, function), defines);
    um_compiled **bucket = &gpu->kernels[hash % UM_GPU_KERNEL_BUCKETS];
    for (const um_compiled *c = *bucket; c; c = c->next)
        if (strcmp(c->function, function) == 0 && strcmp(c->defines, defines) == 0)
            return c->kernel;
    size_t length = strlen(defines) + 1;
    um_compiled *made = um_alloc(sizeof *made + length);
    char *source =
        made ? um_kernel_source(gpu->driver->prelude, function, defines, args, count) : NULL;
    void *kernel = source ? gpu->driver->compile(gpu, source) : NULL;
    um_free(source);
    if (!kernel) {
        um_free(made);
        return NULL;
    }
    *made = (um_compiled){*bucket, function, kernel};
    memcpy(made->defines, defines, length);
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
    const um_tensor *tensor = arg->value;
    if (arg->kind != UM_ARG_POINTER || !tensor)
        return true;
    if (!tensor->is.storage || um_device_of(tensor) != &gpu->device)
        return um_invalid("a kernel on %s was given a tensor that is not there", gpu->name);
    arg->value = ((const um_gpu_block *)tensor->is.storage->handle)->memory;
    arg->size = tensor->layout.offset * um_itemsize(tensor->dtype);
    return true;
}

bool um_launch(const char *function, const char *defines, um_grid grid, const um_arg *args,
               int count)
{
    if (grid.groups[0] == 0 || grid.groups[1] == 0 || grid.groups[2] == 0)
        return true;
    UM_ASSUME(count <= UM_MOST_ARGS);
    um_gpu *gpu = um_this_gpu();
    um_arg resolved[UM_MOST_ARGS];
    pthread_mutex_lock(&gpu->lock);
    void *kernel = kernel_for(gpu, function, defines, args, count);
    bool ok = kernel != NULL;
    for (int i = 0; ok && i < count; i++) {
        resolved[i] = args[i];
        ok = resolve(gpu, &resolved[i]);
    }
    ok = ok && gpu->driver->launch(gpu, kernel, grid, resolved, count);
    pthread_mutex_unlock(&gpu->lock);
    um_device_tallies.launches += ok;
    if (!ok)
        um_error_prefix(function);
    return ok;
}
