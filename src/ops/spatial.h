/* What the spatial ops share. */
#ifndef UM_OPS_SPATIAL_H
#define UM_OPS_SPATIAL_H

#include "ops/ops.h"
#include "umiak/spatial.h"

/* A view of x in which axis `from` has moved to `to`. Both count from the start. */
static inline um_tensor *moved_axis(um_tensor *x, int from, int to)
{
    if (!x)
        return NULL;
    int64_t order[UM_MAX_RANK];
    for (int axis = 0; axis < x->shape.rank; axis++) {
        int among_others = axis - (axis > to);
        order[axis] = axis == to ? from : among_others + (among_others >= from);
    }
    return um_transpose(x, (um_ints){order, x->shape.rank});
}

static inline um_tensor *channels_to_last(um_tensor *x)
{
    return x ? moved_axis(x, 1, x->shape.rank - 1) : NULL;
}

static inline um_tensor *channels_to_first(um_tensor *x)
{
    return x ? moved_axis(x, x->shape.rank - 1, 1) : NULL;
}

/* Whether axis 1 is the innermost in memory, as it is in what a convolution gives. */
static inline bool stored_channels_last(const um_tensor *x)
{
    return x->shape.rank > 2 && x->shape.dims[1] > 1 && x->layout.strides[1] == 1 &&
           !um_is_contiguous(x);
}

static inline bool is_late(const um_call *call, int64_t value)
{
    return call->symbolic && value == UM_LATE;
}

/* Checks an attribute that picks one of the values from 0 to `last`. */
static inline bool check_choice(const um_call *call, int attr, int last)
{
    int64_t choice = call->attr[attr].integer;
    return (choice >= 0 && choice <= last) || is_late(call, choice) ||
           um_invalid("%" PRId64 " is not a %s", choice, call->op->attrs[attr].name);
}

#endif
