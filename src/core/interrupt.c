#include "core/interrupt.h"

#include "base/error.h"
#include "umiak/program.h"

static bool (*should_stop)(void);

void um_set_interrupt_hook(bool (*interrupted)(void))
{
    should_stop = interrupted;
}

bool um_may_go_on(void)
{
    return !should_stop || !should_stop() || um_fail(UM_PRECONDITION_NOT_MET, "it was interrupted");
}
