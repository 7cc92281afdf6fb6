/* What the optimizers' kernels hand to their loops. */
#ifndef UM_CPU_STEP_H
#define UM_CPU_STEP_H

/* The constants of one optimizer step. Adam's bias corrections are folded into rate and epsilon. */
typedef struct {
    double rate, decay, beta1, beta2, epsilon;
} um_step_rule;

/* Where one stretch of a step works. SGD has no moments, and only AMSGrad has a peak. */
typedef struct {
    char *parameter, *grad, *moment1, *moment2, *peak;
} um_step_data;

#endif
