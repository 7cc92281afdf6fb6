/* Activations that have attributes. Where those are the usual ones, they take one pass. */
#include "umiak/activation.h"

#include "ops/donation.h"
#include "ops/elementwise.h"
#include "paddle/operation.h"

/* One whose attributes are the arguments of umiak's function, each with Paddle's default. */
#define ACTIVATION(type, function, ...) \
    static bool type(um_operation *o) \
    { \
        return um_give(o, "Out", function(um_in(o, "X"), __VA_ARGS__)); \
    }
#define REAL(name, usual) um_attr_real(o, name, usual)

ACTIVATION(brelu, um_hardtanh, REAL("t_min", 0), REAL("t_max", 24))
ACTIVATION(celu, um_celu, REAL("alpha", 1))
ACTIVATION(elu, um_elu, REAL("alpha", 1))
ACTIVATION(hard_shrink, um_hardshrink, REAL("threshold", 0.5))
ACTIVATION(hard_sigmoid, um_hardsigmoid, um_number(REAL("slope", 0.2)),
           um_number(REAL("offset", 0.5)))
ACTIVATION(leaky_relu, um_leaky_relu, um_number(REAL("alpha", 0.02)))
ACTIVATION(logit, um_logit, REAL("eps", 1e-6))
ACTIVATION(selu, um_selu, REAL("scale", 1.0507009873554805), REAL("alpha", 1.6732632423543772))
ACTIVATION(softplus, um_softplus, REAL("beta", 1), REAL("threshold", 20))
ACTIVATION(softshrink, um_softshrink, REAL("lambda", 0.5))
ACTIVATION(stanh, um_stanh, REAL("scale_a", 0.67), REAL("scale_b", 1.7159))
ACTIVATION(thresholded_relu, um_thresholded_relu, REAL("threshold", 1), REAL("value", 0))

static bool gelu(um_operation *o)
{
    um_tensor *x = um_in(o, "X");
    return um_give(
        o, "Out",
        um_apply_last(um_attr_int(o, "approximate", false) ? &um_op_gelu_tanh : &um_op_gelu, &x, 1,
                      NULL));
}

static bool relu6(um_operation *o)
{
    um_tensor *x = um_in(o, "X");
    double top = REAL("threshold", 6);
    return um_give(o, "Out", top == 6 ? um_relu6(x) : um_hardtanh(x, 0, top));
}

static bool swish(um_operation *o)
{
    um_tensor *x = um_in(o, "X");
    double beta = REAL("beta", 1);
    return um_give(o, "Out",
                   beta == 1 ? um_apply_last(&um_op_silu, &x, 1, NULL)
                             : um_multiply(x, um_sigmoid(um_multiply(x, um_number(beta)))));
}

static bool hard_swish(um_operation *o)
{
    um_tensor *x = um_in(o, "X");
    double top = REAL("threshold", 6), scale = REAL("scale", 6), offset = REAL("offset", 3);
    if (top == 6 && scale == 6 && offset == 3)
        return um_give(o, "Out", um_hardswish(x));
    um_tensor *gate = um_hardtanh(um_add(x, um_number(offset)), 0, top);
    return um_give(o, "Out", um_divide(um_multiply(x, gate), um_number(scale)));
}

static bool mish(um_operation *o)
{
    um_tensor *x = um_in(o, "X");
    double threshold = REAL("threshold", 20);
    return um_give(o, "Out",
                   threshold == 20 ? um_mish(x)
                                   : um_multiply(x, um_tanh(um_softplus(x, 1, threshold))));
}

static bool soft_relu(um_operation *o)
{
    double limit = REAL("threshold", 40);
    return um_give(o, "Out", um_softplus(um_hardtanh(um_in(o, "X"), -limit, limit), 1, limit));
}

static bool rrelu(um_operation *o)
{
    double lower = REAL("lower", 1.0 / 8), upper = REAL("upper", 1.0 / 3);
    bool training = !um_attr_int(o, "is_test", false);
    return um_give(o, "Out", um_rrelu(um_in(o, "X"), lower, upper, training));
}

#define ROW(type) {#type, type, NULL}

// clang-format off
const um_operator um_activation_operators[] = {
    ROW(brelu), ROW(celu), ROW(elu), ROW(gelu), ROW(hard_shrink), ROW(hard_sigmoid),
    ROW(hard_swish), ROW(leaky_relu), ROW(logit), ROW(mish), ROW(relu6), ROW(rrelu), ROW(selu),
    ROW(soft_relu), ROW(softplus), ROW(softshrink), ROW(stanh), ROW(swish), ROW(thresholded_relu),
    {0},
};
// clang-format on
