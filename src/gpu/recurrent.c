/* The passes of a recurrent layer. A narrow one is a single launch, in which a group takes each
 * sequence through all its steps. A wide one has a matmul and a launch for each stage of a step. */
#include "gpu/kernels/recurrent.h"

#include "gpu/sequences.h"
#include "ops/gated.h"

_Static_assert((int)UM_GPU_LSTM == UM_CELL_LSTM && (int)UM_GPU_SQUASH_RELU == UM_SQUASH_RELU,
               "the kernels number cells and activations as the API does");

enum {
    PACK_BYTES = 16,
    CACHED_BYTES = 200 << 10, /* weights that stay in L1, which reads thrice as fast as L2 */
    STEP_BYTES = 3 << 20,     /* L1 reads that take as long as the launches of a wide step */
};

/* In a backward pass the steps and the states are gradients. A tensor that is unused is NULL. */
typedef struct {
    um_gpu_layer layer;
    um_dtype dtype;
    bool backward;
    um_tensor *in, *out, *notes, *factors, *memories, *bias;
    um_tensor *first_hidden, *first_memory, *last_hidden, *last_memory;
    um_tensor *offsets, *lengths;
    const um_lod *lod;
    um_tensor *matrices[2]; /* [depth, columns], or one for each direction */
} pass;

static um_tensor *unless_empty(um_tensor *x)
{
    return x && x->numel ? x : NULL;
}

#define PASS_ARGUMENTS(p) \
    UM_POINTER((p)->in), UM_POINTER((p)->out), UM_POINTER(unless_empty((p)->notes)), \
        UM_POINTER(unless_empty((p)->factors)), UM_POINTER(unless_empty((p)->memories)), \
        UM_POINTER((p)->bias), UM_POINTER((p)->first_hidden), UM_POINTER((p)->first_memory), \
        UM_POINTER((p)->last_hidden), UM_POINTER(unless_empty((p)->last_memory)), \
        UM_POINTER((p)->offsets), UM_POINTER((p)->lengths), UM_STRUCT(um_gpu_layer, (p)->layer), \
        UM_FAULT

static int64_t pack_of(const pass *p)
{
    return PACK_BYTES / um_itemsize(p->dtype);
}

static int64_t walk_count(const pass *p)
{
    return p->layer.directions * p->layer.batch;
}

/* ---- A group to a sequence ---- */

/* Row-major, with whole and aligned packs in each row. What pads a row is never used. */
static um_tensor *packed(const pass *p, int stage)
{
    const um_step_matrix *m = &p->layer.matrices[stage];
    um_tensor *matrix = p->matrices[stage];
    if (m->columns == m->pitch && um_is_contiguous(matrix) &&
        matrix->layout.offset % pack_of(p) == 0)
        return matrix;
    um_tensor *room = um_empty(UM_INTS(p->layer.directions, m->depth, m->pitch), p->dtype);
    return um_gpu_assign(um_slice(room, 2, 0, m->columns, 1), matrix) ? room : NULL;
}

static int64_t slices_for(const pass *p, const um_step_matrix *m)
{
    return um_most(um_least(UM_GROUP * pack_of(p) / m->pitch, m->depth / 8), 1);
}

static int64_t shared_bytes(const pass *p)
{
    int64_t sums = 0;
    for (const um_step_matrix *m = p->layer.matrices; m < p->layer.matrices + p->layer.stages; m++)
        sums = um_most(sums, slices_for(p, m) * m->pitch);
    return (p->layer.operand_room + p->layer.state_room + sums) * um_itemsize(p->dtype);
}

/* Each group reads all the weights at every step. */
static bool is_narrow(const pass *p)
{
    int64_t bytes = 0, processors = um_gpu_properties_of(um_this_gpu())->processors;
    for (const um_step_matrix *m = p->layer.matrices; m < p->layer.matrices + p->layer.stages; m++)
        bytes += m->depth * m->pitch * um_itemsize(p->dtype);
    int64_t cost = bytes > CACHED_BYTES ? 3 * bytes : bytes;
    return um_ceil_div(walk_count(p), processors) <= STEP_BYTES / um_most(cost, 1) &&
           walk_count(p) <= UM_MOST_GROUPS && shared_bytes(p) <= UM_MOST_SHARED;
}

