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

/* Shapes, and the constants that a function makes for itself, roam; so does what comes of them. */
static inline bool um_roams(const um_tensor *x)
{
    return x->is.storage && x->is.storage->roams;
}

static inline um_tensor *um_let_roam(um_tensor *x)
{
    if (x && x->is.storage && !um_roams(x))
        x->is.storage->roams = true;
    return x;
}

/* Replaces each roaming input that is on the wrong accelerator by a copy, in the frame. */
bool um_fetch_strays(const um_call *call, um_tensor **inputs);

void um_pass_on_roaming(const um_call *call);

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
