/* Fills. */
#include "gpu/gpu.h"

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

const um_gpu_entry um_gpu_create[] = {
    {"empty", run_empty}, {"full", run_full}, {"full_like", run_full}, {0}};
