/* Indexing by coordinates, and along an axis. Each is gather or scatter with an index tensor for
 * each axis. */
#include "ops/arrange.h"

/* Unpacks the last axis of `index`. With no coordinates, x gets an axis for zeros to index. */
static int unpack(um_tensor **x, um_tensor *index, um_tensor **indices)
{
    if (!um_check_kind(index, UM_KIND_INTEGER, "the index") ||
        !um_check_rank(index, 1, UM_MAX_RANK, "the index"))
        return 0;
    int64_t count = um_size_along(&index->shape, -1);
    if (count < 0)
        return um_invalid("the index's last dim must be known when the program is built");
    if (count > (*x)->shape.rank)
        return um_invalid("an index of shape %s does not hold coordinates in the shape %s",
                          UM_SHAPE_TEXT(index->shape), UM_SHAPE_TEXT((*x)->shape));
    for (int i = 0; i < count; i++)
        indices[i] = um_select(index, -1, i);
    if (count > 0)
        return (int)count;
    *x = um_unsqueeze(*x, UM_INTS(0));
    indices[0] = um_sum(index, UM_INTS(-1), false);
    return 1;
}

static bool compose_gather_nd(const um_call *call, um_tensor **result)
{
    um_tensor *inputs[1 + UM_MAX_RANK] = {call->in[0]};
    int count = unpack(inputs, call->in[1], inputs + 1);
    return count &&
           (*result = um_apply_one(&um_op_gather, inputs, 1 + count, UM_ATTRS({.integer = 0})));
}

UM_OP(gather_nd, .inputs = 2, .compose = compose_gather_nd, .constants = UM_IN(1));

um_tensor *um_gather_nd(um_tensor *x, um_tensor *index)
{
    return um_apply_one(&um_op_gather_nd, UM_TENSORS(x, index), NULL);
}

static bool compose_scatter_nd_add(const um_call *call, um_tensor **result)
{
    um_tensor *inputs[2 + UM_MAX_RANK] = {call->in[0], call->in[1]};
    int count = unpack(inputs, call->in[2], inputs + 2);
    if (!count)
        return false;
    um_tensor *sum = um_apply_one(&um_op_scatter, inputs, 2 + count,
                                  UM_ATTRS({.integer = 0}, {.integer = true}));
    return (*result = inputs[0] == call->in[0] ? sum : um_select(sum, 0, 0));
}

UM_OP(scatter_nd_add, .inputs = 3, .compose = compose_scatter_nd_add, .constants = UM_IN(2));

um_tensor *um_scatter_nd_add(um_tensor *x, um_tensor *updates, um_tensor *index)
{
    return um_apply_one(&um_op_scatter_nd_add, UM_TENSORS(x, updates, index), NULL);
}

static bool taken_shape(const um_call *call, const um_tensor *index, um_shape *shape, int *axis)
{
    *shape = call->in[0]->shape;
    if (!um_check_kind(index, UM_KIND_INTEGER, "the index") ||
        !um_check_rank(index, shape->rank, shape->rank, "the index") ||
        !um_axis(call->attr->integer, shape->rank, axis))
        return false;
    shape->dims[*axis] = um_size_along(&index->shape, *axis);
    return um_broadcast(shape, &index->shape);
}

/* Applies gather or a scatter to the call's inputs, the last of which indexes just one axis. */
static um_tensor *along_axis(const um_op *op, const um_call *call, int64_t combine)
{
    um_tensor *x = call->in[0], *inputs[2 + UM_MAX_RANK] = {x, call->in[1]};
    int first = call->n_in - 1, rank = (int)um_most(x->shape.rank, 1), along;
    um_axis(call->attr->integer, rank, &along);
    if (x->shape.rank == 0)
        inputs[0] = um_flatten(x, 0, 0);
    for (int axis = 0; axis < rank; axis++)
        inputs[first + axis] = axis == along ? call->in[first] : um_positions(&x->shape, axis);
    um_tensor *result =
        um_apply_one(op, inputs, first + rank, UM_ATTRS({.integer = 0}, {.integer = combine}));
    return x->shape.rank ? result : um_reshape(result, UM_NO_INTS);
}

static bool infer_take_along_axis(um_call *call)
{
    int axis;
    um_infer_same(call);
    if (!taken_shape(call, call->in[1], &call->meta->shape, &axis))
        return false;
    int first = axis == 0; /* then only the index has the result's rows */
    call->meta->lod = um_first_lod(call->in + first, 2 - first, &call->meta->shape);
    return true;
}

static bool compose_take_along_axis(const um_call *call, um_tensor **result)
{
    return (*result = along_axis(&um_op_gather, call, 0));
}

UM_OP(take_along_axis, .inputs = 2, .attrs = {{"axis", UM_ATTR_INTEGER}},
      .infer = infer_take_along_axis, .compose = compose_take_along_axis, .constants = UM_IN(1));

um_tensor *um_take_along_axis(um_tensor *x, um_tensor *index, int axis)
{
    return um_apply_one(&um_op_take_along_axis, UM_TENSORS(x, index), UM_ATTRS({.integer = axis}));
}

static bool infer_put_along_axis(um_call *call)
{
    um_shape taken;
    int axis;
    return taken_shape(call, call->in[2], &taken, &axis) &&
           um_check_broadcasts_to(&call->in[1]->shape, &taken) && um_infer_same(call);
}

static bool compose_put_along_axis(const um_call *call, um_tensor **result)
{
    return (*result = along_axis(&um_op_scatter_reduce, call, call->attr[1].integer));
}

UM_OP(put_along_axis, .inputs = 3,
      .attrs = {{"axis", UM_ATTR_INTEGER}, {"combine", UM_ATTR_INTEGER}},
      .infer = infer_put_along_axis, .compose = compose_put_along_axis, .constants = UM_IN(2));

um_tensor *um_put_along_axis(um_tensor *x, um_tensor *updates, um_tensor *index, int axis,
                             um_combine combine)
{
    return um_apply_one(&um_op_put_along_axis, UM_TENSORS(x, updates, index),
                        UM_ATTRS({.integer = axis}, {.integer = combine}));
}

const um_op *const um_coordinates_ops[] = {&um_op_gather_nd, &um_op_scatter_nd_add,
                                           &um_op_take_along_axis, &um_op_put_along_axis, NULL};
