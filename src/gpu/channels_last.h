/* Channels-last operands for the GPU's kernels. */
#ifndef UM_GPU_CHANNELS_LAST_H
#define UM_GPU_CHANNELS_LAST_H

#include "gpu/gpu.h"
#include "ops/channels_last.h"

/* um_gpu_input, for this order. */
static inline um_tensor *um_gpu_channels_last(um_tensor *x, um_dtype dtype)
{
    if (!x || (x->dtype == dtype && um_device_of(x) == um_thread_device && um_is_channels_last(x)))
        return x;
    um_tensor *copy = um_lay_channels_last(um_empty(um_dims(&x->shape), dtype));
    return um_gpu_assign(copy, x) ? copy : NULL;
}

#endif
