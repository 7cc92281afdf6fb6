/* The one kernel for all elementwise ops. The loops see only dense runs of one dtype: any other
 * operand is gathered, converted or repeated into a tile first. */
#include "cpu/channels_last.h"
#include "tensor/iterator.h"

typedef struct {
    um_map *map;
    um_iterator iterator;                                 /* the output, then the inputs */
    um_dtype own[UM_MAX_OPERANDS], loop[UM_MAX_OPERANDS]; /* each operand's dtype, and the loop's */
    unsigned tiled;
} map_job;

static void map_runs(void *context, int64_t begin, int64_t end, int thread)
{
    (void)thread;
    const map_job *job = context;
    const um_iterator *iterator = &job->iterator;
    um_tile tiles[UM_MAX_OPERANDS];
    const char *held[UM_MAX_OPERANDS] = {0}; /* what each tile was filled from, and how much */
    int64_t held_length[UM_MAX_OPERANDS] = {0};
    um_cursor cursor;
    um_cursor_init(&cursor, iterator, begin, end);
    while (um_cursor_next(&cursor, iterator, job->tiled ? UM_TILE : INT64_MAX)) {
        void *at[UM_MAX_OPERANDS] = {0};
        for (int k = 0; k < iterator->operands; k++) {
            at[k] = job->tiled >> k & 1 ? tiles[k].bytes : cursor.at[k];
            if (k == 0 || at[k] == cursor.at[k] ||
                (held[k] == cursor.at[k] && held_length[k] >= cursor.length))
                continue;
            um_move(um_dense_run(at[k], job->loop[k]),
                    (um_run_of){cursor.at[k], iterator->steps[k][0], job->own[k]}, cursor.length);
            held[k] = cursor.at[k];
            held_length[k] = cursor.length;
        }
        job->map(at[0], (const void *const *)at + 1, cursor.length);
        if (job->tiled & 1)
            um_move((um_run_of){cursor.at[0], iterator->steps[0][0], job->own[0]},
                    um_dense_run(at[0], job->loop[0]), cursor.length);
    }
}

/* Skips the iterator and the pool, if each input is dense and like the output, or a single number.
 */
static bool map_small(const map_job *job, um_tensor *const *operands, int count)
{
    enum { SMALL = 256 };
    _Alignas(64) char repeated[UM_MAX_OPERANDS][SMALL * 8];
    const void *at[UM_MAX_OPERANDS] = {0};
    int64_t numel = operands[0]->numel;
    if (numel > SMALL || job->loop[1] == UM_COMPLEX128)
        return false;
    for (int k = 0; k < count; k++) {
        const um_tensor *operand = operands[k];
        at[k] = um_data(operand);
        if (operand->numel == numel && operand->dtype == job->loop[k] && um_is_contiguous(operand))
            continue;
        if (k == 0 || operand->numel != 1)
            return false;
        um_move(um_dense_run(repeated[k], job->loop[k]),
                (um_run_of){um_data(operand), 0, operand->dtype}, numel);
        at[k] = repeated[k];
    }
    job->map((void *)at[0], at + 1, numel);
    return true;
}

static bool exceeds_int32(const um_tensor *operand)
{
    int64_t value =
        operand->shape.rank == 0 && operand->dtype == UM_INT64 ? *(int64_t *)um_data(operand) : 0;
    return value != (int32_t)value;
}

static const um_loops *choose_loops(const um_call *call, um_dtype dtype)
{
    if (dtype == UM_BOOL && call->op->elementwise->takes != UM_TAKES_BITS)
        dtype = UM_INT32;
    for (int i = 0; um_kind_of(dtype) == UM_KIND_INTEGER && i < call->n_in; i++)
        if (exceeds_int32(call->in[i]))
            dtype = UM_INT64;
    return um_map_loops(dtype);
}

/* The cases in which converting an operand straight to the loop's dtype would be wrong. */
static bool prepare_operands(um_dtype_rule rule, um_dtype dtype, um_tensor **in, int count)
{
    if (rule == UM_RULE_SELECTS && in[0]->dtype != dtype)
        return (in[0] = um_as(in[0], UM_BOOL));
    if (rule == UM_RULE_DIVIDES && um_kind_of(dtype) <= UM_KIND_INTEGER) {
        double all_nonzero;
        return um_item(um_all(in[1], UM_NO_INTS, false), &all_nonzero) &&
               (all_nonzero != 0 || um_invalid("integer division by zero"));
    }
    for (int i = 0; rule == UM_RULE_COMPARES && um_kind_of(dtype) >= UM_KIND_REAL && i < count; i++)
        if (in[i]->numel == 1 && um_map_loops(dtype)->dtype != dtype &&
            !(in[i] = um_as(in[i], dtype)))
            return false;
    return true;
}

/* An image that has its channels adjacent passes that order on, so no layer has to restore it. A
 * large row-major operand beside it is transposed, which is quicker than gathering it. */
static bool follow_order(um_tensor **operands, int count)
{
    const um_shape *shape = &operands[0]->shape;
    bool follows = false;
    for (int k = 1; k < count; k++)
        follows |= um_shapes_equal(&operands[k]->shape, shape) && um_is_channels_last(operands[k]);
    if (follows)
        um_lay_channels_last(operands[0]);
    for (int k = 1; follows && operands[0]->numel > UM_GRAIN && k < count; k++)
        if (um_shapes_equal(&operands[k]->shape, shape) && um_is_contiguous(operands[k]) &&
            !(operands[k] = um_channels_last_input(operands[k], operands[k]->dtype)))
            return false;
    return true;
}

bool um_cpu_elementwise(const um_call *call)
{
    const um_elementwise *row = call->op->elementwise;
    um_dtype dtype = um_operand_dtype(call);
    const um_loops *loops = choose_loops(call, dtype);
    int count = 1 + call->n_in;
    um_tensor *operands[UM_MAX_OPERANDS] = {call->out[0], call->in[0], call->in[call->n_in > 1],
                                            call->in[call->n_in - 1]};
    UM_ASSUME(count > 1 && count <= UM_MAX_OPERANDS);
    if (!prepare_operands(row->rule, dtype, operands + 1, call->n_in))
        return false;

    if (call->out[0] != call->in[0] && call->out[0]->shape.rank > 2 &&
        !follow_order(operands, count))
        return false;

    map_job job;
    job.map = loops->vector_maps[row->row] ? loops->vector_maps[row->row] : loops->maps[row->row];
    for (int k = 0; k < UM_MAX_OPERANDS; k++)
        job.loop[k] = k == 0 && row->rule == UM_RULE_COMPARES ? UM_BOOL : loops->dtype;
    if (map_small(&job, operands, count))
        return true;
    um_iterator_init(&job.iterator, operands, count);
    job.tiled = 0;
    for (int k = 0; k < count; k++) {
        job.own[k] = operands[k]->dtype;
        if (job.own[k] != job.loop[k] || job.iterator.steps[k][0] != um_itemsize(job.own[k]))
            job.tiled |= 1U << k;
    }
    um_parallel(operands[0]->numel, UM_GRAIN, map_runs, &job);
    return true;
}
