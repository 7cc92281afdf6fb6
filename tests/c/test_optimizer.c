/* The steps beyond SGD and Adam, and what clipping needs, on dense and row-sparse gradients. */
#include "sweep.h"
#include "umiak/optimizers.h"

static void steps(um_tensor *x, um_tensor *grad)
{
    um_dtype wide = pass.dtype == UM_FLOAT64 ? UM_FLOAT64 : UM_FLOAT32;
    for (int variant = 0; variant < 2; variant++) {
        um_tensor *by_momentum = laid_out(x), *by_adamw = laid_out(x);
        um_tensor *velocity = um_full(um_shape_of(x), um_integer(1), wide);
        um_adam_state state = {um_zeros(um_shape_of(x), wide), um_zeros(um_shape_of(x), wide),
                               um_cast(VECTOR(0.9), wide), um_cast(VECTOR(0.99), wide)};
        um_adam_options options = {0.1, 0.9, 0.99, 1e-8, .lazy = variant};
        OBSERVE(um_momentum_(by_momentum, grad, velocity, 0.5, 0.5, variant) ? by_momentum : NULL);
        OBSERVE(um_adamw_(by_adamw, grad, state, options, 0.5) ? by_adamw : NULL);
    }
    OBSERVE(um_squared_norm(grad));
    OBSERVE(um_squared_norm(um_scale_gradient(grad, um_number(0.5))));
}

static void calls(void)
{
    um_tensor *x = operand(1, -3, 4);
    steps(x, operand(2, 1, 4));
    if (pass.dtype < UM_FLOAT16 || pass.dtype > UM_FLOAT64)
        return;
    um_tensor *table = laid_out(x);
    um_set_requires_grad(table, true);
    steps(x, gradient(um_embedding(um_zeros(UM_INTS(3), UM_INT64), table, -1, true), table, 0));
}

int main(void)
{
    return sweep_all(calls);
}
