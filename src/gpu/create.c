/* Fills, ranges, random numbers and dropout's mask. */
#include "gpu/gpu.h"
#include "ops/dropout.h"
#include "ops/series.h"

static bool run_empty(const um_call *call)
{
    (void)call;
    return true;
}

static bool run_full(const um_call *call)
{
    um_tensor *value = call->in[call->n_in - 1];
    return um_gpu_assign(call->out[0], value->shape.rank ? um_reshape(value, UM_NO_INTS) : value);
}

static bool run_series(const um_call *call)
{
    um_tensor *out = call->out[0];
    um_series s;
    return um_series_of(call, &s) &&
           UM_LAUNCH("create.series", "", um_thread_each(s.count), UM_POINTER(out),
                     UM_INT(out->dtype), UM_INT(um_itemsize(out->dtype)), UM_STRUCT(um_series, s));
}

static bool run_mask(const um_call *call)
{
    um_tensor *out = call->out[0];
    um_mask mask = um_mask_of(call);
    return UM_LAUNCH("create.mask", UM_FOR_PACKS(out->dtype, UM_MASK_DRAWS),
                     um_thread_each(um_ceil_div(out->numel, UM_MASK_DRAWS)), UM_POINTER(out),
                     UM_INT(out->numel), UM_STRUCT(um_mask, mask));
}

const um_gpu_entry um_gpu_create[] = {
    {"empty", run_empty},       {"full", run_full},
    {"full_like", run_full},    {"arange", run_series},
    {"linspace", run_series},   {"uniform", run_series},
    {"normal", run_series},     {"randint", run_series},
    {"dropout_mask", run_mask}, {0},
};
