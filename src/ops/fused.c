#include "ops/fused.h"

#include "core/mode.h"
#include "ops/donation.h"

enum { VALUES = UM_FUSED_INPUTS + UM_FUSED_STEPS };

bool um_is_fusable(const um_op *op)
{
    const um_elementwise *row = op->elementwise;
    return row && row->takes & UM_TAKES_REAL && row->rule != UM_RULE_COMPARES &&
           row->row != UM_ROW_nextafter;
}

/* The first of the real inputs that have the most elements. */
static const um_tensor *leader_of(um_tensor *const *inputs, int count)
{
    const um_tensor *leader = NULL;
    for (int i = 0; i < count; i++)
        if (um_kind_of(inputs[i]->dtype) == UM_KIND_REAL && !inputs[i]->is.weak &&
            (!leader || inputs[i]->numel > leader->numel))
            leader = inputs[i];
    return leader;
}

static bool can_follow(const um_tensor *x, const um_tensor *leader)
{
    int skipped = leader->shape.rank - x->shape.rank;
    bool fits = skipped >= 0 && x->is.storage && !(x->is.requires_grad && um_grad_enabled());
    for (int axis = 0; fits && axis < x->shape.rank; axis++)
        fits =
            x->shape.dims[axis] == 1 || x->shape.dims[axis] == leader->shape.dims[skipped + axis];
    return fits && (x->dtype == leader->dtype ||
                    um_kind_of(x->dtype) <= (x->is.weak ? UM_KIND_REAL : UM_KIND_INTEGER));
}

/* A condition has no say in a step's dtype. As a plain number it could round to 0. */
static bool is_led(const um_fused_step *step, um_tensor *const *inputs, const um_tensor *leader)
{
    const um_op *op = um_elementwise_op(step->row);
    int first = op->elementwise->rule == UM_RULE_SELECTS;
    if (first && step->in[0] < UM_FUSED_INPUTS && inputs[step->in[0]]->is.weak)
        return false;
    for (int i = first; i < op->inputs; i++) {
        const um_tensor *x = step->in[i] < UM_FUSED_INPUTS ? inputs[step->in[i]] : leader;
        if (x->dtype == leader->dtype && !x->is.weak && um_shapes_equal(&x->shape, &leader->shape))
            return true;
    }
    return false;
}

bool um_fusion_suits(const um_fusion *fusion, um_tensor *const *inputs)
{
    const um_tensor *leader = leader_of(inputs, fusion->n_inputs);
    bool suits = leader && !um_thread_mode.autocast && !um_thread_mode.building;
    for (int i = 0; suits && i < fusion->n_inputs; i++)
        suits = can_follow(inputs[i], leader);
    for (int k = 0; suits && k < fusion->n_steps; k++)
        suits = is_led(&fusion->steps[k], inputs, leader);
    return suits;
}

static bool infer_fused(um_call *call)
{
    const um_lod *lods[VALUES] = {0};
    *call->meta = um_meta_of(leader_of(call->in, call->n_in));
    for (int i = 0; i < call->n_in; i++)
        lods[i] = um_first_lod(call->in + i, 1, &call->meta->shape);
    int count;
    const um_fused_step *steps = um_fused_steps(call, &count);
    for (int k = 0; k < count; k++)
        for (int i = um_elementwise_op(steps[k].row)->inputs - 1; i >= 0; i--)
            if (lods[steps[k].in[i]])
                lods[UM_FUSED_INPUTS + k] = lods[steps[k].in[i]];
    call->meta->lod = lods[UM_FUSED_INPUTS + count - 1];
    return true;
}

UM_OP(fused, .inputs = 1, .most_inputs = UM_FUSED_INPUTS, .attrs = {{"steps", UM_ATTR_INTS}},
      .infer = infer_fused);

um_tensor *um_apply_fusion(const um_fusion *fusion, um_tensor *const *inputs)
{
    um_tensor *values[VALUES] = {0};
    for (int i = 0; i < fusion->n_inputs; i++)
        if (!um_present(values[i] = inputs[i]))
            return NULL;
    if (um_fusion_suits(fusion, inputs)) {
        int64_t numbers = fusion->n_steps * (int64_t)(sizeof(um_fused_step) / sizeof(int64_t));
        return um_apply_last(&um_op_fused, inputs, fusion->n_inputs,
                             UM_ATTRS({.ints = {(const int64_t *)fusion->steps, numbers}}));
    }
    for (int k = 0; k < fusion->n_steps; k++) {
        const int64_t *in = fusion->steps[k].in;
        const um_op *op = um_elementwise_op(fusion->steps[k].row);
        um_tensor *operands[] = {values[in[0]], values[in[1]], values[in[2]]};
        values[UM_FUSED_INPUTS + k] = um_apply_one(op, operands, op->inputs, NULL);
    }
    return values[UM_FUSED_INPUTS + fusion->n_steps - 1];
}
