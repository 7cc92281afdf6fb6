/* Views. Each shape rule also edits the layout, and that is all there is to running one. Their one
 * attribute is a list, which lets view_scatter and the view records hold any of them. */
#include "ops/arrange.h"

const int64_t *um_begin_view(um_call *call, int count)
{
    um_infer_same(call);
    um_ints arguments = call->attr->ints;
    if (arguments.count == count)
        return arguments.at;
    um_error_set(UM_INVALID_ARGUMENT, "%d values are needed for (%s), not %s", count,
                 call->op->attrs->name, UM_INTS_TEXT(arguments));
    return NULL;
}

bool um_unknown_shape(um_shape *shape, int64_t rank)
{
    shape->rank = 0;
    bool ok = rank >= 0 || um_invalid("there are more axes than dims");
    while (ok && shape->rank < rank)
        ok = um_shape_insert(shape, 0, UM_UNKNOWN);
    return ok;
}

void um_drop_view_axis(um_call *call, int axis)
{
    um_shape_remove(&call->meta->shape, axis);
    for (int i = axis; i < call->meta->shape.rank; i++)
        call->layout->strides[i] = call->layout->strides[i + 1];
    if (axis == 0)
        call->meta->lod = NULL;
}

um_tensor *um_vjp_same(const um_vjp *v, int input)
{
    (void)input;
    return v->grad;
}

static um_tensor *vjp_reshape(const um_vjp *v, int input)
{
    return um_reshape(v->grad, um_dims(&um_input_meta(v, input)->shape));
}

static bool infer_alias(um_call *call)
{
    return um_infer_same(call);
}

UM_VIEW_OP(alias, "nothing", um_vjp_same);

um_tensor *um_with_lod(um_tensor *x, const um_lod *lod)
{
    um_tensor *result = um_apply_view(&um_op_alias, x, UM_NO_INTS);
    if (result)
        UM_REPLACE(result->is.lod, um_hold(lod));
    if (result && result->is.node)
        UM_REPLACE(result->is.node->ports[1].meta.lod, um_hold(lod));
    return result;
}

/* Finds strides for the new shape by cutting up runs of the input's axes that are evenly spaced. */
static bool restride(um_call *call)
{
    const um_tensor *x = call->in[0];
    const um_shape *shape = &call->meta->shape;
    if (x->numel <= 1 || um_span(shape, 0, shape->rank) < 0) {
        um_row_major(call->layout, shape);
        return true;
    }
    int64_t left = 1, stride = 1;
    for (int axis = shape->rank - 1, old = x->shape.rank - 1; axis >= 0; axis--) {
        for (; left % shape->dims[axis] != 0; old--) {
            if (left == 1)
                stride = x->layout.strides[old];
            else if (x->shape.dims[old] != 1 && x->layout.strides[old] != stride * left)
                call->copies = true;
            left *= x->shape.dims[old];
        }
        call->layout->strides[axis] = stride;
        stride *= shape->dims[axis];
        left /= shape->dims[axis];
    }
    return true;
}

static bool refuse_reshape(const um_call *call)
{
    return um_invalid("the shape %s cannot become %s", UM_SHAPE_TEXT(call->in[0]->shape),
                      UM_INTS_TEXT(call->attr->ints));
}

/* For an empty tensor a 0 is a size, unless a -1 has to be worked out beside it. */
static bool infer_reshape(um_call *call)
{
    const um_tensor *x = call->in[0];
    um_ints asked = call->attr->ints;
    um_shape *shape = &call->meta->shape;
    um_infer_same(call);
    if (!um_shape_from(shape, asked, true))
        return false;
    int inferred = -1;
    for (int axis = 0; axis < shape->rank; axis++) {
        if (asked.at[axis] == -1 ? inferred >= 0 : asked.at[axis] < 0 && !call->symbolic)
            return um_invalid("only one dim of %s can be inferred", UM_INTS_TEXT(asked));
        inferred = asked.at[axis] == -1 ? axis : inferred;
    }
    for (int axis = 0; axis < shape->rank && (x->numel != 0 || inferred >= 0); axis++) {
        if (asked.at[axis] == 0 && axis >= x->shape.rank)
            return refuse_reshape(call);
        shape->dims[axis] = asked.at[axis] == 0 ? x->shape.dims[axis] : shape->dims[axis];
    }
    if (!um_check_size(shape))
        return false;
    if (inferred >= 0) {
        /* Kept dims cancel, so they need be neither known nor above 0. */
        um_shape have = x->shape, want = *shape;
        for (int axis = 0; axis < want.rank; axis++)
            if (asked.at[axis] == 0)
                have.dims[axis] = want.dims[axis] = 1;
        want.dims[inferred] = 1;
        int64_t total = um_span(&have, 0, have.rank), rest = um_span(&want, 0, want.rank);
        shape->dims[inferred] = total < 0 || rest <= 0 ? UM_UNKNOWN : total / rest;
    }
    return um_dims_agree(um_span(shape, 0, shape->rank), x->numel) ? restride(call)
                                                                   : refuse_reshape(call);
}

UM_VIEW_OP(reshape, "shape", vjp_reshape);

um_tensor *um_reshape(um_tensor *x, um_ints shape)
{
    return um_apply_view(&um_op_reshape, x, shape);
}

static bool infer_flatten(um_call *call)
{
    const int64_t *axes = um_begin_view(call, 2);
    um_shape *shape = &call->meta->shape;
    int first, last;
    if (!axes || !um_axis(axes[0], shape->rank, &first) || !um_axis(axes[1], shape->rank, &last))
        return false;
    if (first > last)
        return um_invalid("the first axis (%d) is after the last (%d)", first, last);
    if (shape->rank == 0)
        *shape = (um_shape){1, {1}};
    shape->dims[first] = um_span(shape, first, last + 1);
    for (; last > first; last--)
        um_shape_remove(shape, last);
    return restride(call);
}