static bool take_walks(pass *p)
{
    um_tensor *matrices[2] = {0};
    for (int i = 0; i < p->layer.stages; i++) {
        p->layer.matrices[i].slices = slices_for(p, &p->layer.matrices[i]);
        if (!(matrices[i] = packed(p, i)))
            return false;
    }
    return UM_LAUNCH("recurrent.take_walks",
                     UM_DEFINES("DTYPE=%s;BACKWARD=%d", um_dtype_name(p->dtype), p->backward),
                     um_group_each(walk_count(p)), PASS_ARGUMENTS(p), UM_POINTER(matrices[0]),
                     UM_POINTER(matrices[1]), UM_SHARED(shared_bytes(p)));
}

/* ---- A launch to a stage ---- */

/* Step -1 begins the pass, and step `count` finishes it. */
static bool advance(const pass *p, const char *defines, um_tensor *rows, um_tensor *operands,
                    int64_t step, int stage, int64_t count)
{
    um_grid grid = um_group_each(walk_count(p));
    grid.groups[1] = um_least(um_ceil_div(um_most(p->layer.width, p->layer.output), UM_GROUP), 64);
    bool multiplies = p->backward ? step > 0 || stage > 0 : step >= 0 && step < count;
    um_frame frame = um_frame_open();
    um_tensor *products =
        multiplies ? um_contiguous(um_matmul(operands, p->matrices[stage], false, false)) : NULL;
    bool ok = (products || !multiplies) &&
              UM_LAUNCH("recurrent.advance", defines, grid, PASS_ARGUMENTS(p), UM_POINTER(rows),
                        UM_POINTER(products), UM_INT(step), UM_INT(stage), UM_INT(count));
    um_frame_close(frame);
    return ok;
}

/* A sequence that has ended keeps its operand, so the last product is right for it too. */
static bool take_steps(const pass *p)
{
    const um_gpu_layer *layer = &p->layer;
    int64_t count = um_least(p->lod ? um_longest_of(p->lod) : layer->steps, layer->limit);
    const char *defines =
        UM_DEFINES("DTYPE=%s;BACKWARD=%d;STEPWISE=1", um_dtype_name(p->dtype), p->backward);
    um_tensor *rows =
        um_empty(UM_INTS(layer->directions, layer->batch, layer->operand_room + layer->state_room),
                 p->dtype);
    um_tensor *operands[2] = {0};
    for (int i = 0; i < layer->stages; i++)
        if (!(operands[i] = um_slice(rows, 2, 0, layer->matrices[i].depth, 1)))
            return false;
    bool ok = advance(p, defines, rows, NULL, -1, 0, count);
    for (int64_t step = 0; ok && step < count; step++)
        for (int stage = 0; ok && stage < layer->stages; stage++)
            ok = advance(p, defines, rows, operands[stage], step, stage, count);
    return ok && advance(p, defines, rows, operands[0], count, 0, count);
}

/* ---- Preparing a pass ---- */

static pass pass_of(const um_rnn_sizes *size, um_tensor *notes, bool backward)
{
    um_gpu_layer layer = {size->cell,
                          size->reverse,
                          size->projects,
                          size->directions,
                          size->batch,
                          size->rows,
                          size->steps,
                          size->step_stride,
                          size->batch_stride,
                          size->width,
                          size->output,
                          size->gates,
                          size->memory,
                          size->saved,
                          size->factor,
                          .limit = INT64_MAX,
                          .gate = UM_SQUASH_SIGMOID,
                          .candidate = size->cell == UM_CELL_RELU ? UM_SQUASH_RELU : UM_SQUASH_TANH,
                          .shown = UM_SQUASH_TANH,
                          .projection = UM_SQUASH_IDENTITY};
    return (pass){layer, notes->dtype, backward, .notes = um_gpu_operand(notes)};
}

