/* One recurrent layer over whole sequences: its shape rule and its gradient. */
#include "ops/recurrent.h"

#include "core/mode.h"
#include "ops/ops.h"

#define RECURRENT_ATTRS \
    { \
        {"cell", UM_ATTR_INTEGER}, {"time_major", UM_ATTR_BOOL}, \
        { \
            "reverse", UM_ATTR_BOOL \
        } \
    }

static int gate_count(int64_t cell)
{
    return cell == UM_CELL_LSTM ? 4 : cell == UM_CELL_GRU ? 3 : 1;
}

um_rnn_sizes um_rnn_sizes_of(um_tensor *const *in, int n_in, const um_attr *attr)
{
    const um_tensor *x = in[UM_RNN_X];
    const int64_t *weight = in[UM_RNN_WEIGHT]->shape.dims;
    um_rnn_sizes size = {.cell = (um_recurrent_cell)attr[0].integer,
                         .reverse = attr[2].integer,
                         .projects = n_in > UM_RNN_PROJECTION,
                         .directions = weight[0],
                         .batch = x->is.lod ? x->is.lod->count : UM_UNKNOWN,
                         .rows = um_span(&x->shape, 0, x->shape.rank - 1),
                         .step_stride = 1,
                         .width = weight[1] / gate_count(attr[0].integer),
                         .output = weight[2],
                         .gates = weight[1]};
    if (x->shape.rank == 3) {
        bool time_major = attr[1].integer;
        size.batch = x->shape.dims[time_major];
        size.steps = x->shape.dims[!time_major];
        size.step_stride = time_major ? size.batch : 1;
        size.batch_stride = time_major ? 1 : size.steps;
    }
    size.memory = size.cell == UM_CELL_LSTM ? size.width : 0;
    int values = size.cell >= UM_CELL_GRU ? 4 + size.projects : 1;
    size.saved = size.output + size.memory + values * size.width;
    size.factor = size.cell == UM_CELL_GRU ? size.gates : size.projects ? size.output : 0;
    return size;
}

static bool check_cell(const um_call *call)
{
    int64_t cell = call->attr->integer;
    if (cell == UM_LATE)
        return um_invalid("the kind of cell must be known when the program is built");
    if (cell < UM_CELL_TANH || cell > UM_CELL_LSTM)
        return um_invalid("%" PRId64 " is not a kind of cell", cell);
    int needed = cell >= UM_CELL_GRU ? 5 : 4;
    return call->n_in == needed || (cell == UM_CELL_LSTM && call->n_in > needed) ||
           um_invalid("this cell takes %d inputs, not %d", needed, call->n_in);
}

static bool check_operands(const um_call *call)
{
    const um_tensor *x = call->in[UM_RNN_X], *lengths = call->in[UM_RNN_LENGTHS];
    for (int i = 0; i < call->n_in; i++)
        if (i != UM_RNN_LENGTHS && !um_check_kind(call->in[i], UM_KIND_REAL, "each operand"))
            return false;
    if (!um_check_kind(lengths, UM_KIND_INTEGER, "the lengths") ||
        !um_check_rank(x, 2, 3, "the input") ||
        !um_check_rank(call->in[UM_RNN_WEIGHT], 3, 3, "the weight"))
        return false;
    return x->shape.rank == 3 ||
           um_check_ragged(x, "the projection of an input without a time axis");
}

/* A weight's dims may be unknown in a program, and then so are the widths. */
static bool check_weight(const um_tensor *weight, const um_rnn_sizes *size)
{
    return weight->numel < 0 ||
           ((size->directions == 1 || size->directions == 2) && weight->numel > 0 &&
            size->gates == size->width * gate_count(size->cell) &&
            (size->projects || size->output == size->width)) ||
           um_invalid("the shape %s is not that of a weight for one or two directions of %d gates",
                      UM_SHAPE_TEXT(weight->shape), gate_count(size->cell));
}

bool um_rnn_check_fits(const um_tensor *tensor, um_shape shape, bool broadcasts, const char *role)
{
    return (broadcasts ? um_check_broadcasts_to(&tensor->shape, &shape)
                       : um_shapes_agree(&tensor->shape, &shape)) ||
           um_invalid("%s must have the shape %s, not %s", role, UM_SHAPE_TEXT(shape),
                      UM_SHAPE_TEXT(tensor->shape));
}

