/* Collectives between NVIDIA cards. They work in place on row-major tensors, and are queued on the
 * card's stream like any kernel. */
#ifndef UM_GPU_NCCL_H
#define UM_GPU_NCCL_H

#include "gpu/gpu.h"
#include "gpu/nccl_api.h"

/* False if there is no NCCL. One rank's id serves all who are to join. */
bool um_nccl_id(ncclUniqueId *id);

/* Waits for all `count` ranks. The communicator lasts as long as the process. */
ncclComm_t um_nccl_join(const um_device *device, const ncclUniqueId *id, int count, int rank);

/* The argument of each is: Paddle's number of a ReduceOp, but not AVG; the rank that sends; and the
 * caller's own rank, whose place along the first axis it has filled. */
typedef enum { UM_NCCL_REDUCE, UM_NCCL_BROADCAST, UM_NCCL_GATHER } um_collective;

bool um_nccl_run(ncclComm_t communicator, um_collective collective, um_tensor *buffer,
                 int argument);

#endif
