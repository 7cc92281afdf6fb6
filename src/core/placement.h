/* Which device a call runs on, and what happens if that has no kernel for it. */
#ifndef UM_CORE_PLACEMENT_H
#define UM_CORE_PLACEMENT_H

#include "core/op.h"

/* NULL if the operands are in places that the call may not mix. */
const um_device *um_place_mixed_call(const um_call *call);

static inline const um_device *um_place_call(const um_call *call)
{
    for (int i = 0; i < call->n_in; i++)
        if (um_device_of(call->in[i]) != &um_cpu)
            return um_place_mixed_call(call);
    return call->n_in == 0 || call->op->creates ? um_get_device() : &um_cpu;
}

um_kernel *um_kernel_for(const um_op *op, const um_device *device);

/* A kernel for any op on any device: the CPU's, on copies. It counts as a fallback. A device's own
 * kernel may hand it a call that it cannot do. */
bool um_run_on_host(const um_call *call);

/* x, or a copy of it there with no history, in the frame. A plain number is at home anywhere. */
um_tensor *um_moved(um_tensor *x, const um_device *device);

/* For code that reads elements with um_data. */
static inline um_tensor *um_on_host(um_tensor *x)
{
    return um_moved(x, &um_cpu);
}

#endif
