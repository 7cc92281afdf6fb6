#include "tensor/shape.h"

#include <stdio.h>

#include "base/common.h"
#include "base/error.h"

bool um_shapes_agree(const um_shape *a, const um_shape *b)
{
    bool agree = a->rank == b->rank;
    for (int axis = 0; agree && axis < a->rank; axis++)
        agree = um_dims_agree(a->dims[axis], b->dims[axis]);
    return agree;
}

static bool check_rank(int64_t rank)
{
    return (rank >= 0 && rank <= UM_MAX_RANK) ||
           um_invalid("a tensor has at most %d dims, not %" PRId64, UM_MAX_RANK, rank);
}

bool um_shape_from(um_shape *shape, um_ints dims, bool symbolic)
{
    if (!check_rank(dims.count) || !um_list_present(dims.at, dims.count))
        return false;
    shape->rank = (int)dims.count;
    for (int axis = 0; axis < shape->rank; axis++) {
        int64_t dim = dims.at[axis];
        if (dim < 0 && !(symbolic && (dim == UM_UNKNOWN || dim == UM_LATE)))
            return um_invalid("the shape %s has a negative dim", UM_INTS_TEXT(dims));
        shape->dims[axis] = um_most(dim, UM_UNKNOWN);
    }
    return um_check_size(shape);
}

bool um_check_size(const um_shape *shape)
{
    int64_t bytes = 32; /* twice the widest element, so that two sizes can also be added */
    for (int axis = 0; axis < shape->rank; axis++)
        if (__builtin_mul_overflow(bytes, um_most(shape->dims[axis], 1), &bytes))
            return um_invalid("the size of the shape %s overflows", UM_SHAPE_TEXT(*shape));
    return true;
}

bool um_shape_insert(um_shape *shape, int axis, int64_t dim)
{
    if (!check_rank(shape->rank + 1))
        return false;
    for (int i = shape->rank++; i > axis; i--)
        shape->dims[i] = shape->dims[i - 1];
    shape->dims[axis] = dim;
    return true;
}

void um_shape_remove(um_shape *shape, int axis)
{
    shape->rank--;
    for (int i = axis; i < shape->rank; i++)
        shape->dims[i] = shape->dims[i + 1];
}

bool um_broadcast(um_shape *shape, const um_shape *other)
{
    if (other->rank == 0 || um_shapes_equal(shape, other))
        return true;
    const um_shape *shorter = other->rank > shape->rank ? shape : other;
    um_shape result = shorter == shape ? *other : *shape;
    int64_t *dims = result.dims + result.rank - shorter->rank;
    for (int axis = 0; axis < shorter->rank; axis++) {
        int64_t dim = shorter->dims[axis];
        if (dim == 1)
            continue;
        if (dims[axis] != 1 && !um_dims_agree(dims[axis], dim))
            return um_invalid("the shapes %s and %s do not broadcast", UM_SHAPE_TEXT(*shape),
                              UM_SHAPE_TEXT(*other));
        if (dims[axis] == 1 || dims[axis] < 0)
            dims[axis] = dim;
    }
    *shape = result;
    return true;
}

bool um_check_broadcasts_to(const um_shape *from, const um_shape *to)
{
    bool fits = from->rank <= to->rank;
    for (int i = 1; fits && i <= from->rank; i++) {
        int64_t dim = from->dims[from->rank - i];
        fits = dim == 1 || um_dims_agree(dim, to->dims[to->rank - i]);
    }
    return fits || um_invalid("the shape %s does not broadcast to %s", UM_SHAPE_TEXT(*from),
                              UM_SHAPE_TEXT(*to));
}

bool um_axis(int64_t axis, int rank, int *index)
{
    int64_t limit = um_most(rank, 1);
    if (axis == UM_LATE)
        return um_invalid("an axis must be known when the program is built");
    if (axis < -limit || axis >= limit)
        return um_invalid("axis %" PRId64 " is out of range for %d dims", axis, rank);
    *index = (int)(axis < 0 ? axis + limit : axis);
    return true;
}

bool um_axis_mask(um_ints axes, int rank, unsigned *mask)
{
    *mask = axes.count > 0 ? 0 : (1U << rank) - 1;
    for (int64_t i = 0; i < axes.count; i++) {
        int axis;
        if (!um_axis(axes.at[i], rank, &axis))
            return false;
        if (*mask >> axis & 1)
            return um_invalid("the axes %s name one axis twice", UM_INTS_TEXT(axes));
        *mask |= 1U << axis;
    }
    return true;
}

um_text um_ints_text(um_ints ints)
{
    um_text result = {"["};
    int used = 1, shown = (int)um_least(ints.count, UM_MAX_RANK);
    for (int i = 0; i < shown; i++)
        used += snprintf(result.text + used, sizeof result.text - used, "%s%" PRId64, i ? ", " : "",
                         ints.at[i] == UM_LATE ? UM_UNKNOWN : ints.at[i]);
    snprintf(result.text + used, sizeof result.text - used, shown < ints.count ? ", ...]" : "]");
    return result;
}
