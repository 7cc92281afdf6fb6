/* Layer norm, a row at a time while the row is in cache. */
#include <string.h>

#include "cpu/cpu.h"

enum { ROW_OVERHEAD = 64, MOST_SUMS = 64 };

typedef struct {
    const um_layer_loops *loops;
    um_norm_row first;
    int64_t bytes, rows, grain;
} rows_job;

static void norm_rows(void *context, int64_t begin, int64_t end, int thread)
{
    (void)thread;
    const rows_job *job = context;
    um_norm_row row = job->first;
    if (row.sums) {
        row.sums += begin / job->grain * 2 * job->bytes;
        memset(row.sums, 0, (size_t)(2 * job->bytes));
    }
    for (int64_t offset = begin * job->bytes; offset < end * job->bytes; offset += job->bytes) {
        row.x = job->first.x + offset;
        row.out = job->first.out + offset;
        row.grad = row.sums ? job->first.grad + offset : NULL;
        (row.sums ? job->loops->layer_norm_gradients : job->loops->layer_norm)(&row);
    }
}

/* The third input is the bias, or the gradient. Returns the working output. */
static um_tensor *start_job(rows_job *job, const um_call *call)
{
    const um_loops *loops = um_map_loops(call->in[0]->dtype);
    um_tensor *in[3], *out = um_working_output(call->out[0], loops->dtype);
    for (int i = 0; i < 3; i++)
        if (!(in[i] = um_working_input(call->in[i], loops->dtype)) || !out)
            return NULL;
    int64_t width = in[1]->numel;
    *job = (rows_job){&loops->layer,
                      {um_data(in[0]), um_data(in[2]), um_data(in[1]), um_data(in[2]), um_data(out),
                       .width = width, .epsilon = call->attr[1].real},
                      width * um_itemsize(loops->dtype),
                      out->numel / width,
                      um_grain_for(2 * width + ROW_OVERHEAD)};
    return out;
}

static bool run_layer_norm(const um_call *call)
{
    rows_job job;
    um_tensor *out = start_job(&job, call);
    if (!out)
        return false;
    um_parallel(job.rows, job.grain, norm_rows, &job);
    return um_finish_output(call->out[0], out);
}

static bool run_gradients(const um_call *call)
{
    rows_job job;
    um_tensor *out = start_job(&job, call);
    if (!out)
        return false;
    job.grain = um_most(job.grain, um_ceil_div(job.rows, MOST_SUMS));
    um_tensor *sums =
        um_empty(UM_INTS(um_ceil_div(job.rows, job.grain), 2, job.first.width), out->dtype);
    if (!sums)
        return false;
    job.first.sums = um_data(sums);
    um_parallel(job.rows, job.grain, norm_rows, &job);
    sums = um_sum(sums, UM_INTS(0), false);
    return um_copy_elements(call->out[1], um_select(sums, 0, 0)) &&
           um_copy_elements(call->out[2], um_select(sums, 0, 1)) &&
           um_finish_output(call->out[0], out);
}

const um_cpu_entry um_cpu_layer_norm[] = {
    {"layer_norm", run_layer_norm}, {"layer_norm_gradients", run_gradients}, {0}};
