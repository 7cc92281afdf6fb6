/* What the optimizers' kernels hand to their loops. */
#ifndef UM_CPU_STEP_H
#define UM_CPU_STEP_H

#include "ops/step_rule.h"

/* Where one stretch of a step works. SGD has no moments, Momentum one, and only AMSGrad a peak. */
typedef struct {
    char *parameter, *grad, *moment1, *moment2, *peak;
} um_step_data;

#endif
