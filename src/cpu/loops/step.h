/* One stretch of an optimizer step. */
#ifndef UM_CPU_LOOPS_STEP_H
#define UM_CPU_LOOPS_STEP_H

#include "cpu/loops/element.h"

#include "ops/step.h"

UM_INLINE void step_as(int kind, const um_step_rule *rule, const um_step_data *data, int64_t count)
{
    apply_step(kind, constants_of(rule), (T *)data->parameter, (T *)data->grad, (T *)data->moment1,
               (T *)data->moment2, (T *)data->peak, count);
}

static void step(const um_step_rule *rule, const um_step_data *data, int64_t count)
{
    if (rule->kind == UM_STEP_AMSGRAD)
        step_as(UM_STEP_AMSGRAD, rule, data, count);
    else if (rule->kind == UM_STEP_ADAM)
        step_as(UM_STEP_ADAM, rule, data, count);
    else if (rule->kind == UM_STEP_NESTEROV)
        step_as(UM_STEP_NESTEROV, rule, data, count);
    else if (rule->kind == UM_STEP_MOMENTUM)
        step_as(UM_STEP_MOMENTUM, rule, data, count);
    else
        step_as(UM_STEP_SGD, rule, data, count);
}

#endif
