/* What the families that copy, view and index share. */
#ifndef UM_OPS_ARRANGE_H
#define UM_OPS_ARRANGE_H

#include "ops/ops.h"
#include "umiak/arrange.h"

extern const um_op um_op_scatter_reduce, um_op_windows, um_op_as_strided, um_op_reinterpret;

/* Defines a view whose shape rule is infer_<name>. */
#define UM_VIEW_OP(name, attribute, gradient) \
    UM_OP(name, .inputs = 1, .attrs = {{attribute, UM_ATTR_INTS}}, .view = true, \
          .infer = infer_##name, .vjp = (gradient))

static inline um_tensor *um_apply_view(const um_op *op, um_tensor *x, um_ints arguments)
{
    return um_apply_one(op, &x, 1, UM_ATTRS({.ints = arguments}));
}

/* Starts from the input's description, and gives the arguments if there are `count` of them. */
const int64_t *um_begin_view(um_call *call, int count);
void um_drop_view_axis(um_call *call, int axis);

/* A copy with the whole axis, or `each` of its slices, repeated. The axis is not negative. */
um_tensor *um_repeat_at(um_tensor *x, int axis, int64_t times, bool each);

/* The gradient of an op that only copies or broadcasts, both of which the walk undoes. */
um_tensor *um_vjp_same(const um_vjp *v, int input);

/* Refuses a target with no elements of its own to write. */
bool um_check_writable(const um_tensor *target);

/* The shape that gather gives for a call's first input, its axis, and its inputs from
 * `first_index` on. */
bool um_gathered_shape(const um_call *call, int first_index, um_shape *shape);

/* Whether a list of axes comes from a tensor when the program runs. */
static inline bool um_axes_are_late(const um_call *call, um_ints axes)
{
    bool late = call->symbolic && axes.count > 0;
    for (int64_t i = 0; i < axes.count; i++)
        late = late && axes.at[i] == UM_LATE;
    return late;
}

/* All that late axes leave known of a result is its rank. */
bool um_unknown_shape(um_shape *shape, int64_t rank);

/* The size of an axis that is known to be valid. A 0-d tensor has one element along axis 0. */
static inline int64_t um_size_along(const um_shape *shape, int64_t axis)
{
    return shape->rank ? shape->dims[axis < 0 ? axis + shape->rank : axis] : 1;
}

/* 0, 1, 2, ... in a shape whose dims are known. */
static inline um_tensor *um_numbered(const um_shape *shape)
{
    return um_reshape(um_counting(um_span(shape, 0, shape->rank)), um_dims(shape));
}

/* The positions along one axis, which broadcast over the axes after it. */
static inline um_tensor *um_positions(const um_shape *shape, int axis)
{
    um_shape column = {shape->rank - axis, {shape->dims[axis]}};
    for (int i = 1; i < column.rank; i++)
        column.dims[i] = 1;
    return um_numbered(&column);
}

/* A view with one axis backwards. */
static inline um_tensor *um_reversed(um_tensor *x, int axis)
{
    return x && x->shape.rank ? um_slice(x, axis, INT64_MAX, -INT64_MAX, -1) : x;
}

#endif
