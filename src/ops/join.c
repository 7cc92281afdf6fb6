/* Joining tensors along an axis, and parting them. */
#include "ops/arrange.h"

static bool infer_concat(um_call *call)
{
    um_meta *meta = call->meta;
    int axis;
    um_infer_same(call);
    for (int i = 1; i < call->n_in; i++)
        meta->dtype = um_promote(meta->dtype, call->in[i]->dtype);
    if (um_axes_are_late(call, UM_INTS(call->attr->integer)))
        return um_unknown_shape(&meta->shape, meta->shape.rank);
    if (!um_check_rank(call->in[0], 1, UM_MAX_RANK, "each part") ||
        !um_axis(call->attr->integer, meta->shape.rank, &axis))
        return false;
    for (int i = 1; i < call->n_in; i++) {
        um_shape part = call->in[i]->shape;
        int64_t *total = &meta->shape.dims[axis], size = axis < part.rank ? part.dims[axis] : 0;
        part.dims[axis] = *total;
        if (!um_shapes_agree(&part, &meta->shape))
            return um_invalid("the shapes %s and %s differ outside axis %d",
                              UM_SHAPE_TEXT(call->in[0]->shape), UM_SHAPE_TEXT(call->in[i]->shape),
                              axis);
        *total = *total < 0 || size < 0 ? UM_UNKNOWN : *total + size;
        if (!um_check_size(&meta->shape))
            return false;
    }
    meta->lod = axis == 0 ? NULL : um_first_lod(call->in, call->n_in, &meta->shape);
    return true;
}

static bool compose_concat(const um_call *call, um_tensor **result)
{
    int axis = (int)call->attr->integer;
    bool ok = (*result = um_empty(um_dims(&call->meta->shape), call->meta->dtype));
    for (int64_t i = 0, start = 0; ok && i < call->n_in; i++) {
        int64_t stop = start + um_size_along(&call->in[i]->shape, axis);
        ok = um_copy_elements(um_slice(*result, axis, start, stop, 1), call->in[i]);
        start = stop;
    }
    return ok;
}

static um_tensor *vjp_concat(const um_vjp *v, int input)
{
    int axis = (int)v->attr->integer;
    int64_t start = 0;
    for (int i = 0; i < input; i++)
        start += um_size_along(&um_input_meta(v, i)->shape, axis);
    return um_slice(v->grad, axis, start,
                    start + um_size_along(&um_input_meta(v, input)->shape, axis), 1);
}

UM_OP(concat, .inputs = 1, .most_inputs = UM_MANY, .attrs = {{"axis", UM_ATTR_INTEGER}},
      .infer = infer_concat, .compose = compose_concat, .vjp = vjp_concat);

um_tensor *um_concat(um_tensor *const *parts, int count, int axis)
{
    return um_apply_one(&um_op_concat, parts, count, UM_ATTRS({.integer = axis}));
}

static bool compose_stack(const um_call *call, um_tensor **result)
{
    for (int i = 1; i < call->n_in; i++)
        if (!um_shapes_agree(&call->in[0]->shape, &call->in[i]->shape))
            return um_invalid("the shapes %s and %s differ", UM_SHAPE_TEXT(call->in[0]->shape),
                              UM_SHAPE_TEXT(call->in[i]->shape));
    UM_SCRATCH(um_tensor *, parts, call->n_in);
    for (int i = 0; parts && i < call->n_in; i++)
        parts[i] = um_unsqueeze(call->in[i], UM_INTS(call->attr->integer));
    *result = parts ? um_apply_one(&um_op_concat, parts, call->n_in, call->attr) : NULL;
    um_free(parts_heap);
    return *result;
}

UM_OP(stack, .inputs = 1, .most_inputs = UM_MANY, .attrs = {{"axis", UM_ATTR_INTEGER}},
      .compose = compose_stack);

um_tensor *um_stack(um_tensor *const *parts, int count, int axis)
{
    return um_apply_one(&um_op_stack, parts, count, UM_ATTRS({.integer = axis}));
}

/* What is left of `whole` for each size of -1, or UM_UNKNOWN. */
static bool share_out(const um_call *call, int64_t whole, int64_t *share)
{
    um_ints sizes = call->attr->ints;
    int64_t left = whole, open = 0;
    bool known = whole >= 0, fits = sizes.count > 0;
    for (int64_t i = 0; fits && i < sizes.count; i++) {
        int64_t size = sizes.at[i];
        known = known && !(call->symbolic && size == UM_LATE);
        fits = size >= -1 ? !known || size <= left : call->symbolic && size == UM_LATE;
        open += size == -1;
        left -= known ? um_most(size, 0) : 0;
    }
    *share = known && open ? left / open : UM_UNKNOWN;
    return (fits && (!known || (open ? left % open : left) == 0)) ||
           um_invalid("a dim of %" PRId64 " cannot be split into %" PRId64 " parts of sizes %s",
                      whole, sizes.count, UM_INTS_TEXT(sizes));
}

static bool infer_split(um_call *call)
{
    const um_tensor *x = call->in[0];
    int axis;
    int64_t share;
    if (um_axes_are_late(call, UM_INTS(call->attr[1].integer))) {
        for (int i = 0; i < call->n_out; i++) {
            call->meta[i] = (um_meta){.dtype = x->dtype};
            um_unknown_shape(&call->meta[i].shape, x->shape.rank);
        }
        return true;
    }
    if (!um_check_rank(x, 1, UM_MAX_RANK, "the input") ||
        !um_axis(call->attr[1].integer, x->shape.rank, &axis) ||
        !share_out(call, x->shape.dims[axis], &share))
        return false;
    for (int i = 0; i < call->n_out; i++) {
        int64_t size = call->attr->ints.at[i];
        call->meta[i] = (um_meta){x->dtype, x->shape, axis ? x->is.lod : NULL};
        call->meta[i].shape.dims[axis] = size == -1 ? share : um_most(size, UM_UNKNOWN);
    }
    return true;
}

static bool compose_split(const um_call *call, um_tensor **parts)
{
    int axis = (int)call->attr[1].integer;
    for (int64_t i = 0, start = 0; i < call->n_out; i++) {
        int64_t stop = start + um_size_along(&call->meta[i].shape, axis);
        if (!(parts[i] = um_clone(um_slice(call->in[0], axis, start, stop, 1))))
            return false;
        start = stop;
    }
    return true;
}

static um_tensor *vjp_split(const um_vjp *v, int input)
{
    (void)input;
    return um_concat(v->grads, v->n_out, (int)v->attr[1].integer);
}

UM_OP(split, .inputs = 1, .attrs = {{"sizes", UM_ATTR_INTS}, {"axis", UM_ATTR_INTEGER}},
      .extra_outputs = UM_MANY, .infer = infer_split, .compose = compose_split, .vjp = vjp_split);

bool um_split(um_tensor *x, um_ints sizes, int axis, um_tensor **parts)
{
    bool ok = um_apply(&um_op_split, &x, 1, UM_ATTRS({.ints = sizes}, {.integer = axis}), parts);
    for (int64_t i = 0; i < sizes.count; i++)
        ok = (parts[i] = um_framed(parts[i])) && ok;
    return ok;
}

const um_op *const um_join_ops[] = {&um_op_concat, &um_op_stack, &um_op_split, NULL};
