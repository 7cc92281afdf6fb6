/* What CUDA and OpenCL each do for the rest of this folder. Their libraries are opened at run time.
 * A device has one queue, which runs its work in order. Each function sets the error if it fails,
 * and is called with the device's lock held. */
#ifndef UM_GPU_DRIVER_H
#define UM_GPU_DRIVER_H

#include <pthread.h>

#include "gpu/gpu.h"

/* The name of the function that every compiled source is entered by. */
#define UM_KERNEL_ENTRY "umiak_entry"

typedef struct {
    const char *type;    /* as in a device's name */
    const char *prelude; /* the file that every kernel's source starts with */

    /* 0, with the reason as the error, if there are none. */
    int (*count)(void);

    /* Fills in the properties, and the driver's own state. */
    bool (*open)(um_gpu *gpu);

    void *(*allocate)(um_gpu *gpu, size_t bytes);
    void (*free)(um_gpu *gpu, void *memory);

    /* A write waits for nothing, and `from` is free again when it returns. A read waits. */
    bool (*write)(um_gpu *gpu, void *memory, int64_t offset, const void *from, size_t bytes);
    bool (*read)(um_gpu *gpu, void *memory, int64_t offset, void *to, size_t bytes);
    bool (*wait)(um_gpu *gpu);

    void *(*compile)(um_gpu *gpu, const char *source);
    bool (*launch)(um_gpu *gpu, void *kernel, um_grid grid, const um_arg *args, int count);
} um_gpu_driver;

extern const um_gpu_driver um_opencl_driver;

/* A storage's handle. */
typedef struct um_gpu_block {
    void *memory; /* the driver's */
    size_t bytes;
    struct um_gpu_block *next;
} um_gpu_block;

enum { UM_GPU_SIZE_CLASSES = 4 * 64, UM_GPU_KERNEL_BUCKETS = 1024 };

struct um_gpu {
    um_device device;
    const um_gpu_driver *driver;
    int ordinal;
    void *state; /* the driver's */
    um_gpu_properties properties;
    pthread_mutex_t lock;
    char name[16];

    um_gpu_block *spare[UM_GPU_SIZE_CLASSES];
    int64_t allocated, reserved, most_allocated, most_reserved; /* in bytes */

    struct um_compiled *kernels[UM_GPU_KERNEL_BUCKETS];

    um_gpu_block *fault; /* a um_fault, for the kernels that check values */
    bool may_have_fault;
};

/* ---- memory.c. These take the lock themselves. ---- */

void *um_gpu_allocate(const um_device *device, size_t bytes);
void um_gpu_release(const um_device *device, void *handle);

/* ---- faults.c. The caller holds the lock. ---- */

/* The device's record of a fault, for a kernel that is about to be launched. */
um_gpu_block *um_gpu_fault_record(um_gpu *gpu);

/* False, once, if a kernel has reported a fault. It waits, if one may have. */
bool um_gpu_check_faults(um_gpu *gpu);

#endif
