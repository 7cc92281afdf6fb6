/* A recurrent layer as a loop of other ops. Second derivatives go through it, and it is the
 * kernels' oracle. */
#include "ops/gated.h"
#include "ops/ops.h"

/* The tensors of one direction. */
typedef struct {
    um_tensor *weight, *bias, *projection, *hidden, *memory;
    um_tensor *matrices[2], *peepholes; /* for the cells of ops/gated.h */
} direction;

typedef struct unrolling {
    um_rnn_sizes size;
    um_dtype dtype;
    const um_gating *gating;

    /* Moves the states on by one step, and returns what is shown of them. */
    um_tensor *(*step)(const struct unrolling *u, direction *d, um_tensor *x);
    int64_t shown; /* its width */

    um_tensor *x;              /* [rows + 1, directions * gates]; skipped steps use the last row */
    um_tensor *first, *length; /* of each sequence */
    int64_t steps;             /* of the longest, and at least 1 */
} unrolling;

static bool find_sequences(unrolling *u, um_tensor *x, um_tensor *limits)
{
    um_tensor *spare = um_zeros(UM_INTS(1, u->size.directions * u->size.gates), u->dtype);
    u->x = um_concat(UM_TENSORS(um_flatten(um_as(x, u->dtype), 0, -2), spare), 0);
    um_tensor *span;
    if (x->shape.rank == 2) {
        um_ints level = um_lod_level(x->is.lod);
        um_tensor *offsets = um_from_data(UM_INT64, UM_INTS(level.count), level.at);
        u->first = um_slice(offsets, 0, 0, -1, 1);
        span = um_subtract(um_slice(offsets, 0, 1, level.count, 1), u->first);
    } else {
        u->first = um_multiply(um_counting(u->size.batch), um_integer(u->size.batch_stride));
        span = um_full(UM_INTS(u->size.batch), um_integer(u->size.steps), UM_INT64);
    }
    u->length = um_minimum(um_detach(limits), span);
    um_tensor *one = um_full(UM_INTS(1), um_integer(1), UM_INT64);
    um_tensor *longest = um_max(um_concat(UM_TENSORS(u->length, one), 0), UM_NO_INTS, false);
    um_scalar steps;
    if (!longest || !um_scalar_of(longest, &steps))
        return false;
    u->steps = steps.integer;
    return true;
}

static um_tensor *step_cell(const unrolling *u, direction *d, um_tensor *x)
{
    const um_rnn_sizes *size = &u->size;
    int64_t width = size->width;
    um_tensor *product = um_matmul(d->hidden, d->weight, false, true), *hidden;
    if (size->cell == UM_CELL_GRU)
        product = um_add(product, d->bias);
    um_tensor *sum = um_add(x, product);
    if (size->cell == UM_CELL_LSTM) {
        um_tensor *open = um_sigmoid(sum), *candidate = um_tanh(um_rnn_part(sum, 2, width));
        d->memory = um_add(um_multiply(um_rnn_part(open, 0, width), candidate),
                           um_multiply(um_rnn_part(open, 1, width), d->memory));
        hidden = um_multiply(um_rnn_part(open, 3, width), um_tanh(d->memory));
        hidden = size->projects ? um_matmul(hidden, d->projection, false, false) : hidden;
    } else if (size->cell == UM_CELL_GRU) {
        um_tensor *open = um_sigmoid(sum);
        um_tensor *recalled =
            um_multiply(um_rnn_part(open, 0, width), um_rnn_part(product, 2, width));
        um_tensor *candidate = um_tanh(um_add(um_rnn_part(x, 2, width), recalled));
        hidden = um_add(
            candidate, um_multiply(um_rnn_part(open, 1, width), um_subtract(d->hidden, candidate)));
    } else {
        hidden = size->cell == UM_CELL_TANH ? um_tanh(sum) : um_relu(sum);
    }
    return d->hidden = hidden;
}

