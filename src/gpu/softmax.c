/* Softmax, cross entropy and their gradients, along any axis. */
#include "gpu/lanes.h"
#include "ops/arrange.h"

typedef struct {
    const char *kind; /* as kernels/softmax.cl knows it */
    um_tensor *x, *grad, *labels;
    int64_t count, length, step, ignored;
} softmax_job;

static bool launch(um_tensor *out, softmax_job job)
{
    um_dtype dtype = job.x->dtype, working = um_working_dtype(dtype);
    um_tiling tiling = um_tiling_for(dtype);
    um_lanes l = um_plan_dense_lanes(job.count, job.length, job.step, tiling, true);
    um_tensor *parts = l.parts > 1 ? um_gpu_vector(2 * l.count * l.parts, working) : NULL;
    const char *defines = UM_DEFINES("%s;DTYPE=%s;PACK=%d;HELD=%d", job.kind, um_dtype_name(dtype),
                                     tiling.pack, tiling.held);
    bool ok = parts || l.parts == 1, checks_labels = job.labels && !job.grad;
    UM_FOR_PHASES (l)
        ok = ok && UM_LAUNCH("softmax.lanes", defines, um_lanes_grid(&l), UM_POINTER(out),
                             UM_POINTER(job.x), UM_POINTER(job.grad), UM_POINTER(job.labels),
                             UM_INT(job.ignored), UM_POINTER(parts), UM_STRUCT(um_lanes, l),
                             checks_labels ? UM_FAULT : UM_POINTER(NULL),
                             UM_SHARED(UM_GROUP * um_itemsize(working)));
    return ok;
}

/* The second input, if there is one, is the gradient of the first. */
static bool along_axis(const um_call *call, const char *kind)
{
    um_tensor *out = call->out[0];
    int axis;
    um_axis(call->attr->integer, out->shape.rank, &axis);
    softmax_job job = {kind, um_gpu_input(call->in[0], out->dtype),
                       .length = um_size_along(&out->shape, axis),
                       .step = um_span(&out->shape, axis + 1, out->shape.rank)};
    job.count = out->numel / job.length;
    return job.x && (call->n_in == 1 || (job.grad = um_gpu_input(call->in[1], out->dtype))) &&
           launch(out, job);
}

/* The third input, if there is one, is the gradient of each loss. */
static bool against_labels(const um_call *call, const char *kind)
{
    um_tensor *out = call->out[0];
    softmax_job job = {kind,
                       um_gpu_input(call->in[0], out->dtype),
                       .labels = um_gpu_input(call->in[1], UM_INT64),
                       .count = call->in[1]->numel,
                       .length = um_size_along(&call->in[0]->shape, -1),
                       .step = 1,
                       .ignored = call->attr->integer};
    return job.x && job.labels &&
           (call->n_in == 2 || (job.grad = um_gpu_input(call->in[2], out->dtype))) &&
           launch(out, job);
}

static bool run_softmax(const um_call *call)
{
    return along_axis(call, call->n_in == 1 ? "SOFTMAX" : "SOFTMAX;BACKWARD");
}

static bool run_log_softmax(const um_call *call)
{
    return along_axis(call, call->n_in == 1 ? "LOG_SOFTMAX" : "LOG_SOFTMAX;BACKWARD");
}

static bool run_cross_entropy(const um_call *call)
{
    return against_labels(call, call->n_in == 2 ? "CROSS_ENTROPY" : "CROSS_ENTROPY;BACKWARD");
}

const um_gpu_entry um_gpu_softmax[] = {{"softmax", run_softmax},
                                       {"softmax_gradient", run_softmax},
                                       {"log_softmax", run_log_softmax},
                                       {"log_softmax_gradient", run_log_softmax},
                                       {"cross_entropy", run_cross_entropy},
                                       {"cross_entropy_gradient", run_cross_entropy},
                                       {0}};
