/* Activations. They make integers float32, and refuse complex tensors. um_relu, um_sigmoid, um_tanh
 * and um_softmax are in umiak/ops.h. */
#ifndef UMIAK_ACTIVATION_H
#define UMIAK_ACTIVATION_H

#include "umiak/tensor.h"

/* ---- One pass forward, and one backward ---- */

/* x within [0, 6]. */
UM_API um_tensor *um_relu6(um_tensor *x);

/* x, times y where it is negative. */
UM_API um_tensor *um_leaky_relu(um_tensor *x, um_tensor *y);

/* x y + z within [0, 1]. */
UM_API um_tensor *um_hardsigmoid(um_tensor *x, um_tensor *y, um_tensor *z);

/* x relu6(x + 3) / 6. */
UM_API um_tensor *um_hardswish(um_tensor *x);

/* x sigmoid(x), which is also called swish. */
UM_API um_tensor *um_silu(um_tensor *x);

/* x times the normal distribution's mass below x, and the usual estimate of that by tanh. */
UM_API um_tensor *um_gelu(um_tensor *x);
UM_API um_tensor *um_gelu_tanh(um_tensor *x);

/* ---- Compositions ---- */

/* x where it is positive, else alpha expm1(x), or alpha expm1(x / alpha). um_selu scales um_elu. */
UM_API um_tensor *um_elu(um_tensor *x, double alpha);
UM_API um_tensor *um_celu(um_tensor *x, double alpha);
UM_API um_tensor *um_selu(um_tensor *x, double scale, double alpha);

/* log(1 + exp(beta x)) / beta, or x where beta x is above the threshold. */
UM_API um_tensor *um_softplus(um_tensor *x, double beta, double threshold);

/* x tanh(softplus(x)). */
UM_API um_tensor *um_mish(um_tensor *x);
UM_API um_tensor *um_log_sigmoid(um_tensor *x);

/* log(x / (1 - x)). An epsilon above 0 first keeps x that far from 0 and 1. */
UM_API um_tensor *um_logit(um_tensor *x, double epsilon);

/* x / (1 + |x|). */
UM_API um_tensor *um_softsign(um_tensor *x);

/* outer tanh(inner x). */
UM_API um_tensor *um_stanh(um_tensor *x, double inner, double outer);

/* x within [low, high]. Unlike um_clip it passes no gradient at the bounds. */
UM_API um_tensor *um_hardtanh(um_tensor *x, double low, double high);

/* 0 within the threshold of 0; elsewhere x, or x moved that far towards 0. */
UM_API um_tensor *um_hardshrink(um_tensor *x, double threshold);
UM_API um_tensor *um_softshrink(um_tensor *x, double threshold);

/* x - tanh(x). */
UM_API um_tensor *um_tanhshrink(um_tensor *x);

/* x where it is above the threshold, else `value`. */
UM_API um_tensor *um_thresholded_relu(um_tensor *x, double threshold, double value);

/* x, times `slopes` where it is not positive. They are one, or one for each place along `axis`. */
UM_API um_tensor *um_prelu(um_tensor *x, um_tensor *slopes, int axis);

/* um_leaky_relu with a random slope in [lower, upper) for each element, or else with their mean. */
UM_API um_tensor *um_rrelu(um_tensor *x, double lower, double upper, bool training);

/* The largest of each run of `groups` places along `axis`. It keeps the dtype. */
UM_API um_tensor *um_maxout(um_tensor *x, int64_t groups, int axis);

/* silu(x) y. */
UM_API um_tensor *um_swiglu(um_tensor *x, um_tensor *y);

#endif
