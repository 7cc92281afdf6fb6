/* From ragged batches to dense tensors, and back. */
#include "ops/sequence.h"

static int64_t longest_of(const um_lod *lod)
{
    int64_t longest = 0;
    for (int64_t i = 0; i < lod->count; i++)
        longest = um_most(longest, um_lod_length(lod, i));
    return longest;
}

static bool infer_sequence_pad(um_call *call)
{
    const um_tensor *x = call->in[0], *value = call->in[1];
    if (!um_check_sequences(x, "the input"))
        return false;
    um_shape row = x->shape;
    um_shape_remove(&row, 0);
    if (value->numel != 1 && !call->symbolic && !um_check_broadcasts_to(&value->shape, &row)) {
        um_error_prefix("the pad value must be one element or one row");
        return false;
    }
    int64_t steps = um_is_late(call, 0) ? UM_UNKNOWN : call->attr->integer;
    int64_t longest = call->symbolic ? UM_UNKNOWN : longest_of(x->is.lod);
    if (steps != -1 && steps < um_most(longest, 0))
        return um_invalid("%" PRId64 " steps cannot hold the longest sequence, of %" PRId64 " rows",
                          steps, um_most(longest, 0));
    const um_lod *outer = x->is.lod ? x->is.lod->outer : NULL;
    call->meta[0] = (um_meta){x->dtype, x->shape, outer};
    call->meta[0].shape.dims[0] = steps < 0 ? longest : steps;
    call->meta[1] = (um_meta){UM_INT64, {1, {um_sequence_count(x)}}, outer};
    return um_shape_insert(&call->meta->shape, 0, um_sequence_count(x)) &&
           um_check_size(&call->meta->shape);
}

static bool compose_sequence_pad(const um_call *call, um_tensor **results)
{
    um_tensor *x = call->in[0], *value = call->in[1];
    const um_lod *lod = x->is.lod;
    int64_t steps = call->meta->shape.dims[1];
    um_tensor *places = um_new_places(UM_INTS(lod->count, steps), NULL);
    um_tensor *blank = value->numel == 1 ? um_reshape(value, UM_NO_INTS) : value;
    if (!places || !blank)
        return false;
    int64_t *next = um_data(places);
    for (int64_t i = 0; i < lod->count; i++) {
        next = um_lay_run(next, lod->offsets[i], um_lod_length(lod, i), 1);
        next = um_lay_run(next, UM_NO_ROW, steps - um_lod_length(lod, i), 0);
    }
    return (results[0] = um_take_rows(x, places, blank)) && (results[1] = um_lengths_of(lod));
}

UM_OP(sequence_pad, .inputs = 2, .attrs = {{"steps", UM_ATTR_INTEGER}}, .extra_outputs = 1,
      .infer = infer_sequence_pad, .compose = compose_sequence_pad, .constants = UM_IN(1));

um_tensor *um_sequence_pad(um_tensor *x, um_tensor *value, int64_t steps, um_tensor **lengths)
{
    um_tensor *results[2];
    um_apply(&um_op_sequence_pad, UM_TENSORS(x, value), UM_ATTRS({.integer = steps}), results);
    um_tensor *padded = um_framed(results[0]), *counted = um_framed(results[1]);
    if (lengths)
        *lengths = counted;
    return counted ? padded : NULL;
}

static bool compose_sequence_unpad(const um_call *call, um_tensor **result)
{
    um_tensor *x = call->in[0];
    if (!um_check_rank(x, 2, UM_MAX_RANK, "the input") ||
        !um_check_one_each(call->in[1], x->shape.dims[0], "the lengths"))
        return false;
    um_tensor *rows = um_flatten(x, 0, 1);
    if (call->symbolic)
        return rows && (*result = um_unknown_rows(x->dtype, rows->shape, um_lod_levels(x) + 1));
    um_ints lengths = um_read_integers(call->in[1]);
    int64_t steps = x->shape.dims[1];
    for (int64_t i = 0; i < lengths.count; i++)
        if (lengths.at[i] > steps)
            return um_invalid("sequence %" PRId64 " cannot have the length %" PRId64
                              ": the shape %s has only %" PRId64 " steps",
                              i, lengths.at[i], UM_SHAPE_TEXT(x->shape), steps);
    um_tensor *places = um_places_for(x->is.lod, lengths);
    int64_t *next = places ? um_data(places) : NULL;
    for (int64_t i = 0; places && i < lengths.count; i++)
        next = um_lay_run(next, i * steps, lengths.at[i], 1);
    return (*result = um_take_rows(rows, places, NULL));
}

UM_OP(sequence_unpad, .inputs = 2, .compose = compose_sequence_unpad, .constants = UM_IN(1));

um_tensor *um_sequence_unpad(um_tensor *x, um_tensor *lengths)
{
    return um_apply_one(&um_op_sequence_unpad, UM_TENSORS(x, lengths), NULL);
}

static bool infer_sequence_scatter(um_call *call)
{
    const um_tensor *x = call->in[0], *index = call->in[1], *updates = call->in[2];
    if (!um_check_rank(x, 2, UM_MAX_RANK, "the input") || !um_check_ragged_ids(index, "the index"))
        return false;
    if (call->symbolic)
        return um_infer_same(call);
    if (!um_check_same_sequences(updates, "the updates", index, "the index"))
        return false;
    if (updates->numel != index->numel)
        return um_invalid("the updates must have one element a row, but their shape is %s",
                          UM_SHAPE_TEXT(updates->shape));
    return x->shape.dims[0] == index->is.lod->count
               ? um_infer_same(call)
               : um_invalid("the input has %" PRId64 " rows, but the innermost level of the index "
                            "has %" PRId64 " sequences. Attach a LoD that has one for each row, "
                            "with " UM_LOD_MAKERS,
                            x->shape.dims[0], index->is.lod->count);
}

static bool compose_sequence_scatter(const um_call *call, um_tensor **result)
{
    um_tensor *x = call->in[0], *index = call->in[1];
    um_tensor *inputs[] = {um_flatten(x, 1, -1), um_flatten(call->in[2], 0, -1),
                           um_sequence_ids(index->is.lod), um_flatten(index, 0, -1)};
    um_tensor *sums =
        um_apply_one(&um_op_scatter, inputs, 4, UM_ATTRS({.integer = 0}, {.integer = true}));
    return (*result = um_reshape(sums, um_dims(&x->shape)));
}

UM_OP(sequence_scatter, .inputs = 3, .infer = infer_sequence_scatter,
      .compose = compose_sequence_scatter, .constants = UM_IN(1));

um_tensor *um_sequence_scatter(um_tensor *x, um_tensor *index, um_tensor *updates)
{
    return um_apply_one(&um_op_sequence_scatter, UM_TENSORS(x, index, updates), NULL);
}

const um_op *const um_sequence_dense_ops[] = {&um_op_sequence_pad, &um_op_sequence_unpad,
                                              &um_op_sequence_scatter, NULL};
