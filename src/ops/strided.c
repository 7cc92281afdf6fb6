/* Views in which two elements may be one, or share bytes. */
#include "ops/arrange.h"

/* The view of the elements' numbers tells where each gradient is to be added. */
static um_tensor *vjp_overlapping(const um_vjp *v, int input)
{
    const um_shape *shape = &um_input_meta(v, input)->shape;
    um_tensor *numbers = um_numbered(shape),
              *places = um_apply_one(v->node->op, &numbers, 1, v->attr);
    um_meta flat = {v->grad->dtype, .shape = {1, {um_span(shape, 0, shape->rank)}}};
    return um_reshape(um_scatter(um_broadcast_zeros(&flat), v->grad, places, 0, true),
                      um_dims(shape));
}

static bool check_known(const um_call *call)
{
    for (int64_t i = 0; i < call->attr->ints.count; i++)
        if (call->attr->ints.at[i] == UM_LATE)
            return um_invalid("(%s) must be known when the program is built",
                              call->op->attrs->name);
    return true;
}

static bool infer_windows(um_call *call)
{
    const int64_t *window = um_begin_view(call, 3);
    um_shape *shape = &call->meta->shape;
    int axis;
    if (!window || !check_known(call) ||
        !um_check_rank(call->in[0], 1, UM_MAX_RANK - 1, "the input") ||
        !um_axis(window[0], shape->rank, &axis))
        return false;
    int64_t dim = shape->dims[axis], size = window[1], step = window[2];
    if (size < 0 || step < 1 || (dim >= 0 && size > dim))
        return um_invalid("axis %d of the shape %s has no windows of size %" PRId64
                          " and step %" PRId64,
                          axis, UM_SHAPE_TEXT(*shape), size, step);
    shape->dims[axis] = dim < 0 ? UM_UNKNOWN : (dim - size) / step + 1;
    call->layout->strides[shape->rank] = call->layout->strides[axis];
    call->layout->strides[axis] *= shape->dims[axis] > 1 ? step : 1;
    if (axis == 0)
        call->meta->lod = NULL;
    return um_shape_insert(shape, shape->rank, size);
}

UM_VIEW_OP(windows, "axis, size, step", vjp_overlapping);

um_tensor *um_windows(um_tensor *x, int axis, int64_t size, int64_t step)
{
    return um_apply_view(&um_op_windows, x, UM_INTS(axis, size, step));
}

static bool stays_within(int64_t length, const um_shape *shape, const int64_t *strides,
                         int64_t offset)
{
    __int128 low = offset, high = offset;
    for (int axis = 0; axis < shape->rank; axis++)
        *(strides[axis] < 0 ? &low : &high) += (__int128)strides[axis] * (shape->dims[axis] - 1);
    return length < 0 || um_span(shape, 0, shape->rank) == 0 || (low >= 0 && high < length);
}

static bool infer_as_strided(um_call *call)
{
    const um_tensor *x = call->in[0];
    int rank = (int)(call->attr->ints.count / 2);
    const int64_t *arguments = um_begin_view(call, 2 * rank + 1);
    um_shape *shape = &call->meta->shape;
    if (!arguments || !check_known(call) || !um_check_rank(x, 1, 1, "the input") ||
        !um_shape_from(shape, (um_ints){arguments + 1, rank}, false))
        return false;
    um_ints strides = {arguments + 1 + rank, rank};
    if (!stays_within(x->numel, shape, strides.at, arguments[0]))
        return um_invalid("the shape %s with the strides %s from %" PRId64
                          " on leaves the input's %" PRId64 " elements",
                          UM_SHAPE_TEXT(*shape), UM_INTS_TEXT(strides), arguments[0], x->numel);
    bool has_elements = um_span(shape, 0, rank) > 0;
    call->layout->offset += has_elements ? arguments[0] * x->layout.strides[0] : 0;
    for (int axis = 0; axis < rank; axis++)
        call->layout->strides[axis] =
            (has_elements && shape->dims[axis] > 1 ? strides.at[axis] : 1) * x->layout.strides[0];
    call->meta->lod = NULL;
    return true;
}

UM_VIEW_OP(as_strided, "offset, shape, strides", vjp_overlapping);

um_tensor *um_as_strided(um_tensor *x, um_ints shape, um_ints strides, int64_t offset)
{
    um_shape checked;
    bool ok =
        um_shape_from(&checked, shape, false) && um_list_present(strides.at, strides.count) &&
        (strides.count == shape.count || um_invalid("the shape %s needs as many strides, not %s",
                                                    UM_INTS_TEXT(shape), UM_INTS_TEXT(strides)));
    if (!ok) {
        um_error_prefix("as_strided");
        return NULL;
    }
    int64_t arguments[1 + 2 * UM_MAX_RANK] = {offset};
    for (int axis = 0; axis < shape.count; axis++) {
        arguments[1 + axis] = shape.at[axis];
        arguments[1 + shape.count + axis] = strides.at[axis];
    }
    return um_apply_view(&um_op_as_strided, x, (um_ints){arguments, 1 + 2 * shape.count});
}

/* Counts elements of the new size instead. False if they do not come out even. */
static bool recount(int64_t *count, int64_t old_size, int64_t new_size)
{
    int64_t bytes = *count * old_size;
    *count = bytes / new_size;
    return bytes % new_size == 0;
}

static bool resize_elements(um_call *call, int64_t from, int64_t to)
{
    um_shape *shape = &call->meta->shape;
    um_layout *layout = call->layout;
    int last = shape->rank - 1;
    if (last < 0)
        return false;
    bool fits = (layout->strides[last] == 1 || shape->dims[last] <= 1) &&
                recount(&layout->offset, from, to);
    for (int axis = 0; axis < last; axis++)
        fits &= recount(&layout->strides[axis], from, to) || shape->dims[axis] <= 1;
    layout->strides[last] = 1;
    return (fits || call->symbolic) &&
           (shape->dims[last] < 0 || recount(&shape->dims[last], from, to));
}

/* A bool must stay 0 or 1, so no other dtype may share its bytes. */
static bool infer_reinterpret(um_call *call)
{
    const um_tensor *x = call->in[0];
    const int64_t *dtype = um_begin_view(call, 1);
    if (!dtype || !check_known(call))
        return false;
    if (*dtype < 0 || *dtype >= UM_DTYPE_COUNT)
        return um_invalid("%" PRId64 " is not a dtype", *dtype);
    call->meta->dtype = (um_dtype)*dtype;
    if (x->dtype == UM_BOOL || *dtype == UM_BOOL)
        return um_fail(UM_INVALID_TYPE, "bool shares its bytes with no other dtype");
    int64_t from = um_itemsize(x->dtype), to = um_itemsize(call->meta->dtype);
    return from == to || resize_elements(call, from, to) ||
           um_invalid("the last axis of the shape %s does not hold whole, adjacent elements of %s",
                      UM_SHAPE_TEXT(x->shape), um_dtype_name(call->meta->dtype));
}

UM_VIEW_OP(reinterpret, "dtype", NULL);

um_tensor *um_reinterpret(um_tensor *x, um_dtype dtype)
{
    return um_apply_view(&um_op_reinterpret, x, UM_INTS(dtype));
}

const um_op *const um_strided_ops[] = {&um_op_windows, &um_op_as_strided, &um_op_reinterpret, NULL};
