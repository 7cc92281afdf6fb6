/* Linear systems, inverses and determinants. All stand on LU and the triangular solve. */
#include "ops/matrices.h"

static bool infer_system(um_call *call)
{
    const um_tensor *a = call->in[0], *b = call->in[1];
    if (!um_check_square(a) || !um_check_matrices(b))
        return false;
    um_shape batch = um_batch_meta(a, a->dtype, UM_INTS(1, 1)).shape;
    *call->meta = (um_meta){um_promote(a->dtype, b->dtype), b->shape, NULL};
    if (!um_dims_agree(um_rows_of(a), um_rows_of(b)) || !um_broadcast(&call->meta->shape, &batch))
        return um_invalid("right-hand sides of shape %s do not fit matrices of shape %s",
                          UM_SHAPE_TEXT(b->shape), UM_SHAPE_TEXT(a->shape));
    if (call->meta->shape.rank > 2)
        call->meta->lod = um_first_lod(call->in, call->n_in, &call->meta->shape);
    return true;
}

/* a's gradient follows from b's, so that one is found once for both. */
static um_tensor *system_gradient(const um_vjp *v, int input, const um_op *op, const um_attr *attrs)
{
    um_tensor *b_grad =
        um_joint_gradient(v, 0, op, UM_TENSORS(um_adjoint(v->in[0]), v->grad), attrs);
    return input == 1 ? b_grad : um_times(um_neg(b_grad), um_adjoint(v->out[0]));
}

extern const um_op um_op_triangular_solve, um_op_solve;

static um_tensor *vjp_triangular_solve(const um_vjp *v, int input)
{
    bool upper = v->attr[0].integer, unit = v->attr[1].integer;
    um_tensor *grad = system_gradient(v, input, &um_op_triangular_solve,
                                      UM_ATTRS({.integer = !upper}, {.integer = unit}));
    return input == 1 ? grad : um_triangle(grad, upper, unit);
}

UM_OP(triangular_solve, .inputs = 2, .attrs = {{"upper", UM_ATTR_BOOL}, {"unit", UM_ATTR_BOOL}},
      .infer = infer_system, .vjp = vjp_triangular_solve,
      .keeps = {UM_IN(0) | UM_OUT(0), UM_IN(0)});

um_tensor *um_triangular_solve(um_tensor *a, um_tensor *b, bool upper, bool unit)
{
    return um_apply_one(&um_op_triangular_solve, UM_TENSORS(a, b),
                        UM_ATTRS({.integer = upper}, {.integer = unit}));
}

/* So that nothing is rounded between the steps. */
static um_tensor *in_double(um_tensor *x)
{
    return um_as(x, um_double_of(x->dtype));
}

static bool compose_solve(const um_call *call, um_tensor **result)
{
    um_tensor *lu[3];
    if (!um_lu(in_double(call->in[0]), true, lu))
        return false;
    um_tensor *x = um_triangular_solve(lu[0], um_swap_rows(call->in[1], lu[1], false), false, true);
    return (*result = um_as(um_triangular_solve(lu[0], x, true, false), call->meta->dtype));
}

static um_tensor *vjp_solve(const um_vjp *v, int input)
{
    return system_gradient(v, input, &um_op_solve, NULL);
}

UM_OP(solve, .inputs = 2, .infer = infer_system, .compose = compose_solve, .vjp = vjp_solve,
      .keeps = {UM_IN(0) | UM_OUT(0), UM_IN(0)});

um_tensor *um_solve(um_tensor *a, um_tensor *b)
{
    return um_apply_one(&um_op_solve, UM_TENSORS(a, b), NULL);
}

static bool compose_inverse(const um_call *call, um_tensor **result)
{
    um_tensor *x = call->in[0];
    return (*result = um_solve(x, um_eye(um_rows_of(x), um_rows_of(x), x->dtype)));
}

static um_tensor *vjp_inverse(const um_vjp *v, int input)
{
    um_tensor *adjoint = um_adjoint(v->out[input]);
    return um_times(um_times(adjoint, um_neg(v->grad)), adjoint);
}

