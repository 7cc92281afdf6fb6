/* A cache of the device's memory, since a driver's own calls are slow and wait for its queue. That
 * queue is in order, so a block can be handed out again while kernels that use it are yet to run.
 */
#include "gpu/driver.h"

enum { LEAST_BLOCK = 512 };

/* Rounds up by at most a quarter. */
static int classify(size_t *bytes)
{
    size_t last = (size_t)um_most((int64_t)*bytes, LEAST_BLOCK) - 1;
    int step = 63 - __builtin_clzll(last) - 2;
    size_t steps = (last >> step) + 1;
    *bytes = steps << step;
    return 4 * step + (int)steps - 4;
}

static void free_spare_blocks(um_gpu *gpu)
{
    for (um_gpu_block **list = gpu->spare; list < gpu->spare + UM_GPU_SIZE_CLASSES; list++)
        for (um_gpu_block *block; (block = *list); um_free(block)) {
            *list = block->next;
            gpu->reserved -= (int64_t)block->bytes;
            gpu->driver->free(gpu, block->memory);
        }
}

static um_gpu_block *new_block(um_gpu *gpu, size_t bytes)
{
    um_gpu_block *block = um_alloc(sizeof *block);
    if (!block)
        return NULL;
    *block = (um_gpu_block){gpu->driver->allocate(gpu, bytes), bytes, NULL};
    if (!block->memory) {
        um_error_clear();
        free_spare_blocks(gpu);
        block->memory = gpu->driver->allocate(gpu, bytes);
    }
    if (!block->memory) {
        um_free(block);
        return NULL;
    }
    gpu->reserved += (int64_t)bytes;
    gpu->most_reserved = um_most(gpu->most_reserved, gpu->reserved);
    return block;
}

void *um_gpu_allocate(const um_device *device, size_t bytes)
{
    um_gpu *gpu = (um_gpu *)device;
    um_gpu_block **spare = &gpu->spare[classify(&bytes)];
    pthread_mutex_lock(&gpu->lock);
    um_gpu_block *block = *spare;
    if (block)
        *spare = block->next;
    else
        block = new_block(gpu, bytes);
    gpu->allocated += block ? (int64_t)bytes : 0;
    gpu->most_allocated = um_most(gpu->most_allocated, gpu->allocated);
    pthread_mutex_unlock(&gpu->lock);
    return block;
}

void um_gpu_release(const um_device *device, void *handle)
{
    um_gpu *gpu = (um_gpu *)device;
    um_gpu_block *block = handle, **spare = &gpu->spare[classify(&block->bytes)];
    pthread_mutex_lock(&gpu->lock);
    block->next = *spare;
    *spare = block;
    gpu->allocated -= (int64_t)block->bytes;
    pthread_mutex_unlock(&gpu->lock);
}
