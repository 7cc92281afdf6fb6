/* The constants of one optimizer step, for the CPU and the GPU alike. */
#ifndef UM_OPS_STEP_RULE_H
#define UM_OPS_STEP_RULE_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

enum { UM_STEP_SGD, UM_STEP_MOMENTUM, UM_STEP_NESTEROV, UM_STEP_ADAM, UM_STEP_AMSGRAD };

/* A step's inputs, of which each op has the first few. */
enum { UM_PARAMETER, UM_GRADIENT, UM_MOMENT1, UM_MOMENT2, UM_POWER1, UM_POWER2, UM_PEAK };

/* The gradient becomes rescale * grad + decay * parameter, and the parameter is multiplied by
 * `keep` before it moves. Momentum's factor is beta1. */
typedef struct {
    int64_t kind, is_by_rows; /* which are those that a row-sparse gradient names */
    int64_t is_old;           /* its epsilon has the correction in it already */
    double rate, decay, beta1, beta2, epsilon, rescale, keep;
} um_step_rule;

/* For a kernel of sgd, momentum or an Adam. It also decays the rows that a step will skip. */
struct um_call;
bool um_begin_step(const struct um_call *call, um_step_rule *rule);

/* Folds Adam's bias corrections into the rate and epsilon. */
static inline void um_correct_bias(um_step_rule *rule, double power1, double power2)
{
    double correction = sqrt(1 - power2);
    rule->rate = rule->rate * correction / (1 - power1);
    rule->epsilon *= rule->is_old ? 1 : correction;
}

#endif
