/* Where a run keeps its values. Counters and shapes stay on the host, so that arithmetic on them
 * neither launches a kernel nor waits for one; the rest is on the run's device. */
#ifndef UM_GRAPH_RESIDENCE_H
#define UM_GRAPH_RESIDENCE_H

#include "core/placement.h"

/* Whether a host tensor is better left there. */
bool um_stays_on_host(const um_tensor *x);

/* x where a run on this device wants it, in the frame. Gradients flow back. */
um_tensor *um_resident(um_tensor *x, const um_device *device);

/* Whether the step's op makes, from nothing or from host numbers, what stays on the host. */
bool um_makes_host_constant(const um_op *op, const um_attr *attrs, int n_late);

#endif
