/* The ops of umiak/gated.h: their shape rules and their C functions. */
#include "ops/gated.h"

#include "ops/ops.h"

static um_squash squash_or(um_attr given, um_squash usual)
{
    return given.integer == UM_SQUASH_USUAL ? usual : (um_squash)given.integer;
}

static um_gating gating_of(bool is_lstm, const um_attr *attr)
{
    um_gating gating = {.gate = squash_or(attr[0], UM_SQUASH_SIGMOID),
                        .candidate = squash_or(attr[1], UM_SQUASH_TANH),
                        .origin_mode = !is_lstm && attr[2].integer};
    if (is_lstm) {
        gating.memory = squash_or(attr[2], UM_SQUASH_TANH);
        gating.projection = squash_or(attr[3], UM_SQUASH_TANH);
        gating.memory_clip = attr[4].real;
        gating.projection_clip = attr[5].real;
    }
    return gating;
}

static um_rnn_sizes sizes_of(um_tensor *const *in, int n_in)
{
    const um_tensor *x = in[UM_GATED_X];
    const int64_t *weight = in[UM_GATED_WEIGHT]->shape.dims;
    bool is_lstm = n_in > UM_GATED_MEMORY;
    um_rnn_sizes size = {.cell = is_lstm ? UM_CELL_LSTM : UM_CELL_GRU,
                         .projects = n_in > UM_GATED_PROJECTION,
                         .directions = 1,
                         .batch = x->is.lod ? x->is.lod->count : UM_UNKNOWN,
                         .rows = x->shape.dims[0],
                         .step_stride = 1,
                         .width = weight[1] < 0 ? UM_UNKNOWN : weight[1] / (is_lstm ? 4 : 3),
                         .output = weight[0],
                         .gates = weight[1]};
    size.memory = is_lstm ? size.width : 0;
    size.factor = size.projects ? size.output : 0;
    size.saved = size.output + size.memory + size.factor + (4 + size.projects) * size.width;
    return size;
}

static int64_t bias_width(const um_tensor *bias, const um_rnn_sizes *size)
{
    int64_t with_peepholes = size->gates + 3 * size->memory;
    return bias->numel < 0 ? UM_UNKNOWN : bias->numel == with_peepholes ? bias->numel : size->gates;
}

um_gated um_gated_of(um_tensor *const *in, int n_in, const um_attr *attr)
{
    bool is_lstm = n_in > UM_GATED_MEMORY;
    um_gated layer = {sizes_of(in, n_in), .gating = gating_of(is_lstm, attr)};
    layer.size.reverse = attr[is_lstm ? 6 : 3].integer;
    layer.biases = bias_width(in[UM_GATED_BIAS], &layer.size);
    return layer;
}

static bool check_attrs(const um_call *call)
{
    for (int i = 0; i < um_attr_count(call->op); i++) {
        um_attr given = call->attr[i];
        const char *name = call->op->attrs[i].name;
        if (call->op->attrs[i].kind == UM_ATTR_REAL && !(given.real >= 0))
            return um_invalid("%s cannot be %g", name, given.real);
        if (call->op->attrs[i].kind == UM_ATTR_INTEGER &&
            (uint64_t)given.integer > UM_SQUASH_RELU &&
            !(call->symbolic && given.integer == UM_LATE))
            return um_invalid("%s is %" PRId64 ", which is no activation", name, given.integer);
    }
    return true;
}

static bool check_operands(const um_call *call)
{
    for (int i = 0; i < call->n_in; i++)
        if (!um_check_kind(call->in[i], UM_KIND_REAL, "each operand"))
            return false;
    return um_check_rank(call->in[UM_GATED_X], 2, 2, "the input");
}

