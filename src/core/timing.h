/* Tells a profiler of each piece of work as that ends. Without one it costs a load and a branch. */
#ifndef UM_CORE_TIMING_H
#define UM_CORE_TIMING_H

#include "base/machine.h"
#include "tensor/tensor.h"

/* Pieces nest: an operator of a model applies ops, as do a gradient and a composition. */
typedef struct {
    enum { UM_TIMED_OP, UM_TIMED_GRADIENT, UM_TIMED_OPERATOR } kind;
    const char *name;
    um_tensor *const *in, *const *out;
    int n_in, n_out;
    double start, end; /* by um_seconds */
} um_timing;

/* Any thread may call it. If it fails, so does the work. */
typedef bool um_timing_hook(const um_timing *timing);

/* NULL ends that, and so does a fork for the child. With `waits`, work ends when its device has
 * done it rather than queued it. */
void um_set_timing_hook(um_timing_hook *hook, bool waits);

extern _Atomic(um_timing_hook *) um_timer;

/* 0 if nobody is watching, and then there is nothing to report. */
static inline double um_timing_start(void)
{
    return atomic_load_explicit(&um_timer, memory_order_relaxed) ? um_seconds() : 0;
}

bool um_report_timing(um_timing timing);

#endif
