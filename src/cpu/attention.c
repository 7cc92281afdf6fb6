/* Attention, a block of queries at a time. A block's scores live in scratch space, and the backward
 * pass works them out again. */
#include "ops/attention.h"

#include <string.h>

#include "cpu/cpu.h"

enum { BLOCK_QUERIES = 128, LEAST_IN_LANES = 8, TASK_WORK = 1 << 18 };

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
    int64_t batch, heads, size;
    int64_t queries, keys, blocks; /* of the longest sequences */
    char *scratch;
    int64_t scores_bytes, scratch_size;
} attention_job;

/* Some queries of one head of one sequence. */
typedef struct {
    const attention_job *job;
    int64_t sequence, head, first, rows; /* `first` counts from the start of the sequence */
    um_steps queries, keys;
    char *scratch;
} block;

static matrix transposed(matrix m)
{
    return (matrix){m.at, m.columns, m.rows, m.column, m.row};
}

static matrix head_of(const block *b, const um_tensor *x, int64_t first, int64_t rows)
{
    const int64_t *end = x->layout.strides + x->shape.rank;
    int64_t offset = b->head * end[-UM_HEADS] + first * end[-UM_TIME] +
                     (um_is_padded(x) ? b->sequence * x->layout.strides[0] : 0);
    return (matrix){(char *)um_data(x) + offset * b->job->size, rows, um_dim_back(x, UM_WIDTH),
                    end[-UM_TIME], end[-UM_WIDTH]};
}

static matrix queries_of(const block *b, const um_tensor *x)
{
    return head_of(b, x, b->queries.first + b->first, b->rows);
}

static matrix keys_of(const block *b, const um_tensor *x)
{
    return head_of(b, x, b->keys.first, b->keys.count);
}

/* x is [batch, queries, heads, keys]. */
static matrix scores_of(const block *b, const um_tensor *x)
{
    return head_of(b, x, b->first, b->rows);
}

static matrix scratch_scores(const block *b, int which)
{
    char *at = b->scratch + UM_GEMM_SCRATCH + which * b->job->scores_bytes;
    return (matrix){at, b->rows, b->keys.count, b->keys.count, 1};
}

static char *row_of(const block *b, matrix m, int64_t row)
{
    return m.at + row * m.row * b->job->size;
}

