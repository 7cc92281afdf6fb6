/* What the ops on batches of matrices share. The matrices lie in the last two axes. */
#ifndef UM_OPS_MATRICES_H
#define UM_OPS_MATRICES_H

#include "ops/ops.h"
#include "umiak/arrange.h"
#include "umiak/linalg.h"

static inline int64_t um_rows_of(const um_tensor *x)
{
    return x->shape.dims[x->shape.rank - 2];
}

static inline int64_t um_columns_of(const um_tensor *x)
{
    return x->shape.dims[x->shape.rank - 1];
}

/* The length of the diagonal, which is unknown if either side is. */
static inline int64_t um_shorter_side(const um_tensor *x)
{
    return um_least(um_rows_of(x), um_columns_of(x));
}

static inline int64_t um_matrix_count(const um_tensor *x)
{
    return um_span(&x->shape, 0, x->shape.rank - 2);
}

/* The dtype in which factorisations work. */
static inline um_dtype um_double_of(um_dtype dtype)
{
    return um_kind_of(dtype) == UM_KIND_COMPLEX ? UM_COMPLEX128 : UM_FLOAT64;
}

/* Each wants a real floating-point or a complex dtype. */
bool um_check_matrices(const um_tensor *x);
bool um_check_square(const um_tensor *x);

/* x's shape, with its LoD if that cuts a batch of matrices and not the rows of one. */
um_meta um_matrices_like(const um_tensor *x, um_dtype dtype);

/* x's batch dims, then `last`. */
um_meta um_batch_meta(const um_tensor *x, um_dtype dtype, um_ints last);

/* The shape rule of an op that gives a matrix like its square input. */
bool um_infer_square(um_call *call);

/* um_apply on one input, which leaves the outputs in the open frame. */
bool um_decompose(const um_op *op, um_tensor *x, const um_attr *attrs, um_tensor **results);

/* The rest is the vocabulary of gradients, for real tensors. */

static inline um_tensor *um_adjoint(um_tensor *x)
{
    return um_conj_if_complex(um_swap_axes(x, -2, -1));
}

static inline um_tensor *um_times(um_tensor *x, um_tensor *y)
{
    return um_matmul(x, y, false, false);
}

/* x - x^H. */
static inline um_tensor *um_skew(um_tensor *x)
{
    return um_subtract(x, um_adjoint(x));
}

static inline um_tensor *um_first_columns(um_tensor *x, int64_t count)
{
    return um_slice(x, -1, 0, count, 1);
}

/* One triangle of x, with or without the diagonal, and zeros elsewhere. */
static inline um_tensor *um_triangle(um_tensor *x, bool upper, bool strict)
{
    return upper ? um_triu(x, strict) : um_tril(x, -strict);
}

/* x with zeros after it along an axis, up to that size. */
um_tensor *um_padded_to(um_tensor *x, int axis, int64_t size);

/* x r^-H, for an upper triangular r. */
static inline um_tensor *um_over_adjoint(um_tensor *x, um_tensor *r)
{
    return um_adjoint(um_triangular_solve(r, um_adjoint(x), true, false));
}

/* The gradient of the first `count` columns of an orthonormal basis, given that of all of them.
 * The others only complete the basis, so they are taken to turn no more than they must. */
um_tensor *um_leading_gradient(um_tensor *basis, um_tensor *grad, int64_t count);

#endif
