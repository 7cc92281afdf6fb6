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

/* Totals for the process. A fallback is an op that ran on the CPU for want of a device's kernel. */
typedef struct {
    int64_t launches, uploads, downloads, fallbacks;
    const char *last_fallback; /* the op's name, or NULL */
} um_device_counts;

UM_API um_device_counts um_get_device_counts(void);

#endif
