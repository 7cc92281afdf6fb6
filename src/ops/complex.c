/* The two views that every function of a complex number's parts is built on. */
#include "ops/ops.h"
#include "umiak/math.h"

static bool infer_as_real(um_call *call)
{
    int rank = call->in[0]->shape.rank;
    um_infer_same(call);
    if (!um_check_kind(call->in[0], UM_KIND_COMPLEX, "the input") ||
        !um_shape_insert(&call->meta->shape, rank, 2))
        return false;
    call->meta->dtype = um_part_dtype(call->meta->dtype);
    call->layout->offset *= 2;
    for (int axis = 0; axis < rank; axis++)
        call->layout->strides[axis] *= 2;
    call->layout->strides[rank] = 1;
    return true;
}

static bool infer_as_complex(um_call *call)
{
    const um_tensor *x = call->in[0];
    int last = x->shape.rank - 1;
    if (x->dtype != UM_FLOAT32 && x->dtype != UM_FLOAT64)
        return um_fail(UM_INVALID_TYPE, "the parts must be float32 or float64, not %s",
                       um_dtype_name(x->dtype));
    if (last < 0 || !um_dims_agree(x->shape.dims[last], 2))
        return um_invalid("the last dim must be 2, but the shape is %s", UM_SHAPE_TEXT(x->shape));
    um_infer_same(call);
    call->meta->dtype = x->dtype == UM_FLOAT32 ? UM_COMPLEX64 : UM_COMPLEX128;
    call->meta->shape.rank--;
    call->copies = x->layout.strides[last] != 1 || x->layout.offset % 2 != 0;
    call->layout->offset /= 2;
    for (int axis = 0; axis < last; axis++) {
        call->copies |= x->shape.dims[axis] != 1 && x->layout.strides[axis] % 2 != 0;
        call->layout->strides[axis] /= 2;
    }
    return true;
}

static um_tensor *vjp_as_real(const um_vjp *v, int input)
{
    return um_as_complex(v->grads[input]);
}

static um_tensor *vjp_as_complex(const um_vjp *v, int input)
{
    return um_as_real(v->grads[input]);
}

/* Like every view, each has one attribute, a list. */
#define PARTS_VIEW(name) \
    UM_OP(name, .inputs = 1, .attrs = {{"nothing", UM_ATTR_INTS}}, .view = true, \
          .infer = infer_##name, .vjp = vjp_##name); \
    um_tensor *um_##name(um_tensor *x) \
    { \
        return um_apply_one(&um_op_##name, &x, 1, UM_ATTRS({.ints = UM_NO_INTS})); \
    }

PARTS_VIEW(as_real)
PARTS_VIEW(as_complex)

const um_op *const um_complex_ops[] = {&um_op_as_real, &um_op_as_complex, NULL};
