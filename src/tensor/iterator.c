#include "tensor/iterator.h"

#include <stdlib.h>

static int64_t step_along(const um_tensor *tensor, int axis, int rank)
{
    axis -= rank - tensor->shape.rank;
    if (axis < 0 || tensor->shape.dims[axis] == 1)
        return 0;
    return tensor->layout.strides[axis] * um_itemsize(tensor->dtype);
}

/* The axes longer than 1, by increasing stride. */
static int order_axes(const um_tensor *tensor, int *order)
{
    const int64_t *strides = tensor->layout.strides;
    int count = 0;
    for (int axis = tensor->shape.rank - 1; axis >= 0; axis--) {
        if (tensor->shape.dims[axis] == 1)
            continue;
        int at = count++;
        for (; at > 0 && llabs(strides[order[at - 1]]) > llabs(strides[axis]); at--)
            order[at] = order[at - 1];
        order[at] = axis;
    }
    return count;
}

void um_iterator_plan(um_iterator *iterator, um_tensor *const *operands, int count)
{
    const um_shape *shape = &operands[0]->shape;
    int64_t *dims = iterator->dims;
    int order[UM_MAX_RANK], axes = order_axes(operands[0], order), rank = 0;
    dims[0] = 1;
    for (int k = 0; k < count; k++)
        iterator->steps[k][0] = um_itemsize(operands[k]->dtype);
    for (int i = 0; i < axes; i++) {
        bool merges = rank > 0;
        for (int k = 0; k < count; k++) {
            int64_t *steps = iterator->steps[k];
            steps[rank] = step_along(operands[k], order[i], shape->rank);
            merges = merges && steps[rank] == steps[rank - 1] * dims[rank - 1];
        }
        if (merges)
            dims[rank - 1] *= shape->dims[order[i]];
        else
            dims[rank++] = shape->dims[order[i]];
    }
    iterator->operands = count;
    iterator->rank = rank ? rank : 1;
}

void um_iterator_init(um_iterator *iterator, um_tensor *const *operands, int count)
{
    um_iterator_plan(iterator, operands, count);
    for (int k = 0; k < count; k++)
        iterator->base[k] = um_data(operands[k]);
}

void um_cursor_init(um_cursor *cursor, const um_iterator *iterator, int64_t begin, int64_t end)
{
    cursor->length = 0;
    cursor->remaining = end - begin;
    for (int k = 0; k < iterator->operands; k++)
        cursor->at[k] = iterator->base[k];
    for (int axis = 0; axis < iterator->rank; axis++) {
        cursor->position[axis] = begin ? begin % iterator->dims[axis] : 0;
        begin = begin ? begin / iterator->dims[axis] : 0;
        for (int k = 0; k < iterator->operands; k++)
            cursor->at[k] += cursor->position[axis] * iterator->steps[k][axis];
    }
}

bool um_cursor_next(um_cursor *cursor, const um_iterator *iterator, int64_t longest)
{
    cursor->remaining -= cursor->length;
    if (cursor->remaining == 0)
        return false;
    for (int64_t axis = 0, carry = cursor->length; carry > 0; axis++) {
        bool wraps = cursor->position[axis] + carry == iterator->dims[axis];
        int64_t move = wraps ? -cursor->position[axis] : carry;
        cursor->position[axis] += move;
        for (int k = 0; k < iterator->operands; k++)
            cursor->at[k] += move * iterator->steps[k][axis];
        carry = wraps;
    }
    cursor->length =
        um_least(um_least(iterator->dims[0] - cursor->position[0], longest), cursor->remaining);
    return true;
}
