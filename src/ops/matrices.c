#include "ops/matrices.h"

bool um_check_matrices(const um_tensor *x)
{
    return (um_kind_of(x->dtype) >= UM_KIND_REAL ||
            um_fail(UM_INVALID_TYPE, "it needs a floating-point or complex dtype, not %s",
                    um_dtype_name(x->dtype))) &&
           um_check_rank(x, 2, UM_MAX_RANK, "a matrix");
}

bool um_check_square(const um_tensor *x)
{
    return um_check_matrices(x) &&
           (um_dims_agree(um_rows_of(x), um_columns_of(x)) ||
            um_invalid("the matrices of the shape %s are not square", UM_SHAPE_TEXT(x->shape)));
}

um_meta um_matrices_like(const um_tensor *x, um_dtype dtype)
{
    return (um_meta){dtype, x->shape, x->shape.rank > 2 ? x->is.lod : NULL};
}

um_meta um_batch_meta(const um_tensor *x, um_dtype dtype, um_ints last)
{
    um_meta meta = um_matrices_like(x, dtype);
    meta.shape.rank -= 2;
    for (int64_t i = 0; i < last.count; i++)
        meta.shape.dims[meta.shape.rank++] = last.at[i];
    return meta;
}

bool um_infer_square(um_call *call)
{
    *call->meta = um_matrices_like(call->in[0], call->in[0]->dtype);
    return um_check_square(call->in[0]);
}

bool um_decompose(const um_op *op, um_tensor *x, const um_attr *attrs, um_tensor **results)
{
    if (!um_apply(op, &x, 1, attrs, results))
        return false;
    bool ok = true;
    for (int i = 0; i <= op->extra_outputs; i++)
        ok = (results[i] = um_framed(results[i])) && ok;
    return ok;
}

um_tensor *um_padded_to(um_tensor *x, int axis, int64_t size)
{
    if (!x || x->shape.dims[x->shape.rank + axis] == size)
        return x;
    um_meta rest = {x->dtype, x->shape, NULL};
    int64_t *dim = &rest.shape.dims[x->shape.rank + axis];
    *dim = size - *dim;
    return um_concat(UM_TENSORS(x, um_broadcast_zeros(&rest)), axis);
}

um_tensor *um_leading_gradient(um_tensor *basis, um_tensor *grad, int64_t count)
{
    if (!basis || um_columns_of(basis) == count)
        return grad;
    um_tensor *others = um_slice(basis, -1, count, INT64_MAX, 1);
    um_tensor *pull = um_times(um_adjoint(um_slice(grad, -1, count, INT64_MAX, 1)),
                               um_first_columns(basis, count));
    return um_subtract(um_first_columns(grad, count), um_times(others, pull));
}
