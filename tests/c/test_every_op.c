/* Sweeps the basic ops. */
#include "sweep.h"

/* clang-format off */
#define UNARY(OP) \
    OP(neg) OP(abs) OP(sign) OP(square) OP(conj) OP(relu) OP(floor) OP(ceil) OP(round) OP(trunc) \
    OP(exp) OP(log) OP(sqrt) OP(rsqrt) OP(reciprocal) OP(sin) OP(cos) OP(tanh) OP(erf) OP(sigmoid) \
    OP(isnan) OP(isinf) OP(isfinite) OP(logical_not) OP(bitwise_not) \
    OP(clone) OP(contiguous) OP(to_dense) OP(nonzero)
#define BINARY(OP) \
    OP(add) OP(subtract) OP(multiply) OP(divide) OP(floor_divide) OP(trunc_divide) OP(remainder) \
    OP(pow) OP(maximum) OP(minimum) OP(equal) OP(not_equal) OP(less_than) OP(less_equal) \
    OP(greater_than) OP(greater_equal) OP(logical_and) OP(logical_or) OP(logical_xor) \
    OP(bitwise_and) OP(bitwise_or) OP(bitwise_xor) OP(left_shift) OP(right_shift)
#define REDUCTIONS(OP) \
    OP(sum) OP(mean) OP(max) OP(min) OP(all) OP(any) OP(logsumexp) OP(argmax) OP(argmin)
/* clang-format on */

static void elementwise(um_tensor *x, um_tensor *y)
{
#define CALL_UNARY(op) OBSERVE(um_##op(x));
#define CALL_BINARY(op) OBSERVE(um_##op(x, y));
    UNARY(CALL_UNARY)
    BINARY(CALL_BINARY)
    OBSERVE(um_add(x, um_select(y, 0, 0)));
    OBSERVE(um_subtract(um_slice(x, 1, 0, 1, 1), y));
    OBSERVE(um_multiply(x, um_complex_number(1, 2)));
    OBSERVE(um_clip(x, um_integer(1), y));
    OBSERVE(um_where(x, y, um_boolean(false)));
    for (um_dtype dtype = UM_INT8; dtype < UM_DTYPE_COUNT; dtype++)
        OBSERVE(um_cast(x, dtype));
}

static void reductions(um_tensor *x, um_ints axes)
{
#define CALL_REDUCTION(op) OBSERVE(um_##op(x, axes, false));
    REDUCTIONS(CALL_REDUCTION)
    OBSERVE(um_prod(um_sign(x), axes, true));
}

static void rearrangements(um_tensor *x, um_tensor *y)
{
    um_tensor *parts[2], *diagonal = um_diagonal(y, 0, 0, 1);
    OBSERVE(um_reshape(x, UM_INTS(pass.columns, -1)));
    OBSERVE(um_flatten(x, 0, 1));
    OBSERVE(um_squeeze(um_unsqueeze(x, UM_INTS(1)), UM_INTS(1)));
    OBSERVE(um_clone(um_transpose(um_expand(x, UM_INTS(2, -1, -1)), UM_INTS(2, 0, 1))));
    OBSERVE(um_concat(LIST(x, y), 2, 1));
    OBSERVE(um_stack(LIST(x, y), 2, -1));
    OBSERVE(um_split(x, UM_INTS(1, -1), 1, parts) ? parts[1] : NULL);
    OBSERVE(um_diag(diagonal, 1, um_integer(1)));
    OBSERVE(um_diag_embed(diagonal, -1, 0, 1));
    OBSERVE(um_trace(x, 0, 0, 1));
    OBSERVE(um_fill_diagonal_tensor(x, diagonal, 0, 0, 1));
    OBSERVE(um_fill_diagonal_tensor_(laid_out(x), diagonal, 0, 0, 1));
    for (int axis = 0; axis < 2; axis++) {
        um_tensor *index = INDICES(0, -1, 0), *picked = um_gather(y, index, axis);
        OBSERVE(picked);
        OBSERVE(um_scatter(x, picked, index, axis, false));
        OBSERVE(um_scatter(x, picked, index, axis, true));
    }
}

