/* What shape rules and gradients share. */
#include "ops/ops.h"

bool um_infer_same(um_call *call)
{
    *call->meta = um_meta_of(call->in[0]);
    return true;
}

bool um_check_not_late(const um_call *call)
{
    for (int i = 0; !call->symbolic && i < um_attr_count(call->op); i++) {
        um_attr_kind kind = call->op->attrs[i].kind;
        um_ints values = kind == UM_ATTR_INTS
                             ? call->attr[i].ints
                             : (um_ints){&call->attr[i].integer, kind == UM_ATTR_INTEGER};
        for (int64_t item = 0; item < values.count; item++)
            if (values.at[item] == UM_LATE)
                return um_invalid("%s cannot be %" PRId64, call->op->attrs[i].name, UM_LATE);
    }
    return true;
}

bool um_check_kind(const um_tensor *tensor, um_kind kind, const char *role)
{
    static const char *const names[] = {"bool", "an integer", "a real floating-point", "a complex"};
    return um_kind_of(tensor->dtype) == kind ||
           um_fail(UM_INVALID_TYPE, "%s must have %s dtype, not %s", role, names[kind],
                   um_dtype_name(tensor->dtype));
}

bool um_check_ordered(const um_tensor *tensor)
{
    return um_kind_of(tensor->dtype) != UM_KIND_COMPLEX ||
           um_fail(UM_INVALID_TYPE, "it is not defined for %s", um_dtype_name(tensor->dtype));
}

bool um_check_rank(const um_tensor *tensor, int least, int most, const char *role)
{
    int rank = tensor->shape.rank;
    return (rank >= least && rank <= most) ||
           um_invalid("%s must have %s %d dims, but its shape is %s", role,
                      least == most  ? "exactly"
                      : rank < least ? "at least"
                                     : "at most",
                      rank < least ? least : most, UM_SHAPE_TEXT(tensor->shape));
}

bool um_apply_framed(const um_op *op, um_tensor *const *inputs, int count, const um_attr *attrs,
                     um_tensor **results)
{
    bool ok = um_apply(op, inputs, count, attrs, results);
    for (int i = 0; results && i <= op->extra_outputs; i++)
        ok = (results[i] = um_framed(results[i])) && ok;
    return ok;
}

um_tensor *um_joint_gradient(const um_vjp *v, int input, const um_op *op, um_tensor *const *inputs,
                             int n_inputs, const um_attr *attrs)
{
    if (!v->joint[0] && !um_apply(op, inputs, n_inputs, attrs, v->joint))
        return NULL;
    return um_framed(um_hold(v->joint[input]));
}

bool um_check_vector(const um_tensor *tensor, int64_t length, const char *role)
{
    return um_check_kind(tensor, UM_KIND_REAL, role) &&
           (um_shapes_agree(&tensor->shape, &(um_shape){1, {length}}) ||
            um_invalid("%s must have the shape [%" PRId64 "], not %s", role, length,
                       UM_SHAPE_TEXT(tensor->shape)));
}

um_tensor *um_sum_channels(um_tensor *image)
{
    static const int64_t others[UM_MAX_RANK] = {0, 2, 3, 4, 5, 6, 7, 8};
    return image ? um_sum(image, (um_ints){others, image->shape.rank - 1}, false) : NULL;
}
