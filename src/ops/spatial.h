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

/* Computes an op's result for an image in either layout. */
typedef um_tensor *image_formula(const um_call *call, um_tensor *x, bool channels_last);

/* Applies it to the first input as that lies in memory, so that the result lies likewise. */
static inline um_tensor *in_stored_order(const um_call *call, bool channels_last,
                                         image_formula *formula)
{
    um_tensor *x = call->in[0];
    if (channels_last || !stored_channels_last(x))
        return formula(call, x, channels_last);
    x = channels_to_last(x);
    return x ? channels_to_first(formula(call, x, true)) : NULL;
}

static inline um_tensor *counting(int64_t count, um_dtype dtype)
{
    return um_arange(um_integer(0), um_integer(count), um_integer(1), dtype);
}

/* x * scale + shift. */
static inline um_tensor *affine(um_tensor *x, double scale, double shift)
{
    return um_add(um_multiply(x, um_number(scale)), um_number(shift));
}

/* Weighted sums of the rows of `table` [batch, height, width], as [batch, count, width]. The int64
 * `places` and their `weights` are [taps, batch or 1, count]; a place outside the table adds
 * nothing. The table and the weights are both float32 or both float64. */
um_tensor *um_blend(um_tensor *table, um_tensor *weights, um_tensor *places);

static inline um_dtype blending_dtype(um_dtype dtype)
{
    return dtype == UM_FLOAT64 ? UM_FLOAT64 : UM_FLOAT32;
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