static void networks(um_tensor *x, um_tensor *y)
{
    um_tensor *rows = um_arange(um_integer(0), um_integer(pass.rows), um_integer(1), UM_INT32);
    um_tensor *ragged = um_ragged(x, &UM_INTS(pass.rows / 3, 0, pass.rows - pass.rows / 3), 1);
    OBSERVE(um_matmul(x, y, true, false));
    OBSERVE(um_linear(x, um_swap_axes(y, 0, 1), um_select(y, 1, 0)));
    OBSERVE(um_embedding(rows, x, 0, true));
    OBSERVE(um_cross_entropy(x, um_remainder(rows, um_integer(pass.columns)), 1));
    for (int axis = 0; axis < 2; axis++) {
        OBSERVE(um_softmax(x, axis));
        OBSERVE(um_log_softmax(x, axis));
    }
    for (um_pool pool = UM_POOL_SUM; pool <= UM_POOL_LAST; pool++) {
        OBSERVE(um_sequence_pool(ragged, pool, 1));
        OBSERVE(um_segment_pool(x, um_floor_divide(rows, um_integer(3)), pool));
    }
}

static void optimizers(um_tensor *x, um_tensor *grad)
{
    um_dtype wide = pass.dtype == UM_FLOAT64 ? UM_FLOAT64 : UM_FLOAT32;
    um_adam_state state = {um_zeros(um_shape_of(x), wide), um_zeros(um_shape_of(x), wide),
                           um_cast(VECTOR(0.9), wide), um_cast(VECTOR(0.99), wide)};
    um_tensor *by_sgd = laid_out(x), *by_adam = laid_out(x);
    um_adam_options options = {0.1, 0.9, 0.99, 1e-8, false};
    OBSERVE(um_sgd_(by_sgd, grad, 0.5) ? by_sgd : NULL);
    OBSERVE(um_adam_(by_adam, grad, state, options) ? by_adam : NULL);
}

static void creation(um_tensor *x)
{
    um_ints shape = um_shape_of(x);
    um_seed(3);
    OBSERVE(um_full(shape, um_integer(1), pass.dtype));
    OBSERVE(um_full_like(x, um_integer(1), pass.dtype));
    OBSERVE(um_linspace(0, 9, pass.columns, pass.dtype));
    OBSERVE(um_eye(pass.rows, pass.columns, pass.dtype));
    OBSERVE(um_uniform(shape, 0, 1, pass.dtype));
    OBSERVE(um_normal(shape, 0, 1, pass.dtype));
}

/* The kernels that only a backward pass reaches. */
static void gradients(um_tensor *x)
{
    um_set_requires_grad(x, true);
    um_tensor *ragged = um_ragged(x, &UM_INTS(1, 0, pass.rows - 1), 1);
    um_tensor *labels = um_zeros(UM_INTS(pass.rows), UM_INT64);
    OBSERVE(gradient(um_cross_entropy(x, labels, -1), x, 0));
    OBSERVE(gradient(um_multiply(um_softmax(x, 1), x), x, 0));
    OBSERVE(gradient(um_multiply(um_log_softmax(x, 0), um_eye(1, pass.columns, pass.dtype)), x, 0));
    OBSERVE(gradient(um_embedding(labels, x, -1, true), x, 0));
    for (um_pool pool = UM_POOL_SUM; pool <= UM_POOL_LAST; pool++)
        OBSERVE(gradient(um_sequence_pool(ragged, pool, 0), x, 0));
}

static void call_everything(void)
{
    um_tensor *x = operand(1, -3, 4), *y = operand(2, 1, 4);
    elementwise(x, y);
    reductions(x, UM_NO_INTS);
    reductions(x, UM_INTS(0));
    reductions(x, UM_INTS(1));
    rearrangements(x, y);
    networks(x, y);
    optimizers(x, y);
    creation(x);
    if (pass.dtype >= UM_FLOAT16 && pass.dtype <= UM_FLOAT64)
        gradients(laid_out(x));
}

int main(void)
{
    return sweep_all(call_everything);
}
