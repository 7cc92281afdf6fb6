/* Optimizer steps. Each is one op, so that it is one pass over memory. Inputs start with the
 * parameter and its gradient, and `decay` times the parameter is added to that gradient. */
#include "ops/ops.h"
#include "ops/step_rule.h"
#include "umiak/optimizers.h"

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

/* The accumulators follow the gradient. The third and fourth are Adam's powers. */
static bool infer_stateful(um_call *call)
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

/* The gradient is multiplied by `rescale` before the decay is added. */
UM_OP(momentum, .inputs = 3,
      .attrs = {{"learning_rate", UM_ATTR_REAL},
                {"decay", UM_ATTR_REAL},
                {"momentum", UM_ATTR_REAL},
                {"rescale", UM_ATTR_REAL},
                {"nesterov", UM_ATTR_BOOL}},
      .infer = infer_stateful, .mutates = UM_IN(0) | UM_IN(2), .trains = true);

bool um_momentum_(um_tensor *parameter, um_tensor *grad, um_tensor *velocity, double learning_rate,
                  double momentum, bool nesterov)
{
    return um_apply(&um_op_momentum, UM_TENSORS(parameter, grad, velocity),
                    UM_ATTRS({.real = learning_rate}, {.real = 0}, {.real = momentum}, {.real = 1},
                             {.integer = nesterov}),
                    NULL);
}

#define ADAM_ATTRS \
    {"learning_rate", UM_ATTR_REAL}, {"decay", UM_ATTR_REAL}, {"beta1", UM_ATTR_REAL}, \
        {"beta2", UM_ATTR_REAL}, {"epsilon", UM_ATTR_REAL}, \
    { \
        "lazy", UM_ATTR_BOOL \
    }

/* (parameter, grad, moment1, moment2, beta1_power, beta2_power), and for AMSGrad the peak of
 * moment2. */
UM_OP(adam, .inputs = 6, .most_inputs = 7, .attrs = {ADAM_ATTRS}, .infer = infer_stateful,
      .mutates = UM_IN(0) | UM_INS_FROM(2), .sparse = UM_IN(1), .trains = true);

/* 1.x added epsilon before it corrected the second moment, where it weighs more. */
UM_OP(old_adam, .inputs = 6, .most_inputs = 7, .attrs = {ADAM_ATTRS}, .infer = infer_stateful,
      .mutates = UM_IN(0) | UM_INS_FROM(2), .sparse = UM_IN(1), .trains = true);

UM_OP(adamw, .inputs = 6, .most_inputs = 7, .attrs = {ADAM_ATTRS, {"weight_decay", UM_ATTR_REAL}},
      .infer = infer_stateful, .mutates = UM_IN(0) | UM_INS_FROM(2), .sparse = UM_IN(1),
      .trains = true);

static bool apply_adam(const um_op *op, um_tensor *parameter, um_tensor *grad, um_adam_state state,
                       um_adam_options options, double weight_decay)
{
    return um_apply(op,
                    UM_TENSORS(parameter, grad, state.moment1, state.moment2, state.beta1_power,
                               state.beta2_power),
                    UM_ATTRS({.real = options.learning_rate}, {.real = 0}, {.real = options.beta1},
                             {.real = options.beta2}, {.real = options.epsilon},
                             {.integer = options.lazy}, {.real = weight_decay}),
                    NULL);
}

bool um_adam_(um_tensor *parameter, um_tensor *grad, um_adam_state state, um_adam_options options)
{
    return apply_adam(&um_op_adam, parameter, grad, state, options, 0);
}

bool um_adamw_(um_tensor *parameter, um_tensor *grad, um_adam_state state, um_adam_options options,
               double weight_decay)
{
    return apply_adam(&um_op_adamw, parameter, grad, state, options, weight_decay);
}

bool um_begin_step(const um_call *call, um_step_rule *rule)
{
    const um_attr *a = call->attr;
    um_tensor *parameter = call->in[UM_PARAMETER];
    bool is_sparse = call->in[UM_GRADIENT]->is.rows;
    *rule = (um_step_rule){UM_STEP_SGD, .rate = a[0].real, .decay = a[1].real, .keep = 1};
    if (call->op == &um_op_sgd) {
        rule->is_by_rows = is_sparse && rule->decay == 0;
        return true;
    }
    rule->beta1 = a[2].real;
    if (call->op == &um_op_momentum) {
        rule->kind = a[4].integer ? UM_STEP_NESTEROV : UM_STEP_MOMENTUM;
        rule->rescale = a[3].real;
        return true;
    }
    rule->kind = call->n_in > UM_PEAK ? UM_STEP_AMSGRAD : UM_STEP_ADAM;
    rule->is_by_rows = is_sparse && a[5].integer;
    rule->is_old = call->op == &um_op_old_adam;
    rule->beta2 = a[3].real;
    rule->epsilon = a[4].real;
    double keep = call->op == &um_op_adamw ? 1 - rule->rate * a[6].real : 1;
    if (rule->is_by_rows && keep != 1)
        return um_copy_elements(parameter, um_multiply(parameter, um_number(keep)));
    rule->keep = keep;
    return true;
}

static bool infer_store_state(um_call *call)
{
    const um_tensor *state = call->in[0], *value = call->in[1];
    return um_shapes_agree(&state->shape, &value->shape) ||
           um_invalid("a value of shape %s does not fit a state of shape %s",
                      UM_SHAPE_TEXT(value->shape), UM_SHAPE_TEXT(state->shape));
}

/* How a step that is composed of other ops writes its results. Unlike a plain copy, it is left out
 * of a clone for testing, and the ops that feed it are then pruned. */
UM_OP(store_state, .inputs = 2, .infer = infer_store_state, .mutates = UM_IN(0), .trains = true);

static bool infer_squared_norm(um_call *call)
{
    call->meta[0] = (um_meta){.dtype = um_promote(call->in[0]->dtype, UM_FLOAT32)};
    return um_check_kind(call->in[0], UM_KIND_REAL, "the gradient");
}

UM_OP(squared_norm, .inputs = 1, .infer = infer_squared_norm, .constants = UM_IN(0),
      .sparse = UM_IN(0));

um_tensor *um_squared_norm(um_tensor *grad)
{
    return um_apply_one(&um_op_squared_norm, UM_TENSORS(grad), NULL);
}

static bool compose_scale_gradient(const um_call *call, um_tensor **result)
{
    um_tensor *grad = call->in[0], *factor = call->in[1];
    if (!um_check_kind(grad, UM_KIND_REAL, "the gradient") ||
        !um_check_rank(factor, 0, 0, "the factor"))
        return false;
    um_tensor *rows = grad->is.rows;
    *result = um_as(um_multiply(rows ? rows : grad, factor), grad->dtype);
    if (*result && rows) {
        um_meta whole = {.dtype = grad->dtype, .shape = grad->shape};
        *result = um_framed(um_tensor_sparse(&whole, grad->is.row_ids, *result));
    }
    return *result;
}

UM_OP(scale_gradient, .inputs = 2, .compose = compose_scale_gradient, .sparse = UM_IN(0));

um_tensor *um_scale_gradient(um_tensor *grad, um_tensor *factor)
{
    return um_apply_one(&um_op_scale_gradient, UM_TENSORS(grad, factor), NULL);
}

const um_op *const um_optimizer_ops[] = {
    &um_op_sgd,         &um_op_momentum,     &um_op_adam,           &um_op_adamw, &um_op_old_adam,
    &um_op_store_state, &um_op_squared_norm, &um_op_scale_gradient, NULL};
