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

typedef enum { STEP_SGD, STEP_MOMENTUM, STEP_NESTEROV, STEP_ADAM, STEP_AMSGRAD } step_kind;

UM_INLINE void step_as(const um_step_rule *rule, const um_step_data *data, int64_t count,
                       step_kind kind)
{
    T *parameter = (T *)data->parameter, *grad = (T *)data->grad, *peak = (T *)data->peak;
    T *moment1 = (T *)data->moment1, *moment2 = (T *)data->moment2;
    T rate = (T)rule->rate, decay = (T)rule->decay, epsilon = (T)rule->epsilon;
    T beta1 = (T)rule->beta1, beta2 = (T)rule->beta2;
    T rescale = (T)rule->rescale, keep = (T)rule->keep;
    bool has_velocity = kind == STEP_MOMENTUM || kind == STEP_NESTEROV;
    UM_NO_OVERLAP
    for (int64_t i = 0; i < count; i++) {
        T old = parameter[i], move = has_velocity ? rescale * grad[i] : grad[i];
        move = decay != 0 ? move + decay * old : move;
        if (has_velocity) {
            T velocity = moment1[i] = flushed(beta1 * moment1[i] + move);
            move = kind == STEP_NESTEROV ? move + beta1 * velocity : velocity;
        } else if (kind != STEP_SGD) {
            T mean = moment1[i] = flushed(beta1 * moment1[i] + (1 - beta1) * move);
            T square = moment2[i] = flushed(beta2 * moment2[i] + (1 - beta2) * move * move);
            if (kind == STEP_AMSGRAD)
                square = peak[i] = square > peak[i] ? square : peak[i];
            move = mean / (sqrt(square) + epsilon);
            old *= keep;
        }
        parameter[i] = old - rate * move;
    }
}

static void step(const um_step_rule *rule, const um_step_data *data, int64_t count)
{
    if (data->peak)
        step_as(rule, data, count, STEP_AMSGRAD);
    else if (data->moment2)
        step_as(rule, data, count, STEP_ADAM);
    else if (data->moment1 && rule->nesterov)
        step_as(rule, data, count, STEP_NESTEROV);
    else if (data->moment1)
        step_as(rule, data, count, STEP_MOMENTUM);
    else
        step_as(rule, data, count, STEP_SGD);
}

#endif
