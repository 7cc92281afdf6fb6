/* Reading a LoD as tensors, which a program can compute with. */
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

const um_op *const um_levels_ops[] = {&um_op_level_offsets, NULL};
