/* Indexing by tensors. gather and scatter take one index tensor for each of several adjacent axes;
 * the indices broadcast together, and their shape takes the place of those axes. */
#include "ops/arrange.h"

bool um_index_shape(um_tensor *const *indices, int count, um_shape *shape)
{
    *shape = (um_shape){0};
    for (int i = 0; i < count; i++)
        if (!um_check_kind(indices[i], UM_KIND_INTEGER, "an index") ||
            !um_broadcast(shape, &indices[i]->shape))
            return false;
    return true;
}

bool um_gathered_shape(const um_call *call, int first_index, um_shape *shape)
{
    int count = call->n_in - first_index, axis = 0;
    bool is_late = um_axes_are_late(call, UM_INTS(call->attr->integer));
    um_shape picks;
    *shape = call->in[0]->shape;
    if (!(is_late || um_axis(call->attr->integer, shape->rank, &axis)) ||
        !um_check_rank(call->in[0], axis + count, UM_MAX_RANK, "the indexed tensor") ||
        !um_index_shape(call->in + first_index, count, &picks))
        return false;
    if (is_late)
        return um_unknown_shape(shape, shape->rank - count + picks.rank);
    for (int i = 0; i < count; i++)
        um_shape_remove(shape, axis);
    for (int i = 0; i < picks.rank; i++)
        if (!um_shape_insert(shape, axis + i, picks.dims[i]))
            return false;
    return um_check_size(shape);
}

static bool infer_gather(um_call *call)
{
    um_infer_same(call);
    int64_t axis = call->attr->integer;
    if (!um_gathered_shape(call, 1, &call->meta->shape))
        return false;
    if (axis != 0 && axis != -call->in[0]->shape.rank)
        return true;
    um_shape picks; /* the result's rows are those of the indices */
    um_index_shape(call->in + 1, call->n_in - 1, &picks);
    call->meta->lod = um_first_lod(call->in + 1, call->n_in - 1, &picks);
    return true;
}

static um_tensor *vjp_gather(const um_vjp *v, int input)
{
    um_tensor *inputs[2 + UM_MAX_RANK] = {um_broadcast_zeros(um_input_meta(v, input)), v->grad};
    for (int i = 1; i < v->n_in; i++)
        inputs[i + 1] = v->in[i];
    return um_apply_one(&um_op_scatter, inputs, v->n_in + 1,
                        UM_ATTRS(v->attr[0], {.integer = true}));
}

UM_OP(gather, .inputs = 2, .most_inputs = 1 + UM_MAX_RANK, .attrs = {{"axis", UM_ATTR_INTEGER}},
      .infer = infer_gather, .checks_values = true, .vjp = vjp_gather, .keeps = {UM_INS_FROM(1)},
      .constants = UM_INS_FROM(1));

um_tensor *um_gather(um_tensor *x, um_tensor *index, int axis)
{
    return um_apply_one(&um_op_gather, UM_TENSORS(x, index), UM_ATTRS({.integer = axis}));
}

static bool infer_nonzero(um_call *call)
{
    *call->meta = (um_meta){UM_INT64, .shape = {2, {UM_UNKNOWN, call->in[0]->shape.rank}}};
    return true;
}

UM_OP(nonzero, .inputs = 1, .infer = infer_nonzero);

um_tensor *um_nonzero(um_tensor *x)
{
    return um_apply_one(&um_op_nonzero, &x, 1, NULL);
}

static bool infer_embedding(um_call *call)
{
    const um_tensor *table = call->in[1];
    int64_t padding = call->symbolic && call->attr->integer == UM_LATE ? -1 : call->attr->integer;
    if (!um_check_kind(call->in[0], UM_KIND_INTEGER, "the ids") ||
        !um_check_rank(table, 2, 2, "the table"))
        return false;
    if (padding < -1 || (table->shape.dims[0] >= 0 && padding >= table->shape.dims[0]))
        return um_invalid("the padding row %" PRId64 " is not in a table of shape %s", padding,
                          UM_SHAPE_TEXT(table->shape));
    um_infer_same(call);
    call->meta->dtype = table->dtype;
    return um_shape_insert(&call->meta->shape, call->meta->shape.rank, table->shape.dims[1]);
}

/* A row-sparse gradient has no history, so a recorded walk gets a dense one. */
static um_tensor *vjp_embedding(const um_vjp *v, int input)
{
    const um_meta *table = um_input_meta(v, input);
    um_tensor *ids = um_flatten(v->in[0], 0, -1);
    um_tensor *rows = um_reshape(v->grad, UM_INTS(v->in[0]->numel, table->shape.dims[1]));
    if (v->attr->integer >= 0) {
        um_tensor *real =
            um_select(um_nonzero(um_not_equal(ids, um_integer(v->attr->integer))), 1, 0);
        ids = um_gather(ids, real, 0);
        rows = um_gather(rows, real, 0);
    }
    if (!v->attr[1].integer || um_grad_enabled())
        return um_scatter(um_broadcast_zeros(table), rows, ids, 0, true);
    return um_framed(um_tensor_sparse(table, um_cast(ids, UM_INT64), rows));
}

UM_OP(embedding, .inputs = 2, .attrs = {{"padding", UM_ATTR_INTEGER}, {"sparse", UM_ATTR_BOOL}},
      .infer = infer_embedding, .checks_values = true, .vjp = vjp_embedding, .keeps = {0, UM_IN(0)},
      .constants = UM_IN(0));

um_tensor *um_embedding(um_tensor *ids, um_tensor *table, int64_t padding, bool sparse)
{
    return um_apply_one(&um_op_embedding, UM_TENSORS(ids, table),
                        UM_ATTRS({.integer = padding}, {.integer = sparse}));
}

const um_op *const um_index_ops[] = {&um_op_gather, &um_op_nonzero, &um_op_embedding, NULL};