static bool check_layer(const um_call *call)
{
    const um_tensor *weight = call->in[UM_GATED_WEIGHT];
    if (!check_attrs(call) || !check_operands(call) || !um_check_rank(weight, 2, 2, "the weight"))
        return false;
    um_rnn_sizes size = sizes_of(call->in, call->n_in);
    int gates = size.cell == UM_CELL_LSTM ? 4 : 3;
    if (weight->numel >= 0 && (weight->numel == 0 || size.gates != gates * size.width ||
                               (!size.projects && size.output != size.width)))
        return um_invalid("the shape %s is not that of a weight for %d gates",
                          UM_SHAPE_TEXT(weight->shape), gates);
    um_tensor *bias = call->in[UM_GATED_BIAS];
    return um_rnn_check_fits(call->in[UM_GATED_X], (um_shape){2, {size.rows, size.gates}}, false,
                             "the input") &&
           um_rnn_check_fits(bias, (um_shape){2, {1, bias_width(bias, &size)}}, true, "the bias");
}

static bool check_state(const um_tensor *state, int64_t batch, int64_t width, const char *role)
{
    return um_rnn_check_fits(state, (um_shape){2, {batch, width}}, true, role);
}

/* Like the input, with another width. */
static um_meta rows_of(const um_call *call, int64_t width)
{
    const um_tensor *x = call->in[0];
    return (um_meta){
        um_promote(x->dtype, call->in[1]->dtype), {2, {x->shape.dims[0], width}}, x->is.lod};
}

static bool infer_scan(um_call *call)
{
    um_tensor *const *in = call->in;
    if (!check_layer(call) || !um_check_ragged(in[UM_GATED_X], "the input"))
        return false;
    um_rnn_sizes size = sizes_of(in, call->n_in);
    call->meta[UM_GATED_STEPS] = rows_of(call, size.output);
    call->meta[UM_GATED_MEMORIES] = rows_of(call, size.memory);
    call->meta[call->n_out - 1] =
        (um_meta){um_promote(call->meta->dtype, UM_FLOAT32),
                  .shape = {2, {size.rows, um_rnn_saves(call) ? size.saved : 0}}};
    return check_state(in[UM_GATED_HIDDEN], size.batch, size.output, "the first hidden state") &&
           (size.cell != UM_CELL_LSTM ||
            check_state(in[UM_GATED_MEMORY], size.batch, size.width, "the first cell state")) &&
           (!size.projects ||
            um_rnn_check_fits(in[UM_GATED_PROJECTION], (um_shape){2, {size.width, size.output}},
                              false, "the projection"));
}

#define KEPT (UM_INS_FROM(0) | UM_OUT(1))
#define SCAN_RULES \
    .infer = infer_scan, .compose = um_compose_gated, .vjp = um_vjp_gated, \
    .keeps = {KEPT, KEPT, KEPT}, .fused_gradient = true

UM_OP(dynamic_gru, .inputs = 4, .attrs = UM_GRU_ATTRS, .extra_outputs = 1, SCAN_RULES);
UM_OP(dynamic_lstm, .inputs = 5, .most_inputs = 6, .attrs = UM_LSTM_ATTRS, .extra_outputs = 2,
      SCAN_RULES);

static bool infer_gru_unit(um_call *call)
{
    if (!check_layer(call))
        return false;
    um_rnn_sizes size = sizes_of(call->in, call->n_in);
    call->meta[0] = call->meta[1] = rows_of(call, size.width);
    call->meta[2] = rows_of(call, size.gates);
    return check_state(call->in[UM_GATED_HIDDEN], size.rows, size.width, "the hidden state");
}

/* Ends a composition that has worked in float32 or wider. */
static bool narrow_results(const um_call *call, um_tensor **results)
{
    for (int i = 0; i < call->n_out; i++)
        if (!(results[i] = um_as(results[i], call->meta[i].dtype)))
            return false;
    return true;
}

static um_tensor *widened(const um_call *call, int input)
{
    return um_as(call->in[input], um_promote(call->meta->dtype, UM_FLOAT32));
}

static bool compose_gru_unit(const um_call *call, um_tensor **results)
{
    um_gating gating = gating_of(false, call->attr);
    um_tensor *x = um_add(widened(call, UM_GATED_X), widened(call, UM_GATED_BIAS)), *matrices[2];
    um_tensor *hidden = um_expand(widened(call, UM_GATED_HIDDEN), um_dims(&call->meta->shape));
    return um_gru_matrices(widened(call, UM_GATED_WEIGHT), matrices) &&
           um_gru_step(&gating, x, matrices, hidden, results) && narrow_results(call, results);
}

