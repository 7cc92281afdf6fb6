/* Fusion without a program. Large elementwise ops are put off until something reads a result or
 * writes an operand. By then most results in between have been dropped, and those are never stored.
 * Nothing else shows: the caller's code runs as it is, and the bits are the same. */
#ifndef UM_CPU_DEFERRED_H
#define UM_CPU_DEFERRED_H

#include <stdbool.h>

/* Returns what to give um_end_deferring, which does the work that is left. Pairs may nest. */
bool um_begin_deferring(void);
void um_end_deferring(bool began);

#endif
