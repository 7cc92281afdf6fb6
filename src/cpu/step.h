/* What the optimizers' kernels hand to their loops. */
#ifndef UM_CPU_STEP_H
#define UM_CPU_STEP_H

#include <stdbool.h>

/* The constants of one optimizer step. Adam's bias corrections are folded into rate and epsilon.
 * The gradient becomes rescale * grad + decay * parameter, and the parameter is multiplied by
 * `keep` before it moves. Momentum's factor is beta1. */
typedef struct {
    double rate, decay, beta1, beta2, epsilon, rescale, keep;
    bool nesterov;
} um_step_rule;

/* Where one stretch of a step works. SGD has no moments, Momentum one, and only AMSGrad a peak. */
typedef struct {
    char *parameter, *grad, *moment1, *moment2, *peak;
} um_step_data;

#endif