bool um_rnn_saves(const um_call *call)
{
    return !call->symbolic && !um_thread_mode.no_grad && um_call_wants_grad(call);
}

static um_shape with_width(const um_tensor *x, int64_t directions, int64_t width)
{
    um_shape shape = x->shape;
    shape.dims[shape.rank - 1] = directions < 0 || width < 0 ? UM_UNKNOWN : directions * width;
    return shape;
}

static void describe_outputs(um_call *call, const um_rnn_sizes *size, um_dtype dtype,
                             int64_t step_width, int64_t note_width)
{
    const um_tensor *x = call->in[UM_RNN_X];
    um_meta *meta = call->meta;
    int64_t ways = size->directions;
    meta[UM_RNN_STEPS] =
        (um_meta){dtype, with_width(x, ways, step_width), x->shape.rank == 2 ? x->is.lod : NULL};
    meta[UM_RNN_LAST_HIDDEN] = (um_meta){dtype, .shape = {3, {ways, size->batch, size->output}}};
    meta[UM_RNN_LAST_MEMORY] = (um_meta){dtype, .shape = {3, {ways, size->batch, size->memory}}};
    meta[UM_RNN_NOTES] =
        (um_meta){um_promote(dtype, UM_FLOAT32), .shape = {3, {ways, size->rows, note_width}}};
}

static bool infer_recurrent(um_call *call)
{
    um_tensor *const *in = call->in;
    if (!check_cell(call) || !check_operands(call))
        return false;
    um_rnn_sizes size = um_rnn_sizes_of(in, call->n_in, call->attr);
    if (!check_weight(in[UM_RNN_WEIGHT], &size))
        return false;
    if (size.gates < 0)
        size.width = UM_UNKNOWN, size.memory = size.cell == UM_CELL_LSTM ? UM_UNKNOWN : 0;
    const um_shape *hidden = &in[UM_RNN_HIDDEN]->shape;
    if (size.batch < 0 && hidden->rank > 1 && hidden->dims[hidden->rank - 2] != 1)
        size.batch = hidden->dims[hidden->rank - 2];
    describe_outputs(call, &size, um_promote(in[UM_RNN_X]->dtype, in[UM_RNN_WEIGHT]->dtype),
                     size.output, um_rnn_saves(call) ? size.saved : 0);
    int64_t ways = size.directions;
    return um_rnn_check_fits(in[UM_RNN_X], with_width(in[UM_RNN_X], ways, size.gates), false,
                             "the gates' input") &&
           um_rnn_check_fits(in[UM_RNN_LENGTHS], (um_shape){1, {size.batch}}, true,
                             "the lengths") &&
           um_rnn_check_fits(in[UM_RNN_HIDDEN], call->meta[UM_RNN_LAST_HIDDEN].shape, true,
                             "the hidden state") &&
           (size.cell != UM_CELL_GRU ||
            um_rnn_check_fits(in[UM_RNN_BIAS], (um_shape){2, {ways, size.gates}}, true,
                              "the bias")) &&
           (size.cell != UM_CELL_LSTM ||
            um_rnn_check_fits(in[UM_RNN_MEMORY], call->meta[UM_RNN_LAST_MEMORY].shape, true,
                              "the cell state")) &&
           (!size.projects ||
            um_rnn_check_fits(in[UM_RNN_PROJECTION], (um_shape){3, {ways, size.width, size.output}},
                              false, "the projection"));
}

static bool infer_recurrent_gradient(um_call *call)
{
    um_rnn_sizes size = um_rnn_sizes_of(call->in, call->n_in + UM_RNN_SAVED, call->attr);
    describe_outputs(call, &size, call->in[call->n_in + UM_RNN_SAVED]->dtype, size.gates,
                     size.factor);
    return true;
}

UM_OP(recurrent_gradient, .inputs = 6, .most_inputs = 8, .attrs = RECURRENT_ATTRS,
      .extra_outputs = 3, .infer = infer_recurrent_gradient);

