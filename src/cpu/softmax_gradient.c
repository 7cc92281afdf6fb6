/* The gradients of softmax and cross entropy over the last axis. A row stays in cache between its
 * passes. */
#include <string.h>

#include "cpu/cpu.h"

typedef struct gradient_job {
    void (*row)(const struct gradient_job *job, void *out, const void *in, int64_t index);
    const um_loops *loops;
    const char *in, *grads;
    char *out;
    int64_t width, bytes, ignored;
    const int64_t *labels;
} gradient_job;

#define SUBTRACT_SCALED(T) \
    do { \
        const T factor = *(const T *)total; \
        UM_NO_OVERLAP \
        for (int64_t i = 0; i < job->width; i++) \
            ((T *)out)[i] = ((const T *)a)[i] - ((const T *)b)[i] * factor; \
    } while (0)

/* out = a - b * sum(a). */
static void subtract_share(const gradient_job *job, void *out, const void *a, const void *b)
{
    _Alignas(double) char total[sizeof(double)];
    job->loops->fold(UM_FOLD_SUM, total, a, job->width);
    if (job->loops->dtype == UM_FLOAT64)
        SUBTRACT_SCALED(double);
    else
        SUBTRACT_SCALED(float);
}

static void softmax_row(const gradient_job *job, void *out, const void *in, int64_t index)
{
    const void *factors[] = {in, job->grads + index * job->bytes};
    job->loops->maps[UM_ROW_multiply](out, factors, job->width);
    subtract_share(job, out, out, in);
}

static void log_softmax_row(const gradient_job *job, void *out, const void *in, int64_t index)
{
    um_map *fast = job->loops->vector_maps[UM_ROW_exp];
    (fast ? fast : job->loops->maps[UM_ROW_exp])(out, &in, job->width);
    subtract_share(job, out, job->grads + index * job->bytes, out);
}

#define SCALE_ERRORS(T) \
    do { \
        const T grad = ((const T *)job->grads)[index]; \
        ((T *)out)[label] -= 1; \
        for (int64_t i = 0; i < job->width; i++) \
            ((T *)out)[i] *= grad; \
    } while (0)

/* The forward kernel checked the labels, but memory shared with NumPy can have changed since. */
static void cross_entropy_row(const gradient_job *job, void *out, const void *in, int64_t index)
{
    int64_t label = job->labels[index];
    if (label == job->ignored || label < 0 || label >= job->width) {
        memset(out, 0, (size_t)job->bytes);
        return;
    }
    job->loops->softmax(out, in, 1, job->width);
    if (job->loops->dtype == UM_FLOAT64)
        SCALE_ERRORS(double);
    else
        SCALE_ERRORS(float);
}

static void do_rows(void *context, int64_t begin, int64_t end, int thread)
{
    (void)thread;
    const gradient_job *job = context;
    for (int64_t row = begin; row < end; row++)
        job->row(job, job->out + row * job->bytes, job->in + row * job->bytes, row);
}

/* The rows are those of the first input, and the last is the gradient that arrives. */
static bool run_rows(const um_call *call, gradient_job job)
{
    job.loops = um_map_loops(call->in[0]->dtype);
    um_tensor *in = um_working_input(call->in[0], job.loops->dtype);
    um_tensor *grads = um_working_input(call->in[call->n_in - 1], job.loops->dtype);
    um_tensor *out = um_working_output(call->out[0], job.loops->dtype);
    if (!in || !grads || !out)
        return false;
    job.in = um_data(in);
    job.grads = um_data(grads);
    job.out = um_data(out);
    job.width = in->shape.rank ? in->shape.dims[in->shape.rank - 1] : 1;
    job.bytes = job.width * um_itemsize(in->dtype);
    um_parallel(in->numel / job.width, um_grain_for(2 * job.width + 64), do_rows, &job);
    return um_finish_output(call->out[0], out);
}

static bool run_softmax_gradient(const um_call *call)
{
    return run_rows(call, (gradient_job){.row = softmax_row});
}

static bool run_log_softmax_gradient(const um_call *call)
{
    return run_rows(call, (gradient_job){.row = log_softmax_row});
}

static bool run_cross_entropy_gradient(const um_call *call)
{
    um_tensor *labels = um_working_input(call->in[1], UM_INT64);
    return labels && run_rows(call, (gradient_job){.row = cross_entropy_row,
                                                   .ignored = call->attr->integer,
                                                   .labels = um_data(labels)});
}

const um_cpu_entry um_cpu_softmax_gradient[] = {
    {"softmax_gradient", run_softmax_gradient},
    {"log_softmax_gradient", run_log_softmax_gradient},
    {"cross_entropy_gradient", run_cross_entropy_gradient},
    {0}};
