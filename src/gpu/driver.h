/* What CUDA and OpenCL each do for the rest of this folder. Their libraries are opened at run time.
 * A device has one queue, which runs its work in order. Each function sets the error if it fails,
 * and is called with the device's lock held, but for those that take an event. */
#ifndef UM_GPU_DRIVER_H
#define UM_GPU_DRIVER_H

#include <pthread.h>

#include "gpu/gpu.h"

/* A compiled kernel, in memory from malloc. */
typedef struct {
    void *bytes;
    size_t size;
} um_image;

typedef struct {
    const char *type;      /* as in a device's name */
    const char *prelude;   /* the file that every kernel's source starts with */
    const char *extension; /* of a file of such source */

    /* 0, with the reason as the error, if there are none. */
    int (*count)(void);

    /* Fills in the properties, the compiler, and the driver's own state. */
    bool (*open)(um_gpu *gpu);

    void *(*allocate)(um_gpu *gpu, size_t bytes);
    void (*free)(um_gpu *gpu, void *memory);

    /* A write waits for nothing, and `from` is free again when it returns. A read waits. */
    bool (*write)(um_gpu *gpu, void *memory, int64_t offset, const void *from, size_t bytes);
    bool (*read)(um_gpu *gpu, void *memory, int64_t offset, void *to, size_t bytes);
    bool (*wait)(um_gpu *gpu);

    /* Each gives a kernel. `image` is NULL if none is wanted, and the caller's to free. */
    void *(*compile)(um_gpu *gpu, const char *source, const char *entry, um_image *image);
    void *(*load)(um_gpu *gpu, const um_image *image, const char *entry);

    bool (*launch)(um_gpu *gpu, void *kernel, um_grid grid, const um_arg *args, int count);

    void *(*record_event)(um_gpu *gpu, bool sleeps);
    bool (*query_event)(um_gpu *gpu, void *event, bool *is_reached);
    bool (*wait_for_event)(um_gpu *gpu, void *event);
    bool (*time_events)(um_gpu *gpu, void *start, void *end, double *milliseconds);
    void (*free_event)(um_gpu *gpu, void *event);
} um_gpu_driver;

extern const um_gpu_driver um_cuda_driver, um_opencl_driver;

/* A storage's handle. */
typedef struct um_gpu_block {
    void *memory; /* the driver's */
    size_t bytes;
    struct um_gpu_block *next;
} um_gpu_block;

enum { UM_GPU_SIZE_CLASSES = 8 * 64, UM_GPU_KERNEL_BUCKETS = 1024 };

struct um_gpu {
    um_device device;
    const um_gpu_driver *driver;
    int ordinal;
    void *state; /* the driver's */
    um_device_properties properties;
    pthread_mutex_t lock;
    char name[16];
    bool is_inherited; /* through a fork, which no driver survives */

    um_gpu_block *spare[UM_GPU_SIZE_CLASSES];
    um_device_memory memory;
    bool pools; /* UMIAK_GPU_POOL=0 lets a checker see each tensor's true bounds */

    char compiler[512]; /* all that decides an image, but for the source */
    bool has_own_cache; /* and would compile a kernel a second time to hand it over */
    struct um_compiled *kernels[UM_GPU_KERNEL_BUCKETS];

    um_gpu_block *fault; /* a um_fault, for the kernels that check values */
    bool may_have_fault;
};

/* ---- device.c ---- */

/* NULL, and an error, for the CPU. */
um_gpu *um_as_gpu(const um_device *device);

/* Both are false in a forked child, where the lock may belong to a thread that is not there. */
bool um_gpu_is_usable(const um_gpu *gpu);
bool um_gpu_lock(um_gpu *gpu);

static inline void um_gpu_unlock(um_gpu *gpu)
{
    pthread_mutex_unlock(&gpu->lock);
}

/* Waits for every device that no other thread is using, so that none is at work as its driver's
 * globals are destroyed. */
void um_gpu_finish_all(void);

/* ---- memory.c ---- */

/* The caller holds the lock. */
void um_gpu_free_spare_blocks(um_gpu *gpu);

/* These take it themselves. */
void *um_gpu_allocate(const um_device *device, size_t bytes);
void um_gpu_release(const um_device *device, void *handle);

/* ---- faults.c. The caller holds the lock. ---- */

/* The device's record of a fault, for a kernel that is about to be launched. */
um_gpu_block *um_gpu_fault_record(um_gpu *gpu);

/* False, once, if a kernel has reported a fault. It waits, if one may have. */
bool um_gpu_check_faults(um_gpu *gpu);

#endif
