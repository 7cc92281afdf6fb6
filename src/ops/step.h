/* The arithmetic of an optimizer step, for the CPU's loops and the GPU's kernels alike. Whoever
 * includes this has defined the type T. */
#ifndef UM_OPS_STEP_H
#define UM_OPS_STEP_H

#include <float.h>

#include "ops/step_rule.h"

/* A um_step_rule, rounded. */
typedef struct {
    T rate, decay, beta1, beta2, epsilon, rescale, keep;
} step_constants;

UM_INLINE step_constants constants_of(const um_step_rule *rule)
{
    step_constants c = {(T)rule->rate,    (T)rule->decay,   (T)rule->beta1, (T)rule->beta2,
                        (T)rule->epsilon, (T)rule->rescale, (T)rule->keep};
    return c;
}

/* An idle weight's moments decay into subnormals, on which many CPUs are a hundred times slower. */
UM_INLINE T flushed(T moment)
{
    return fabs(moment) < (T)(sizeof(T) == sizeof(float) ? FLT_MIN : DBL_MIN) * 16 ? 0 : moment;
}

UM_INLINE void apply_step(int kind, step_constants c, T *parameter, const T *grad, T *moment1,
                          T *moment2, T *peak, int64_t count)
{
    bool has_velocity = kind == UM_STEP_MOMENTUM || kind == UM_STEP_NESTEROV;
    UM_NO_OVERLAP
    for (int64_t i = 0; i < count; i++) {
        T old = parameter[i], move = has_velocity ? c.rescale * grad[i] : grad[i];
        move = c.decay != 0 ? move + c.decay * old : move;
        if (has_velocity) {
            T velocity = moment1[i] = flushed(c.beta1 * moment1[i] + move);
            move = kind == UM_STEP_NESTEROV ? move + c.beta1 * velocity : velocity;
        } else if (kind != UM_STEP_SGD) {
            T mean = moment1[i] = flushed(c.beta1 * moment1[i] + (1 - c.beta1) * move);
            T square = moment2[i] = flushed(c.beta2 * moment2[i] + (1 - c.beta2) * move * move);
            if (kind == UM_STEP_AMSGRAD)
                square = peak[i] = square > peak[i] ? square : peak[i];
            move = mean / (sqrt(square) + c.epsilon);
            old *= c.keep;
        }
        parameter[i] = old - c.rate * move;
    }
}

#endif
