#include "ops/batch.h"

bool um_check_batch(const um_tensor *x, const um_tensor *lengths, const char *role)
{
    if (!lengths)
        return um_check_ragged(x, role);
    return um_check_kind(lengths, UM_KIND_INTEGER, "the lengths") &&
           (um_dims_agree(lengths->numel, x->shape.dims[0]) ||
            um_invalid("lengths of shape %s do not fit %s of shape %s",
                       UM_SHAPE_TEXT(lengths->shape), role, UM_SHAPE_TEXT(x->shape)));
}

bool um_check_ids(const um_tensor *ids, const um_tensor *lengths, const char *role)
{
    int rank = um_step_rank(lengths);
    return um_check_kind(ids, UM_KIND_INTEGER, role) && um_check_rank(ids, rank, rank + 1, role) &&
           (ids->shape.rank == rank || um_dims_agree(ids->shape.dims[rank], 1) ||
            um_invalid("%s of shape %s have more than one id at a step%s", role,
                       UM_SHAPE_TEXT(ids->shape), lengths ? "" : "; if padded, they need lengths"));
}

bool um_check_same_steps(const um_tensor *x, const char *role, const um_tensor *like,
                         const char *like_role, const um_tensor *lengths)
{
    for (int axis = 0; axis < um_step_rank(lengths); axis++)
        if (!um_dims_agree(x->shape.dims[axis], like->shape.dims[axis]))
            return um_invalid("%s of shape %s do not fit %s of shape %s", role,
                              UM_SHAPE_TEXT(x->shape), like_role, UM_SHAPE_TEXT(like->shape));
    return lengths || !x->is.lod || !like->is.lod ||
           um_check_same_sequences(x, role, like, like_role);
}

um_meta um_one_per_sequence(um_dtype dtype, const um_tensor *x, const um_tensor *lengths)
{
    const um_lod *lod = lengths ? NULL : x->is.lod;
    int64_t count = lengths ? x->shape.dims[0] : lod ? lod->count : UM_UNKNOWN;
    return (um_meta){dtype, {2, {count, 1}}, lod ? lod->outer : NULL};
}

bool um_check_as_many(const um_meta *results, const um_tensor *labels, const um_tensor *lengths)
{
    int64_t count = um_one_per_sequence(labels->dtype, labels, lengths).shape.dims[0];
    return um_dims_agree(results->shape.dims[0], count) ||
           um_invalid("the input has %" PRId64 " sequences, but the labels have %" PRId64 "%s",
                      results->shape.dims[0], count,
                      lengths ? "" : ". Attach LoDs with as many sequences with " UM_LOD_MAKERS);
}

um_meta um_one_per_step(const um_tensor *x, const um_tensor *lengths)
{
    const int64_t *dims = x->shape.dims;
    return (um_meta){UM_INT64, {2, {dims[0], lengths ? dims[1] : 1}}, lengths ? NULL : x->is.lod};
}

um_tensor *um_apply_present(const um_op *op, um_tensor **inputs, int count, int required,
                            const um_attr *attrs, um_tensor **outputs)
{
    int present = required;
    for (int i = required; i < count; i++)
        if (inputs[i])
            inputs[present++] = inputs[i];
    if (!um_apply(op, inputs, present, attrs, outputs))
        return NULL;
    bool ok = true;
    for (int i = 0; i <= op->extra_outputs; i++)
        ok = um_framed(outputs[i]) && ok;
    return ok ? outputs[0] : NULL;
}
