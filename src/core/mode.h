/* What the calling thread does with the ops that it applies. */
#ifndef UM_CORE_MODE_H
#define UM_CORE_MODE_H

#include "tensor/device.h"
#include "umiak/autocast.h"
#include "umiak/program.h"

typedef struct {
    um_program *building; /* receives every op */
    um_autocast *autocast;
    bool no_grad;
    bool shapes_only; /* ops give symbolic results and go nowhere */
    bool defers;      /* um_thread_debt may take ops on */
} um_mode;

extern _Thread_local um_mode um_thread_mode;
extern _Thread_local um_debt *um_thread_debt; /* or NULL */

#define UM_UNRECORDED ((um_mode){.no_grad = true})

/* Returns the mode to go back to. */
static inline um_mode um_mode_switch(um_mode mode)
{
    um_mode before = um_thread_mode;
    um_thread_mode = mode;
    return before;
}

#endif
