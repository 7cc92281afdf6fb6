/* Softmax and cross entropy, a row at a time. */
#include "cpu/cpu.h"

typedef struct {
    const um_loops *loops;
    void (*loop)(void *out, const void *in, int64_t rows, int64_t count);
    const char *in;
    char *out;
    int64_t width, ignored;
    const int64_t *labels;
} rows_job;

enum { ROW_OVERHEAD = 64 }; /* in elements of light work, of which an exp costs about two */

static void normalise_rows(void *context, int64_t begin, int64_t end, int thread)
{
    (void)thread;
    const rows_job *job = context;
    int64_t bytes = job->width * um_itemsize(job->loops->dtype);
    job->loop(job->out + begin * bytes, job->in + begin * bytes, end - begin, job->width);
}

/* Any axis but the last is swapped with it, and back. */
static bool normalise(const um_call *call, bool takes_log)
{
    const um_loops *loops = um_map_loops(call->in[0]->dtype);
    um_tensor *x = call->in[0], *out = call->out[0];
    int axis, rank = x->shape.rank;
    um_axis(call->attr->integer, rank, &axis);
    if (axis < rank - 1) {
        x = um_swap_axes(x, axis, -1);
        out = um_swap_axes(out, axis, -1);
    }
    if (!out || !(x = um_working_input(x, loops->dtype)))
        return false;
    um_tensor *result = um_is_contiguous(out) ? um_working_output(out, loops->dtype)
                                              : um_empty(um_dims(&x->shape), loops->dtype);
    if (!result)
        return false;
    rows_job job = {loops, takes_log ? loops->log_softmax : loops->softmax, um_data(x),
                    um_data(result), .width = rank ? x->shape.dims[rank - 1] : 1};
    um_parallel(x->numel / job.width, um_grain_for(2 * job.width + ROW_OVERHEAD), normalise_rows,
                &job);
    return um_finish_output(out, result);
}

static bool run_softmax(const um_call *call)
{
    return normalise(call, false);
}

static bool run_log_softmax(const um_call *call)
{
    return normalise(call, true);
}

static void score_rows(void *context, int64_t begin, int64_t end, int thread)
{
    (void)thread;
    const rows_job *job = context;
    int64_t bytes = job->width * um_itemsize(job->loops->dtype);
    for (int64_t row = begin; row < end; row++)
        ((double *)job->out)[row] =
            job->labels[row] == job->ignored
                ? 0
                : job->loops->cross_entropy(job->in + row * bytes, job->width, job->labels[row]);
}

static bool run_cross_entropy(const um_call *call)
{
    const um_loops *loops = um_map_loops(call->in[0]->dtype);
    um_tensor *logits = um_working_input(call->in[0], loops->dtype);
    um_tensor *labels = um_cast(call->in[1], UM_INT64);
    um_tensor *losses = um_working_output(call->out[0], UM_FLOAT64);
    if (!logits || !labels || !losses)
        return false;
    rows_job job = {loops,
                    .in = um_data(logits),
                    .out = um_data(losses),
                    .width = logits->shape.dims[logits->shape.rank - 1],
                    .ignored = call->attr->integer,
                    .labels = um_data(labels)};
    for (const int64_t *label = job.labels; label < job.labels + labels->numel; label++)
        if ((*label < 0 || *label >= job.width) && *label != job.ignored)
            return um_fail(UM_OUT_OF_RANGE,
                           "the label %" PRId64 " is not one of %" PRId64 " classes", *label,
                           job.width);
    um_parallel(labels->numel, um_grain_for(2 * job.width + ROW_OVERHEAD), score_rows, &job);
    return um_finish_output(call->out[0], losses);
}

const um_cpu_entry um_cpu_softmax[] = {{"softmax", run_softmax},
                                       {"log_softmax", run_log_softmax},
                                       {"cross_entropy", run_cross_entropy},
                                       {0}};