UM_OP(gru_unit, .inputs = 4, .attrs = {UM_SQUASH_ATTRS, {"origin_mode", UM_ATTR_BOOL}},
      .extra_outputs = 2, .infer = infer_gru_unit, .compose = compose_gru_unit);

static bool infer_lstm_unit(um_call *call)
{
    const um_tensor *memory = call->in[1];
    if (!check_operands(call) || !um_check_rank(memory, 2, 2, "the cell state"))
        return false;
    int64_t rows = memory->shape.dims[0], width = memory->shape.dims[1];
    call->meta[0] = call->meta[1] = rows_of(call, width);
    return um_rnn_check_fits(call->in[0], (um_shape){2, {rows, width < 0 ? UM_UNKNOWN : 4 * width}},
                             false, "the gates");
}

static bool compose_lstm_unit(const um_call *call, um_tensor **results)
{
    const um_gating usual = {UM_SQUASH_SIGMOID, UM_SQUASH_TANH, .memory = UM_SQUASH_TANH};
    um_tensor *sums[4], *gates = widened(call, 0);
    for (int i = 0; i < 4; i++) /* here the candidate is last */
        sums[(i + 1) % 4] = um_rnn_part(gates, i, call->meta->shape.dims[1]);
    sums[2] = um_add(sums[2], um_number(call->attr->real));
    results[1] = widened(call, 1);
    results[0] = um_lstm_step(&usual, sums, NULL, &results[1]);
    return narrow_results(call, results);
}

UM_OP(lstm_unit, .inputs = 2, .attrs = {{"forget_bias", UM_ATTR_REAL}}, .extra_outputs = 1,
      .infer = infer_lstm_unit, .compose = compose_lstm_unit);

static bool apply_gru(const um_op *op, um_tensor *x, const um_gated_layer *layer,
                      um_tensor **results, int count)
{
    if (!um_present(layer))
        return false;
    if (layer->memory || layer->projection)
        return um_invalid("%s: only an LSTM has a memory or a projection", op->name);
    const um_gating *g = &layer->gating;
    return um_rnn_apply(
        op, UM_TENSORS(x, layer->weight, um_or_zero(layer->bias), um_or_zero(layer->hidden)),
        UM_ATTRS({.integer = g->gate}, {.integer = g->candidate}, {.integer = g->origin_mode},
                 {.integer = layer->reverse}),
        results, count);
}

um_tensor *um_dynamic_gru(um_tensor *x, const um_gated_layer *layer)
{
    um_tensor *steps;
    return apply_gru(&um_op_dynamic_gru, x, layer, &steps, 1) ? steps : NULL;
}

bool um_gru_unit(um_tensor *x, const um_gated_layer *layer, um_tensor *results[3])
{
    return apply_gru(&um_op_gru_unit, x, layer, results, 3);
}

bool um_dynamic_lstm(um_tensor *x, const um_gated_layer *layer, um_tensor *results[2])
{
    if (!um_present(layer))
        return false;
    const um_gating *g = &layer->gating;
    um_tensor *inputs[] = {x,
                           layer->weight,
                           um_or_zero(layer->bias),
                           um_or_zero(layer->hidden),
                           um_or_zero(layer->memory),
                           layer->projection};
    return um_rnn_apply(&um_op_dynamic_lstm, inputs, UM_COUNT(inputs) - !layer->projection,
                        UM_ATTRS({.integer = g->gate}, {.integer = g->candidate},
                                 {.integer = g->memory}, {.integer = g->projection},
                                 {.real = g->memory_clip}, {.real = g->projection_clip},
                                 {.integer = layer->reverse}),
                        results, 2);
}

bool um_lstm_unit(um_tensor *gates, um_tensor *memory, double forget_bias, um_tensor *results[2])
{
    return um_rnn_apply(&um_op_lstm_unit, UM_TENSORS(gates, memory),
                        UM_ATTRS({.real = forget_bias}), results, 2);
}

const um_op *const um_gated_ops[] = {&um_op_dynamic_gru, &um_op_dynamic_lstm, &um_op_gru_unit,
                                     &um_op_lstm_unit, NULL};
