/* Where tensors live and ops run: the CPU, an NVIDIA card, or any OpenCL device. */
#ifndef UMIAK_DEVICE_H
#define UMIAK_DEVICE_H

#include "umiak/tensor.h"

/* A device lasts as long as the process, so two are the same if their addresses are. */
typedef struct um_device um_device;

/* How many devices there are of a type: "cpu", "gpu" (CUDA) or "opencl". 0 without a driver. */
UM_API int um_device_count(const char *type);

/* Takes a type, or a type and a number, as in "gpu:1". The error says why there is none. */
UM_API const um_device *um_device_open(const char *name);

/* "cpu", "gpu:0" and so on. */
UM_API const char *um_device_name(const um_device *device);

/* Where um_zeros, um_uniform and their kin put their results, in every thread. It starts as the
 * CPU. um_from_data always gives a tensor there. */
UM_API bool um_set_device(const um_device *device);
UM_API const um_device *um_get_device(void);

/* An op runs where its operands are. It takes host tensors beside a device's only if they are 0-d,
 * or are the integers or masks of an op that is not elementwise, such as indices, or were worked
 * out from shapes alone. */
UM_API const um_device *um_tensor_device(const um_tensor *tensor);

/* x itself if it is there, or else a copy, through which gradients flow back. */
UM_API um_tensor *um_to_device(um_tensor *x, const um_device *device);

/* An op on a device returns before its kernel has run. This waits for all of them, as reading a
 * value does. Either fails if a kernel has met a bad value, such as an index out of range. */
UM_API bool um_synchronize(const um_device *device);

typedef struct {
    char model[128];
    int64_t memory, shared_memory; /* in bytes: in all, and for one group of threads */
    bool is_cpu;                   /* as PoCL's is, where barriers are dear */
    int processors;
    int major, minor; /* CUDA's compute capability, or OpenCL's version */
} um_device_properties;

/* This and the functions on memory and events below take any device but "cpu". */
UM_API const um_device_properties *um_get_device_properties(const um_device *device);

/* In bytes. Freed memory stays reserved for the next tensors, until the device runs short. */
typedef struct {
    int64_t allocated, reserved, most_allocated, most_reserved;
} um_device_memory;

UM_API bool um_get_device_memory(const um_device *device, um_device_memory *memory);

/* Starts either peak again from the present figure. */
UM_API bool um_reset_memory_peaks(const um_device *device, bool allocated, bool reserved);

/* Gives the driver back what is reserved and not allocated, on every open device. */
UM_API void um_empty_device_caches(void);

/* A point in a device's queue, after all the work that has been asked of it so far. */
typedef struct um_event um_event;

/* With `sleeps`, a thread that waits for it gives up its core, and wakes a little later. */
UM_API um_event *um_event_record(const um_device *device, bool sleeps);
UM_API bool um_event_query(const um_event *event, bool *is_reached);
UM_API bool um_event_wait(const um_event *event);

/* By the device's own clock. It waits for both, which must be of one device. */
UM_API bool um_event_elapsed(const um_event *start, const um_event *end, double *milliseconds);
UM_API void um_event_free(um_event *event);

/* Python's package folders, separated by ':', where NVIDIA's wheels may be. Their libraries come
 * before those of CUDA_HOME and the system's. */
UM_API bool um_set_package_path(const char *folders);

/* The version of CUDA that compiles the kernels, as 1000 * major + 10 * minor. 0 is a failure. */
UM_API int um_cuda_version(void);

/* As cuDNN gives it: 90100 for 9.1. 0, with no error, if it is absent. */
UM_API int um_cudnn_version(void);

/* Totals for the process. A fallback is an op that ran on the CPU for want of a device's kernel. */
typedef struct {
    int64_t launches, uploads, downloads, fallbacks;
    const char *last_fallback; /* the op's name, or NULL */
} um_device_counts;

UM_API um_device_counts um_get_device_counts(void);

#endif
