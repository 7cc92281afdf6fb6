#include "core/mode.h"

#include "umiak/autograd.h"

_Thread_local um_mode um_thread_mode;
_Thread_local um_debt *um_thread_debt;

bool um_grad_enabled(void)
{
    return !um_thread_mode.no_grad;
}

bool um_set_grad_enabled(bool enabled)
{
    bool before = um_grad_enabled();
    um_thread_mode.no_grad = !enabled;
    return before;
}

um_program *um_program_build(um_program *program)
{
    um_program *before = um_thread_mode.building;
    um_thread_mode.building = program;
    return before;
}

um_autocast *um_autocast_use(um_autocast *policy)
{
    um_autocast *before = um_thread_mode.autocast;
    um_thread_mode.autocast = policy;
    return before;
}
