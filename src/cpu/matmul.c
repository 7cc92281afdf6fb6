/* Cuts matrix products into parts for the threads. Each part packs for itself, so none waits. */
#include "cpu/cpu.h"

enum { LEAST_SHARED_WORK = 1 << 18 }; /* multiply-adds */

typedef struct {
    const um_loops *loops;
    um_gemm product;
    um_shape batch;
    int64_t a_batch[UM_MAX_RANK], b_batch[UM_MAX_RANK];
    bool cuts_rows;
    int64_t parts, part_size; /* of each product in the batch */
    char *scratch;
} matmul_job;

static void multiply_parts(void *context, int64_t begin, int64_t end, int thread)
{
    const matmul_job *job = context;
    int64_t size = um_itemsize(job->loops->dtype);
    for (int64_t task = begin; task < end; task++) {
        um_gemm p = job->product;
        int64_t item = task / job->parts, start = task % job->parts * job->part_size;
        p.c += item * p.rows * p.c_row * size;
        for (int axis = job->batch.rank - 1; axis >= 0; item /= job->batch.dims[axis--]) {
            p.a += item % job->batch.dims[axis] * job->a_batch[axis] * size;
            p.b += item % job->batch.dims[axis] * job->b_batch[axis] * size;
        }
        if (job->cuts_rows) {
            p.rows = um_least(job->part_size, p.rows - start);
            p.a += start * p.a_row * size;
            p.c += start * p.c_row * size;
        } else {
            p.columns = um_least(job->part_size, p.columns - start);
            p.b += start * p.b_column * size;
            p.c += start * size;
            p.bias = p.bias ? p.bias + start * size : NULL;
        }
        job->loops->gemm(&p, job->scratch + (ptrdiff_t)thread * UM_GEMM_SCRATCH);
    }
}

static void read_strides(const um_tensor *x, bool sums_last, const um_shape *batch, int64_t *outer,
                         int64_t *depth, int64_t *batch_strides)
{
    int rank = x->shape.rank;
    const int64_t *strides = x->layout.strides;
    *depth = strides[sums_last || rank == 1 ? rank - 1 : rank - 2];
    *outer = rank == 1 ? 0 : strides[sums_last ? rank - 2 : rank - 1];
    for (int axis = 0; axis < batch->rank; axis++) {
        int own = axis - (batch->rank - (rank - 2));
        batch_strides[axis] = own >= 0 && x->shape.dims[own] > 1 ? strides[own] : 0;
    }
}

/* Batch axes that share b, and along which a's rows go on evenly, are just more rows. */
static void fold_batch_into_rows(matmul_job *job)
{
    um_gemm *p = &job->product;
    for (int axis = job->batch.rank - 1; axis >= 0 && job->b_batch[axis] == 0; axis--) {
        if (p->rows == 1)
            p->a_row = job->a_batch[axis];
        if (job->batch.dims[axis] > 1 && job->a_batch[axis] != p->rows * p->a_row)
            return;
        p->rows *= job->batch.dims[axis];
        job->batch.rank--;
    }
}

static bool multiply(matmul_job *job)
{
    um_gemm *p = &job->product;
    int64_t items = um_span(&job->batch, 0, job->batch.rank);
    double work = (double)p->rows * (double)p->columns * (double)p->depth;
    int threads =
        (int)um_least(um_num_threads(),
                      (int64_t)__builtin_fmin(work * (double)items / LEAST_SHARED_WORK, 1e6) + 1);
    p->few_rows = p->rows <= UM_GEMM_FEW_ROWS;
    job->cuts_rows = p->rows > p->columns;
    int64_t side = job->cuts_rows ? p->rows : p->columns;
    job->part_size = um_round_up(um_ceil_div(side, um_ceil_div(threads, items)),
                                 job->cuts_rows ? UM_GEMM_TILE_ROWS
                                                : UM_GEMM_PANEL / um_itemsize(job->loops->dtype));
    job->parts = um_ceil_div(side, job->part_size);
    if (!(job->scratch = um_block_alloc((size_t)threads * UM_GEMM_SCRATCH)))
        return false;
    if (work * (double)items < LEAST_SHARED_WORK)
        multiply_parts(job, 0, items * job->parts, 0);
    else
        um_parallel_on(threads, items * job->parts,
                       job->parts > 1 ? 1 : (int64_t)(LEAST_SHARED_WORK / work) + 1, multiply_parts,
                       job);
    um_block_free(job->scratch);
    return true;
}

static bool run_product(const um_call *call, bool transpose_x, bool transpose_y, um_tensor *bias)
{
    matmul_job job = {.loops = um_wide_loops(call->out[0]->dtype)};
    um_dtype dtype = job.loops->dtype;
    um_tensor *x = um_as(call->in[0], dtype), *y = um_as(call->in[1], dtype);
    um_tensor *out = um_working_output(call->out[0], dtype);
    if (!x || !y || !out || (bias && !(bias = um_working_input(bias, dtype))))
        return false;
    um_product shape;
    um_product_of(x, y, transpose_x, transpose_y, &shape);
    if (shape.depth == 0)
        return um_copy_elements(call->out[0], bias ? bias : um_integer(0));
    job.batch = shape.batch;
    um_gemm *p = &job.product;
    *p = (um_gemm){shape.rows,   shape.columns,
                   shape.depth,  um_data(x),
                   um_data(y),   bias ? um_data(bias) : NULL,
                   um_data(out), .c_row = shape.columns};
    read_strides(x, !transpose_x, &job.batch, &p->a_row, &p->a_depth, job.a_batch);
    read_strides(y, transpose_y, &job.batch, &p->b_column, &p->b_depth, job.b_batch);
    fold_batch_into_rows(&job);
    return multiply(&job) && um_finish_output(call->out[0], out);
}

static bool run_matmul(const um_call *call)
{
    return run_product(call, call->attr[0].integer, call->attr[1].integer, NULL);
}

static bool run_linear(const um_call *call)
{
    return run_product(call, false, false, call->in[2]);
}

const um_cpu_entry um_cpu_matmul[] = {{"matmul", run_matmul}, {"linear", run_linear}, {0}};