static um_tensor *step_dynamic_gru(const unrolling *u, direction *d, um_tensor *x)
{
    um_tensor *results[3];
    bool ok = um_gru_step(u->gating, um_add(x, d->bias), d->matrices, d->hidden, results);
    return d->hidden = ok ? results[0] : NULL;
}

static um_tensor *step_dynamic_lstm(const unrolling *u, direction *d, um_tensor *x)
{
    um_tensor *sum = um_add(um_add(x, d->bias), um_matmul(d->hidden, d->weight, false, false));
    um_tensor *sums[4];
    for (int gate = 0; gate < 4; gate++)
        sums[gate] = um_rnn_part(sum, gate, u->size.width);
    d->hidden = um_lstm_step(u->gating, sums, d->peepholes, &d->memory);
    if (u->size.projects)
        d->hidden = um_lstm_project(u->gating, d->hidden, d->projection);
    return um_concat(UM_TENSORS(d->hidden, d->memory), 1);
}

/* Only the `live` sequences move on. */
static um_tensor *step_some(const unrolling *u, direction *d, um_tensor *x, um_tensor *live)
{
    direction before = *d;
    um_tensor *shown = u->step(u, d, x);
    d->hidden = um_where(live, d->hidden, before.hidden);
    if (u->size.memory)
        d->memory = um_where(live, d->memory, before.memory);
    return shown;
}

/* The outputs of one direction, as rows. */
static um_tensor *unroll(const unrolling *u, int way, direction *d)
{
    const um_rnn_sizes *size = &u->size;
    um_tensor *time = um_unsqueeze(um_counting(u->steps), UM_INTS(1));
    um_tensor *live = um_less_than(time, u->length);
    if (size->reverse != way)
        time = um_subtract(um_subtract(u->length, um_integer(1)), time);
    um_tensor *rows = um_add(u->first, um_multiply(time, um_integer(size->step_stride)));
    rows = um_where(live, rows, um_integer(size->rows));
    live = um_unsqueeze(live, UM_INTS(-1));

    /* One split, since the gradient of each of many slices would be as large as the whole. */
    int64_t *sizes = um_alloc((size_t)u->steps * sizeof *sizes);
    um_tensor **steps = um_alloc((size_t)u->steps * sizeof(um_tensor *)), *outputs = NULL;
    for (int64_t t = 0; sizes && t < u->steps; t++)
        sizes[t] = 1;
    if (sizes && steps &&
        um_split(um_gather(um_rnn_part(u->x, way, size->gates), rows, 0),
                 (um_ints){sizes, u->steps}, 0, steps)) {
        for (int64_t t = 0; t < u->steps; t++)
            steps[t] = step_some(u, d, um_squeeze(steps[t], UM_INTS(0)), um_select(live, 0, t));
        outputs = um_scatter(um_zeros(UM_INTS(size->rows + 1, u->shown), u->dtype),
                             um_stack(steps, (int)u->steps, 0), rows, 0, true);
    }
    um_free(sizes);
    um_free(steps);
    return um_slice(outputs, 0, 0, size->rows, 1);
}

static um_tensor *share_of(const unrolling *u, um_tensor *both, um_ints shape, int way)
{
    return um_select(um_expand(um_cast(both, u->dtype), shape), 0, way);
}

static direction direction_of(const um_call *call, const unrolling *u, int way)
{
    um_tensor *const *in = call->in;
    const um_rnn_sizes *size = &u->size;
    um_tensor *memory = size->memory ? in[UM_RNN_MEMORY] : um_number(0);
    direction d = {
        share_of(u, in[UM_RNN_WEIGHT], UM_INTS(-1, -1, -1), way),
        .hidden =
            share_of(u, in[UM_RNN_HIDDEN], um_dims(&call->meta[UM_RNN_LAST_HIDDEN].shape), way),
        .memory = share_of(u, memory, um_dims(&call->meta[UM_RNN_LAST_MEMORY].shape), way)};
    if (size->cell == UM_CELL_GRU)
        d.bias = share_of(u, in[UM_RNN_BIAS], UM_INTS(size->directions, size->gates), way);
    if (size->projects)
        d.projection = share_of(u, in[UM_RNN_PROJECTION], UM_INTS(-1, -1, -1), way);
    return d;
}

