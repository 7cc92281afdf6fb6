/* Reading a LoD as tensors, which a program can compute with, and joining batches by them. */
#include "umiak/levels.h"
#include "ops/ops.h"

static bool compose_level_offsets(const um_call *call, um_tensor **result)
{
    const um_tensor *x = call->in[0];
    if (!um_check_ragged(x, "the input"))
        return false;
    int64_t level = call->attr->integer, depth = um_lod_levels(x);
    if (call->symbolic && (depth == 0 || level == UM_LATE))
        return (*result = um_offsets_of(NULL));
    if (level < -depth || level >= depth)
        return um_invalid("a LoD of depth %" PRId64 " has no level %" PRId64, depth, level);
    const um_lod *lod = x->is.lod;
    for (int64_t inner = level < 0 ? -1 - level : depth - 1 - level; inner > 0; inner--)
        lod = lod->outer;
    return (*result = um_offsets_of(lod));
}

UM_OP(level_offsets, .inputs = 1, .attrs = {{"level", UM_ATTR_INTEGER}},
      .compose = compose_level_offsets, .constants = UM_IN(0));

um_tensor *um_level_offsets(um_tensor *x, int64_t level)
{
    return um_apply_one(&um_op_level_offsets, &x, 1, UM_ATTRS({.integer = level}));
}

static um_tensor *joined_lengths(const um_call *call, int level)
{
    UM_SCRATCH(um_tensor *, parts, call->n_in);
    for (int i = 0; parts && i < call->n_in; i++) {
        um_tensor *offsets = um_level_offsets(call->in[i], level);
        parts[i] =
            um_subtract(um_slice(offsets, 0, 1, INT64_MAX, 1), um_slice(offsets, 0, 0, -1, 1));
    }
    um_tensor *lengths = parts ? um_concat(parts, call->n_in, 0) : NULL;
    um_free(parts_heap);
    return lengths;
}

/* This is not concat's own work, since a shape rule can only borrow a LoD. */
static bool compose_concat_batches(const um_call *call, um_tensor **result)
{
    int depth = um_lod_levels(call->in[0]);
    for (int i = 1; i < call->n_in; i++)
        depth = um_lod_levels(call->in[i]) == depth ? depth : 0;
    if (!(*result = um_concat(call->in, call->n_in, 0)) || depth == 0)
        return *result;
    UM_SCRATCH(um_tensor *, inputs, 1 + depth);
    for (int i = 0; inputs && i <= depth; i++)
        inputs[i] = i ? joined_lengths(call, i - 1) : *result;
    *result = inputs
                  ? um_apply_one(&um_op_lod_reset, inputs, 1 + depth, UM_ATTRS({.integer = true}))
                  : NULL;
    um_free(inputs_heap);
    return *result;
}

UM_OP(concat_batches, .inputs = 1, .most_inputs = UM_MANY, .compose = compose_concat_batches);

um_tensor *um_concat_batches(um_tensor *const *batches, int count)
{
    return um_apply_one(&um_op_concat_batches, batches, count, NULL);
}

const um_op *const um_levels_ops[] = {&um_op_level_offsets, &um_op_concat_batches, NULL};
