/* The kernel for all elementwise ops, alone or fused. The loops see only dense runs of one dtype:
 * any other operand is gathered, converted or repeated into a tile first. */
#include "base/special.h"
#include "cpu/channels_last.h"
#include "ops/fused.h"

enum {
    ROOM = 32 << 10, /* bytes for all tiles */
    LONGEST_TILE = 1024,
    OWN_OPERANDS = 4, /* an op's output and inputs */
};

typedef struct {
    const um_loops *loops;
    const um_fused_step *steps;
    int n_steps;
    um_dtype result;                  /* that the last step's loop gives */
    um_iterator iterator;             /* the output, then the inputs */
    um_dtype dtypes[UM_MAX_OPERANDS]; /* of those */
    unsigned tiled;
    int64_t tile, run; /* in elements: the room for each, and the most that it is filled with */

    /* An input that repeats a short row has no step in the iterator, and this one along that row.
     */
    int64_t period, period_steps[UM_MAX_OPERANDS];
} map_job;

static um_map *map_of(const um_loops *loops, int64_t row)
{
    return loops->vector_maps[row] ? loops->vector_maps[row] : loops->maps[row];
}

/* What a step gives stays in L1, in a tile of its own from `tiles` on. */
static void take_steps(const map_job *job, void *out, const void **values, char *tiles,
                       int64_t count)
{
    um_dtype wide = job->loops->dtype, stored = job->dtypes[0];
    for (int k = 0; k < job->n_steps; k++, tiles += job->tile * um_itemsize(wide)) {
        const int64_t *in = job->steps[k].in;
        bool is_last = k == job->n_steps - 1;
        map_of(job->loops, job->steps[k].row)(
            is_last ? out : tiles, (const void *[]){values[in[0]], values[in[1]], values[in[2]]},
            count);
        values[UM_FUSED_INPUTS + k] = tiles;
        if (!is_last && stored != wide) { /* the output's tile is still free */
            um_convert(out, stored, tiles, wide, count);
            um_convert(tiles, wide, out, stored, count);
        }
    }
}

static void fill_tile(const map_job *job, int operand, char *tile, char *from, int64_t count)
{
    um_dtype wide = job->loops->dtype;
    int64_t step = job->period_steps[operand], filled = step ? job->period : count;
    um_move(um_dense_run(tile, wide),
            (um_run_of){from, step ? step : job->iterator.steps[operand][0], job->dtypes[operand]},
            filled);
    for (int64_t size = um_itemsize(wide); filled < count; filled *= 2)
        memcpy(tile + filled * size, tile, (size_t)(um_least(filled, count - filled) * size));
}

static void map_runs(void *context, int64_t begin, int64_t end, int thread)
{
    (void)thread;
    const map_job *job = context;
    const um_iterator *iterator = &job->iterator;
    const um_dtype wide = job->loops->dtype;
    const int64_t bytes = job->tile * um_itemsize(wide);
    _Alignas(64) char tiles[ROOM];
    const char *held[UM_MAX_OPERANDS] = {0}; /* what each tile was filled from, and how much */
    int64_t held_length[UM_MAX_OPERANDS] = {0};
    const void *values[UM_FUSED_INPUTS + UM_FUSED_STEPS];
    um_cursor cursor;
    um_cursor_init(&cursor, iterator, begin, end);
    while (
        um_cursor_next(&cursor, iterator, job->tiled || job->n_steps > 1 ? job->run : INT64_MAX)) {
        for (int k = 1; k < iterator->operands; k++) {
            bool is_tiled = job->tiled >> k & 1;
            values[k - 1] = is_tiled ? tiles + k * bytes : cursor.at[k];
            if (!is_tiled || (held[k] == cursor.at[k] && held_length[k] >= cursor.length))
                continue;
            fill_tile(job, k, tiles + k * bytes, cursor.at[k], cursor.length);
            held[k] = cursor.at[k];
            held_length[k] = cursor.length;
        }
        take_steps(job, job->tiled & 1 ? tiles : cursor.at[0], values,
                   tiles + iterator->operands * bytes, cursor.length);
        if (job->tiled & 1)
            um_move((um_run_of){cursor.at[0], iterator->steps[0][0], job->dtypes[0]},
                    um_dense_run(tiles, job->result), cursor.length);
    }
}

/* A short row that is broadcast down the next axis, like a bias, would make every run that short.
 * So it is repeated through its tile, and the two axes become one. */
