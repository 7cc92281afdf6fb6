/* Which device new tensors go to, and the counts of what devices have done. */
#include "tensor/tensor.h"

static _Atomic(const um_device *) chosen = &um_cpu;
_Thread_local const um_device *um_thread_device;
struct um_device_tallies um_device_tallies;

bool um_set_device(const um_device *device)
{
    if (um_present(device))
        chosen = device;
    return device != NULL;
}

const um_device *um_get_device(void)
{
    return um_thread_device ? um_thread_device
                            : atomic_load_explicit(&chosen, memory_order_relaxed);
}

const char *um_device_name(const um_device *device)
{
    return device ? device->name : NULL;
}

const um_device *um_tensor_device(const um_tensor *tensor)
{
    return um_present(tensor) ? um_device_of(tensor) : NULL;
}

bool um_synchronize(const um_device *device)
{
    return um_present(device) && (!device->wait || device->wait(device));
}

um_device_counts um_get_device_counts(void)
{
    const struct um_device_tallies *t = &um_device_tallies;
    return (um_device_counts){t->launches, t->uploads, t->downloads, t->fallbacks,
                              t->last_fallback};
}
