/* A convolution or a product with all that follows it, as a frozen model has them. */
#ifndef UM_OPS_LAYER_H
#define UM_OPS_LAYER_H

#include "ops/ops.h"

/* With ramp(x) as x * slope + offset held within [low, high], the forms are x, ramp(x),
 * x * ramp(x) + shift, and x * slope below 0. They make the activations that are piecewise
 * polynomial, such as ReLU and hardswish, with any scaling and shifting that follows. A clamp is a
 * ramp that is known to have slope 1 and offset 0. */
typedef struct {
    enum { UM_UNCHANGED, UM_RAMP, UM_CLAMP, UM_GATED, UM_LEAKY } form;
    float slope, offset, low, high, shift;
} um_activation;

/* activation(op(x, weight) + bias + residual). */
typedef struct {
    const um_op *op; /* conv or conv_transpose; or matmul or flat_matmul, by a matrix as it lies */
    const um_attr *attrs;
    um_tensor *weight, *bias; /* float32, and not empty */
    um_activation activation;
    bool residual_is_first; /* of the sum's operands, and so lends its LoD first */
} um_layer_formula;

bool um_layer_convolves(const um_layer_formula *formula);

/* The whole formula by ordinary ops, on any device. `residual` may be NULL. */
um_tensor *um_apply_layer(const um_layer_formula *formula, um_tensor *x, um_tensor *residual);

/* Only its residual and its activation, in one pass where that suits. */
um_tensor *um_finish_layer(const um_layer_formula *formula, um_tensor *sums, um_tensor *residual);

#endif
