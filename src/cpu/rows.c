/* Taking and adding whole rows. ops/sequence.h has the formulas. */
#include <string.h>

#include "cpu/cpu.h"

typedef struct {
    const char *x, *blank;
    const int64_t *places;
    char *out;
    int64_t row_bytes;
} take_job;

/* Rows that follow each other go in one copy. */
static void take_rows(void *context, int64_t begin, int64_t end, int thread)
{
    (void)thread;
    const take_job job = *(const take_job *)context;
    for (int64_t row = begin, count; row < end; row += count) {
        int64_t first = job.places[row];
        count = 1;
        while (first != UM_NO_ROW && row + count < end && job.places[row + count] == first + count)
            count++;
        memcpy(job.out + row * job.row_bytes,
               first == UM_NO_ROW ? job.blank : job.x + first * job.row_bytes,
               (size_t)(count * job.row_bytes));
    }
}

static bool run_take(const um_call *call)
{
    um_tensor *out = call->out[0];
    um_shape row = call->in[0]->shape;
    um_shape_remove(&row, 0);
    um_tensor *x = um_contiguous(call->in[0]), *places = um_contiguous(call->in[1]);
    um_tensor *value = call->n_in > 2 ? call->in[2] : um_integer(0);
    um_tensor *blank = um_empty(um_dims(&row), out->dtype);
    if (!x || !places || !value || !blank)
        return false;
    um_cpu_assign(blank, value);
    take_job job = {um_data(x), um_data(blank), um_data(places), um_data(out),
                    blank->numel * um_itemsize(out->dtype)};
    um_parallel(places->numel, um_grain_for(blank->numel + 4), take_rows, &job);
    return true;
}

typedef struct {
    const um_loops *loops;
    um_dtype dtype; /* of x, which may be narrower than that of the loops */
    const char *x;
    const int64_t *from, *to;
    char *out, *scratch;
    int64_t count, width;
} add_job;

enum { AHEAD = 8 }; /* rows of a large table miss the cache, so they are asked for this early */

/* A task owns a band of the result's rows and takes their terms in order, so nothing races and no
 * sum depends on the threads. */
static void add_into_band(void *context, int64_t begin, int64_t end, int thread)
{
    const add_job job = *(const add_job *)context;
    const um_dtype wide = job.loops->dtype;
    const int64_t bytes = job.width * um_itemsize(wide),
                  stride = job.width * um_itemsize(job.dtype);
    um_map *add = job.loops->maps[UM_ROW_add];
    memset(job.out + begin * bytes, 0, (size_t)((end - begin) * bytes));
    for (int64_t i = 0; i < job.count; i++) {
        if (job.to[i] < begin || job.to[i] >= end || job.from[i] == UM_NO_ROW)
            continue;
        if (i + AHEAD < job.count)
            __builtin_prefetch(job.x + um_most(job.from[i + AHEAD], 0) * stride);
        const char *term = job.x + job.from[i] * stride;
        char *sum = job.out + job.to[i] * bytes, *widened = job.scratch + thread * bytes;
        if (job.dtype != wide) {
            um_convert(widened, wide, term, job.dtype, job.width);
            term = widened;
        }
        add(sum, (const void *[]){sum, term}, job.width);
    }
}

static bool run_add(const um_call *call)
{
    const um_loops *loops = um_wide_loops(call->in[0]->dtype);
    um_tensor *x = um_contiguous(call->in[0]), *out = um_working_output(call->out[0], loops->dtype);
    um_tensor *from = um_contiguous(call->in[1]), *to = um_contiguous(call->in[2]);
    if (!x || !out || !from || !to)
        return false;
    int64_t height = out->shape.dims[0];
    add_job job = {loops,       x->dtype,     um_data(x),         um_data(from),
                   um_data(to), um_data(out), .count = to->numel, .width = out->numel / height};
    bool is_worth_bands = job.width >= 16 && (job.count + height) * job.width > 2L * UM_GRAIN;
    int64_t band = um_ceil_div(height, is_worth_bands ? um_num_threads() : 1);
    return um_parallel_with_scratch(height, band, add_into_band, &job, &job.scratch,
                                    job.width * um_itemsize(loops->dtype)) &&
           um_finish_output(call->out[0], out);
}

const um_cpu_entry um_cpu_rows[] = {{"take_rows", run_take}, {"add_rows", run_add}, {0}};
