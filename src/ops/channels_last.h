/* Images whose shape is [batch, channels, ...], but whose channels are adjacent in memory. */
#ifndef UM_OPS_CHANNELS_LAST_H
#define UM_OPS_CHANNELS_LAST_H

#include "ops/ops.h"

static inline void um_channels_last_strides(const um_shape *shape, int64_t *strides)
{
    int64_t stride = shape->dims[1];
    strides[1] = 1;
    for (int axis = shape->rank - 1; axis > 1; stride *= shape->dims[axis--])
        strides[axis] = stride;
    strides[0] = stride;
}

static inline bool um_is_channels_last(const um_tensor *x)
{
    int64_t strides[UM_MAX_RANK];
    um_channels_last_strides(&x->shape, strides);
    for (int axis = 0; axis < x->shape.rank; axis++)
        if (x->shape.dims[axis] > 1 && x->layout.strides[axis] != strides[axis])
            return false;
    return true;
}

/* Gives the order to a tensor whose elements are yet to be written. */
static inline um_tensor *um_lay_channels_last(um_tensor *fresh)
{
    if (fresh)
        um_channels_last_strides(&fresh->shape, fresh->layout.strides);
    return fresh;
}

#endif
