/* Masks from lengths, and the paths of a beam search. */
#include "ops/ops.h"
#include "umiak/recurrent.h"

static bool infer_sequence_mask(um_call *call)
{
    um_meta *meta = call->meta;
    *meta = (um_meta){call->attr[1].dtype, call->in[0]->shape, call->in[0]->is.lod};
    return um_check_ordered(call->in[0]) &&
           um_shape_insert(&meta->shape, meta->shape.rank,
                           um_most(call->attr->integer, UM_UNKNOWN));
}

static bool compose_sequence_mask(const um_call *call, um_tensor **result)
{
    um_tensor *lengths = um_cast(call->in[0], UM_INT64);
    um_tensor *width = call->attr->integer >= 0 || call->in[0]->numel == 0
                           ? um_integer(call->attr->integer)
                           : um_max(lengths, UM_NO_INTS, false);
    um_tensor *inside = um_less_than(um_count_to(width), um_unsqueeze(lengths, UM_INTS(-1)));
    return (*result = um_as(inside, call->attr[1].dtype));
}

UM_OP(sequence_mask, .inputs = 1, .attrs = {{"width", UM_ATTR_INTEGER}, {"dtype", UM_ATTR_DTYPE}},
      .infer = infer_sequence_mask, .compose = compose_sequence_mask, .constants = UM_IN(0));

um_tensor *um_sequence_mask(um_tensor *lengths, int64_t width, um_dtype dtype)
{
    return um_apply_one(&um_op_sequence_mask, &lengths, 1,
                        UM_ATTRS({.integer = width}, {.dtype = dtype}));
}

static bool infer_gather_tree(um_call *call)
{
    const um_tensor *ids = call->in[0], *parents = call->in[1];
    return um_check_kind(ids, UM_KIND_INTEGER, "the ids") &&
           um_check_kind(parents, UM_KIND_INTEGER, "the parents") &&
           um_check_rank(ids, 3, 3, "the ids") && um_infer_same(call) &&
           (um_shapes_agree(&ids->shape, &parents->shape) ||
            um_invalid("parents of shape %s do not fit ids of shape %s",
                       UM_SHAPE_TEXT(parents->shape), UM_SHAPE_TEXT(ids->shape)));
}

static bool check_parents(um_tensor *parents, int64_t beams)
{
    um_tensor *outside = um_logical_or(um_less_than(parents, um_integer(0)),
                                       um_greater_equal(parents, um_integer(beams)));
    um_tensor *found = um_any(outside, UM_NO_INTS, false);
    um_scalar any;
    return found && um_scalar_of(found, &any) &&
           (!any.integer || um_invalid("a parent is not one of the %" PRId64 " beams", beams));
}

/* Walks back from the last step, with the beams of all batch items in one row. */
static bool compose_gather_tree(const um_call *call, um_tensor **result)
{
    const int64_t *dims = call->in[0]->shape.dims;
    um_tensor *parents = um_cast(call->in[1], UM_INT64), *paths = um_clone(call->in[0]);
    if (call->in[0]->numel == 0)
        return (*result = paths);
    if (!check_parents(um_slice(parents, 0, 1, dims[0], 1), dims[2]))
        return false;
    um_tensor *starts = um_multiply(um_counting(dims[1]), um_integer(dims[2]));
    parents = um_flatten(um_add(parents, um_unsqueeze(starts, UM_INTS(1))), 1, 2);
    um_tensor *rows = um_flatten(paths, 1, 2), *beams = um_select(parents, 0, -1);
    for (int64_t t = dims[0] - 2; t >= 0; t--) {
        um_tensor *ids = um_select(rows, 0, t);
        if (!um_copy_(ids, um_gather(ids, beams, 0)))
            return false;
        beams = um_gather(um_select(parents, 0, t), beams, 0);
    }
    return (*result = paths);
}

UM_OP(gather_tree, .inputs = 2, .infer = infer_gather_tree, .compose = compose_gather_tree,
      .constants = UM_INS_FROM(0));

um_tensor *um_gather_tree(um_tensor *ids, um_tensor *parents)
{
    return um_apply_one(&um_op_gather_tree, UM_TENSORS(ids, parents), NULL);
}

const um_op *const um_decode_ops[] = {&um_op_sequence_mask, &um_op_gather_tree, NULL};
