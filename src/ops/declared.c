/* Where what a program declares about a tensor differs from what a run finds. */
#include "umiak/declared.h"

#include "ops/arrange.h"

static bool infer_batch_size(um_call *call)
{
    *call->meta = (um_meta){.dtype = UM_INT64};
    return um_check_rank(call->in[0], 1, UM_MAX_RANK, "the batch");
}

static bool compose_batch_size(const um_call *call, um_tensor **result)
{
    const um_tensor *x = call->in[0];
    int64_t size = x->is.lod ? x->is.lod->count : x->shape.dims[0];
    return (*result = um_full(UM_NO_INTS, um_integer(size), UM_INT64));
}

UM_OP(batch_size, .inputs = 1, .infer = infer_batch_size, .compose = compose_batch_size,
      .constants = UM_IN(0));

um_tensor *um_batch_size(um_tensor *x)
{
    return um_apply_one(&um_op_batch_size, &x, 1, NULL);
}

static bool infer_declare_shape(um_call *call)
{
    um_shape declared;
    if (!um_shape_from(&declared, call->attr->ints, true) ||
        !um_check_rank(call->in[0], declared.rank, declared.rank, "the input"))
        return false;
    um_infer_same(call);
    for (int axis = 0; call->symbolic && axis < declared.rank; axis++)
        if (call->meta->shape.dims[axis] == UM_UNKNOWN)
            call->meta->shape.dims[axis] = declared.dims[axis];
    return um_check_size(&call->meta->shape);
}

static bool compose_declare_shape(const um_call *call, um_tensor **result)
{
    return (*result = um_clone(call->in[0]));
}

UM_OP(declare_shape, .inputs = 1, .attrs = {{"shape", UM_ATTR_INTS}}, .infer = infer_declare_shape,
      .compose = compose_declare_shape, .vjp = um_vjp_same);

um_tensor *um_declare_shape(um_tensor *x, um_ints shape)
{
    return um_apply_one(&um_op_declare_shape, &x, 1, UM_ATTRS({.ints = shape}));
}

const um_op *const um_declared_ops[] = {&um_op_batch_size, &um_op_declare_shape, NULL};