static void repeat_short_rows(map_job *job)
{
    um_iterator *it = &job->iterator;
    int64_t period = it->dims[0], lines = period * 16 / um_common_divisor(period, 16);
    bool repeats = it->rank > 1 && 2 * period <= job->tile && it->dims[1] >= 4;
    for (int k = 0; repeats && k < it->operands; k++)
        repeats = it->steps[k][1] == it->steps[k][0] * period || (k > 0 && it->steps[k][1] == 0);
    for (int k = 0; k < it->operands; k++) {
        job->period_steps[k] = repeats && it->steps[k][1] == 0 ? it->steps[k][0] : 0;
        it->steps[k][0] -= job->period_steps[k];
    }
    job->run = job->tile;
    if (!repeats)
        return;
    job->period = period;
    job->run -= job->tile % (lines <= job->tile ? lines : period);
    it->dims[0] *= it->dims[1];
    it->dims[1] = 1;
}

static bool map_all(map_job *job, um_tensor *const *operands, int count)
{
    um_dtype wide = job->loops->dtype;
    um_iterator_init(&job->iterator, operands, count);
    job->tile =
        um_least(LONGEST_TILE, ROOM / um_itemsize(wide) / (count + job->n_steps - 1) / 16 * 16);
    repeat_short_rows(job);
    job->tiled = 0;
    for (int k = 0; k < count; k++) {
        um_dtype own = job->dtypes[k] = operands[k]->dtype;
        if (own != (k ? wide : job->result) || job->iterator.steps[k][0] != um_itemsize(own))
            job->tiled |= 1U << k;
    }
    um_parallel(operands[0]->numel, um_round_up(UM_GRAIN, job->run), map_runs, job);
    return true;
}

/* Skips the iterator and the pool, if each input is dense and like the output, or a single number.
 */
static bool map_small(const map_job *job, um_tensor *const *operands, int count)
{
    enum { SMALL = 256 };
    _Alignas(64) char repeated[OWN_OPERANDS][SMALL * 8];
    const void *at[OWN_OPERANDS] = {0};
    int64_t numel = operands[0]->numel;
    if (numel > SMALL || job->loops->dtype == UM_COMPLEX128)
        return false;
    for (int k = 0; k < count; k++) {
        const um_tensor *operand = operands[k];
        um_dtype wanted = k ? job->loops->dtype : job->result;
        at[k] = um_data(operand);
        if (operand->numel == numel && operand->dtype == wanted && um_is_contiguous(operand))
            continue;
        if (k == 0 || operand->numel != 1)
            return false;
        um_move(um_dense_run(repeated[k], wanted), (um_run_of){um_data(operand), 0, operand->dtype},
                numel);
        at[k] = repeated[k];
    }
    map_of(job->loops, job->steps->row)((void *)at[0], at + 1, numel);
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

/* A large row-major operand beside a channels-last one is transposed, which is quicker than
 * gathering it. */
static bool follow_order(const um_call *call, um_tensor **operands)
{
    if (!um_inherits_order(call))
        return true;
    const um_tensor *out = um_lay_channels_last(operands[0]);
    for (int k = 1; out->numel > UM_GRAIN && k <= call->n_in; k++)
        if (um_shapes_equal(&operands[k]->shape, &out->shape) && um_is_contiguous(operands[k]) &&
            !(operands[k] = um_channels_last_input(operands[k], operands[k]->dtype)))
            return false;
    return true;
}

bool um_cpu_elementwise(const um_call *call)
{
    const um_elementwise *row = call->op->elementwise;
    um_dtype dtype = um_operand_dtype(call);
    int count = 1 + call->n_in;
    UM_ASSUME(count > 1 && count <= OWN_OPERANDS);
    um_tensor *operands[] = {call->out[0], call->in[0], call->in[count > 2], call->in[count - 2]};
    um_fused_step step = {row->row, {0, count > 2, count - 2}};
    map_job job;
    job.loops = choose_loops(call, dtype);
    job.steps = &step;
    job.n_steps = 1;
    job.result = row->rule == UM_RULE_COMPARES ? UM_BOOL : job.loops->dtype;
    return prepare_operands(row->rule, dtype, operands + 1, call->n_in) &&
           (operands[0]->shape.rank <= 2 || follow_order(call, operands)) &&
           (map_small(&job, operands, count) || map_all(&job, operands, count));
}

void um_cpu_fuse(const um_fused_step *steps, int n_steps, um_tensor *const *operands, int count)
{
    map_job job;
    job.loops = um_map_loops(operands[0]->dtype);
    job.steps = steps;
    job.n_steps = n_steps;
    job.result = job.loops->dtype;
    map_all(&job, operands, count);
}

static bool run_fused(const um_call *call)
{
    um_tensor *operands[UM_MAX_OPERANDS] = {call->out[0]};
    for (int i = 0; i < call->n_in; i++)
        operands[1 + i] = call->in[i];
    int n_steps;
    const um_fused_step *steps = um_fused_steps(call, &n_steps);
    if (!follow_order(call, operands))
        return false;
    um_cpu_fuse(steps, n_steps, operands, 1 + call->n_in);
    return true;
}

const um_cpu_entry um_cpu_fused[] = {{"fused", run_fused}, {0}};
