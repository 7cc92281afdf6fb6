/* Arithmetic on a few numbers, where finding out what to do would cost many times the doing. */
#ifndef UM_CPU_SHORTCUT_H
#define UM_CPU_SHORTCUT_H

#include "ops/ops.h"

/* False, with nothing done, unless the operands of this binary op are small, dense, real and alike.
 * Else it gives what um_apply would: an owned result, or NULL.
 * One of x and y may be NULL, for `number`. */
bool um_try_shortcut(const um_op *op, um_tensor *x, um_tensor *y, double number,
                     um_tensor **result);

#endif
