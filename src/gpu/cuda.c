/* The CUDA driver: memory, kernels and events. */
#include <stdlib.h>

#include "gpu/cuda_context.h"
#include "gpu/nvrtc.h"

static void *allocate(um_gpu *gpu, size_t bytes)
{
    CUdeviceptr address;
    return um_cuda_enter(gpu) &&
                   um_cuda_succeeded(um_cu.cuMemAlloc_v2(&address, bytes), "allocating")
               ? (void *)(uintptr_t)address // NOLINT(performance-no-int-to-ptr): only a handle
               : NULL;
}

/* The driver does not promise to wait for the kernels that still use it. */
static void free_memory(um_gpu *gpu, void *memory)
{
    const um_cuda_state *s = um_cuda_enter(gpu);
    if (s && um_cu.cuStreamSynchronize(s->stream) == CUDA_SUCCESS)
        um_cu.cuMemFree_v2(um_cuda_pointer(memory, 0));
}

static bool wait_for(um_gpu *gpu)
{
    const um_cuda_state *s = um_cuda_enter(gpu);
    return s && um_cuda_succeeded(um_cu.cuStreamSynchronize(s->stream), "waiting");
}

static bool read_memory(um_gpu *gpu, void *memory, int64_t offset, void *to, size_t bytes)
{
    const um_cuda_state *s = um_cuda_enter(gpu);
    return s &&
           um_cuda_succeeded(
               um_cu.cuMemcpyDtoHAsync_v2(to, um_cuda_pointer(memory, offset), bytes, s->stream),
               "copying from the card") &&
           wait_for(gpu);
}

static void *load(um_gpu *gpu, const um_image *image, const char *entry)
{
    CUmodule module;
    CUfunction function;
    if (!um_cuda_enter(gpu) ||
        !um_cuda_succeeded(um_cu.cuModuleLoadData(&module, image->bytes), "loading a kernel"))
        return NULL;
    if (um_cuda_succeeded(um_cu.cuModuleGetFunction(&function, module, entry), "loading a kernel"))
        return function;
    um_cu.cuModuleUnload(module);
    return NULL;
}

static void *compile(um_gpu *gpu, const char *source, const char *entry, um_image *image)
{
    um_image made = {0};
    int architecture = 10 * gpu->properties.major + gpu->properties.minor;
    void *kernel = um_nvrtc_compile(source, architecture, &made) ? load(gpu, &made, entry) : NULL;
    if (image)
        *image = made;
    else
        free(made.bytes);
    return kernel;
}

static bool launch(um_gpu *gpu, void *kernel, um_grid grid, const um_arg *args, int count)
{
    const um_cuda_state *s = um_cuda_enter(gpu);
    CUdeviceptr addresses[UM_MOST_ARGS];
    void *parameters[UM_MOST_ARGS];
    uint32_t shared_bytes = 0;
    for (int i = 0; i < count; i++) {
        if (args[i].kind == UM_ARG_POINTER) {
            addresses[i] = um_cuda_pointer(args[i].value, args[i].size);
            parameters[i] = &addresses[i];
        } else if (args[i].kind == UM_ARG_SHARED) {
            shared_bytes = (uint32_t)args[i].size;
            parameters[i] = &shared_bytes;
        } else {
            parameters[i] = (void *)args[i].value;
        }
    }
    return s && um_cuda_succeeded(
                    um_cu.cuLaunchKernel(kernel, (uint32_t)grid.groups[0], (uint32_t)grid.groups[1],
                                         (uint32_t)grid.groups[2], (uint32_t)grid.size, 1, 1,
                                         shared_bytes, s->stream, parameters, NULL),
                    "launching a kernel");
}

static void *record_event(um_gpu *gpu, bool sleeps)
{
    const um_cuda_state *s = um_cuda_enter(gpu);
    CUevent event;
    if (!s || !um_cuda_succeeded(um_cu.cuEventCreate(&event, sleeps ? CU_EVENT_BLOCKING_SYNC : 0),
                                 "making an event"))
        return NULL;
    if (um_cuda_succeeded(um_cu.cuEventRecord(event, s->stream), "recording an event"))
        return event;
    um_cu.cuEventDestroy_v2(event);
    return NULL;
}

static bool query_event(um_gpu *gpu, void *event, bool *is_reached)
{
    if (!um_cuda_enter(gpu))
        return false;
    uint32_t status = um_cu.cuEventQuery(event);
    *is_reached = status == CUDA_SUCCESS;
    return status == CUDA_ERROR_NOT_READY || um_cuda_succeeded(status, "querying an event");
}

static bool wait_for_event(um_gpu *gpu, void *event)
{
    return um_cuda_enter(gpu) && um_cuda_succeeded(um_cu.cuEventSynchronize(event), "waiting");
}

static bool time_events(um_gpu *gpu, void *start, void *end, double *milliseconds)
{
    float elapsed = 0;
    bool ok = um_cuda_enter(gpu) &&
              um_cuda_succeeded(um_cu.cuEventElapsedTime(&elapsed, start, end), "timing events");
    *milliseconds = elapsed;
    return ok;
}

static void free_event(um_gpu *gpu, void *event)
{
    if (um_cuda_enter(gpu))
        um_cu.cuEventDestroy_v2(event);
}

const um_gpu_driver um_cuda_driver = {
    .type = "gpu",
    .prelude = "prelude_cuda.h",
    .extension = "cu",
    .count = um_cuda_count,
    .open = um_cuda_open,
    .allocate = allocate,
    .free = free_memory,
    .write = um_cuda_write,
    .read = read_memory,
    .wait = wait_for,
    .compile = compile,
    .load = load,
    .launch = launch,
    .record_event = record_event,
    .query_event = query_event,
    .wait_for_event = wait_for_event,
    .time_events = time_events,
    .free_event = free_event,
};