UM_VIEW_OP(flatten, "first, last", vjp_reshape);

um_tensor *um_flatten(um_tensor *x, int first, int last)
{
    return um_apply_view(&um_op_flatten, x, UM_INTS(first, last));
}

static bool infer_squeeze(um_call *call)
{
    um_shape *shape = &call->meta->shape;
    unsigned axes;
    um_infer_same(call);
    if (um_axes_are_late(call, call->attr->ints)) /* they are taken to have size 1 */
        return um_unknown_shape(shape, um_most(shape->rank - call->attr->ints.count, 0));
    if (!um_axis_mask(call->attr->ints, shape->rank, &axes))
        return false;
    bool named = call->attr->ints.count > 0; /* then an unknown dim is taken to be 1 */
    for (int axis = shape->rank - 1; axis >= 0; axis--)
        if (axes >> axis & 1 && (shape->dims[axis] == 1 || (named && shape->dims[axis] < 0)))
            um_drop_view_axis(call, axis);
    return true;
}

UM_VIEW_OP(squeeze, "axes", vjp_reshape);

um_tensor *um_squeeze(um_tensor *x, um_ints axes)
{
    return um_apply_view(&um_op_squeeze, x, axes);
}

/* One axis after the other, as in Paddle. */
static bool infer_unsqueeze(um_call *call)
{
    um_infer_same(call);
    if (um_axes_are_late(call, call->attr->ints))
        return um_unknown_shape(&call->meta->shape,
                                call->meta->shape.rank + call->attr->ints.count);
    for (int64_t i = 0; i < call->attr->ints.count; i++) {
        int axis;
        if (!um_axis(call->attr->ints.at[i], call->meta->shape.rank + 1, &axis) ||
            !um_shape_insert(&call->meta->shape, axis, 1))
            return false;
        if (axis == 0)
            call->meta->lod = NULL;
    }
    return restride(call);
}

UM_VIEW_OP(unsqueeze, "axes", vjp_reshape);

um_tensor *um_unsqueeze(um_tensor *x, um_ints axes)
{
    return um_apply_view(&um_op_unsqueeze, x, axes);
}

static bool infer_transpose(um_call *call)
{
    const um_tensor *x = call->in[0];
    um_ints order = call->attr->ints;
    unsigned seen;
    um_infer_same(call);
    if (order.count != x->shape.rank)
        return um_invalid("%s is no permutation of the axes of the shape %s", UM_INTS_TEXT(order),
                          UM_SHAPE_TEXT(x->shape));
    if (!um_axis_mask(order, x->shape.rank, &seen))
        return false;
    for (int axis = 0; axis < x->shape.rank; axis++) {
        int64_t from = order.at[axis] + (order.at[axis] < 0 ? x->shape.rank : 0);
        call->meta->shape.dims[axis] = x->shape.dims[from];
        call->layout->strides[axis] = x->layout.strides[from];
        if (axis == 0 && from != 0)
            call->meta->lod = NULL;
    }
    return true;
}

static um_tensor *vjp_transpose(const um_vjp *v, int input)
{
    (void)input;
    um_ints order = v->attr->ints;
    int64_t inverse[UM_MAX_RANK];
    for (int axis = 0; axis < order.count; axis++)
        inverse[order.at[axis] + (order.at[axis] < 0 ? order.count : 0)] = axis;
    return um_transpose(v->grad, (um_ints){inverse, order.count});
}

UM_VIEW_OP(transpose, "permutation", vjp_transpose);

um_tensor *um_transpose(um_tensor *x, um_ints permutation)
{
    return um_apply_view(&um_op_transpose, x, permutation);
}

um_tensor *um_swap_axes(um_tensor *x, int first, int second)
{
    if (!um_present(x))
        return NULL;
    if (!um_axis(first, x->shape.rank, &first) || !um_axis(second, x->shape.rank, &second)) {
        um_error_prefix("swap_axes");
        return NULL;
    }
    int64_t order[UM_MAX_RANK];
    for (int axis = 0; axis < x->shape.rank; axis++)
        order[axis] = axis == first ? second : axis == second ? first : axis;
    return um_transpose(x, (um_ints){order, x->shape.rank});
}

static bool infer_expand(um_call *call)
{
    const um_tensor *x = call->in[0];
    um_ints asked = call->attr->ints;
    um_shape *shape = &call->meta->shape;
    um_infer_same(call);
    if (!um_shape_from(shape, asked, true) || !um_check_broadcasts_to(&x->shape, shape))
        return false;
    for (int axis = 0; axis < shape->rank; axis++) {
        int old = axis - (shape->rank - x->shape.rank);
        if (asked.at[axis] == -1 && old >= 0)
            shape->dims[axis] = x->shape.dims[old];
        else if (asked.at[axis] < 0 && !call->symbolic)
            return um_invalid("in %s, a new axis needs a size", UM_INTS_TEXT(asked));
        bool stays = old >= 0 && x->shape.dims[old] == shape->dims[axis];
        call->layout->strides[axis] = stays ? x->layout.strides[old] : 0;
    }
    if (shape->rank != x->shape.rank)
        call->meta->lod = NULL;
    return true;
}

UM_VIEW_OP(expand, "shape", um_vjp_same);

um_tensor *um_expand(um_tensor *x, um_ints shape)
{
    return um_apply_view(&um_op_expand, x, shape);
}

const um_op *const um_view_ops[] = {
    &um_op_alias,     &um_op_reshape,   &um_op_flatten, &um_op_squeeze,
    &um_op_unsqueeze, &um_op_transpose, &um_op_expand,  NULL,
};
