/* Eigenvalues and singular values. An op that gives only the values has a faster kernel, and is
 * composed of the whole decomposition when a gradient is wanted. */
#include "ops/matrices.h"

/* x[i, j] / (values[j] - values[i]), and zeros on the diagonal. */
static um_tensor *over_gaps(um_tensor *x, um_tensor *values)
{
    if (!x)
        return NULL;
    um_tensor *diagonal = um_eye(um_rows_of(x), um_rows_of(x), UM_BOOL);
    um_tensor *gaps =
        um_subtract(um_unsqueeze(values, UM_INTS(-2)), um_unsqueeze(values, UM_INTS(-1)));
    return um_where(diagonal, um_integer(0), um_divide(x, um_where(diagonal, um_integer(1), gaps)));
}

static um_tensor *on_diagonal(um_tensor *values)
{
    return um_diag_embed(values, 0, -2, -1);
}

static bool is_reached(const um_vjp *v, int output)
{
    return v->reached >> output & 1;
}

static bool infer_svdvals(um_call *call)
{
    const um_tensor *x = call->in[0];
    if (!um_check_matrices(x))
        return false;
    *call->meta = um_batch_meta(x, um_part_dtype(x->dtype), UM_INTS(um_shorter_side(x)));
    return true;
}

static bool infer_svd(um_call *call)
{
    const um_tensor *x = call->in[0];
    if (!infer_svdvals(call))
        return false;
    bool complete = call->attr->integer;
    int64_t rows = um_rows_of(x), columns = um_columns_of(x), k = um_shorter_side(x);
    call->meta[1] = call->meta[0];
    call->meta[0] = um_batch_meta(x, x->dtype, UM_INTS(rows, complete ? rows : k));
    call->meta[2] = um_batch_meta(x, x->dtype, UM_INTS(complete ? columns : k, columns));
    return true;
}

/* What the gradient of one side's singular vectors passes on. */
typedef struct {
    um_tensor *vectors;
    um_tensor *turn;    /* within their span, as a skew-Hermitian matrix */
    um_tensor *outside; /* the rest, over the singular values; zero for a square side */
} side;

static side side_of(um_tensor *basis, um_tensor *grad, um_tensor *values)
{
    int64_t k = um_columns_of(values);
    um_tensor *vectors = um_first_columns(basis, k);
    grad = um_leading_gradient(basis, grad, k);
    um_tensor *inside = um_times(um_adjoint(vectors), grad);
    um_tensor *outside = vectors && um_rows_of(vectors) == k
                             ? um_broadcast_zeros(&(um_meta){vectors->dtype, vectors->shape, NULL})
                             : um_divide(um_subtract(grad, um_times(vectors, inside)),
                                         um_unsqueeze(values, UM_INTS(-2)));
    return (side){vectors, um_skew(inside), outside};
}

static um_tensor *vjp_svd(const um_vjp *v, int input)
{
    (void)input;
    um_tensor *s = v->out[1], *across = um_unsqueeze(s, UM_INTS(-2));
    int64_t k = um_columns_of(s);
    um_tensor *vh = um_slice(v->out[2], -2, 0, k, 1);
    if (!is_reached(v, 0) && !is_reached(v, 2))
        return um_times(
            um_multiply(um_first_columns(v->out[0], k), um_unsqueeze(v->grads[1], UM_INTS(-2))),
            vh);
    side left = side_of(v->out[0], v->grad, s);
    side right = side_of(um_adjoint(v->out[2]), um_adjoint(v->grads[2]), s);
    um_tensor *turns = um_add(um_multiply(left.turn, across),
                              um_multiply(um_unsqueeze(s, UM_INTS(-1)), right.turn));
    um_tensor *diagonal = v->grads[1];
    if (um_kind_of(v->grad->dtype) == UM_KIND_COMPLEX) /* a pair of vectors shares one phase */
        diagonal = um_add(diagonal, um_divide(um_diagonal(left.turn, 0, -2, -1), um_add(s, s)));
    um_tensor *core = um_add(on_diagonal(diagonal), over_gaps(turns, um_square(s)));
    return um_add(um_times(um_add(um_times(left.vectors, core), left.outside), vh),
                  um_times(left.vectors, um_adjoint(right.outside)));
}

UM_OP(svd, .inputs = 1, .attrs = {{"complete", UM_ATTR_BOOL}}, .extra_outputs = 2,
      .infer = infer_svd, .vjp = vjp_svd, .keeps = {UM_OUT(0) | UM_OUT(1)});

bool um_svd(um_tensor *x, bool complete, um_tensor *results[3])
{
    return um_decompose(&um_op_svd, x, UM_ATTRS({.integer = complete}), results);
}

