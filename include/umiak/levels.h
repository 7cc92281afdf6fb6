/* A LoD as tensors, and batches joined. The conventions of umiak/ops.h hold. */
#ifndef UMIAK_LEVELS_H
#define UMIAK_LEVELS_H

#include "umiak/tensor.h"

/* um_lod_offsets as an int64 vector, so it serves a symbolic x too. Level 0 is outermost, and -1
 * innermost. */
UM_API um_tensor *um_level_offsets(um_tensor *x, int64_t level);

/* um_concat along axis 0. If the batches have equally many levels, the result has all their
 * sequences, and otherwise it is dense. */
UM_API um_tensor *um_concat_batches(um_tensor *const *batches, int count);

#endif
