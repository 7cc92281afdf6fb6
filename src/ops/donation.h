/* Lets an elementwise result take the place of an input that is of no more use, which spares the
 * memory, and the traffic of fetching fresh lines only to overwrite them. */
#ifndef UM_OPS_DONATION_H
#define UM_OPS_DONATION_H

#include "ops/ops.h"

/* um_apply_one, for a caller that will not read the inputs again.
 * One that is marked as spent may come back as the result. */
um_tensor *um_apply_last(const um_op *op, um_tensor *const *inputs, int n_inputs,
                         const um_attr *attrs);

#endif
