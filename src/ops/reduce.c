/* Reductions over any set of axes. */
#include "ops/arrange.h"

#define REDUCTION(name, ...) \
    UM_OP(name, .inputs = 1, .attrs = {{"axes", UM_ATTR_INTS}, {"keepdim", UM_ATTR_BOOL}}, \
          __VA_ARGS__); \
    um_tensor *um_##name(um_tensor *x, um_ints axes, bool keepdim) \
    { \
        return um_apply_one(&um_op_##name, &x, 1, UM_ATTRS({.ints = axes}, {.integer = keepdim})); \
    }

static bool reduce_shape(um_shape *shape, um_ints axes, bool keepdim, unsigned *mask)
{
    if (!um_axis_mask(axes, shape->rank, mask))
        return false;
    for (int axis = shape->rank - 1; axis >= 0; axis--) {
        if (*mask >> axis & 1 && keepdim)
            shape->dims[axis] = 1;
        else if (*mask >> axis & 1)
            um_shape_remove(shape, axis);
    }
    return true;
}

static bool infer_reduce(um_call *call)
{
    unsigned mask;
    um_ints axes = call->attr->ints;
    um_shape *shape = &call->meta->shape;
    bool keepdim = call->attr[1].integer;
    um_infer_same(call);
    if (um_axes_are_late(call, axes))
        return um_unknown_shape(shape, shape->rank - (keepdim || !shape->rank ? 0 : axes.count));
    if (!reduce_shape(shape, axes, keepdim, &mask))
        return false;
    if (mask & 1)
        call->meta->lod = NULL;
    return true;
}

/* A result, or its gradient, with the reduced axes back at size 1. */
static um_tensor *with_axes(const um_vjp *v, um_tensor *reduced)
{
    um_shape shape = um_input_meta(v, 0)->shape;
    unsigned mask;
    reduce_shape(&shape, v->attr->ints, true, &mask);
    return um_reshape(reduced, um_dims(&shape));
}

static um_tensor *spread(const um_vjp *v, um_tensor *reduced)
{
    const um_meta *input = um_input_meta(v, 0);
    return um_expand(with_axes(v, um_as(reduced, input->dtype)), um_dims(&input->shape));
}

static bool infer_sum(um_call *call)
{
    bool ok = infer_reduce(call);
    if (um_kind_of(call->meta->dtype) <= UM_KIND_INTEGER)
        call->meta->dtype = UM_INT64;
    return ok;
}

static um_tensor *vjp_sum(const um_vjp *v, int input)
{
    (void)input;
    return spread(v, v->grad);
}

REDUCTION(sum, .infer = infer_sum, .vjp = vjp_sum)

um_tensor *um_sum_to(um_tensor *x, const um_shape *shape)
{
    int64_t axes[UM_MAX_RANK], count = 0;
    for (int axis = 0, added = x->shape.rank - shape->rank; axis < x->shape.rank; axis++)
        if (x->shape.dims[axis] != (axis < added ? 1 : shape->dims[axis - added]))
            axes[count++] = axis;
    return um_reshape(count ? um_sum(x, (um_ints){axes, count}, true) : x, um_dims(shape));
}

static um_tensor *vjp_mean(const um_vjp *v, int input)
{
    const um_shape *shape = &um_input_meta(v, input)->shape;
    int64_t count = um_span(shape, 0, shape->rank) / um_most(v->grad->numel, 1);
    return spread(v, um_divide(v->grad, um_integer(count)));
}

REDUCTION(mean, .infer = infer_reduce, .vjp = vjp_mean)

static um_tensor *sum_of_others(const um_vjp *v, um_tensor *x)
{
    return um_subtract(um_sum(x, v->attr->ints, true), x);
}

/* The product of the others, found without dividing by zero. One zero among them stays a factor,
 * as the second derivative is not zero there. */
static um_tensor *vjp_prod(const um_vjp *v, int input)
{
    um_tensor *x = v->in[input], *is_zero = um_logical_not(x);
    um_tensor *factors = um_where(is_zero, um_integer(1), x);
    um_tensor *others = um_divide(um_prod(factors, v->attr->ints, true), factors);
    um_tensor *zeros = sum_of_others(v, is_zero), *beside_zeros = um_integer(0);
    if (um_grad_enabled())
        beside_zeros =
            um_where(um_equal(zeros, um_integer(1)),
                     um_multiply(others, sum_of_others(v, um_where(is_zero, x, um_integer(0)))),
                     beside_zeros);
    return um_multiply(with_axes(v, v->grad),
                       um_conj_if_complex(um_where(zeros, beside_zeros, others)));
}

REDUCTION(prod, .infer = infer_reduce, .vjp = vjp_prod, .keeps = {UM_IN(0)})

static bool infer_extreme(um_call *call)
{
    const um_tensor *x = call->in[0];
    um_ints axes = call->attr->ints;
    unsigned mask = 0;
    if (!um_check_ordered(x) ||
        !(um_axes_are_late(call, axes) || um_axis_mask(axes, x->shape.rank, &mask)))
        return false;
    for (int axis = 0; axis < x->shape.rank; axis++)
        if (mask >> axis & 1 && x->shape.dims[axis] == 0)
            return um_invalid("axis %d of the shape %s is empty", axis, UM_SHAPE_TEXT(x->shape));
    return infer_reduce(call);
}

static um_tensor *vjp_extreme(const um_vjp *v, int input)
{
    um_tensor *wins = um_equal(v->in[input], with_axes(v, v->out[0]));
    um_tensor *share = um_divide(with_axes(v, v->grad), um_sum(wins, v->attr->ints, true));
    return um_where(wins, share, um_integer(0));
}

REDUCTION(max, .infer = infer_extreme, .vjp = vjp_extreme, .keeps = {UM_IN(0) | UM_OUT(0)})
REDUCTION(min, .infer = infer_extreme, .vjp = vjp_extreme, .keeps = {UM_IN(0) | UM_OUT(0)})

static um_tensor *vjp_unshared(const um_vjp *v, int input)
{
    um_tensor *wins = um_equal(v->in[input], with_axes(v, v->out[0]));
    return um_where(wins, with_axes(v, v->grad), um_integer(0));
}

#define UNSHARED(extreme) \
    static bool compose_unshared_##extreme(const um_call *call, um_tensor **result) \
    { \
        return (*result = um_##extreme(call->in[0], call->attr->ints, call->attr[1].integer)); \
    } \
    REDUCTION(unshared_##extreme, .infer = infer_extreme, .compose = compose_unshared_##extreme, \
              .vjp = vjp_unshared, .keeps = {UM_IN(0) | UM_OUT(0)})

UNSHARED(max)
UNSHARED(min)

static bool infer_place(um_call *call)
{
    bool ok = infer_extreme(call);
    call->meta->dtype = UM_INT64;
    return ok;
}

REDUCTION(argmax, .infer = infer_place)
REDUCTION(argmin, .infer = infer_place)

static um_tensor *count_true(const um_call *call, um_tensor *flags)
{
    return um_sum(flags, call->attr->ints, call->attr[1].integer);
}

static bool compose_all(const um_call *call, um_tensor **result)
{
    return (*result = um_logical_not(count_true(call, um_logical_not(call->in[0]))));
}

static bool compose_any(const um_call *call, um_tensor **result)
{
    return (*result = um_not_equal(count_true(call, um_as(call->in[0], UM_BOOL)), um_integer(0)));
}

REDUCTION(all, .compose = compose_all, .constants = UM_IN(0))
REDUCTION(any, .compose = compose_any, .constants = UM_IN(0))

/* An infinite peak is not subtracted, or a fully masked row would give NaN. */
static bool compose_logsumexp(const um_call *call, um_tensor **result)
{
    if (!um_check_ordered(call->in[0]))
        return false;
    um_dtype dtype = call->in[0]->dtype, working = um_promote(dtype, UM_FLOAT32);
    um_tensor *x = um_as(call->in[0], working);
    um_ints axes = call->attr->ints;
    um_tensor *peak = x && x->numel == 0 ? um_sum(x, axes, true) : um_max(um_detach(x), axes, true);
    peak = um_where(um_isfinite(peak), peak, um_integer(0));
    um_tensor *total = um_add(um_log(um_sum(um_exp(um_subtract(x, peak)), axes, true)), peak);
    total = call->attr[1].integer ? total : um_squeeze(total, axes);
    return (*result = um_as(total, um_is_half(dtype) ? dtype : working));
}

REDUCTION(logsumexp, .compose = compose_logsumexp)

const um_op *const um_reduce_ops[] = {
    &um_op_sum,          &um_op_mean,         &um_op_prod, &um_op_max, &um_op_min,
    &um_op_argmax,       &um_op_argmin,       &um_op_all,  &um_op_any, &um_op_logsumexp,
    &um_op_unshared_max, &um_op_unshared_min, NULL,
};
