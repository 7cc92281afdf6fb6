/* What the kernels that take a batch of sequences share on the host. */
#ifndef UM_GPU_SEQUENCES_H
#define UM_GPU_SEQUENCES_H

#include "gpu/gpu.h"

/* The arguments of steps_of in kernels/steps.h. `cuts` is NULL on failure. */
typedef struct {
    um_tensor *cuts;
    int64_t padded;
} um_gpu_batch;

/* x is padded along `axis` if there are lengths, and otherwise ragged. */
static inline um_gpu_batch um_gpu_batch_of(const um_tensor *x, um_tensor *lengths, int axis)
{
    return lengths ? (um_gpu_batch){um_gpu_input(lengths, UM_INT64), x->shape.dims[axis]}
                   : (um_gpu_batch){um_device_offsets(x->is.lod), -1};
}

static inline int64_t um_longest_of(const um_lod *level)
{
    int64_t longest = 0;
    for (int64_t i = 0; i < level->count; i++)
        longest = um_most(longest, um_lod_length(level, i));
    return longest;
}

#endif