static bool compose_svdvals(const um_call *call, um_tensor **result)
{
    um_tensor *svd[3];
    return um_svd(call->in[0], false, svd) && (*result = svd[1]);
}

UM_OP(svdvals, .inputs = 1, .infer = infer_svdvals, .compose = compose_svdvals);

um_tensor *um_svdvals(um_tensor *x)
{
    return um_apply_one(&um_op_svdvals, &x, 1, NULL);
}

/* The values, and the vectors if the op gives them. */
static bool infer_eigen(um_call *call, um_dtype values, um_dtype vectors)
{
    const um_tensor *x = call->in[0];
    if (!um_check_square(x))
        return false;
    call->meta[0] = um_batch_meta(x, values, UM_INTS(um_rows_of(x)));
    if (call->n_out > 1)
        call->meta[1] = um_matrices_like(x, vectors);
    return true;
}

static bool infer_eigh(um_call *call)
{
    return infer_eigen(call, um_part_dtype(call->in[0]->dtype), call->in[0]->dtype);
}

static um_tensor *vjp_eigh(const um_vjp *v, int input)
{
    (void)input;
    um_tensor *vectors = v->out[1], *adjoint = um_adjoint(vectors), *core = on_diagonal(v->grad);
    if (is_reached(v, 1))
        core = um_add(
            core, over_gaps(um_skew(um_times(adjoint, v->grads[1])), um_add(v->out[0], v->out[0])));
    return um_times(um_times(vectors, core), adjoint);
}

UM_OP(eigh, .inputs = 1, .attrs = {{"upper", UM_ATTR_BOOL}}, .extra_outputs = 1,
      .infer = infer_eigh, .vjp = vjp_eigh, .keeps = {UM_OUT(0) | UM_OUT(1)});

bool um_eigh(um_tensor *x, bool upper, um_tensor *results[2])
{
    return um_decompose(&um_op_eigh, x, UM_ATTRS({.integer = upper}), results);
}

static bool compose_eigvalsh(const um_call *call, um_tensor **result)
{
    um_tensor *eigen[2];
    return um_eigh(call->in[0], call->attr->integer, eigen) && (*result = eigen[0]);
}

UM_OP(eigvalsh, .inputs = 1, .attrs = {{"upper", UM_ATTR_BOOL}}, .infer = infer_eigh,
      .compose = compose_eigvalsh);

um_tensor *um_eigvalsh(um_tensor *x, bool upper)
{
    return um_apply_one(&um_op_eigvalsh, &x, 1, UM_ATTRS({.integer = upper}));
}

static bool infer_eig(um_call *call)
{
    um_dtype dtype = um_promote(call->in[0]->dtype, UM_COMPLEX64);
    return infer_eigen(call, dtype, dtype);
}

static um_tensor *vjp_eig(const um_vjp *v, int input)
{
    (void)input;
    um_tensor *vectors = v->out[1], *adjoint = um_adjoint(vectors), *core = on_diagonal(v->grad);
    if (is_reached(v, 1)) {
        /* The vectors keep their unit length, so a pull along one has no effect. */
        um_tensor *along = um_sum(um_multiply(um_conj(vectors), v->grads[1]), UM_INTS(-2), true);
        along = um_as(along, um_part_dtype(vectors->dtype));
        um_tensor *pull = um_times(adjoint, um_subtract(v->grads[1], um_multiply(vectors, along)));
        core = um_add(core, over_gaps(pull, um_conj(v->out[0])));
    }
    return um_solve(adjoint, um_times(core, adjoint));
}

UM_OP(eig, .inputs = 1, .extra_outputs = 1, .infer = infer_eig, .vjp = vjp_eig,
      .keeps = {UM_OUT(0) | UM_OUT(1)});

bool um_eig(um_tensor *x, um_tensor *results[2])
{
    return um_decompose(&um_op_eig, x, NULL, results);
}

/* The transpose has the same eigenvalues, and gives them in Paddle's order. */
static bool compose_eigvals(const um_call *call, um_tensor **result)
{
    um_tensor *eigen[2];
    return um_eig(um_swap_axes(call->in[0], -2, -1), eigen) && (*result = eigen[0]);
}

UM_OP(eigvals, .inputs = 1, .infer = infer_eig, .compose = compose_eigvals);

um_tensor *um_eigvals(um_tensor *x)
{
    return um_apply_one(&um_op_eigvals, &x, 1, NULL);
}

const um_op *const um_eigen_ops[] = {
    &um_op_svd, &um_op_svdvals, &um_op_eigh, &um_op_eigvalsh, &um_op_eig, &um_op_eigvals, NULL,
};
