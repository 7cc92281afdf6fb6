/* The diagonal family. `diagonal` is a view, and the rest follows from it. */
#include "ops/ops.h"

#define WHICH_DIAGONAL \
    {"offset", UM_ATTR_INTEGER}, {"axis1", UM_ATTR_INTEGER}, \
    { \
        "axis2", UM_ATTR_INTEGER \
    }
#define WHICH(attr) UM_INTS((attr)[0].integer, (attr)[1].integer, (attr)[2].integer)

static um_tensor *diagonal(um_tensor *x, um_ints which)
{
    return um_apply_one(&um_op_diagonal, &x, 1, UM_ATTRS({.ints = which}));
}

static um_tensor *apply(const um_op *op, um_tensor *const *inputs, int count, um_ints which)
{
    return um_apply_one(
        op, inputs, count,
        UM_ATTRS({.integer = which.at[0]}, {.integer = which.at[1]}, {.integer = which.at[2]}));
}

/* The smallest tensor that has x on that diagonal. */
static um_tensor *embed(const um_call *call, um_ints which, um_tensor *padding)
{
    um_tensor *x = call->in[0];
    um_shape shape = x->shape;
    int down, across;
    if (!um_check_rank(x, 1, UM_MAX_RANK - 1, "the input") ||
        !um_axis(which.at[1], shape.rank + 1, &down) ||
        !um_axis(which.at[2], shape.rank + 1, &across))
        return NULL;
    int64_t length = shape.dims[--shape.rank], offset = which.at[0];
    int64_t distance = um_least(offset < 0 ? -um_most(offset, -INT64_MAX) : offset, INT64_MAX / 2);
    int64_t side =
        length < 0 || (call->symbolic && offset == UM_LATE) ? UM_UNKNOWN : length + distance;
    um_shape_insert(&shape, (int)um_least(um_least(down, across), shape.rank), side);
    um_shape_insert(&shape, (int)um_most(down, across), side);
    return um_view_scatter(um_expand(um_full(UM_NO_INTS, padding, x->dtype), um_dims(&shape)), x,
                           &um_op_diagonal, which);
}

static bool compose_diag(const um_call *call, um_tensor **result)
{
    um_tensor *x = call->in[0];
    um_ints which = UM_INTS(call->attr->integer, 0, 1);
    return um_check_rank(x, 1, 2, "the input") &&
           (*result = x->shape.rank == 1 ? embed(call, which, call->in[1])
                                         : um_clone(diagonal(x, which)));
}

UM_OP(diag, .inputs = 2, .attrs = {{"offset", UM_ATTR_INTEGER}}, .compose = compose_diag,
      .constants = UM_IN(1));

um_tensor *um_diag(um_tensor *x, int64_t offset, um_tensor *padding)
{
    return um_apply_one(&um_op_diag, UM_TENSORS(x, padding), UM_ATTRS({.integer = offset}));
}

static bool compose_diag_embed(const um_call *call, um_tensor **result)
{
    return (*result = embed(call, WHICH(call->attr), um_integer(0)));
}

UM_OP(diag_embed, .inputs = 1, .attrs = {WHICH_DIAGONAL}, .compose = compose_diag_embed);

um_tensor *um_diag_embed(um_tensor *x, int64_t offset, int axis1, int axis2)
{
    return apply(&um_op_diag_embed, &x, 1, UM_INTS(offset, axis1, axis2));
}

static bool compose_trace(const um_call *call, um_tensor **result)
{
    um_tensor *x = call->in[0];
    return (*result = um_as(um_sum(diagonal(x, WHICH(call->attr)), UM_INTS(-1), false), x->dtype));
}

UM_OP(trace, .inputs = 1, .attrs = {WHICH_DIAGONAL}, .compose = compose_trace);

um_tensor *um_trace(um_tensor *x, int64_t offset, int axis1, int axis2)
{
    return apply(&um_op_trace, &x, 1, UM_INTS(offset, axis1, axis2));
}

static bool compose_fill_diagonal_tensor(const um_call *call, um_tensor **result)
{
    return (*result =
                um_view_scatter(call->in[0], call->in[1], &um_op_diagonal, WHICH(call->attr)));
}

UM_OP(fill_diagonal_tensor, .inputs = 2, .attrs = {WHICH_DIAGONAL},
      .compose = compose_fill_diagonal_tensor);

um_tensor *um_fill_diagonal_tensor(um_tensor *x, um_tensor *value, int64_t offset, int axis1,
                                   int axis2)
{
    return apply(&um_op_fill_diagonal_tensor, UM_TENSORS(x, value), UM_INTS(offset, axis1, axis2));
}

um_tensor *um_fill_diagonal_tensor_(um_tensor *x, um_tensor *value, int64_t offset, int axis1,
                                    int axis2)
{
    return um_copy_(um_diagonal(x, offset, axis1, axis2), value) ? x : NULL;
}

const um_op *const um_diagonal_ops[] = {&um_op_diag, &um_op_diag_embed, &um_op_trace,
                                        &um_op_fill_diagonal_tensor, NULL};
