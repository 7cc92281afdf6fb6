/* Dropout's mask, for the CPU and the GPU alike. */
#ifndef UM_OPS_MASK_H
#define UM_OPS_MASK_H

#include "base/random.h"

enum { UM_MASK_DRAWS = 8 }; /* from each counter */

/* Element i is dropped if the stream's i-th 16 bits are below p * 65536, and is otherwise `kept`.
 */
typedef struct {
    um_stream stream;
    double p, kept;
} um_mask;

static inline int32_t um_mask_threshold(const um_mask *mask)
{
    return (int32_t)(mask->p * 65536 + 0.5);
}

/* `bits` are those of counter i / UM_MASK_DRAWS. */
static inline bool um_is_dropped(const uint64_t *bits, int64_t i, int32_t threshold)
{
    return (int32_t)((i & 4 ? bits[1] : bits[0]) >> 16 * (i & 3) & 0xffff) < threshold;
}

#endif