bool um_compose_recurrent(const um_call *call, um_tensor **results)
{
    const um_meta *meta = call->meta;
    unrolling u = {um_rnn_sizes_of(call->in, call->n_in, call->attr),
                   .dtype = meta[UM_RNN_NOTES].dtype, .step = step_cell};
    u.shown = u.size.output;
    int ways = (int)u.size.directions;
    if (!find_sequences(&u, call->in[UM_RNN_X], call->in[UM_RNN_LENGTHS]))
        return false;
    um_tensor *outputs[2], *hidden[2], *memory[2];
    for (int way = 0; way < ways; way++) {
        direction d = direction_of(call, &u, way);
        outputs[way] = unroll(&u, way, &d);
        hidden[way] = d.hidden;
        memory[way] = d.memory;
    }
    results[UM_RNN_STEPS] = u.size.rows
                                ? um_reshape(um_concat(outputs, ways, 1), um_dims(&meta->shape))
                                : um_zeros(um_dims(&meta->shape), u.dtype);
    results[UM_RNN_LAST_HIDDEN] = um_stack(hidden, ways, 0);
    results[UM_RNN_LAST_MEMORY] = um_stack(memory, ways, 0);
    for (int i = 0; i < UM_RNN_NOTES; i++)
        results[i] = um_as(results[i], meta->dtype);
    return (results[UM_RNN_NOTES] = um_broadcast_zeros(&meta[UM_RNN_NOTES]));
}

static bool find_gated_tensors(const um_call *call, const unrolling *u, int64_t biases,
                               direction *d)
{
    um_tensor *const *in = call->in;
    const um_rnn_sizes *size = &u->size;
    um_tensor *bias = um_expand(um_cast(in[UM_GATED_BIAS], u->dtype), UM_INTS(1, biases));
    *d = (direction){
        um_as(in[UM_GATED_WEIGHT], u->dtype), um_rnn_part(bias, 0, size->gates),
        .hidden = share_of(u, in[UM_GATED_HIDDEN], UM_INTS(1, size->batch, size->output), 0)};
    if (size->cell == UM_CELL_GRU)
        return um_gru_matrices(d->weight, d->matrices);
    d->memory = share_of(u, in[UM_GATED_MEMORY], UM_INTS(1, size->batch, size->width), 0);
    if (size->projects)
        d->projection = um_as(in[UM_GATED_PROJECTION], u->dtype);
    return biases == size->gates || (d->peepholes = um_slice(bias, 1, size->gates, biases, 1));
}

bool um_compose_gated(const um_call *call, um_tensor **results)
{
    um_gated layer = um_gated_of(call->in, call->n_in, call->attr);
    const um_meta *notes = &call->meta[call->n_out - 1];
    int64_t output = layer.size.output;
    unrolling u = {layer.size, notes->dtype, &layer.gating,
                   layer.size.memory ? step_dynamic_lstm : step_dynamic_gru,
                   .shown = output + layer.size.memory};
    direction d;
    if (!find_sequences(&u, call->in[UM_GATED_X], um_integer(INT64_MAX)) ||
        !find_gated_tensors(call, &u, layer.biases, &d))
        return false;
    um_tensor *shown = um_as(unroll(&u, 0, &d), call->meta->dtype);
    results[UM_GATED_STEPS] = um_slice(shown, 1, 0, output, 1);
    results[UM_GATED_MEMORIES] = um_slice(shown, 1, output, u.shown, 1);
    return (results[call->n_out - 1] = um_broadcast_zeros(notes)) != NULL;
}
