/* Copies that reverse, repeat, rotate or mask a tensor. */
#include "ops/arrange.h"

static bool infer_flip(um_call *call)
{
    unsigned mask;
    um_infer_same(call);
    if (!um_axis_mask(call->attr->ints, call->meta->shape.rank, &mask))
        return false;
    if (mask & 1 && call->attr->ints.count > 0)
        call->meta->lod = NULL;
    return true;
}

static bool compose_flip(const um_call *call, um_tensor **result)
{
    um_tensor *x = call->in[0];
    for (int64_t i = 0; i < call->attr->ints.count; i++)
        x = um_reversed(x, (int)call->attr->ints.at[i]);
    return (*result = um_clone(x));
}

static um_tensor *vjp_flip(const um_vjp *v, int input)
{
    (void)input;
    return um_flip(v->grad, v->attr->ints);
}

UM_OP(flip, .inputs = 1, .attrs = {{"axes", UM_ATTR_INTS}}, .infer = infer_flip,
      .compose = compose_flip, .vjp = vjp_flip);

um_tensor *um_flip(um_tensor *x, um_ints axes)
{
    return um_apply_one(&um_op_flip, &x, 1, UM_ATTRS({.ints = axes}));
}

um_tensor *um_repeat_at(um_tensor *x, int axis, int64_t times, bool each)
{
    int added = axis + each;
    if (!(x = um_unsqueeze(x, UM_INTS(added))))
        return NULL;
    um_shape shape = x->shape;
    shape.dims[added] = times;
    return um_flatten(um_clone(um_expand(x, um_dims(&shape))), axis, axis + 1);
}

/* One axis at a time, so that the rank grows by no more than one. */
static bool compose_tile(const um_call *call, um_tensor **result)
{
    um_shape checked;
    um_ints repeats = call->attr->ints;
    for (int64_t i = 0; i < repeats.count; i++)
        if (repeats.at[i] < 0 && !(call->symbolic && repeats.at[i] == UM_LATE))
            return um_invalid("the repeats %s have a negative count", UM_INTS_TEXT(repeats));
    if (!um_shape_from(&checked, repeats, true))
        return false;
    um_tensor *x = call->in[0];
    while (x && x->shape.rank < repeats.count)
        x = um_unsqueeze(x, UM_INTS(0));
    um_tensor *tiled = x;
    for (int i = 1; tiled && i <= repeats.count; i++)
        if (repeats.at[repeats.count - i] != 1)
            tiled = um_repeat_at(tiled, x->shape.rank - i, repeats.at[repeats.count - i], false);
    return (*result = tiled == x ? um_clone(x) : tiled);
}

UM_OP(tile, .inputs = 1, .attrs = {{"repeats", UM_ATTR_INTS}}, .compose = compose_tile);

um_tensor *um_repeat(um_tensor *x, um_ints repeats)
{
    return um_apply_one(&um_op_tile, &x, 1, UM_ATTRS({.ints = repeats}));
}

static bool infer_roll(um_call *call)
{
    um_ints shifts = call->attr[0].ints, axes = call->attr[1].ints;
    if (shifts.count != um_most(axes.count, 1))
        return um_invalid("the shifts %s do not pair with the axes %s", UM_INTS_TEXT(shifts),
                          UM_INTS_TEXT(axes));
    for (int i = 0, axis; i < axes.count; i++)
        if (!um_axis(axes.at[i], call->in[0]->shape.rank, &axis))
            return false;
    return um_infer_same(call);
}

static um_tensor *roll(um_tensor *x, const um_attr *attrs, int direction)
{
    um_ints shifts = attrs[0].ints, axes = attrs[1].ints;
    if (x->numel <= 1)
        return um_clone(x);
    um_tensor *rolled = axes.count ? x : um_flatten(x, 0, -1);
    for (int64_t i = 0; rolled && i < shifts.count; i++) {
        int axis = axes.count ? (int)axes.at[i] : 0;
        int64_t cut = -(shifts.at[i] % um_size_along(&rolled->shape, axis)) * direction;
        rolled = um_concat(UM_TENSORS(um_slice(rolled, axis, cut, INT64_MAX, 1),
                                      um_slice(rolled, axis, 0, cut, 1)),
                           axis);
    }
    return um_reshape(rolled, um_dims(&x->shape));
}

static bool compose_roll(const um_call *call, um_tensor **result)
{
    return (*result = roll(call->in[0], call->attr, 1));
}

static um_tensor *vjp_roll(const um_vjp *v, int input)
{
    (void)input;
    return roll(v->grad, v->attr, -1);
}

UM_OP(roll, .inputs = 1, .attrs = {{"shifts", UM_ATTR_INTS}, {"axes", UM_ATTR_INTS}},
      .infer = infer_roll, .compose = compose_roll, .vjp = vjp_roll);

um_tensor *um_roll(um_tensor *x, um_ints shifts, um_ints axes)
{
    return um_apply_one(&um_op_roll, &x, 1, UM_ATTRS({.ints = shifts}, {.ints = axes}));
}

static bool infer_triangle(um_call *call)
{
    return um_check_rank(call->in[0], 2, UM_MAX_RANK, "the input") && um_infer_same(call);
}

/* Keeps the elements whose column compares so with that of the diagonal in their row. */
static um_tensor *triangle(const um_call *call, um_tensor *(*compare)(um_tensor *, um_tensor *))
{
    um_tensor *x = call->in[0];
    int last = x->shape.rank - 1;
    int64_t offset =
        um_least(um_most(call->attr->integer, -x->shape.dims[last - 1]), x->shape.dims[last]);
    um_tensor *diagonal = um_add(um_positions(&x->shape, last - 1), um_integer(offset));
    return um_where(compare(um_positions(&x->shape, last), diagonal), x, um_boolean(false));
}

#define TRIANGLE(name, compare) \
    static bool compose_##name(const um_call *call, um_tensor **result) \
    { \
        return (*result = triangle(call, compare)); \
    } \
    UM_OP(name, .inputs = 1, .attrs = {{"diagonal", UM_ATTR_INTEGER}}, .infer = infer_triangle, \
          .compose = compose_##name); \
    um_tensor *um_##name(um_tensor *x, int64_t diagonal) \
    { \
        return um_apply_one(&um_op_##name, &x, 1, UM_ATTRS({.integer = diagonal})); \
    }

TRIANGLE(tril, um_less_equal)
TRIANGLE(triu, um_greater_equal)

const um_op *const um_arrange_ops[] = {&um_op_flip, &um_op_tile, &um_op_roll,
                                       &um_op_tril, &um_op_triu, NULL};
