/* An optimizer step of one KIND. The parameter and its gradient are S, and the state is T. */
#include "gpu/kernels/digits.h"
#include "gpu/kernels/packs.h"
#include "ops/step.h"

DEFINE_PACK(state, T)

FUNCTION state widened(pack narrow)
{
    state wide;
    FOR_PACK (i)
        wide.at[i] = get(narrow.at[i]);
    return wide;
}

FUNCTION void advance(GLOBAL T *power1, GLOBAL T *power2, um_step_rule rule)
{
    if (THREAD == 0) {
        *power1 *= (T)rule.beta1;
        *power2 *= (T)rule.beta2;
    }
}

/* The gradient has `height` rows of `width`. `rows` is null, or says which row of the parameter
 * each belongs to, if any. A launch of one group also advances Adam's powers. */
FUNCTION void take_step(GLOBAL S *parameter, GLOBAL const S *grad, GLOBAL const int64_t *rows,
                        int64_t height, int64_t width, GLOBAL T *moment1, GLOBAL T *moment2,
                        GLOBAL T *peak, GLOBAL T *power1, GLOBAL T *power2, um_step_rule rule)
{
    if (KIND >= UM_STEP_ADAM)
        um_correct_bias(&rule, *power1, *power2);
    int64_t packs = (width + PACK - 1) / PACK;
    FOR_EACH (task, height * packs) {
        int64_t row = rows ? quotient_of(task, packs) : 0, target = rows ? rows[row] : 0;
        if (target < 0)
            continue;
        piece p = pack_in_run(target * width, width, task - row * packs);
        state x = widened(load_pack(parameter, p, 0, 0)), none = state_of(0);
        state g = widened(load_pack(grad + (row - target) * width, p, 0, 0));
        state first = KIND > UM_STEP_SGD ? load_state(moment1, p, 0, 0) : none;
        state second = KIND >= UM_STEP_ADAM ? load_state(moment2, p, 0, 0) : none;
        state most = KIND == UM_STEP_AMSGRAD ? load_state(peak, p, 0, 0) : none;
        apply_step(KIND, constants_of(&rule), x.at, g.at, first.at, second.at, most.at, PACK);
        pack stepped;
        FOR_PACK (i)
            stepped.at[i] = put(x.at[i]);
        store_pack(parameter, p, 0, stepped);
        if (KIND > UM_STEP_SGD)
            store_state(moment1, p, 0, first);
        if (KIND >= UM_STEP_ADAM)
            store_state(moment2, p, 0, second);
        if (KIND == UM_STEP_AMSGRAD)
            store_state(peak, p, 0, most);
    }
    BARRIER();
    if (KIND >= UM_STEP_ADAM && GROUPS(0) == 1)
        advance(power1, power2, rule);
}
