/* A cache of the device's memory, since a driver's own calls are slow and wait for its queue. That
 * queue is in order, so a block can be handed out again while kernels that use it are yet to run.
 */
#include "gpu/driver.h"

enum { LEAST_BLOCK = 512 };

/* Rounds up by at most an eighth. */
static int classify(size_t *bytes)
{
    size_t last = (*bytes < LEAST_BLOCK ? LEAST_BLOCK : *bytes) - 1;
    int step = 63 - __builtin_clzll(last) - 3;
    size_t steps = (last >> step) + 1;
    *bytes = steps << step;
    return 8 * step + (int)steps - 8;
}

static void free_block(um_gpu *gpu, um_gpu_block *block)
{
    gpu->memory.reserved -= (int64_t)block->bytes;
    gpu->driver->free(gpu, block->memory);
    um_free(block);
}

void um_gpu_free_spare_blocks(um_gpu *gpu)
{
    for (um_gpu_block **list = gpu->spare; list < gpu->spare + UM_GPU_SIZE_CLASSES; list++)
        for (um_gpu_block *block; (block = *list); free_block(gpu, block))
            *list = block->next;
}

static bool reserve(um_gpu *gpu, um_gpu_block *block, size_t bytes)
{
    *block = (um_gpu_block){gpu->driver->allocate(gpu, bytes), bytes, NULL};
    return block->memory != NULL;
}

static double mebibytes(int64_t bytes)
{
    return (double)bytes / (1 << 20);
}

/* A device that is short gets back the spare blocks, and then is asked for no more than is needed.
 */
static um_gpu_block *new_block(um_gpu *gpu, size_t rounded, size_t needed)
{
    um_gpu_block *block = um_alloc(sizeof *block);
    if (!block)
        return NULL;
    if (!reserve(gpu, block, rounded) && um_error_status() == UM_RESOURCE_EXHAUSTED) {
        um_gpu_free_spare_blocks(gpu);
        if (reserve(gpu, block, rounded) || reserve(gpu, block, needed))
            um_error_clear();
    }
    if (!block->memory) {
        um_error_append(". It was for %zu bytes on %s, where tensors hold %.1f of %.1f MiB", needed,
                        gpu->name, mebibytes(gpu->memory.allocated),
                        mebibytes(gpu->properties.memory));
        um_free(block);
        return NULL;
    }
    gpu->memory.reserved += (int64_t)block->bytes;
    gpu->memory.most_reserved = um_most(gpu->memory.most_reserved, gpu->memory.reserved);
    return block;
}

void *um_gpu_allocate(const um_device *device, size_t bytes)
{
    um_gpu *gpu = (um_gpu *)device;
    size_t needed = bytes ? bytes : 1, rounded = needed;
    um_gpu_block **spare = &gpu->spare[classify(&rounded)];
    if (!um_gpu_lock(gpu))
        return NULL;
    um_gpu_block *block = *spare;
    if (block)
        *spare = block->next;
    else
        block = new_block(gpu, gpu->pools ? rounded : needed, needed);
    gpu->memory.allocated += block ? (int64_t)block->bytes : 0;
    gpu->memory.most_allocated = um_most(gpu->memory.most_allocated, gpu->memory.allocated);
    um_gpu_unlock(gpu);
    return block;
}

void um_gpu_release(const um_device *device, void *handle)
{
    um_gpu *gpu = (um_gpu *)device;
    um_gpu_block *block = handle;
    size_t rounded = block->bytes;
    um_gpu_block **spare = &gpu->spare[classify(&rounded)];
    if (gpu->is_inherited || !um_gpu_lock(gpu)) {
        um_free(block);
        return;
    }
    gpu->memory.allocated -= (int64_t)block->bytes;
    if (gpu->pools && rounded == block->bytes) {
        block->next = *spare;
        *spare = block;
    } else {
        free_block(gpu, block);
    }
    um_gpu_unlock(gpu);
}

bool um_get_device_memory(const um_device *device, um_device_memory *memory)
{
    um_gpu *gpu = um_as_gpu(device);
    if (!gpu || !um_present(memory) || !um_gpu_lock(gpu))
        return false;
    *memory = gpu->memory;
    um_gpu_unlock(gpu);
    return true;
}

bool um_reset_memory_peaks(const um_device *device, bool allocated, bool reserved)
{
    um_gpu *gpu = um_as_gpu(device);
    if (!gpu || !um_gpu_lock(gpu))
        return false;
    if (allocated)
        gpu->memory.most_allocated = gpu->memory.allocated;
    if (reserved)
        gpu->memory.most_reserved = gpu->memory.reserved;
    um_gpu_unlock(gpu);
    return true;
}
