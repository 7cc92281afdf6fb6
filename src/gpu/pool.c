/* Pooling and its gradients. A row-major image is pooled as it lies, as samples of one channel. */
#include "gpu/images.h"

enum { LARGE_WINDOW = 64 }; /* in pixels, over which a whole image is best left to a reduction */

typedef struct {
    um_pooling pooling;
    um_tensor *out, *where, *in;
    um_pool_shape shape;
    int64_t count; /* of threads */
    char defines[UM_LONGEST_DEFINES];
} pool_job;

static bool is_row_major(const um_tensor *x)
{
    return um_is_contiguous(x) && !um_is_channels_last(x);
}

/* The places that a gradient is given decide the order, and otherwise the input does. */
static bool take_operands(pool_job *job, const um_call *call, bool *is_planar)
{
    um_tensor *given = call->n_in > 1 ? call->in[1] : NULL;
    *is_planar = is_row_major(given ? given : call->in[0]);
    um_tensor *(*input)(um_tensor *, um_dtype) = *is_planar ? um_gpu_input : um_gpu_channels_last;
    for (int i = 0; !*is_planar && i < call->n_out; i++)
        um_lay_channels_last(call->out[i]);
    job->out = call->out[0];
    job->where = call->n_out > 1 ? call->out[1] : input(given, UM_INT32);
    job->in = input(call->in[0], job->out->dtype);
    return job->in && (job->where || !given);
}

/* `image` is the one that the windows slide over, and `pooled` the other. */
static bool start_job(pool_job *job, const um_call *call, const um_tensor *image,
                      const um_tensor *pooled, bool averages)
{
    bool is_planar;
    if (um_span(&pooled->shape, 2, pooled->shape.rank) > INT32_MAX)
        return um_fail(UM_UNIMPLEMENTED, "a result of shape %s has too many pixels for a GPU",
                       UM_SHAPE_TEXT(pooled->shape));
    if (!um_pooling_of(call->attr, &image->shape, &job->pooling) ||
        !take_operands(job, call, &is_planar))
        return false;
    int64_t channels = is_planar ? 1 : image->shape.dims[1];
    int pack = um_channel_pack(channels, UM_TENSORS(job->in, job->where));
    job->shape = (um_pool_shape){.vectors = um_radix_of(channels / pack),
                                 .adaptive = job->pooling.adaptive,
                                 .exclusive = averages && call->attr[UM_POOL_EXCLUSIVE].integer};
    for (int axis = 0; axis < UM_AXES; axis++) {
        const um_slide *s = &job->pooling.windows.slides[UM_AXES - 1 - axis];
        job->shape.axes[axis] = (um_pool_axis){um_radix_of(s->size), um_radix_of(s->windows),
                                               um_radix_of(s->stride), s->kernel, s->before};
    }
    job->count = job->out->numel / pack;
    um_format_defines(job->defines, "DTYPE=%s;PACK=%d", um_dtype_name(job->out->dtype), pack);
    return true;
}

static bool launch(const char *function, const pool_job *job)
{
    return UM_LAUNCH(function, job->defines, um_thread_each(job->count), UM_POINTER(job->out),
                     UM_POINTER(job->where), UM_POINTER(job->in),
                     UM_STRUCT(um_pool_shape, job->shape), UM_INT(job->count));
}

static bool run_max_pool(const um_call *call)
{
    pool_job job;
    return start_job(&job, call, call->in[0], call->out[0], false) && launch("pool.maximum", &job);
}

static bool run_avg_pool(const um_call *call)
{
    pool_job job;
    if (!start_job(&job, call, call->in[0], call->out[0], true))
        return false;
    int rank = job.in->shape.rank;
    job.pooling.exclusive = job.shape.exclusive;
    if (um_span(&job.in->shape, 2, rank) > LARGE_WINDOW && um_is_one_window(&job.pooling))
        return um_gpu_assign(job.out,
                             um_mean(job.in, (um_ints){(int64_t[]){2, 3, 4}, rank - 2}, true));
    return launch("pool.average", &job);
}

static bool run_avg_unpool(const um_call *call)
{
    pool_job job;
    return start_job(&job, call, call->out[0], call->in[0], true) && launch("pool.spread", &job);
}

static bool run_max_unpool(const um_call *call)
{
    pool_job job;
    return start_job(&job, call, call->out[0], call->in[0], false) && launch("pool.route", &job);
}

static bool run_max_repool(const um_call *call)
{
    pool_job job;
    return start_job(&job, call, call->in[0], call->out[0], false) && launch("pool.pick", &job);
}

const um_gpu_entry um_gpu_pool[] = {{"max_pool", run_max_pool},     {"avg_pool", run_avg_pool},
                                    {"avg_unpool", run_avg_unpool}, {"max_unpool", run_max_unpool},
                                    {"max_repool", run_max_repool}, {0}};
