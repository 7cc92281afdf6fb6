/* Channels-last operands for the CPU's kernels. */
#ifndef UM_CPU_CHANNELS_LAST_H
#define UM_CPU_CHANNELS_LAST_H

#include "cpu/cpu.h"
#include "ops/channels_last.h"

/* These two are um_working_input and um_working_output, for this order. */
static inline um_tensor *um_channels_last_input(um_tensor *x, um_dtype dtype)
{
    if (x->dtype == dtype && um_is_channels_last(x))
        return x;
    um_tensor *copy = um_lay_channels_last(um_empty(um_dims(&x->shape), dtype));
    if (copy)
        um_cpu_assign(copy, x);
    return copy;
}

static inline um_tensor *um_channels_last_output(um_tensor *out, um_dtype dtype)
{
    return um_lay_channels_last(um_working_output(um_lay_channels_last(out), dtype));
}

#endif
