/* The triangular factorisations: LU, Cholesky and QR. */
#include "ops/matrices.h"

static bool infer_lu(um_call *call)
{
    const um_tensor *x = call->in[0];
    if (!um_check_matrices(x))
        return false;
    call->meta[0] = um_matrices_like(x, x->dtype);
    call->meta[1] = um_batch_meta(x, UM_INT32, UM_INTS(um_shorter_side(x)));
    call->meta[2] = um_batch_meta(x, UM_INT32, UM_NO_INTS);
    return true;
}

/* L^-H x, for the unit lower triangle of `corner`. */
static um_tensor *under_lower(um_tensor *corner, um_tensor *x)
{
    return um_triangular_solve(um_adjoint(corner), x, true, true);
}

/* The leading square of x alone decides the square factor, and the other factor follows from it. */
static um_tensor *vjp_lu(const um_vjp *v, int input)
{
    um_tensor *packed = v->out[input];
    int64_t rows = um_rows_of(packed), columns = um_columns_of(packed), k = um_shorter_side(packed);
    um_tensor *top = um_slice(packed, -2, 0, k, 1), *corner = um_first_columns(top, k);
    um_tensor *l = um_add(um_tril(um_first_columns(packed, k), -1), um_eye(rows, k, packed->dtype));
    um_tensor *l_grad = um_tril(um_first_columns(v->grad, k), -1);
    um_tensor *u_grad = um_triu(um_slice(v->grad, -2, 0, k, 1), 0);
    um_tensor *pull =
        um_subtract(um_times(u_grad, um_adjoint(um_triu(top, 0))), um_times(um_adjoint(l), l_grad));
    um_tensor *grad;
    if (rows <= columns) {
        pull = um_over_adjoint(um_tril(pull, -1), corner);
        grad = under_lower(corner, um_subtract(u_grad, um_padded_to(pull, -1, columns)));
    } else {
        pull = under_lower(corner, um_triu(pull, 0));
        grad = um_over_adjoint(um_add(l_grad, um_padded_to(pull, -2, rows)), corner);
    }
    return um_swap_rows(grad, v->out[1], true);
}

UM_OP(lu, .inputs = 1, .attrs = {{"regular", UM_ATTR_BOOL}}, .extra_outputs = 2, .infer = infer_lu,
      .vjp = vjp_lu, .keeps = {UM_OUT(0) | UM_OUT(1)});

bool um_lu(um_tensor *x, bool regular, um_tensor *results[3])
{
    return um_decompose(&um_op_lu, x, UM_ATTRS({.integer = regular}), results);
}

static bool infer_swap_rows(um_call *call)
{
    const um_tensor *x = call->in[0], *pivots = call->in[1];
    if (!um_check_rank(x, 2, UM_MAX_RANK, "a matrix") ||
        !um_check_rank(pivots, 1, UM_MAX_RANK - 1, "the pivots") ||
        !um_check_kind(pivots, UM_KIND_INTEGER, "the pivots"))
        return false;
    um_shape batch = pivots->shape;
    if (um_rows_of(x) >= 0 && batch.dims[batch.rank - 1] > um_rows_of(x))
        return um_invalid("pivots of shape %s are too many for matrices of shape %s",
                          UM_SHAPE_TEXT(pivots->shape), UM_SHAPE_TEXT(x->shape));
    batch.dims[batch.rank - 1] = batch.dims[batch.rank] = 1;
    batch.rank++;
    *call->meta = (um_meta){x->dtype, x->shape, NULL};
    return um_broadcast(&call->meta->shape, &batch);
}

static um_tensor *vjp_swap_rows(const um_vjp *v, int input)
{
    (void)input;
    return um_swap_rows(v->grad, v->in[1], !v->attr->integer);
}

UM_OP(swap_rows, .inputs = 2, .attrs = {{"backwards", UM_ATTR_BOOL}}, .infer = infer_swap_rows,
      .vjp = vjp_swap_rows, .keeps = {UM_IN(1)}, .constants = UM_IN(1));

um_tensor *um_swap_rows(um_tensor *x, um_tensor *pivots, bool backwards)
{
    return um_apply_one(&um_op_swap_rows, UM_TENSORS(x, pivots), UM_ATTRS({.integer = backwards}));
}

/* The Hermitian matrix that has x's upper triangle, and the real part of its diagonal. */
static um_tensor *mirrored(um_tensor *x)
{
    um_tensor *twice = um_add(um_triu(x, 0), um_triu(x, 1));
    return um_multiply(um_add(twice, um_adjoint(twice)), um_number(0.5));
}

static um_tensor *vjp_cholesky(const um_vjp *v, int input)
{
    bool upper = v->attr->integer;
    um_tensor *r = upper ? v->out[input] : um_adjoint(v->out[input]);
    um_tensor *pull = mirrored(um_times(upper ? v->grad : um_adjoint(v->grad), um_adjoint(r)));
    return um_multiply(um_over_adjoint(um_triangular_solve(r, pull, true, false), r),
                       um_number(0.5));
}

UM_OP(cholesky, .inputs = 1, .attrs = {{"upper", UM_ATTR_BOOL}}, .infer = um_infer_square,
      .vjp = vjp_cholesky, .keeps = {UM_OUT(0)});

um_tensor *um_cholesky(um_tensor *x, bool upper)
{
    return um_apply_one(&um_op_cholesky, &x, 1, UM_ATTRS({.integer = upper}));
}

static bool infer_qr(um_call *call)
{
    const um_tensor *x = call->in[0];
    if (!um_check_matrices(x))
        return false;
    int64_t inner = call->attr->integer ? um_rows_of(x) : um_shorter_side(x);
    call->meta[0] = um_batch_meta(x, x->dtype, UM_INTS(um_rows_of(x), inner));
    call->meta[1] = um_batch_meta(x, x->dtype, UM_INTS(inner, um_columns_of(x)));
    return true;
}

/* Q depends only on the first k columns of x, and R is Q^H x. */
static um_tensor *vjp_qr(const um_vjp *v, int input)
{
    const um_shape *shape = &um_input_meta(v, input)->shape;
    int64_t columns = shape->dims[shape->rank - 1], k = um_least(um_rows_of(v->out[0]), columns);
    um_tensor *q = um_first_columns(v->out[0], k), *r = um_slice(v->out[1], -2, 0, k, 1);
    um_tensor *q_grad = um_leading_gradient(v->out[0], v->grad, k);
    um_tensor *r_grad = um_slice(v->grads[1], -2, 0, k, 1);
    um_tensor *through_r = um_times(r_grad, um_adjoint(r));
    um_tensor *pull = mirrored(um_subtract(through_r, um_times(um_adjoint(q), q_grad)));
    um_tensor *through_q = um_add(q_grad, um_times(q, um_subtract(pull, through_r)));
    through_q = um_over_adjoint(through_q, um_first_columns(r, k));
    return um_add(um_padded_to(through_q, -1, columns), um_times(q, r_grad));
}

UM_OP(qr, .inputs = 1, .attrs = {{"complete", UM_ATTR_BOOL}}, .extra_outputs = 1, .infer = infer_qr,
      .vjp = vjp_qr, .keeps = {UM_OUT(0) | UM_OUT(1)});

bool um_qr(um_tensor *x, bool complete, um_tensor *results[2])
{
    return um_decompose(&um_op_qr, x, UM_ATTRS({.integer = complete}), results);
}

const um_op *const um_factor_ops[] = {&um_op_lu, &um_op_swap_rows, &um_op_cholesky, &um_op_qr,
                                      NULL};
