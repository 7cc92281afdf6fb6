/* Operators that read or write the places that tensors name. */
#include "ops/arrange.h"
#include "paddle/operation.h"

/* A column of indices counts as a vector. */
static um_tensor *indices_in(um_operation *o, const char *slot)
{
    um_tensor *index = um_in(o, slot);
    return index && index->shape.rank == 2 ? um_squeeze(index, UM_INTS(1)) : index;
}

static bool gather(um_operation *o)
{
    int axis = um_axis_from(o, "Axis", "axis", 0);
    um_attr_int(o, "overwrite", true); /* if set, fluid loses a repeated index's gradient */
    return um_give(o, "Out", um_gather(um_in(o, "X"), indices_in(o, "Index"), axis));
}

static bool index_select(um_operation *o)
{
    int axis = um_axis_from(o, NULL, "dim", 0);
    return um_give(o, "Out", um_gather(um_in(o, "X"), indices_in(o, "Index"), axis));
}

static bool gather_nd(um_operation *o)
{
    return um_give(o, "Out", um_gather_nd(um_in(o, "X"), um_in(o, "Index")));
}

/* Unless it overwrites, a row that is named becomes the sum of its updates. */
static bool scatter(um_operation *o)
{
    um_tensor *x = um_in(o, "X"), *ids = indices_in(o, "Ids"), *updates = um_in(o, "Updates");
    bool adds = !um_attr_int(o, "overwrite", true);
    if (adds)
        x = um_scatter(x, um_integer(0), ids, 0, false);
    return um_give(o, "Out", um_scatter(x, updates, ids, 0, adds));
}

static bool scatter_nd_add(um_operation *o)
{
    return um_give(o, "Out",
                   um_scatter_nd_add(um_in(o, "X"), um_in(o, "Updates"), um_in(o, "Index")));
}

static bool index_add(um_operation *o)
{
    um_tensor *x = um_in(o, "X"), *index = um_in(o, "Index"), *values = um_in(o, "AddValue");
    return um_give(o, "Out", um_scatter(x, values, index, um_axis_from(o, NULL, "axis", 0), true));
}

/* x[indices] = value, on a copy. A mask stands for the coordinates of its true elements. */
static bool index_put(um_operation *o)
{
    um_tensor *inputs[2 + UM_MAX_RANK] = {um_in(o, "x"), um_in(o, "value")};
    um_tensors indices = um_in_some(o, "indices");
    int count = 2;
    for (int i = 0; i < indices.count; i++) {
        um_tensor *index = indices.at[i];
        bool is_mask = index->dtype == UM_BOOL;
        um_tensor *coordinates = is_mask ? um_nonzero(index) : NULL;
        for (int axis = 0; axis < (is_mask ? index->shape.rank : 1); axis++) {
            if (count == UM_COUNT(inputs))
                return um_invalid("there are more indices than axes");
            inputs[count++] = is_mask ? um_select(coordinates, 1, axis) : index;
        }
    }
    um_attr attrs[] = {{.integer = 0}, {.integer = um_attr_int(o, "accumulate", false) != 0}};
    return um_give(o, "out", um_apply_one(&um_op_scatter, inputs, count, attrs));
}

/* Paddle's operators do not broadcast outside the axis: a smaller index takes the start of x. */
static um_tensor *narrowed_to(const um_tensor *index, um_tensor *x, int along)
{
    if (!index || !x || !um_check_rank(index, x->shape.rank, x->shape.rank, "the index") ||
        !um_axis(along, x->shape.rank, &along))
        return NULL;
    for (int axis = 0; x && axis < index->shape.rank; axis++) {
        int64_t size = index->shape.dims[axis];
        if (axis != along && size >= 0 && size < x->shape.dims[axis])
            x = um_slice(x, axis, 0, size, 1);
    }
    return x;
}

static bool take_along_axis(um_operation *o)
{
    um_tensor *x = um_in(o, "Input"), *index = um_in(o, "Index");
    int axis = um_axis_from(o, NULL, "Axis", 0);
    return um_give(o, "Result", um_take_along_axis(narrowed_to(index, x, axis), index, axis));
}

static bool put_along_axis(um_operation *o)
{
    static const char *const ways[] = {"assign", "add", "mul", "amax", "amin", "multiply", NULL};
    um_tensor *x = um_in(o, "Input"), *index = um_in(o, "Index"), *values = um_in(o, "Value");
    int axis = um_axis_from(o, NULL, "Axis", 0), way = um_attr_word(o, "Reduce", ways, 0);
    um_combine combine = way > UM_COMBINE_MIN ? UM_COMBINE_MULTIPLY : (um_combine)way;
    if (!um_attr_int(o, "Include_self", true) && combine != UM_COMBINE_ASSIGN)
        return um_fail(UM_UNIMPLEMENTED, "umiak lacks 'Include_self' other than 1");
    um_tensor *result = um_clone(x), *part = narrowed_to(index, result, axis);
    return um_copy_(part,
                    um_put_along_axis(narrowed_to(index, x, axis), values, index, axis, combine)) &&
           um_give(o, "Result", result);
}

static bool index_sample(um_operation *o)
{
    return um_give(o, "Out", um_take_along_axis(um_in(o, "X"), um_in(o, "Index"), 1));
}

/* Row i comes from the candidate that id i names. */
static bool multiplex(um_operation *o)
{
    um_tensors candidates = um_in_some(o, "X");
    um_tensor *ids = um_flatten(um_in(o, "Ids"), 0, -1);
    um_tensor *all = o->failed ? NULL : um_stack(candidates.at, candidates.count, 0);
    for (int axis = 1; all && axis < all->shape.rank; axis++)
        ids = um_unsqueeze(ids, UM_INTS(axis == 1 ? 0 : -1));
    return um_give(o, "Out", um_select(um_take_along_axis(all, ids, 0), 0, 0));
}

static bool where_index(um_operation *o)
{
    return um_give(o, "Out", um_nonzero(um_in(o, "Condition")));
}

static bool masked_select(um_operation *o)
{
    um_tensor *x = um_in(o, "X"), *mask = um_in(o, "Mask");
    if (o->failed)
        return false;
    if (!um_shapes_equal(&x->shape, &mask->shape)) { /* each is broadcast by meeting the other */
        mask = um_logical_and(mask, um_full_like(x, um_boolean(true), UM_BOOL));
        x = um_where(mask, x, x);
    }
    return um_give(o, "Y", um_gather_nd(um_flatten(x, 0, -1), um_nonzero(um_flatten(mask, 0, -1))));
}

static bool shard_index(um_operation *o)
{
    int64_t total = um_attr_int(o, "index_num", 0), shards = um_attr_int(o, "nshards", 0);
    int64_t shard = um_attr_int(o, "shard_id", 0), ignored = um_attr_int(o, "ignore_value", -1);
    return um_give(o, "Out", um_shard_index(um_in(o, "X"), total, shards, shard, ignored));
}

const um_operator um_index_operators[] = {
    {"gather", gather, NULL},
    {"index_select", index_select, NULL},
    {"gather_nd", gather_nd, NULL},
    {"scatter", scatter, NULL},
    {"scatter_nd_add", scatter_nd_add, NULL},
    {"index_add", index_add, NULL},
    {"index_put", index_put, NULL},
    {"take_along_axis", take_along_axis, NULL},
    {"put_along_axis", put_along_axis, NULL},
    {"index_sample", index_sample, NULL},
    {"multiplex", multiplex, NULL},
    {"where_index", where_index, NULL},
    {"masked_select", masked_select, NULL},
    {"shard_index", shard_index, NULL},
    {0},
};
