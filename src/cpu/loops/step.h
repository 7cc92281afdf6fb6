/* One stretch of an optimizer step. */
#ifndef UM_CPU_LOOPS_STEP_H
#define UM_CPU_LOOPS_STEP_H

#include <float.h>

#include "cpu/loops/element.h"

/* An idle weight's moments decay into subnormals, on which many CPUs are a hundred times slower. */
UM_INLINE T flushed(T moment)
{
    return fabs(moment) < _Generic(moment, float: FLT_MIN, default: DBL_MIN) * 16 ? 0 : moment;
}

UM_INLINE void step_as(const um_step_rule *rule, const um_step_data *data, int64_t count,
                       bool is_adam, bool has_peak)
{
    T *parameter = (T *)data->parameter, *grad = (T *)data->grad, *peak = (T *)data->peak;
    T *moment1 = (T *)data->moment1, *moment2 = (T *)data->moment2;
    T rate = (T)rule->rate, decay = (T)rule->decay, epsilon = (T)rule->epsilon;
    T beta1 = (T)rule->beta1, beta2 = (T)rule->beta2;
    UM_NO_OVERLAP
    for (int64_t i = 0; i < count; i++) {
        T move = decay != 0 ? grad[i] + decay * parameter[i] : grad[i];
        if (is_adam) {
            T mean = moment1[i] = flushed(beta1 * moment1[i] + (1 - beta1) * move);
            T square = moment2[i] = flushed(beta2 * moment2[i] + (1 - beta2) * move * move);
            if (has_peak)
                square = peak[i] = square > peak[i] ? square : peak[i];
            move = mean / (sqrt(square) + epsilon);
        }
        parameter[i] -= rate * move;
    }
}

static void step(const um_step_rule *rule, const um_step_data *data, int64_t count)
{
    if (data->peak)
        step_as(rule, data, count, true, true);
    else if (data->moment1)
        step_as(rule, data, count, true, false);
    else
        step_as(rule, data, count, false, false);
}

#endif