UM_OP(inverse, .inputs = 1, .infer = um_infer_square, .compose = compose_inverse,
      .vjp = vjp_inverse, .keeps = {UM_OUT(0)});

um_tensor *um_inverse(um_tensor *x)
{
    return um_apply_one(&um_op_inverse, &x, 1, NULL);
}

/* The numbers whose product is the determinant: U's diagonal, negated wherever rows were swapped.
 */
static um_tensor *determinant_factors(um_tensor *x)
{
    um_tensor *lu[3];
    if (!um_lu(in_double(x), false, lu))
        return NULL;
    um_tensor *rows =
        um_arange(um_integer(1), um_integer(um_rows_of(x) + 1), um_integer(1), UM_INT32);
    um_tensor *diagonal = um_diagonal(lu[0], 0, -2, -1);
    return um_where(um_equal(lu[1], rows), diagonal, um_neg(diagonal));
}

static bool infer_det(um_call *call)
{
    if (!um_check_square(call->in[0]))
        return false;
    *call->meta = um_batch_meta(call->in[0], call->in[0]->dtype, UM_NO_INTS);
    return true;
}

static bool compose_det(const um_call *call, um_tensor **result)
{
    um_tensor *det = um_prod(determinant_factors(call->in[0]), UM_INTS(-1), false);
    return (*result = um_as(det, call->meta->dtype));
}

static um_tensor *scaled(um_tensor *matrices, um_tensor *factors)
{
    return um_multiply(matrices, um_unsqueeze(factors, UM_INTS(-1, -1)));
}

/* The adjoint of the adjugate, found without dividing by the determinant. */
static um_tensor *cofactors_by_svd(um_tensor *x)
{
    um_tensor *svd[3];
    if (!um_svd(in_double(x), false, svd))
        return NULL;
    um_tensor *others = um_where(um_eye(um_rows_of(x), um_rows_of(x), UM_BOOL), um_integer(1),
                                 um_unsqueeze(svd[1], UM_INTS(-1)));
    return scaled(um_times(um_multiply(svd[0], um_prod(others, UM_INTS(-2), true)), svd[2]),
                  um_conj_if_complex(um_det(um_times(svd[0], svd[2]))));
}

static um_tensor *vjp_det(const um_vjp *v, int input)
{
    um_tensor *x = v->in[input], *det = v->out[0];
    double all_regular;
    if (!um_item(um_all(det, UM_NO_INTS, false), &all_regular))
        return NULL;
    return all_regular != 0
               ? scaled(um_adjoint(um_inverse(x)), um_multiply(v->grad, um_conj_if_complex(det)))
               : scaled(cofactors_by_svd(x), v->grad);
}

UM_OP(det, .inputs = 1, .infer = infer_det, .compose = compose_det, .vjp = vjp_det,
      .keeps = {UM_IN(0) | UM_OUT(0)});

um_tensor *um_det(um_tensor *x)
{
    return um_apply_one(&um_op_det, &x, 1, NULL);
}

static bool infer_slogdet(um_call *call)
{
    bool ok = infer_det(call) && um_shape_insert(&call->meta->shape, 0, 2);
    call->meta->lod = NULL;
    return ok;
}

static bool compose_slogdet(const um_call *call, um_tensor **result)
{
    um_tensor *factors = determinant_factors(call->in[0]);
    um_tensor *sign = um_prod(um_sign(factors), UM_INTS(-1), false);
    um_tensor *log = um_sum(um_log(um_abs(factors)), UM_INTS(-1), false);
    um_dtype dtype = call->meta->dtype;
    return (*result = um_stack(UM_TENSORS(um_as(sign, dtype), um_as(log, dtype)), 0));
}

UM_OP(slogdet, .inputs = 1, .infer = infer_slogdet, .compose = compose_slogdet);

um_tensor *um_slogdet(um_tensor *x)
{
    return um_apply_one(&um_op_slogdet, &x, 1, NULL);
}

const um_op *const um_solve_ops[] = {
    &um_op_triangular_solve, &um_op_solve, &um_op_inverse, &um_op_det, &um_op_slogdet, NULL,
};