/* One output of the backward scan, which runs once for all inputs. */
static um_tensor *scanned_back(const um_vjp *v, int output)
{
    um_tensor *inputs[8];
    int count = 0;
    for (; count < v->n_in; count++)
        inputs[count] = v->in[count];
    inputs[UM_RNN_HIDDEN] = v->grads[UM_RNN_LAST_HIDDEN];
    inputs[UM_RNN_MEMORY] = v->grads[UM_RNN_LAST_MEMORY];
    inputs[count++] = v->out[UM_RNN_NOTES];
    inputs[count++] = v->grad;
    return um_joint_gradient(v, output, &um_op_recurrent_gradient, inputs, count, v->attr);
}

/* The gradient of every step's recurrent product, as [directions, rows, gates]. */
static um_tensor *product_gradients(const um_vjp *v, const um_rnn_sizes *size)
{
    if (size->cell == UM_CELL_GRU)
        return scanned_back(v, UM_RNN_NOTES);
    um_tensor *rows = um_flatten(scanned_back(v, UM_RNN_STEPS), 0, -2);
    return um_swap_axes(um_reshape(rows, UM_INTS(0, size->directions, size->gates)), 0, 1);
}

/* Each weight's gradient is one product over all steps. */
static um_tensor *vjp_recurrent(const um_vjp *v, int input)
{
    um_rnn_sizes size = um_rnn_sizes_of(v->in, v->n_in, v->attr);
    um_tensor *saved = v->out[UM_RNN_NOTES];
    switch (input) {
    case UM_RNN_X:
        return scanned_back(v, UM_RNN_STEPS);
    case UM_RNN_WEIGHT:
        return um_matmul(product_gradients(v, &size), um_slice(saved, 2, 0, size.output, 1), true,
                         false);
    case UM_RNN_HIDDEN:
        return scanned_back(v, UM_RNN_LAST_HIDDEN);
    case UM_RNN_PROJECTION:
        return um_matmul(um_slice(saved, 2, -size.width, size.saved, 1),
                         scanned_back(v, UM_RNN_NOTES), true, false);
    default:
        return size.cell == UM_CELL_GRU ? um_sum(product_gradients(v, &size), UM_INTS(1), false)
                                        : scanned_back(v, UM_RNN_LAST_MEMORY);
    }
}

#define KEPT (UM_INS_FROM(0) | UM_OUT(UM_RNN_NOTES))

UM_OP(recurrent, .inputs = 4, .most_inputs = 6, .attrs = RECURRENT_ATTRS, .extra_outputs = 3,
      .infer = infer_recurrent, .compose = um_compose_recurrent, .vjp = vjp_recurrent,
      .keeps = {KEPT, KEPT, KEPT}, .constants = UM_IN(UM_RNN_LENGTHS), .fused_gradient = true);

bool um_rnn_apply(const um_op *op, um_tensor *const *inputs, int n_inputs, const um_attr *attrs,
                  um_tensor **results, int count)
{
    um_tensor *outputs[UM_RNN_NOTES + 1];
    if (!um_present(results))
        return false;
    bool ok = um_apply(op, inputs, n_inputs, attrs, outputs);
    for (int i = count; i <= op->extra_outputs; i++)
        um_drop(outputs[i]);
    for (int i = 0; i < count; i++)
        ok = (results[i] = um_framed(outputs[i])) && ok;
    return ok;
}

bool um_recurrent(um_tensor *x, const um_recurrence *layer, um_tensor *results[3])
{
    if (!um_present(layer) || !um_present(layer->weight))
        return false;
    bool is_gru = layer->cell == UM_CELL_GRU, is_lstm = layer->cell == UM_CELL_LSTM;
    if ((layer->bias && !is_gru) || ((layer->memory || layer->projection) && !is_lstm))
        return um_invalid("recurrent: only a GRU has a bias, and an LSTM a memory or a projection");
    um_tensor *inputs[6] = {x, layer->weight,
                            layer->lengths ? layer->lengths : um_integer(INT64_MAX),
                            um_or_zero(layer->hidden)};
    int count = UM_RNN_HIDDEN + 1;
    if (is_gru || is_lstm)
        inputs[count++] = um_or_zero(is_gru ? layer->bias : layer->memory);
    if (layer->projection)
        inputs[count++] = layer->projection;
    return um_rnn_apply(&um_op_recurrent, inputs, count,
                        UM_ATTRS({.integer = layer->cell}, {.integer = layer->time_major},
                                 {.integer = layer->reverse}),
                        results, UM_RNN_NOTES);
}

const um_op *const um_recurrent_ops[] = {&um_op_recurrent, NULL};
