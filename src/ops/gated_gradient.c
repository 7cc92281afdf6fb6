/* The gradients of dynamic_gru and dynamic_lstm. */
#include "ops/gated.h"
#include "ops/ops.h"

static bool infer_scan_gradient(um_call *call)
{
    um_rnn_sizes size = um_gated_of(call->in, call->n_in + UM_GATED_SAVED, call->attr).size;
    um_dtype dtype = call->in[call->n_in + UM_GATED_SAVED]->dtype;
    call->meta[UM_RNN_STEPS] = (um_meta){dtype, .shape = {2, {size.rows, size.gates}}};
    call->meta[UM_RNN_LAST_HIDDEN] = (um_meta){dtype, .shape = {2, {size.batch, size.output}}};
    call->meta[UM_RNN_LAST_MEMORY] = (um_meta){dtype, .shape = {2, {size.batch, size.memory}}};
    call->meta[UM_RNN_NOTES] = (um_meta){dtype, .shape = {2, {size.rows, size.factor}}};
    return true;
}

UM_OP(dynamic_gru_gradient, .inputs = 7, .attrs = UM_GRU_ATTRS, .extra_outputs = 3,
      .infer = infer_scan_gradient);
UM_OP(dynamic_lstm_gradient, .inputs = 8, .most_inputs = 9, .attrs = UM_LSTM_ATTRS,
      .extra_outputs = 3, .infer = infer_scan_gradient);

/* One output of the backward scan, which runs once for all inputs. */
static um_tensor *scanned_back(const um_vjp *v, int output)
{
    um_tensor *inputs[9];
    int count = 0;
    for (; count < v->n_in; count++)
        inputs[count] = v->in[count];
    inputs[count++] = v->out[v->n_out - 1];
    inputs[count++] = v->grad;
    inputs[count++] = v->grads[UM_GATED_MEMORIES];
    const um_op *op =
        v->n_in > UM_GATED_MEMORY ? &um_op_dynamic_lstm_gradient : &um_op_dynamic_gru_gradient;
    return um_joint_gradient(v, output, op, inputs, count, v->attr);
}

static um_tensor *noted(const um_vjp *v, int64_t first, int64_t width)
{
    return um_slice(v->out[v->n_out - 1], 1, first, first + width, 1);
}

static um_tensor *gru_weight_gradient(const um_vjp *v, int64_t width)
{
    um_tensor *sums = scanned_back(v, UM_RNN_STEPS);
    um_tensor *gates = um_matmul(noted(v, 0, width), um_rnn_part(sums, 0, 2 * width), true, false);
    um_tensor *candidate =
        um_matmul(noted(v, 4 * width, width), um_rnn_part(sums, 2, width), true, false);
    um_tensor *rows = um_concat(UM_TENSORS(um_reshape(gates, UM_INTS(-1, width)), candidate), 0);
    return um_reshape(rows, UM_INTS(width, 3 * width));
}

static um_tensor *bias_gradient(const um_vjp *v, const um_gated *layer)
{
    const um_rnn_sizes *size = &layer->size;
    um_tensor *terms[4] = {scanned_back(v, UM_RNN_STEPS)}, *totals[4];
    int count = layer->biases > size->gates ? 4 : 1;
    for (int gate = 1; gate < count; gate++) /* the output gate sees the new memory */
        terms[gate] =
            um_multiply(um_rnn_part(terms[0], gate, size->width),
                        gate < 3 ? noted(v, size->output, size->width) : v->out[UM_GATED_MEMORIES]);
    for (int i = 0; i < count; i++)
        totals[i] = um_sum(terms[i], UM_INTS(0), true);
    return um_concat(totals, count, 1);
}

/* Each weight's gradient is one product over all steps. */
um_tensor *um_vjp_gated(const um_vjp *v, int input)
{
    um_gated layer = um_gated_of(v->in, v->n_in, v->attr);
    const um_rnn_sizes *size = &layer.size;
    switch (input) {
    case UM_GATED_X:
        return scanned_back(v, UM_RNN_STEPS);
    case UM_GATED_WEIGHT:
        return size->cell == UM_CELL_GRU ? gru_weight_gradient(v, size->width)
                                         : um_matmul(noted(v, 0, size->output),
                                                     scanned_back(v, UM_RNN_STEPS), true, false);
    case UM_GATED_BIAS:
        return bias_gradient(v, &layer);
    case UM_GATED_HIDDEN:
        return scanned_back(v, UM_RNN_LAST_HIDDEN);
    case UM_GATED_MEMORY:
        return scanned_back(v, UM_RNN_LAST_MEMORY);
    default:
        return um_matmul(noted(v, size->saved - size->width, size->width),
                         scanned_back(v, UM_RNN_NOTES), true, false);
    }
}
