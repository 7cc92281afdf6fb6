/* Mixed precision: which dtype an op's operands are cast to. */
#ifndef UM_CORE_AUTOCAST_H
#define UM_CORE_AUTOCAST_H

#include "core/op.h"
#include "umiak/autocast.h"

/* Fills `cast` with the inputs, or with casts of them that are in the open frame. */
bool um_autocast_inputs(const um_autocast *policy, const um_op *op, um_tensor *const *inputs,
                        int count, um_tensor **cast);

#endif
