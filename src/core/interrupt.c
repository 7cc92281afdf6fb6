#include "core/interrupt.h"

#include "base/error.h"
#include "umiak/program.h"

static bool (*hooks[UM_JUNCTURES])(void);

void um_set_interrupt_hook(bool (*interrupted)(void))
{
    hooks[UM_AFTER_ROUND] = interrupted;
}

void um_set_step_hook(bool (*interrupted)(void))
{
    hooks[UM_BETWEEN_STEPS] = interrupted;
}

bool um_may_go_on(um_juncture at)
{
    return !hooks[at] || !hooks[at]() ||
           um_fail(UM_PRECONDITION_NOT_MET, "%sit was interrupted",
                   at == UM_AFTER_ROUND ? "while_loop: " : "");
}
