/* The bins of boxes. */
#include "gpu/gpu.h"
#include "ops/bins.h"

static bool launch(const char *function, const um_call *call, bool spreads)
{
    um_tensor *given = um_gpu_input(call->in[0], call->in[0]->dtype);
    um_tensor *boxes = um_gpu_input(call->in[1], UM_FLOAT64),
              *images = um_gpu_input(call->in[2], UM_INT64);
    if (!given || !boxes || !images)
        return false;
    um_tensor *pixels = spreads ? call->out[0] : given, *bins = spreads ? given : call->out[0];
    um_bins b = um_bins_of(call, pixels->shape.dims, bins->shape.dims);
    return UM_LAUNCH(function, UM_FOR_DTYPE(pixels->dtype), um_thread_each(bins->numel),
                     UM_POINTER(pixels), UM_POINTER(bins), UM_POINTER(boxes), UM_POINTER(images),
                     UM_STRUCT(um_bins, b), UM_INT(spreads));
}

static bool run_mean(const um_call *call)
{
    return launch("roi.average", call, false);
}

static bool run_spread(const um_call *call)
{
    return um_gpu_assign(call->out[0], um_integer(0)) && launch("roi.average", call, true);
}

static bool run_argmax(const um_call *call)
{
    return launch("roi.find_largest", call, false);
}

const um_gpu_entry um_gpu_roi[] = {
    {"roi_mean", run_mean}, {"roi_spread", run_spread}, {"roi_argmax", run_argmax}, {0}};
