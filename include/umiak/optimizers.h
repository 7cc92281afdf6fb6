/* More optimizer steps, and what gradient clipping needs. Like um_sgd_, a step updates in place,
 * unrecorded. All of these take row-sparse gradients. */
#ifndef UMIAK_OPTIMIZERS_H
#define UMIAK_OPTIMIZERS_H

#include "umiak/ops.h"

/* `velocity` starts as zeros of the parameter's shape. It is float64 for a float64 parameter, and
 * float32 otherwise. */
UM_API bool um_momentum_(um_tensor *parameter, um_tensor *grad, um_tensor *velocity,
                         double learning_rate, double momentum, bool nesterov);

/* Scales the parameter by 1 - learning_rate * weight_decay, and takes Adam's step, in one pass. */
UM_API bool um_adamw_(um_tensor *parameter, um_tensor *grad, um_adam_state state,
                      um_adam_options options, double weight_decay);

/* The sum of a gradient's squares, 0-d, in at least float32. It has no gradient itself. */
UM_API um_tensor *um_squared_norm(um_tensor *grad);

/* grad times a 0-d factor, in grad's dtype. A row-sparse gradient stays so. */
UM_API um_tensor *um_scale_gradient(um_tensor *grad, um_tensor *factor);

#endif
