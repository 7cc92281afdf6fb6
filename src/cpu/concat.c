/* Concatenation. Row-major parts are interleaved in one pass, so the result is written in order. */
#include <string.h>

#include "cpu/cpu.h"

typedef struct {
    const um_call *call;
    int64_t rows; /* each part is this many stretches, which take turns in the result */
} concat_job;

static int64_t stretch_bytes(const concat_job *job, const um_tensor *x)
{
    return x->numel / job->rows * um_itemsize(x->dtype);
}

static void interleave(void *context, int64_t begin, int64_t end, int thread)
{
    enum { BLOCK_BYTES = 8 << 10 };
    (void)thread;
    const concat_job *job = context;
    int64_t pitch = stretch_bytes(job, job->call->out[0]), block = um_ceil_div(BLOCK_BYTES, pitch);
    for (int64_t first = begin; first < end; first += block) {
        char *to = um_data(job->call->out[0]);
        for (int i = 0; i < job->call->n_in; i++) {
            int64_t bytes = stretch_bytes(job, job->call->in[i]);
            const char *from = um_data(job->call->in[i]);
            for (int64_t row = first; bytes > 0 && row < um_least(first + block, end); row++)
                memcpy(to + row * pitch, from + row * bytes, (size_t)bytes);
            to += bytes;
        }
    }
}

static bool run_concat(const um_call *call)
{
    um_tensor *out = call->out[0];
    int rank = out->shape.rank, axis = (int)call->attr->integer;
    axis += axis < 0 ? rank : 0;
    bool is_alike = true;
    for (int i = 0; i < call->n_in; i++)
        is_alike &= call->in[i]->dtype == out->dtype && um_is_contiguous(call->in[i]);
    concat_job job = {call, um_span(&out->shape, 0, axis)};
    if (is_alike && job.rows >= um_num_threads()) {
        um_parallel(job.rows, um_grain_for(out->numel / job.rows), interleave, &job);
        return true;
    }
    for (int64_t i = 0, start = 0; i < call->n_in; i++) {
        int64_t stop = start + call->in[i]->shape.dims[axis];
        if (!um_copy_elements(um_slice(out, axis, start, stop, 1), call->in[i]))
            return false;
        start = stop;
    }
    return true;
}

const um_cpu_entry um_cpu_concat[] = {{"concat", run_concat}, {0}};
