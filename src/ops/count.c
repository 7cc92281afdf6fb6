/* Compositions on counts and ids. They read those values, to check them or to size the result, so
 * each has a shape rule of its own. */
#include "ops/arrange.h"
#include "umiak/order.h"

/* Gives the largest of the integers, or -1 if there are none. */
static bool check_not_negative(um_tensor *integers, const char *role, int64_t *largest)
{
    *largest = -1;
    if (integers->numel == 0)
        return true;
    um_tensor *min = um_min(integers, UM_NO_INTS, false),
              *max = um_max(integers, UM_NO_INTS, false);
    um_scalar low, high;
    if (!min || !max || !um_scalar_of(min, &low) || !um_scalar_of(max, &high))
        return false;
    *largest = high.integer;
    return low.integer >= 0 ||
           um_invalid("%s cannot be negative, but one is %" PRId64, role, low.integer);
}

static bool infer_repeat_interleave(um_call *call)
{
    const um_tensor *x = call->in[0], *repeats = call->in[1];
    int axis;
    if (!um_check_rank(x, 1, UM_MAX_RANK, "the input") ||
        !um_axis(call->attr->integer, x->shape.rank, &axis) ||
        !um_check_kind(repeats, UM_KIND_INTEGER, "the repeats") ||
        !um_check_broadcasts_to(&repeats->shape, &(um_shape){1, {x->shape.dims[axis]}}))
        return false;
    *call->meta = (um_meta){x->dtype, x->shape, axis ? x->is.lod : NULL};
    int64_t *dim = &call->meta->shape.dims[axis];
    um_scalar times = {.integer = UM_UNKNOWN};
    if (repeats->is.weak && !um_scalar_of(repeats, &times))
        return false;
    if (*dim < 0 || times.integer < 0 || __builtin_mul_overflow(*dim, times.integer, dim))
        *dim = UM_UNKNOWN;
    return true;
}

static bool compose_repeat_interleave(const um_call *call, um_tensor **result)
{
    um_tensor *x = call->in[0], *repeats = call->in[1];
    int64_t most;
    int axis;
    um_axis(call->attr->integer, x->shape.rank, &axis);
    if (!check_not_negative(repeats, "the repeats", &most) ||
        !um_check_size(&(um_shape){2, {repeats->numel, most}}))
        return false;
    if (repeats->numel == 1)
        return (*result = um_repeat_at(x, axis, most, true));
    um_tensor *total = um_sum(repeats, UM_NO_INTS, false);
    um_tensor *places = um_count_to(total);
    return (*result = um_gather(x, um_searchsorted(um_cumsum(repeats, 0), places, true), axis));
}

UM_OP(repeat_interleave, .inputs = 2, .attrs = {{"axis", UM_ATTR_INTEGER}},
      .infer = infer_repeat_interleave, .compose = compose_repeat_interleave,
      .constants = UM_IN(1));

um_tensor *um_repeat_interleave(um_tensor *x, um_tensor *repeats, int axis)
{
    return um_apply_one(&um_op_repeat_interleave, UM_TENSORS(x, repeats),
                        UM_ATTRS({.integer = axis}));
}

static bool infer_bincount(um_call *call)
{
    const um_tensor *ids = call->in[0], *weights = call->in[1];
    int64_t least = call->attr->integer;
    if (least < 0 && !(call->symbolic && least == UM_LATE))
        return um_invalid("the least length cannot be %" PRId64, least);
    *call->meta = (um_meta){weights->dtype, .shape = {1, {UM_UNKNOWN}}};
    return um_check_kind(ids, UM_KIND_INTEGER, "the ids") && um_check_rank(ids, 1, 1, "the ids") &&
           um_check_broadcasts_to(&weights->shape, &ids->shape);
}

static bool compose_bincount(const um_call *call, um_tensor **result)
{
    um_tensor *ids = call->in[0], *weights = call->in[1];
    int64_t largest;
    if (!check_not_negative(ids, "the ids", &largest))
        return false;
    um_meta bins = *call->meta;
    bins.shape.dims[0] = um_most(um_least(largest, INT64_MAX - 1) + 1, call->attr->integer);
    return (*result = um_scatter(um_broadcast_zeros(&bins), weights, ids, 0, true));
}

UM_OP(bincount, .inputs = 2, .attrs = {{"least", UM_ATTR_INTEGER}}, .infer = infer_bincount,
      .compose = compose_bincount, .constants = UM_IN(0));

um_tensor *um_bincount(um_tensor *ids, um_tensor *weights, int64_t least)
{
    return um_apply_one(&um_op_bincount, UM_TENSORS(ids, weights), UM_ATTRS({.integer = least}));
}

static bool infer_shard_index(um_call *call)
{
    return um_check_kind(call->in[0], UM_KIND_INTEGER, "the ids") && um_infer_same(call);
}

static bool compose_shard_index(const um_call *call, um_tensor **result)
{
    um_tensor *ids = um_as(call->in[0], UM_INT64);
    int64_t total = call->attr[0].integer, shards = call->attr[1].integer, largest;
    int64_t shard = call->attr[2].integer;
    if (total < 1 || shard < 0 || shard >= shards)
        return um_invalid("there is no shard %" PRId64 " of %" PRId64 " for %" PRId64 " ids", shard,
                          shards, total);
    if (!ids || !check_not_negative(ids, "the ids", &largest))
        return false;
    if (largest >= total)
        return um_invalid("the id %" PRId64 " is not below %" PRId64, largest, total);
    um_tensor *size = um_integer(um_ceil_div(total, shards));
    um_tensor *is_here = um_equal(um_floor_divide(ids, size), um_integer(shard));
    um_tensor *place =
        um_where(is_here, um_remainder(ids, size), um_integer(call->attr[3].integer));
    return (*result = um_as(place, call->meta->dtype));
}

UM_OP(shard_index, .inputs = 1, .infer = infer_shard_index, .compose = compose_shard_index,
      .constants = UM_IN(0),
      .attrs = {{"total", UM_ATTR_INTEGER},
                {"shards", UM_ATTR_INTEGER},
                {"shard", UM_ATTR_INTEGER},
                {"ignored", UM_ATTR_INTEGER}});

um_tensor *um_shard_index(um_tensor *ids, int64_t total, int64_t shards, int64_t shard,
                          int64_t ignored)
{
    return um_apply_one(&um_op_shard_index, &ids, 1,
                        UM_ATTRS({.integer = total}, {.integer = shards}, {.integer = shard},
                                 {.integer = ignored}));
}

const um_op *const um_count_ops[] = {&um_op_repeat_interleave, &um_op_bincount, &um_op_shard_index,
                                     NULL};