/* A number from the host travels as an argument, and leaves *tensor NULL. */
static bool take_spread(const pass *p, um_tensor *given, um_tensor **tensor, um_spread *spread)
{
    if (!um_present(given))
        return false;
    if (um_device_of(given) == &um_cpu && given->numel == 1) {
        um_convert(&spread->number, UM_FLOAT64, um_data(given), given->dtype, 1);
        return true;
    }
    if (!(*tensor = um_gpu_operand(um_as(given, p->dtype))))
        return false;
    for (int axis = 2, own = given->shape.rank - 1; own >= 0; axis--, own--)
        spread->strides[axis] = given->shape.dims[own] == 1 ? 0 : (*tensor)->layout.strides[own];
    return true;
}

/* It is [directions, gates], with no axis for the batch. */
static bool take_bias(pass *p, um_tensor *bias)
{
    bool ok = take_spread(p, bias, &p->bias, &p->layer.bias);
    p->layer.bias.strides[0] = p->layer.bias.strides[1];
    return ok;
}

static bool take_states(pass *p, um_tensor *hidden, um_tensor *memory)
{
    return take_spread(p, hidden, &p->first_hidden, &p->layer.hidden) &&
           (!p->layer.memory || take_spread(p, memory, &p->first_memory, &p->layer.first_memory));
}

static bool take_lengths(pass *p, um_tensor *lengths)
{
    if (um_device_of(lengths) != &um_cpu || lengths->numel != 1)
        return (p->lengths = um_gpu_input(um_expand(lengths, UM_INTS(p->layer.batch)), UM_INT64));
    um_convert(&p->layer.limit, UM_INT64, um_data(lengths), lengths->dtype, 1);
    return p->layer.limit >= 0 ||
           um_invalid("a sequence cannot have the length %" PRId64, p->layer.limit);
}

/* The matrix that multiplies before a stage of a forward step, as [depth, columns] unless it is
 * `transposed`. */
static bool take_matrix(pass *p, um_tensor *matrix, bool transposed)
{
    matrix = um_gpu_operand(um_as(matrix, p->dtype));
    if (transposed != p->backward)
        matrix = um_swap_axes(matrix, -2, -1);
    if (!matrix)
        return false;
    const int64_t *dims = matrix->shape.dims + matrix->shape.rank - 2;
    um_gpu_layer *layer = &p->layer;
    p->matrices[layer->stages] = matrix;
    layer->matrices[layer->stages++] =
        (um_step_matrix){dims[0], dims[1], um_round_up(dims[1], pack_of(p)), 1};
    layer->operand_room = um_most(layer->operand_room, um_round_up(dims[0], pack_of(p)));
    return true;
}

/* `out` has the steps and the states at the far end, which may be NULL, and then the memories. */
static bool run_pass(pass *p, const um_tensor *x, um_tensor *in, um_tensor *const out[4])
{
    um_tensor **rooms[] = {&p->out, &p->last_hidden, &p->last_memory, &p->memories};
    p->lod = x->shape.rank == 2 ? x->is.lod : NULL;
    p->layer.state_room = um_round_up(2 * p->layer.width, pack_of(p));
    bool ok = p->notes && (p->in = um_gpu_input(in, p->dtype)) &&
              (!p->lod || (p->offsets = um_device_offsets(p->lod)));
    for (int i = 0; ok && i < UM_COUNT(rooms); i++)
        ok = !out[i] || (*rooms[i] = um_gpu_room_for(out[i], p->dtype));
    ok = ok && (is_narrow(p) ? take_walks(p) : take_steps(p));
    for (int i = 0; ok && i < UM_COUNT(rooms); i++)
        ok = !out[i] || um_gpu_settle(out[i], *rooms[i]);
    return ok;
}

/* What both passes of `recurrent` do alike. */
static bool run_layer(const um_call *call, pass *p, um_tensor *steps)
{
    um_tensor *const *in = call->in, *const *out = call->out;
    return take_lengths(p, in[UM_RNN_LENGTHS]) && take_matrix(p, in[UM_RNN_WEIGHT], true) &&
           (!p->layer.projects || take_matrix(p, in[UM_RNN_PROJECTION], false)) &&
           take_states(p, in[UM_RNN_HIDDEN], p->layer.memory ? in[UM_RNN_MEMORY] : NULL) &&
           run_pass(p, in[UM_RNN_X], steps, (um_tensor *[]){out[0], out[1], out[2], NULL});
}

