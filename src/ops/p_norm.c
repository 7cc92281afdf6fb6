/* Vector norms. */
#include <math.h>

#include "ops/ops.h"
#include "umiak/linalg.h"

static um_shape reduced_shape(um_shape shape, unsigned mask, bool keepdim)
{
    for (int axis = shape.rank - 1; axis >= 0; axis--) {
        if (mask >> axis & 1 && keepdim)
            shape.dims[axis] = 1;
        else if (mask >> axis & 1)
            um_shape_remove(&shape, axis);
    }
    return shape;
}

static bool infer_p_norm(um_call *call)
{
    const um_tensor *x = call->in[0];
    unsigned mask;
    if (isnan(call->attr->real))
        return um_invalid("p cannot be NaN");
    if (!um_axis_mask(call->attr[1].ints, x->shape.rank, &mask))
        return false;
    *call->meta = (um_meta){
        um_kind_of(x->dtype) < UM_KIND_REAL ? UM_FLOAT32 : um_part_dtype(x->dtype),
        reduced_shape(x->shape, mask, call->attr[2].integer), mask & 1 ? NULL : x->is.lod};
    return true;
}

/* Squares soon overflow in a half type. */
static um_tensor *widened(um_tensor *x)
{
    return x ? um_as(x, um_promote(x->dtype, UM_FLOAT32)) : NULL;
}

static um_tensor *norm_of(um_tensor *x, double p, um_ints axes, bool keepdim)
{
    if (p == 0)
        return um_sum(um_not_equal(x, um_integer(0)), axes, keepdim);
    if (p == 2 && um_kind_of(x->dtype) == UM_KIND_REAL)
        return um_sqrt(um_sum(um_square(x), axes, keepdim));
    um_tensor *sizes = um_abs(x);
    if (isinf(p))
        return (p > 0 ? um_max : um_min)(sizes, axes, keepdim);
    if (p == 1)
        return um_sum(sizes, axes, keepdim);
    return um_pow(um_sum(um_pow(sizes, um_number(p)), axes, keepdim), um_number(1 / p));
}

static bool compose_p_norm(const um_call *call, um_tensor **result)
{
    um_tensor *x = widened(call->in[0]);
    const um_meta *meta = call->meta;
    double p = call->attr->real;
    if (x && x->numel == 0)
        *result = um_full(um_dims(&meta->shape), um_number(p < 0 ? INFINITY : 0), meta->dtype);
    else if (x)
        *result = um_as(norm_of(x, p, call->attr[1].ints, call->attr[2].integer), meta->dtype);
    return *result;
}

/* Zeros become ones before a division or a power, so that no derivative of any order is NaN. */
static um_tensor *without_zeros(um_tensor *x)
{
    return um_where(x, x, um_integer(1));
}

static um_tensor *vjp_p_norm(const um_vjp *v, int input)
{
    const um_meta *meta = um_input_meta(v, input);
    double p = v->attr->real;
    um_ints axes = v->attr[1].ints;
    unsigned mask;
    if (p == 0 || v->in[0]->numel == 0)
        return um_broadcast_zeros(meta);
    um_axis_mask(axes, meta->shape.rank, &mask);
    um_shape kept = reduced_shape(meta->shape, mask, true);
    um_tensor *x = widened(v->in[0]), *g = um_reshape(widened(v->grad), um_dims(&kept));
    if (p == 1)
        return um_multiply(um_sign(x), g);
    if (isinf(p)) {
        um_tensor *wins = um_equal(um_abs(x), um_p_norm(x, p, axes, true));
        return um_where(wins, um_multiply(um_sign(x), g), um_integer(0));
    }
    um_tensor *norm = um_reshape(widened(v->out[0]), um_dims(&kept));
    if (p == 2)
        return um_multiply(x, um_divide(g, without_zeros(norm)));
    um_tensor *share = um_divide(without_zeros(um_abs(x)), without_zeros(norm));
    return um_multiply(um_multiply(um_sign(x), um_pow(share, um_number(p - 1))),
                       um_where(norm, g, um_integer(0)));
}

UM_OP(p_norm, .inputs = 1,
      .attrs = {{"p", UM_ATTR_REAL}, {"axes", UM_ATTR_INTS}, {"keepdim", UM_ATTR_BOOL}},
      .infer = infer_p_norm, .compose = compose_p_norm, .vjp = vjp_p_norm,
      .keeps = {UM_IN(0) | UM_OUT(0)});

um_tensor *um_p_norm(um_tensor *x, double p, um_ints axes, bool keepdim)
{
    return um_apply_one(&um_op_p_norm, &x, 1,
                        UM_ATTRS({.real = p}, {.ints = axes}, {.integer = keepdim}));
}

const um_op *const um_p_norm_ops[] = {&um_op_p_norm, NULL};
