/* The two primitives that move whole rows, and the making of their places. Only compositions call
 * them, on real tensors and with places that are in range. */
#include "ops/sequence.h"

extern const um_op um_op_take_rows, um_op_add_rows;

um_tensor *um_take_rows(um_tensor *x, um_tensor *places, um_tensor *blank)
{
    return um_apply_one(&um_op_take_rows, (um_tensor *[]){x, places, blank}, blank ? 3 : 2, NULL);
}

um_tensor *um_add_rows(um_tensor *x, um_tensor *from, um_tensor *to, int64_t height)
{
    return um_apply_one(&um_op_add_rows, UM_TENSORS(x, from, to), UM_ATTRS({.integer = height}));
}

static bool infer_take_rows(um_call *call)
{
    const um_tensor *x = call->in[0], *places = call->in[1];
    *call->meta = (um_meta){x->dtype, places->shape, places->is.lod};
    for (int axis = 1; axis < x->shape.rank; axis++)
        if (!um_shape_insert(&call->meta->shape, call->meta->shape.rank, x->shape.dims[axis]))
            return false;
    return true;
}

static um_tensor *vjp_take_rows(const um_vjp *v, int input)
{
    um_tensor *places = v->in[1], *rows = um_flatten(v->grad, 0, places->shape.rank - 1);
    return um_add_rows(rows, um_counting(places->numel), places,
                       um_input_meta(v, input)->shape.dims[0]);
}

UM_OP(take_rows, .inputs = 2, .most_inputs = 3, .infer = infer_take_rows, .vjp = vjp_take_rows,
      .keeps = {UM_IN(1)}, .constants = UM_INS_FROM(1));

static bool infer_add_rows(um_call *call)
{
    *call->meta = (um_meta){call->in[0]->dtype, call->in[0]->shape, NULL};
    call->meta->shape.dims[0] = call->attr->integer;
    return true;
}

/* It is a product with a sparse matrix of ones, whose transpose has `from` and `to` exchanged. */
static um_tensor *vjp_add_rows(const um_vjp *v, int input)
{
    return um_add_rows(v->grad, v->in[2], v->in[1], um_input_meta(v, input)->shape.dims[0]);
}

UM_OP(add_rows, .inputs = 3, .attrs = {{"height", UM_ATTR_INTEGER}}, .infer = infer_add_rows,
      .vjp = vjp_add_rows, .keeps = {UM_INS_FROM(1)}, .constants = UM_INS_FROM(1));

um_tensor *um_new_places(um_ints shape, const um_lod *lod)
{
    um_tensor *places = um_host_table(shape, UM_INT64);
    if (places)
        places->is.lod = um_hold(lod);
    return places;
}

um_tensor *um_host_table(um_ints shape, um_dtype dtype)
{
    um_meta meta = {.dtype = dtype};
    return um_shape_from(&meta.shape, shape, false) ? um_framed(um_tensor_new(&um_cpu, &meta))
                                                    : NULL;
}

um_tensor *um_places_for(const um_lod *outer, um_ints lengths)
{
    const um_lod *lod;
    if (!um_lod_within(&lod, outer, lengths, true, UM_UNKNOWN))
        return NULL;
    um_tensor *places = um_new_places(UM_INTS(um_lod_rows(lod)), lod);
    um_drop(lod);
    return places;
}

um_tensor *um_cut_rows(um_tensor *x, const um_lod *outer, um_ints lengths)
{
    const um_lod *lod;
    if (!um_present(x) || !um_lod_within(&lod, outer, lengths, true, x->shape.dims[0]))
        return NULL;
    um_tensor *result = um_with_lod(x, lod);
    um_drop(lod);
    return result;
}

um_tensor *um_lengths_of(const um_lod *level)
{
    um_tensor *lengths = um_new_places(UM_INTS(level->count), NULL);
    int64_t *length = lengths ? um_data(lengths) : NULL;
    for (int64_t i = 0; lengths && i < level->count; i++)
        length[i] = um_lod_length(level, i);
    return lengths;
}

um_tensor *um_sequence_ids(const um_lod *level)
{
    um_tensor *ids = um_new_places(UM_INTS(um_lod_rows(level)), NULL);
    int64_t *next = ids ? um_data(ids) : NULL;
    for (int64_t i = 0; ids && i < level->count; i++)
        next = um_lay_run(next, i, um_lod_length(level, i), 0);
    return ids;
}

um_ints um_read_integers(um_tensor *integers)
{
    um_tensor *dense = um_readable(integers, UM_INT64);
    return dense ? (um_ints){um_data(dense), dense->numel} : (um_ints){0};
}
