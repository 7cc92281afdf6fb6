/* Weighted sums of a few rows, and their two transposes. */
#include "gpu/rows.h"

static bool launch(const char *function, int64_t threads, const um_call *call, um_tensor *table,
                   um_tensor *rows, um_tensor *weights)
{
    um_tensor *out = call->out[0], *places = um_gpu_input(call->in[2], UM_INT64);
    if (!places || !(table = um_gpu_input(table, out->dtype)) ||
        !(rows = um_gpu_input(rows, out->dtype)) || !(weights = um_gpu_input(weights, out->dtype)))
        return false;
    const int64_t *dims = table->shape.dims, *taps = places->shape.dims;
    um_blending b = {dims[0] * taps[2],
                     dims[1],
                     taps[0],
                     taps[1] * taps[2],
                     taps[1] > 1 ? taps[2] : 0,
                     um_radix_of(taps[2]),
                     um_radix_of(dims[2])};
    return UM_LAUNCH(function, UM_FOR_DTYPE(out->dtype), um_thread_each(threads), UM_POINTER(table),
                     UM_POINTER(rows), UM_POINTER(weights), UM_POINTER(places),
                     UM_STRUCT(um_blending, b));
}

static bool run_blend(const um_call *call)
{
    return launch("blend.blend", call->out[0]->numel, call, call->in[0], call->out[0], call->in[1]);
}

static bool run_spread(const um_call *call)
{
    return um_gpu_assign(call->out[0], um_integer(0)) &&
           launch("blend.spread", call->in[0]->numel, call, call->out[0], call->in[0], call->in[1]);
}

static bool run_match(const um_call *call)
{
    return launch("blend.match", call->out[0]->numel, call, call->in[0], call->in[1], call->out[0]);
}

const um_gpu_entry um_gpu_blend[] = {
    {"blend", run_blend}, {"blend_spread", run_spread}, {"blend_match", run_match}, {0}};
