/* Running operators while the model is opened. */
#include "core/mode.h"
#include "paddle/passes/passes.h"

bool um_spend(um_rewriter *r, int64_t elements)
{
    bool affords = elements > 0 && elements <= r->allowance;
    r->allowance -= affords ? elements : 0;
    return affords;
}

bool um_spend_on_inputs(um_rewriter *r, const um_operation *o)
{
    bool affords = o != NULL;
    for (int i = 0; affords && i < o->given->n_inputs; i++)
        affords = um_spend(r, o->given->inputs[i].tensor->numel);
    return affords;
}

bool um_is_one_of(const char *type, const char *const *types)
{
    while (*types && !um_same_text(*types, type))
        types++;
    return *types != NULL;
}

um_operation *um_operation_on(um_rewriter *r, const um_described_op *op, um_named_tensor stand_in)
{
    struct {
        um_operation operation;
        um_paddle_op given;
        um_paddle_tensor output;
    } *made = um_room(1, sizeof *made);
    um_paddle_tensor *inputs = um_room(op->inputs.count, sizeof *inputs);
    um_paddle_attr *attrs = um_room(op->attrs.count + 1L, sizeof *attrs);
    if (!um_attempted(r, made && inputs && attrs))
        return NULL;
    for (int i = 0; i < op->inputs.count; i++) {
        const char *name = op->inputs.at[i].variable;
        inputs[i] = (um_paddle_tensor){op->inputs.at[i].slot, um_same_text(name, stand_in.name)
                                                                  ? stand_in.tensor
                                                                  : um_constant_named(r, name)};
        if (!inputs[i].tensor)
            return NULL;
    }
    attrs[0] = (um_paddle_attr){"is_test", UM_PADDLE_INTEGER, .integer = true};
    for (int i = 0; i < op->attrs.count; i++)
        attrs[1 + i] = op->attrs.at[i];
    made->given = (um_paddle_op){op->type, inputs, op->inputs.count, attrs, op->attrs.count + 1};
    made->output = (um_paddle_tensor){um_chief_slot(op), NULL};
    made->operation = (um_operation){um_operator_find(op->type), &made->given, &made->output, 1,
                                     .has_0d = r->description->has_0d};
    return &made->operation;
}

static um_tensor *result_of(um_rewriter *r, um_operation o, um_mode mode)
{
    um_paddle_tensor output = *o.outputs;
    o.outputs = &output;
    um_mode before = um_mode_switch(mode);
    bool ok = um_operate(&o);
    um_mode_switch(before);
    return um_attempted(r, ok) ? output.tensor : NULL;
}

um_tensor *um_evaluate(um_rewriter *r, const um_described_op *op, um_named_tensor stand_in)
{
    const um_operation *o = um_operation_on(r, op, stand_in);
    const um_tensor *shape = um_spend_on_inputs(r, o)
                                 ? result_of(r, *o, (um_mode){.no_grad = true, .shapes_only = true})
                                 : NULL;
    return shape && um_spend(r, um_span(&shape->shape, 0, shape->shape.rank))
               ? result_of(r, *o, UM_UNRECORDED)
               : NULL;
}

/* What exporters leave between a weight and its use. None draws numbers or has side effects, and
 * none needs more room than its inputs and its result. */
static const char *const foldable[] = {"assign",
                                       "assign_value",
                                       "fill_constant",
                                       "cast",
                                       "reshape",
                                       "reshape2",
                                       "squeeze2",
                                       "unsqueeze2",
                                       "transpose",
                                       "transpose2",
                                       "slice",
                                       "concat",
                                       "scale",
                                       "sqrt",
                                       "elementwise_add",
                                       "elementwise_sub",
                                       "elementwise_mul",
                                       "elementwise_div",
                                       "rsqrt",
                                       "dequantize_linear",
                                       "quantize_linear",
                                       "fake_dequantize_max_abs",
                                       "fake_channel_wise_dequantize_max_abs",
                                       "fake_channel_wise_quantize_dequantize_abs_max",
                                       "fake_quantize_dequantize_abs_max",
                                       NULL};

void um_fold_constant(um_rewriter *r, um_described_op *op)
{
    um_uses *result = um_is_one_of(op->type, foldable) ? um_only_result(r, op) : NULL;
    um_tensor *value = result ? um_evaluate(r, op, (um_named_tensor){0}) : NULL;
    if (!value)
        return;
    result->value = um_hold(value);
    result->writes = 0;
    um_remove_operator(r, op);
}
