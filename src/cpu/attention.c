/* Attention, a block of queries at a time. A block's scores live in scratch space, and the backward
 * pass works them out again. */
#include "cpu/cpu.h"

enum { BLOCK_QUERIES = 96, TASK_WORK = 1 << 18 };
enum { BATCH, TIME, HEADS, WIDTH };

/* A matrix in memory. Its strides count elements. */
typedef struct {
    char *at;
    int64_t rows, columns, row, column;
} matrix;

typedef struct {
    const um_loops *loops;
    um_tensor *q, *k, *v, *added, *out; /* in the backward pass, `out` is its gradient */
    um_tensor *grads[4];                /* of q, k, v and perhaps the scores */
    double scale;
    bool causal;
    um_mask dropout;
    int64_t heads, queries, keys, blocks, size;
    char *scratch;
    int64_t scores_bytes, scratch_size;
} attention_job;

/* Some queries of one head of one sample. */
typedef struct {
    const attention_job *job;
    int64_t head, first, rows; /* heads are numbered through the batch */
    char *scratch;
} block;

static matrix transposed(matrix m)
{
    return (matrix){m.at, m.columns, m.rows, m.column, m.row};
}

static matrix head_of(const block *b, const um_tensor *x, int64_t first, int64_t rows)
{
    const int64_t *strides = x->layout.strides, heads = b->job->heads;
    int64_t offset =
        b->head / heads * strides[BATCH] + b->head % heads * strides[HEADS] + first * strides[TIME];
    return (matrix){(char *)um_data(x) + offset * b->job->size, rows, x->shape.dims[WIDTH],
                    strides[TIME], strides[WIDTH]};
}

static matrix queries_of(const block *b, const um_tensor *x)
{
    return head_of(b, x, b->first, b->rows);
}

static matrix keys_of(const block *b, const um_tensor *x)
{
    return head_of(b, x, 0, b->job->keys);
}

static matrix scratch_scores(const block *b, int which)
{
    char *at = b->scratch + UM_GEMM_SCRATCH + which * b->job->scores_bytes;
    return (matrix){at, b->rows, b->job->keys, b->job->keys, 1};
}

static char *row_of(const block *b, matrix m, int64_t row)
{
    return m.at + row * m.row * b->job->size;
}

static void multiply(const block *b, matrix c, matrix left, matrix right, bool accumulates)
{
    um_gemm product = {c.rows,
                       c.columns,
                       left.columns,
                       left.at,
                       right.at,
                       NULL,
                       c.at,
                       left.row,
                       left.column,
                       right.row,
                       right.column,
                       c.row,
                       .accumulates = accumulates};
    b->job->loops->gemm(&product, b->scratch);
}

/* The index of the block's first score, among all of [batch, heads, queries, keys]. */
static int64_t first_score(const block *b)
{
    return (b->head * b->job->queries + b->first) * b->job->keys;
}

static void weigh(const block *b, matrix weights)
{
    const attention_job *job = b->job;
    multiply(b, weights, queries_of(b, job->q), transposed(keys_of(b, job->k)), false);
    matrix added = job->added ? queries_of(b, job->added) : (matrix){0};
    for (int64_t i = 0; i < b->rows; i++) {
        int64_t visible = job->causal ? um_least(b->first + i + 1, job->keys) : job->keys;
        job->loops->layer.weigh_scores(row_of(b, weights, i), job->keys, visible, job->scale,
                                       added.at ? row_of(b, added, i) : NULL, added.column);
    }
}

static void scale_by_mask(const block *b, matrix out, matrix in, const um_mask *mask)
{
    b->job->loops->layer.scale_by_mask(out.at, in.at, mask, first_score(b), in.rows * in.columns);
}

static block block_at(const attention_job *job, int64_t index, int thread)
{
    int64_t first = index % job->blocks * BLOCK_QUERIES;
    return (block){job, index / job->blocks, first, um_least(BLOCK_QUERIES, job->queries - first),
                   job->scratch + thread * job->scratch_size};
}

static void attend_blocks(void *context, int64_t begin, int64_t end, int thread)
{
    const attention_job *job = context;
    for (int64_t index = begin; index < end; index++) {
        block b = block_at(job, index, thread);
        matrix weights = scratch_scores(&b, 0);
        weigh(&b, weights);
        if (job->dropout.p > 0)
            scale_by_mask(&b, weights, weights, &job->dropout);
        multiply(&b, queries_of(&b, job->out), weights, keys_of(&b, job->v), false);
    }
}