static bool run_recurrent(const um_call *call)
{
    um_rnn_sizes size = um_rnn_sizes_of(call->in, call->n_in, call->attr);
    pass p = pass_of(&size, call->out[UM_RNN_NOTES], false);
    return (size.cell != UM_CELL_GRU || take_bias(&p, call->in[UM_RNN_BIAS])) &&
           run_layer(call, &p, call->in[UM_RNN_X]);
}

static bool run_recurrent_gradient(const um_call *call)
{
    um_rnn_sizes size = um_rnn_sizes_of(call->in, call->n_in + UM_RNN_SAVED, call->attr);
    pass p = pass_of(&size, call->in[call->n_in + UM_RNN_SAVED], true);
    p.factors = call->out[UM_RNN_NOTES];
    return run_layer(call, &p, call->in[call->n_in + UM_RNN_GRAD]);
}

/* What both passes of dynamic_gru and dynamic_lstm do alike. */
static bool prepare_gated(pass *p, const um_gated *gated, um_tensor *const *in)
{
    um_gpu_layer *layer = &p->layer;
    layer->cell = layer->memory ? UM_GPU_DYNAMIC_LSTM : UM_GPU_DYNAMIC_GRU;
    layer->gate = gated->gating.gate;
    layer->candidate = gated->gating.candidate;
    layer->origin_mode = gated->gating.origin_mode;
    layer->shown = gated->gating.memory;
    layer->projection = gated->gating.projection;
    layer->memory_clip = gated->gating.memory_clip;
    layer->projection_clip = gated->gating.projection_clip;
    layer->peeps = gated->biases > layer->gates;
    um_tensor *matrices[] = {in[UM_GATED_WEIGHT], layer->projects ? in[UM_GATED_PROJECTION] : NULL};
    return (layer->memory || um_gru_matrices(in[UM_GATED_WEIGHT], matrices)) &&
           take_bias(p, in[UM_GATED_BIAS]) && take_matrix(p, matrices[0], false) &&
           (!matrices[1] || take_matrix(p, matrices[1], false));
}

static bool run_gated(const um_call *call)
{
    um_tensor *const *in = call->in;
    um_gated gated = um_gated_of(in, call->n_in, call->attr);
    pass p = pass_of(&gated.size, call->out[call->n_out - 1], false);
    bool is_lstm = gated.size.memory;
    um_tensor *out[] = {call->out[UM_GATED_STEPS], NULL, NULL,
                        is_lstm ? call->out[UM_GATED_MEMORIES] : NULL};
    return prepare_gated(&p, &gated, in) &&
           take_states(&p, in[UM_GATED_HIDDEN], is_lstm ? in[UM_GATED_MEMORY] : NULL) &&
           run_pass(&p, in[UM_GATED_X], in[UM_GATED_X], out);
}

static bool run_gated_gradient(const um_call *call)
{
    um_tensor *const *end = call->in + call->n_in, *const *out = call->out;
    um_gated gated = um_gated_of(call->in, call->n_in + UM_GATED_SAVED, call->attr);
    pass p = pass_of(&gated.size, end[UM_GATED_SAVED], true);
    p.factors = out[UM_RNN_NOTES];
    return prepare_gated(&p, &gated, call->in) &&
           (!gated.size.memory ||
            (p.memories = um_gpu_input(end[UM_GATED_MEMORIES_GRAD], p.dtype))) &&
           run_pass(&p, call->in[UM_GATED_X], end[UM_GATED_GRAD],
                    (um_tensor *[]){out[0], out[1], out[2], NULL});
}

const um_gpu_entry um_gpu_recurrent[] = {{"recurrent", run_recurrent},
                                         {"recurrent_gradient", run_recurrent_gradient},
                                         {"dynamic_gru", run_gated},
                                         {"dynamic_gru_gradient", run_gated_gradient},
                                         {"dynamic_lstm", run_gated},
                                         {"dynamic_lstm_gradient", run_gated_gradient},
                                         {0}};
