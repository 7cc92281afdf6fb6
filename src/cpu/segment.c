/* Segments of rows. Threads take whole segments. */
#include <math.h>
#include <string.h>

#include "cpu/cpu.h"

typedef struct segment_job {
    void (*each)(const struct segment_job *job, int64_t segment, int64_t first, int64_t length);
    const um_call *call;
    const um_loops *loops;
    const int64_t *offsets;
    int64_t width, row_bytes;
    const char *in[3];
    char *out;
} segment_job;

static void visit_segments(void *context, int64_t begin, int64_t end, int thread)
{
    (void)thread;
    const segment_job *job = context;
    for (int64_t i = begin; i < end; i++)
        job->each(job, i, job->offsets[i], job->offsets[i + 1] - job->offsets[i]);
}

/* `long_side` is the tensor whose rows the offsets cut. */
static bool run_segments(const um_call *call, segment_job job, const um_tensor *long_side,
                         um_dtype dtype)
{
    um_tensor *offsets = um_cast(call->in[call->n_in - 1], UM_INT64);
    um_tensor *out = um_working_output(call->out[0], dtype);
    if (!offsets || !out)
        return false;
    job.offsets = um_data(offsets);
    if (!um_check_offsets((um_ints){job.offsets, offsets->numel}, long_side->shape.dims[0]))
        return false;
    for (int i = 0; i < call->n_in - 1; i++) {
        um_tensor *input = um_working_input(call->in[i], dtype);
        if (!input)
            return false;
        job.in[i] = um_data(input);
    }
    int64_t segments = offsets->numel - 1;
    job.call = call;
    job.out = um_data(out);
    job.width = um_span(&out->shape, 1, out->shape.rank);
    job.row_bytes = job.width * um_itemsize(dtype);
    um_parallel(segments, um_grain_for(long_side->numel / segments + 16), visit_segments, &job);
    return um_finish_output(call->out[0], out);
}

static void weigh(const segment_job *job, char *out, const char *in, int64_t length)
{
    int64_t pool = job->call->attr->integer;
    if (pool == UM_POOL_AVERAGE || pool == UM_POOL_SQRT)
        job->loops->divide(out, in, pool == UM_POOL_SQRT ? sqrt((double)length) : (double)length,
                           job->width);
    else if (out != in)
        memcpy(out, in, (size_t)job->row_bytes);
}

static void pool_segment(const segment_job *job, int64_t segment, int64_t first, int64_t length)
{
    int64_t pool = job->call->attr->integer;
    char *out = job->out + segment * job->row_bytes;
    const char *rows = job->in[0] + first * job->row_bytes;
    if (length == 0) {
        um_move(um_dense_run(out, job->loops->dtype),
                (um_run_of){(char *)&job->call->attr[1].real, 0, UM_FLOAT64}, job->width);
    } else if (pool == UM_POOL_FIRST || pool == UM_POOL_LAST) {
        weigh(job, out, rows + (pool == UM_POOL_LAST ? length - 1 : 0) * job->row_bytes, length);
    } else {
        um_fold fold = pool == UM_POOL_MAX   ? UM_FOLD_MAX
                       : pool == UM_POOL_MIN ? UM_FOLD_MIN
                                             : UM_FOLD_SUM;
        if (job->width == 1)
            job->loops->fold(fold, out, rows, length);
        else
            job->loops->fold_rows(fold, out, rows, length, job->width, job->width);
        weigh(job, out, out, length);
    }
}

static bool run_reduce(const um_call *call)
{
    const um_loops *loops = um_wide_loops(call->in[0]->dtype);
    return run_segments(call, (segment_job){pool_segment, .loops = loops}, call->in[0],
                        loops->dtype);
}

static void spread_segment(const segment_job *job, int64_t segment, int64_t first, int64_t length)
{
    if (length == 0)
        return;
    int64_t pool = job->call->attr->integer, bytes = job->row_bytes;
    char *rows = job->out + first * bytes;
    const char *pooled = job->in[0] + segment * bytes;
    if (pool == UM_POOL_FIRST || pool == UM_POOL_LAST) {
        memset(rows, 0, (size_t)(length * bytes));
        weigh(job, rows + (pool == UM_POOL_LAST ? length - 1 : 0) * bytes, pooled, length);
        return;
    }
    weigh(job, rows, pooled, length);
    int64_t most =
        um_most(1, 1024 / bytes); /* rows in one copy: narrow ones go several at a time */
    for (int64_t done = 1, count; done < length; done += count) {
        count = um_least(um_least(done, most), length - done);
        memcpy(rows + done * bytes, rows, (size_t)(count * bytes));
    }
}

static bool run_broadcast(const um_call *call)
{
    const um_loops *loops = um_wide_loops(call->in[0]->dtype);
    return run_segments(call, (segment_job){spread_segment, .loops = loops}, call->out[0],
                        loops->dtype);
}

/* The pooled element is a copy of one in x, so comparing bits finds it, even if it is a NaN. */
UM_INLINE void route_as(size_t size, const segment_job *job, int64_t segment, int64_t first,
                        int64_t length)
{
    UM_ASSUME(job->in[0] && job->in[1] && job->in[2]);
    int64_t bytes = job->row_bytes;
    const char *values = job->in[0] + segment * bytes, *x = job->in[1] + first * bytes;
    const char *pooled = job->in[2] + segment * bytes;
    char *out = memset(job->out + first * bytes, 0, (size_t)(length * bytes));
    for (int64_t column = 0; column < bytes; column += (int64_t)size) {
        for (int64_t at = column; at < length * bytes; at += bytes) {
            if (memcmp(x + at, pooled + column, size) != 0)
                continue;
            memcpy(out + at, values + column, size);
            if (job->call->attr->integer)
                break;
        }
    }
}

static void route_segment(const segment_job *job, int64_t segment, int64_t first, int64_t length)
{
    size_t size = (size_t)um_itemsize(job->call->out[0]->dtype);
    if (size == 4)
        route_as(4, job, segment, first, length);
    else
        route_as(size, job, segment, first, length);
}

static bool run_route(const um_call *call)
{
    return run_segments(call, (segment_job){.each = route_segment}, call->out[0],
                        call->out[0]->dtype);
}

static bool run_offsets(const um_call *call)
{
    um_tensor *sorted = um_working_input(call->in[0], UM_INT64);
    if (!sorted)
        return false;
    const int64_t *ids = um_data(sorted), count = sorted->numel;
    for (int64_t i = 0; i < count; i++)
        if (ids[i] < (i ? ids[i - 1] : 0))
            return um_invalid("the segment ids must be sorted and not negative, but id %" PRId64
                              " is %" PRId64,
                              i, ids[i]);
    int64_t segments = count ? um_least(ids[count - 1], INT64_MAX - 2) + 1 : 0;
    if (!um_allocate_output(call, 0, 0, segments + 1))
        return false;
    int64_t *offsets = um_data(call->out[0]);
    for (int64_t segment = 0, row = 0; segment <= segments; segment++) {
        while (row < count && ids[row] < segment)
            row++;
        offsets[segment] = row;
    }
    return true;
}

const um_cpu_entry um_cpu_segment[] = {
    {"segment_reduce", run_reduce},       {"segment_extreme", run_reduce},
    {"segment_broadcast", run_broadcast}, {"segment_route", run_route},
    {"segment_offsets", run_offsets},     {0},
};
