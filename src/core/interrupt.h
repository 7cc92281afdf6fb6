/* Lets an embedder stop long work between its pieces. See um_set_interrupt_hook. */
#ifndef UM_CORE_INTERRUPT_H
#define UM_CORE_INTERRUPT_H

#include <stdbool.h>

typedef enum { UM_AFTER_ROUND, UM_BETWEEN_STEPS, UM_JUNCTURES } um_juncture;

/* False, with the error set, if the work is to stop. */
bool um_may_go_on(um_juncture at);

#endif
