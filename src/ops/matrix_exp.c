/* The matrix exponential, by scaling and squaring. */
#include <math.h>

#include "ops/matrices.h"

/* 20 terms of the series reach double precision at a norm of 1. Taken four at a time, as Paterson
 * and Stockmeyer do, they cost seven products. */
enum { TERMS = 20, BLOCK = 4 };

static um_tensor *series(um_tensor *x, um_tensor *identity)
{
    um_tensor *powers[BLOCK + 1] = {identity, x}, *sum = NULL;
    for (int k = 2; k <= BLOCK; k++)
        powers[k] = um_times(powers[k - 1], x);
    double factorial[TERMS] = {1};
    for (int k = 1; k < TERMS; k++)
        factorial[k] = factorial[k - 1] * k;
    for (int k = TERMS - 1; k >= 0; k--) {
        um_tensor *term = um_divide(powers[k % BLOCK], um_number(factorial[k]));
        sum = k == TERMS - 1 ? term : um_add(sum, term);
        if (k % BLOCK == 0 && k > 0)
            sum = um_times(sum, powers[BLOCK]);
    }
    return sum;
}

/* How often each matrix must be halved for a 1-norm of at most 1. */
static um_tensor *halvings_of(um_tensor *x)
{
    um_tensor *sums = um_p_norm(um_detach(x), 1, UM_INTS(-2), true);
    um_tensor *count =
        um_divide(um_log(um_p_norm(sums, INFINITY, UM_INTS(-1), true)), um_number(M_LN2));
    return um_where(um_isfinite(count), um_relu(um_ceil(count)), um_integer(0));
}

static bool compose_matrix_exp(const um_call *call, um_tensor **result)
{
    int64_t side = um_rows_of(call->in[0]);
    um_dtype working = um_double_of(call->meta->dtype);
    um_tensor *x = um_as(call->in[0], working), *halvings = halvings_of(x);
    double most;
    if (!um_item(um_p_norm(halvings, INFINITY, UM_NO_INTS, false), &most))
        return false;
    x = series(um_multiply(x, um_pow(um_number(0.5), halvings)), um_eye(side, side, working));
    for (int64_t done = 0; done < (int64_t)most; done++)
        x = um_where(um_greater_than(halvings, um_integer(done)), um_times(x, x), x);
    return (*result = um_as(x, call->meta->dtype));
}

UM_OP(matrix_exp, .inputs = 1, .infer = um_infer_square, .compose = compose_matrix_exp);

um_tensor *um_matrix_exp(um_tensor *x)
{
    return um_apply_one(&um_op_matrix_exp, &x, 1, NULL);
}

const um_op *const um_matrix_exp_ops[] = {&um_op_matrix_exp, NULL};