static void multiply(const block *b, matrix c, matrix left, matrix right, bool accumulates)
{
    if (c.rows == 0 || c.columns == 0)
        return;
    if (left.columns == 0) { /* gemm needs some depth */
        for (int64_t i = 0; !accumulates && i < c.rows; i++)
            memset(row_of(b, c, i), 0, (size_t)(c.columns * b->job->size));
        return;
    }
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

/* The number of the block's first draw of dropout. */
static int64_t first_draw(const block *b)
{
    const attention_job *job = b->job;
    return (b->sequence * job->heads + b->head) * job->queries * job->keys +
           b->first * b->keys.count;
}

static void weigh(const block *b, matrix weights)
{
    const attention_job *job = b->job;
    int64_t keys = b->keys.count;
    multiply(b, weights, queries_of(b, job->q), transposed(keys_of(b, job->k)), false);
    matrix added = job->added ? scores_of(b, job->added) : (matrix){0};
    if (!added.at)
        job->loops->layer.scale_scores(weights.at, b->rows * keys, job->scale, NULL, 0);
    for (int64_t i = 0; added.at && i < b->rows; i++)
        job->loops->layer.scale_scores(row_of(b, weights, i), keys, job->scale, row_of(b, added, i),
                                       added.column);
    if (keys > 0 && !job->causal)
        job->loops->softmax(weights.at, weights.at, b->rows, keys);
    for (int64_t i = 0; keys > 0 && job->causal && i < b->rows; i++) {
        int64_t visible = um_least(b->first + i + 1, keys);
        char *row = row_of(b, weights, i);
        job->loops->softmax(row, row, 1, visible);
        memset(row + visible * job->size, 0, (size_t)((keys - visible) * job->size));
    }
}

static void scale_by_mask(const block *b, matrix out, matrix in, const um_mask *mask)
{
    b->job->loops->layer.scale_by_mask(out.at, in.at, mask, first_draw(b), in.rows * in.columns);
}

/* Heads are numbered through the batch. A block past the end of its sequence has no rows. */
static block block_at(const attention_job *job, int64_t head, int64_t first, int thread)
{
    int64_t sequence = head / job->heads;
    um_steps queries = um_steps_of(job->q, sequence);
    return (block){job,
                   sequence,
                   head % job->heads,
                   first,
                   um_most(um_least(BLOCK_QUERIES, queries.count - first), 0),
                   queries,
                   um_steps_of(job->k, sequence),
                   job->scratch + thread * job->scratch_size};
}

/* False if the block does not suit that loop. Dropout's draws come in the order of rows. */
static bool attend_in_lanes(const block *b)
{
    const attention_job *job = b->job;
    matrix q = queries_of(b, job->q), k = keys_of(b, job->k), v = keys_of(b, job->v);
    matrix out = queries_of(b, job->out);
    matrix added = job->added ? scores_of(b, job->added) : (matrix){.column = 1};
    if (job->dropout.p > 0 || b->rows < LEAST_IN_LANES || k.rows == 0 || q.column != 1 ||
        added.column != 1 || um_most(q.columns, v.columns) * UM_QUERY_LANE_BYTES > UM_GEMM_SCRATCH)
        return false;
    um_head head = {b->rows,
                    k.rows,
                    q.columns,
                    v.columns,
                    .first_sees = job->causal ? b->first + 1 : k.rows,
                    job->scale,
                    .q = q.at,
                    k.at,
                    v.at,
                    added.at,
                    out.at,
                    .q_row = q.row,
                    k.row,
                    k.column,
                    v.row,
                    v.column,
                    added.row,
                    out.row};
    job->loops->layer.attend(&head, scratch_scores(b, 0).at, b->scratch);
    return true;
}

static void attend_blocks(void *context, int64_t begin, int64_t end, int thread)
{
    const attention_job *job = context;
    for (int64_t index = begin; index < end; index++) {
        block b = block_at(job, index / job->blocks, index % job->blocks * BLOCK_QUERIES, thread);
        if (b.rows == 0 || attend_in_lanes(&b))
            continue;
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
    int64_t keys = b->keys.count, count = b->rows * keys;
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
    for (int64_t i = 0; i < b->rows; i++) {
        if (job->grads[3]) {
            char *of_mask = row_of(b, scores_of(b, job->grads[3]), i);
            memcpy(of_mask, row_of(b, grad, i), (size_t)(keys * job->size));
            loops->layer.softmax_gradient(of_mask, row_of(b, weights, i), keys, 1);
        }
        loops->layer.softmax_gradient(row_of(b, grad, i), row_of(b, weights, i), keys, job->scale);
    }
    multiply(b, queries_of(b, job->grads[0]), grad, keys_of(b, job->k), false);
    multiply(b, keys_of(b, job->grads[1]), transposed(grad), queries_of(b, job->q), b->first > 0);
}

/* A head's blocks all add to its keys' gradients, so one thread takes them in turn. The first
 * writes those gradients, and so runs even without queries. */
static void pass_heads_back(void *context, int64_t begin, int64_t end, int thread)
{
    for (int64_t head = begin; head < end; head++) {
        block b = block_at(context, head, 0, thread);
        do {
            pass_block_back(&b);
            b = block_at(context, head, b.first + BLOCK_QUERIES, thread);
        } while (b.rows > 0);
    }
}

static um_tensor *queries_before_heads(um_tensor *scores)
{
    return um_swap_axes(scores, 1, 2);
}

static bool start_job(attention_job *job, const um_call *call, int first_input)
{
    um_tensor *const *in = call->in + first_input;
    const um_loops *loops = um_map_loops(call->out[0]->dtype);
    um_shape scores = um_scores_shape(in[0], in[1]);
    *job = (attention_job){loops,
                           um_as(in[0], loops->dtype),
                           um_as(in[1], loops->dtype),
                           um_as(in[2], loops->dtype),
                           .scale = call->attr[0].real,
                           .causal = call->attr[1].integer,
                           .dropout = um_mask_of(call),
                           .batch = scores.dims[0],
                           .heads = scores.dims[1],
                           .size = um_itemsize(loops->dtype),
                           .queries = scores.dims[2],
                           .keys = scores.dims[3],
                           .blocks = um_ceil_div(scores.dims[2], BLOCK_QUERIES)};
    int64_t key_bytes = um_least(BLOCK_QUERIES, job->queries) * job->size;
    if (job->queries >= LEAST_IN_LANES)
        key_bytes = um_most(key_bytes, UM_QUERY_LANE_BYTES);
    job->scores_bytes = um_round_up(key_bytes * job->keys, 64);
    job->scratch_size = UM_GEMM_SCRATCH + (first_input ? 3 : 1) * job->scores_bytes;
    if (call->n_in - first_input > 3) {
        job->added = queries_before_heads(um_expand(um_as(in[3], loops->dtype), um_dims(&scores)));
        if (!job->added)
            return false;
    }
    return job->q && job->k && job->v;
}

/* The grain suits the longest sequence. Threads take tasks as they come free, so the shorter ones
 * fill in around it. */
static bool run_tasks(attention_job *job, int64_t for_each_head, um_task *task)
{
    int64_t count = job->batch * job->heads * for_each_head;
    int64_t work = job->queries * job->keys * (2 * um_dim_back(job->q, UM_WIDTH) + 32);
    int64_t grain = um_ceil_div(TASK_WORK, work / for_each_head);
    return um_parallel_with_scratch(count, grain, task, job, &job->scratch, job->scratch_size);
}

static bool run_attend(const um_call *call)
{
    if (call->in[2]->numel == 0)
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
    um_tensor *grads[4] = {0};
    ok = start_job(&job, call, 1) && (job.out = um_as(call->in[0], job.loops->dtype));
    int count = call->attr[2].integer ? 4 : 3;
    for (int i = 0; ok && i < count; i++)
        ok = (job.grads[i] = grads[i] = um_working_output(call->out[i], job.loops->dtype));
    if (ok && grads[3]) /* a ragged sequence writes only its corner */
        ok = (um_is_padded(job.q) || um_copy_elements(grads[3], um_integer(0))) &&
             (job.grads[3] = queries_before_heads(grads[3]));
    ok = ok && run_tasks(&job, 1, pass_heads_back);
    for (int i = 0; ok && i < count; i++)
        ok = um_finish_output(call->out[i], grads[i]);
    return ok;
}

const um_cpu_entry um_cpu_attention[] = {
    {"attend", run_attend}, {"attend_gradients", run_gradients}, {0}};
