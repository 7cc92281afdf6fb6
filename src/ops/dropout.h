/* Dropout's mask is a pure function of a stream, so a kernel can make it again rather than keep it.
 */
#ifndef UM_OPS_DROPOUT_H
#define UM_OPS_DROPOUT_H

#include "ops/mask.h"
#include "ops/ops.h"

/* An op passes a mask on as its last four attributes. */
#define UM_MASK_ATTRS \
    {"seed", UM_ATTR_INTEGER}, {"call", UM_ATTR_INTEGER}, {"p", UM_ATTR_REAL}, \
    { \
        "kept", UM_ATTR_REAL \
    }
#define UM_MASK_VALUES(mask) \
    {.integer = (int64_t)(mask).stream.seed}, {.integer = (int64_t)(mask).stream.call}, \
        {.real = (mask).p}, \
    { \
        .real = (mask).kept \
    }

static inline um_mask um_mask_of(const um_call *call)
{
    const um_attr *a = call->attr + um_attr_count(call->op) - 4;
    return (um_mask){{(uint64_t)a[0].integer, (uint64_t)a[1].integer}, a[2].real, a[3].real};
}

bool um_check_probability(double p);

/* Takes the generator's next stream, unless p leaves no doubt. The mask keeps the mean. */
um_mask um_next_mask(double p);

um_tensor *um_mask_tensor(um_mask mask, const um_shape *shape, um_dtype dtype);

#endif
