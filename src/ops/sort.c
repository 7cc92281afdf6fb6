/* Sorts and searches. The kernels give only indices; the elements, and so the gradients, come from
 * take_along_axis. */
#include "ops/arrange.h"
#include "umiak/order.h"

/* clang-format off */
#define SORT_ATTRS {"axis", UM_ATTR_INTEGER}, {"descending", UM_ATTR_BOOL}
#define TOPK_ATTRS {"axis", UM_ATTR_INTEGER}, {"largest", UM_ATTR_BOOL}, {"k", UM_ATTR_INTEGER}
/* clang-format on */

static bool infer_indices(um_call *call, int *axis)
{
    um_infer_same(call);
    call->meta->dtype = UM_INT64;
    return um_check_ordered(call->in[0]) &&
           um_axis(call->attr->integer, call->meta->shape.rank, axis);
}

static bool infer_argsort(um_call *call)
{
    int axis;
    return infer_indices(call, &axis);
}

UM_OP(argsort, .inputs = 1, .attrs = {SORT_ATTRS}, .infer = infer_argsort);

um_tensor *um_argsort(um_tensor *x, int axis, bool descending)
{
    return um_apply_one(&um_op_argsort, &x, 1,
                        UM_ATTRS({.integer = axis}, {.integer = descending}));
}

static bool infer_argtopk(um_call *call)
{
    um_shape *shape = &call->meta->shape;
    int axis;
    if (!infer_indices(call, &axis))
        return false;
    int64_t k = call->attr[2].integer, size = um_size_along(shape, axis);
    if (!(call->symbolic && k == UM_LATE) && (k < (shape->rank == 0) || (size >= 0 && k > size)))
        return um_invalid("k cannot be %" PRId64 " along axis %d of the shape %s", k, axis,
                          UM_SHAPE_TEXT(*shape));
    shape->dims[axis] = um_most(k, UM_UNKNOWN);
    if (axis == 0)
        call->meta->lod = NULL;
    return true;
}

UM_OP(argtopk, .inputs = 1, .attrs = {TOPK_ATTRS}, .infer = infer_argtopk);

um_tensor *um_argtopk(um_tensor *x, int64_t k, int axis, bool largest)
{
    return um_apply_one(&um_op_argtopk, &x, 1,
                        UM_ATTRS({.integer = axis}, {.integer = largest}, {.integer = k}));
}

static bool take_in_order(const um_op *order, const um_call *call, um_tensor **results)
{
    results[1] = um_apply_one(order, call->in, 1, call->attr);
    return (results[0] = um_take_along_axis(call->in[0], results[1], (int)call->attr->integer));
}

static bool compose_sort(const um_call *call, um_tensor **results)
{
    return take_in_order(&um_op_argsort, call, results);
}

static bool compose_topk(const um_call *call, um_tensor **results)
{
    return take_in_order(&um_op_argtopk, call, results);
}

UM_OP(sort, .inputs = 1, .attrs = {SORT_ATTRS}, .extra_outputs = 1, .compose = compose_sort);
UM_OP(topk, .inputs = 1, .attrs = {TOPK_ATTRS}, .extra_outputs = 1, .compose = compose_topk);

static um_tensor *apply_sort(const um_op *op, um_tensor *x, const um_attr *attrs,
                             um_tensor **indices)
{
    um_tensor *results[2];
    um_apply(op, &x, 1, attrs, results);
    um_tensor *values = um_framed(results[0]), *places = um_framed(results[1]);
    if (indices)
        *indices = places;
    return places ? values : NULL;
}

um_tensor *um_sort(um_tensor *x, int axis, bool descending, um_tensor **indices)
{
    return apply_sort(&um_op_sort, x, UM_ATTRS({.integer = axis}, {.integer = descending}),
                      indices);
}

um_tensor *um_topk(um_tensor *x, int64_t k, int axis, bool largest, um_tensor **indices)
{
    return apply_sort(&um_op_topk, x,
                      UM_ATTRS({.integer = axis}, {.integer = largest}, {.integer = k}), indices);
}

static bool infer_argsort_rows(um_call *call)
{
    const um_tensor *x = call->in[0];
    if (!um_check_ordered(x) || !um_check_rank(x, 2, 2, "the input"))
        return false;
    *call->meta = (um_meta){UM_INT64, .shape = {1, {x->shape.dims[0]}}};
    return true;
}

/* A stable sort for each column, from the last to the first. */
static bool compose_argsort_rows(const um_call *call, um_tensor **result)
{
    um_tensor *x = call->in[0], *order = *result = um_numbered(&call->meta->shape);
    bool ok = order != NULL;
    for (int64_t column = x->shape.dims[1] - 1; ok && column >= 0; column--) {
        um_frame frame = um_frame_open();
        um_tensor *keys = um_gather(um_select(x, 1, column), order, 0);
        ok = um_copy_elements(order, um_gather(order, um_argsort(keys, 0, false), 0));
        um_frame_close(frame);
    }
    return ok;
}

UM_OP(argsort_rows, .inputs = 1, .infer = infer_argsort_rows, .compose = compose_argsort_rows,
      .constants = UM_IN(0));

um_tensor *um_argsort_rows(um_tensor *x)
{
    return um_apply_one(&um_op_argsort_rows, &x, 1, NULL);
}

static bool infer_searchsorted(um_call *call)
{
    const um_tensor *sorted = call->in[0], *values = call->in[1];
    if (!um_check_ordered(sorted) || !um_check_ordered(values) ||
        !um_check_rank(sorted, 1, UM_MAX_RANK, "the sorted sequence"))
        return false;
    um_shape rows = sorted->shape;
    rows.dims[rows.rank - 1] = UM_UNKNOWN;
    if (rows.rank > 1 && !um_shapes_agree(&rows, &values->shape))
        return um_invalid("the shapes %s and %s differ before their last axis",
                          UM_SHAPE_TEXT(sorted->shape), UM_SHAPE_TEXT(values->shape));
    *call->meta = (um_meta){UM_INT64, values->shape, values->is.lod};
    return true;
}

UM_OP(searchsorted, .inputs = 2, .attrs = {{"right", UM_ATTR_BOOL}}, .infer = infer_searchsorted);

um_tensor *um_searchsorted(um_tensor *sorted, um_tensor *values, bool right)
{
    return um_apply_one(&um_op_searchsorted, UM_TENSORS(sorted, values),
                        UM_ATTRS({.integer = right}));
}

const um_op *const um_sort_ops[] = {
    &um_op_argsort,      &um_op_argtopk,      &um_op_sort, &um_op_topk,
    &um_op_argsort_rows, &um_op_searchsorted, NULL,
};
