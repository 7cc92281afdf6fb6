/* Points in a device's queue. Waiting for one leaves the device free for other threads. */
#include "gpu/driver.h"

struct um_event {
    um_gpu *gpu;
    void *handle; /* the driver's */
};

um_event *um_event_record(const um_device *device, bool sleeps)
{
    um_gpu *gpu = um_as_gpu(device);
    um_event *event = gpu ? um_alloc_zeroed(1, sizeof *event) : NULL;
    if (event && um_gpu_lock(gpu)) {
        *event = (um_event){gpu, gpu->driver->record_event(gpu, sleeps)};
        um_gpu_unlock(gpu);
    }
    if (event && event->handle)
        return event;
    um_free(event);
    return NULL;
}

static bool is_usable(const um_event *event)
{
    return um_present(event) && um_gpu_is_usable(event->gpu);
}

bool um_event_query(const um_event *event, bool *is_reached)
{
    return is_usable(event) && um_present(is_reached) &&
           event->gpu->driver->query_event(event->gpu, event->handle, is_reached);
}

bool um_event_wait(const um_event *event)
{
    return is_usable(event) && event->gpu->driver->wait_for_event(event->gpu, event->handle);
}

bool um_event_elapsed(const um_event *start, const um_event *end, double *milliseconds)
{
    if (!um_event_wait(start) || !um_event_wait(end) || !um_present(milliseconds))
        return false;
    if (start->gpu != end->gpu)
        return um_invalid("events on %s and %s have no clock in common", start->gpu->name,
                          end->gpu->name);
    return end->gpu->driver->time_events(end->gpu, start->handle, end->handle, milliseconds);
}

void um_event_free(um_event *event)
{
    if (event && !event->gpu->is_inherited)
        event->gpu->driver->free_event(event->gpu, event->handle);
    um_free(event);
}
