/* Views of a part of a tensor. view.c says how views work. */
#include "ops/arrange.h"

static um_tensor *vjp_part(const um_vjp *v, int input)
{
    return um_view_scatter(um_broadcast_zeros(um_input_meta(v, input)), v->grad, v->node->op,
                           v->attr->ints);
}

static int64_t clamp_bound(int64_t bound, int64_t size, int64_t step)
{
    int64_t shift = step < 0 ? -1 : 0;
    return um_least(um_most(bound < 0 ? bound + size : bound, shift), size + shift);
}

static bool infer_slice(um_call *call)
{
    const int64_t *window = um_begin_view(call, 4);
    int axis;
    if (!window || !um_check_rank(call->in[0], 1, UM_MAX_RANK, "the input") ||
        !um_axis(window[0], call->meta->shape.rank, &axis))
        return false;
    int64_t *dim = &call->meta->shape.dims[axis], step = window[3];
    if (step == 0)
        return um_invalid("the step cannot be 0");
    if (axis == 0 && step != 1)
        call->meta->lod = NULL;
    if (*dim < 0 ||
        (call->symbolic && (window[1] == UM_LATE || window[2] == UM_LATE || step == UM_LATE))) {
        *dim = UM_UNKNOWN;
        return true;
    }
    int64_t start = clamp_bound(window[1], *dim, step), stop = clamp_bound(window[2], *dim, step);
    step = um_least(um_most(step, -*dim - 1), *dim + 1);
    *dim =
        um_most(0, step > 0 ? um_ceil_div(stop - start, step) : um_ceil_div(start - stop, -step));
    call->layout->offset += start * call->layout->strides[axis];
    call->layout->strides[axis] *= *dim > 1 ? step : 1;
    return true;
}

UM_VIEW_OP(slice, "axis, start, stop, step", vjp_part);

um_tensor *um_slice(um_tensor *x, int axis, int64_t start, int64_t stop, int64_t step)
{
    return um_apply_view(
        &um_op_slice, x,
        UM_INTS(axis, um_most(start, -INT64_MAX), um_most(stop, -INT64_MAX), step));
}

static bool infer_select(um_call *call)
{
    const int64_t *place = um_begin_view(call, 2);
    int axis;
    if (!place || !um_check_rank(call->in[0], 1, UM_MAX_RANK, "the input") ||
        !um_axis(place[0], call->meta->shape.rank, &axis))
        return false;
    int64_t dim = call->meta->shape.dims[axis], index = place[1];
    if (dim >= 0 && !(call->symbolic && index == UM_LATE)) {
        if (index < -dim || index >= dim)
            return um_fail(UM_OUT_OF_RANGE,
                           "index %" PRId64 " is out of range for axis %d of size %" PRId64, index,
                           axis, dim);
        call->layout->offset += (index < 0 ? index + dim : index) * call->layout->strides[axis];
    }
    um_drop_view_axis(call, axis);
    return true;
}

UM_VIEW_OP(select, "axis, index", vjp_part);

um_tensor *um_select(um_tensor *x, int axis, int64_t index)
{
    return um_apply_view(&um_op_select, x, UM_INTS(axis, index));
}

static bool infer_diagonal(um_call *call)
{
    const int64_t *which = um_begin_view(call, 3);
    um_shape *shape = &call->meta->shape;
    int down, across;
    if (!which || !um_check_rank(call->in[0], 2, UM_MAX_RANK, "the input") ||
        !um_axis(which[1], shape->rank, &down) || !um_axis(which[2], shape->rank, &across))
        return false;
    if (down == across)
        return um_invalid("the two axes must differ, but both are %d", down);
    const int64_t *strides = call->layout->strides;
    int64_t rows = shape->dims[down], columns = shape->dims[across], length = UM_UNKNOWN;
    int64_t stride = strides[down] + strides[across];
    if (rows >= 0 && columns >= 0 && !(call->symbolic && which[0] == UM_LATE)) {
        int64_t offset = um_least(um_most(which[0], -rows), columns);
        length = offset > 0 ? um_least(rows, columns - offset) : um_least(rows + offset, columns);
        call->layout->offset += offset > 0 ? offset * strides[across] : -offset * strides[down];
    }
    um_drop_view_axis(call, (int)um_most(down, across));
    um_drop_view_axis(call, (int)um_least(down, across));
    call->layout->strides[shape->rank] = stride;
    return um_shape_insert(shape, shape->rank, length);
}

UM_VIEW_OP(diagonal, "offset, axis1, axis2", vjp_part);

um_tensor *um_diagonal(um_tensor *x, int64_t offset, int axis1, int axis2)
{
    return um_apply_view(&um_op_diagonal, x, UM_INTS(offset, axis1, axis2));
}

const um_op *const um_part_ops[] = {&um_op_slice, &um_op_select, &um_op_diagonal, NULL};
