/* Optimizer steps. Each is one op, so that it is one pass over memory. Inputs start with the
 * parameter and its gradient, and `decay` times the parameter is added to that gradient. */
#include "ops/ops.h"

static bool infer_step(um_call *call)
{
    const um_tensor *parameter = call->in[0], *grad = call->in[1];
    if (!um_check_kind(parameter, UM_KIND_REAL, "the parameter") || !um_check_ordered(grad))
        return false;
    return um_shapes_agree(&parameter->shape, &grad->shape) ||
           um_invalid("a gradient of shape %s does not fit a parameter of shape %s",
                      UM_SHAPE_TEXT(grad->shape), UM_SHAPE_TEXT(parameter->shape));
}

UM_OP(sgd, .inputs = 2, .attrs = {{"learning_rate", UM_ATTR_REAL}, {"decay", UM_ATTR_REAL}},
      .infer = infer_step, .mutates = UM_IN(0), .sparse = UM_IN(1), .trains = true);

bool um_sgd_(um_tensor *parameter, um_tensor *grad, double learning_rate)
{
    return um_apply(&um_op_sgd, UM_TENSORS(parameter, grad),
                    UM_ATTRS({.real = learning_rate}, {.real = 0}), NULL);
}

static bool infer_adam(um_call *call)
{
    if (!infer_step(call))
        return false;
    const um_tensor *parameter = call->in[0];
    um_dtype dtype = um_promote(parameter->dtype, UM_FLOAT32);
    for (int i = 2; i < call->n_in; i++) {
        const um_tensor *state = call->in[i];
        bool is_power = i == 4 || i == 5;
        bool fits =
            is_power ? state->numel == 1 : um_shapes_agree(&state->shape, &parameter->shape);
        if (!fits || state->dtype != dtype || !um_is_contiguous(state))
            return um_invalid("a %s must be contiguous %s of shape %s, not %s %s",
                              is_power ? "power" : "moment", um_dtype_name(dtype),
                              is_power ? "[1]" : UM_SHAPE_TEXT(parameter->shape),
                              um_dtype_name(state->dtype), UM_SHAPE_TEXT(state->shape));
    }
    return true;
}

/* (parameter, grad, moment1, moment2, beta1_power, beta2_power), and for AMSGrad the peak of
 * moment2. */
UM_OP(adam, .inputs = 6, .most_inputs = 7,
      .attrs = {{"learning_rate", UM_ATTR_REAL},
                {"decay", UM_ATTR_REAL},
                {"beta1", UM_ATTR_REAL},
                {"beta2", UM_ATTR_REAL},
                {"epsilon", UM_ATTR_REAL},
                {"lazy", UM_ATTR_BOOL}},
      .infer = infer_adam, .mutates = UM_IN(0) | UM_INS_FROM(2), .sparse = UM_IN(1),
      .trains = true);

bool um_adam_(um_tensor *parameter, um_tensor *grad, um_adam_state state, um_adam_options options)
{
    return um_apply(&um_op_adam,
                    UM_TENSORS(parameter, grad, state.moment1, state.moment2, state.beta1_power,
                               state.beta2_power),
                    UM_ATTRS({.real = options.learning_rate}, {.real = 0}, {.real = options.beta1},
                             {.real = options.beta2}, {.real = options.epsilon},
                             {.integer = options.lazy}),
                    NULL);
}

const um_op *const um_optimizer_ops[] = {&um_op_sgd, &um_op_adam, NULL};
