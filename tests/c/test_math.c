/* Sweeps the further elementwise functions, the activations, the complex views and the draws. */
#include "sweep.h"
#include "umiak/activation.h"
#include "umiak/math.h"
#include "umiak/random.h"

/* clang-format off */
#define UNARY(OP) \
    OP(expm1) OP(log1p) OP(log2) OP(log10) OP(tan) OP(asin) OP(acos) OP(atan) OP(sinh) OP(cosh) \
    OP(asinh) OP(acosh) OP(atanh) OP(logb) OP(lgamma) OP(erfinv) OP(i0) OP(i1) OP(i0e) OP(i1e) \
    OP(mish) OP(log_sigmoid) OP(softsign) OP(tanhshrink)
#define BINARY(OP) \
    OP(atan2) OP(hypot) OP(nextafter) OP(copysign) OP(gcd) OP(gammainc) OP(gammaincc) OP(swiglu)
#define HOT(OP) OP(relu6) OP(hardswish) OP(silu) OP(gelu) OP(gelu_tanh) OP(tanh) OP(sigmoid)
/* clang-format on */

static void functions(um_tensor *x, um_tensor *y)
{
#define CALL_UNARY(op) OBSERVE(um_##op(x));
#define CALL_BINARY(op) OBSERVE(um_##op(x, y));
    UNARY(CALL_UNARY)
    BINARY(CALL_BINARY)
    OBSERVE(um_polygamma(um_integer(1), y));
    OBSERVE(um_selu(x, 1.5, 2));
    OBSERVE(um_softplus(x, 2, 3));
    OBSERVE(um_prelu(x, um_select(y, 0, 0), 1));
    OBSERVE(um_maxout(x, pass.rows, 0));
    OBSERVE(um_as_complex(um_as_real(x)));
}

static void hot_activations(void)
{
    um_tensor *x = operand(1, -3, 4);
    OBSERVE(um_gelu(x));
    if (pass.dtype != UM_FLOAT32 && pass.dtype != UM_BFLOAT16)
        return;
    um_set_requires_grad(x, true);
#define CALL_HOT(op) OBSERVE(gradient(um_##op(x), x, 0));
    HOT(CALL_HOT)
    OBSERVE(gradient(um_leaky_relu(x, um_number(0.25)), x, 0));
    OBSERVE(gradient(um_hardsigmoid(x, um_number(0.25), um_number(0.5)), x, 0));
}

static void draws(um_tensor *y)
{
    um_seed(3);
    OBSERVE(um_bernoulli(um_reciprocal(y)));
    OBSERVE(um_poisson(um_multiply(y, um_integer(8))));
    OBSERVE(um_standard_gamma(y));
    OBSERVE(um_binomial(um_integer(20), um_reciprocal(y)));
    OBSERVE(um_multinomial(y, 5, true));
    OBSERVE(um_multinomial(y, pass.columns, false));
    OBSERVE(um_randperm(pass.columns));
}

static void slow_calls(void)
{
    um_tensor *x = operand(1, -3, 4), *y = operand(2, 1, 4);
    functions(x, y);
    draws(y);
}

static void draws_that_threads_share(void)
{
    um_tensor *weights = um_uniform(UM_INTS(300, 41), 0.5, 1, UM_FLOAT32);
    um_rng_state state = um_get_rng_state();
    um_tensor *first = um_multinomial(weights, 7, false);
    um_set_rng_state(state);
    CHECK(close_to(um_multinomial(weights, 7, false), first, 0));
    CHECK(um_poisson(weights) != NULL);
}

/* The scalar functions and the draws have no vector edges, so small sizes do for them. */
int main(void)
{
    for (um_dtype dtype = 0; dtype < UM_DTYPE_COUNT; dtype++)
        RUN(sweep(slow_calls, dtype, 1, 1));
    for (um_dtype dtype = UM_INT64; dtype < UM_DTYPE_COUNT; dtype++)
        RUN(sweep(slow_calls, dtype, 5, 7));
    RUN(draws_that_threads_share());
    return sweep_all(hot_activations);
}
