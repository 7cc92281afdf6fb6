#include "core/timing.h"

#include <pthread.h>

_Atomic(um_timing_hook *) um_timer;
static atomic_bool waits_for_device;

void um_set_timing_hook(um_timing_hook *hook, bool waits)
{
    waits_for_device = waits;
    um_timer = hook;
}

bool um_report_timing(um_timing timing)
{
    um_timing_hook *hook = um_timer;
    if (!hook)
        return true;
    if (waits_for_device && !um_synchronize(um_get_device()))
        return false;
    timing.end = um_seconds();
    return hook(&timing);
}

static void stop_timing(void)
{
    um_timer = NULL;
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, stop_timing);
}