static void pass_block_back(const block *b)
{
    const attention_job *job = b->job;
    const um_loops *loops = job->loops;
    matrix weights = scratch_scores(b, 0), grad = scratch_scores(b, 1), kept = weights;
    matrix out = queries_of(b, job->out);
    int64_t count = b->rows * job->keys;
    weigh(b, weights);
    multiply(b, grad, out, transposed(keys_of(b, job->v)), false);
    if (job->dropout.p > 0) {
        um_map *times = loops->maps[UM_ROW_multiply];
        kept = scratch_scores(b, 2);
        scale_by_mask(b, kept, (matrix){NULL, .rows = count, .columns = 1}, &job->dropout);
        times(grad.at, (const void *[]){grad.at, kept.at}, count);
        times(kept.at, (const void *[]){weights.at, kept.at}, count);
    }
    multiply(b, keys_of(b, job->grads[2]), transposed(kept), out, b->first > 0);
    if (job->grads[3]) {
        matrix of_mask = grad;
        of_mask.at = (char *)um_data(job->grads[3]) + first_score(b) * job->size;
        um_convert(of_mask.at, loops->dtype, grad.at, loops->dtype, count);
        for (int64_t i = 0; i < b->rows; i++)
            loops->layer.softmax_gradient(row_of(b, of_mask, i), row_of(b, weights, i), job->keys,
                                          1);
    }
    for (int64_t i = 0; i < b->rows; i++)
        loops->layer.softmax_gradient(row_of(b, grad, i), row_of(b, weights, i), job->keys,
                                      job->scale);
    multiply(b, queries_of(b, job->grads[0]), grad, keys_of(b, job->k), false);
    multiply(b, keys_of(b, job->grads[1]), transposed(grad), queries_of(b, job->q), b->first > 0);
}

/* A head's blocks all add to its keys' gradients, so one thread takes them in turn. */
static void pass_heads_back(void *context, int64_t begin, int64_t end, int thread)
{
    const attention_job *job = context;
    for (int64_t index = begin * job->blocks; index < end * job->blocks; index++) {
        block b = block_at(job, index, thread);
        pass_block_back(&b);
    }
}

/* A product needs some depth, which one column of zeros gives it. */
static um_tensor *with_some_width(um_tensor *x, um_dtype dtype)
{
    const int64_t *dims = x->shape.dims;
    return dims[WIDTH] > 0 ? um_as(x, dtype)
                           : um_zeros(UM_INTS(dims[BATCH], dims[TIME], dims[HEADS], 1), dtype);
}

static bool start_job(attention_job *job, const um_call *call, int first_input)
{
    um_tensor *const *in = call->in + first_input;
    const um_loops *loops = um_map_loops(call->out[0]->dtype);
    const int64_t *dims = in[0]->shape.dims, keys = in[1]->shape.dims[TIME];
    *job = (attention_job){loops,
                           with_some_width(in[0], loops->dtype),
                           with_some_width(in[1], loops->dtype),
                           um_as(in[2], loops->dtype),
                           .scale = call->attr[0].real,
                           .causal = call->attr[1].integer,
                           .dropout = um_mask_of(call),
                           .heads = dims[HEADS],
                           .queries = dims[TIME],
                           .keys = keys,
                           .blocks = um_ceil_div(dims[TIME], BLOCK_QUERIES),
                           .size = um_itemsize(loops->dtype)};
    job->scores_bytes = um_round_up(um_least(BLOCK_QUERIES, job->queries) * keys * job->size, 64);
    job->scratch_size = UM_GEMM_SCRATCH + (first_input ? 3 : 1) * job->scores_bytes;
    if (call->n_in - first_input > 3) {
        um_ints shape = UM_INTS(dims[BATCH], dims[HEADS], dims[TIME], keys);
        job->added = um_swap_axes(um_expand(um_as(in[3], loops->dtype), shape), TIME, HEADS);
        if (!job->added)
            return false;
    }
    return job->q && job->k && job->v;
}

static bool run_tasks(attention_job *job, int64_t for_each_head, um_task *task)
{
    int64_t count = job->q->shape.dims[BATCH] * job->heads * for_each_head;
    int64_t work = job->queries * job->keys * (2 * job->q->shape.dims[WIDTH] + 32) / for_each_head;
    int64_t grain = um_ceil_div(TASK_WORK, work);
    return um_parallel_with_scratch(count, grain, task, job, &job->scratch, job->scratch_size);
}

static bool run_attend(const um_call *call)
{
    if (call->in[1]->shape.dims[TIME] == 0)
        return um_copy_elements(call->out[0], um_integer(0));
    attention_job job;
    return start_job(&job, call, 0) &&
           (job.out = um_working_output(call->out[0], job.loops->dtype)) &&
           run_tasks(&job, job.blocks, attend_blocks) && um_finish_output(call->out[0], job.out);
}

static bool run_gradients(const um_call *call)
{
    bool ok = true;
    if (call->in[0]->numel == 0 || call->in[3]->numel == 0) {
        for (int i = 0; i < call->n_out; i++)
            ok = ok && um_copy_elements(call->out[i], um_integer(0));
        return ok;
    }
    attention_job job;
    ok = start_job(&job, call, 1) && (job.out = um_as(call->in[0], job.loops->dtype));
    int count = call->attr[2].integer ? 4 : 3;
    for (int i = 0; ok && i < count; i++)
        ok = (job.grads[i] = call->out[i]->numel > 0
                                 ? um_working_output(call->out[i], job.loops->dtype)
                                 : with_some_width(call->out[i], job.loops->dtype));
    ok = ok && run_tasks(&job, 1, pass_heads_back);
    for (int i = 0; ok && i < count; i++)
        ok = um_finish_output(call->out[i], job.grads[i]);
    return ok;
}

const um_cpu_entry um_cpu_attention[] = {
    {"attend", run_attend}, {"attend_gradients", run_gradients}, {0}};
