/* Parting a batch by a mask and merging it again, as IfElse does. The mask has an element for each
 * item at some level: each sequence of that level, or each row of a tensor that has no LoD. */
#include "graph/items.h"
#include "ops/ops.h"

/* Scripts declare a mask in the default dtype, so only what is fed must be bool. */
static bool check_bool(const um_call *call, const um_tensor *mask)
{
    return call->symbolic || um_check_kind(mask, UM_KIND_BOOL, "the mask");
}

static bool check_mask(const um_call *call, const um_tensor *x, const um_tensor *mask)
{
    int64_t level = call->attr->integer;
    if (!um_check_rank(x, 1, UM_MAX_RANK, "the input") || !check_bool(call, mask))
        return false;
    if (call->symbolic)
        return true;
    if (level < 0 || level >= um_most(um_lod_levels(x), 1))
        return um_invalid("the input has no level %" PRId64 ", since its LoD has %d", level,
                          um_lod_levels(x));
    int64_t count = um_item_count(x, (int)level);
    return mask->numel == count ||
           um_invalid("a mask of shape %s does not have one element for each of %" PRId64 " %s",
                      UM_SHAPE_TEXT(mask->shape), count, x->is.lod ? "sequences" : "rows");
}

static um_tensor *places_of(um_tensor *mask)
{
    return um_contiguous(um_select(um_nonzero(um_flatten(mask, 0, -1)), 1, 0));
}

static bool compose_split(const um_call *call, um_tensor **results)
{
    um_tensor *x = call->in[0], *mask = call->in[1];
    if (!check_mask(call, x, mask))
        return false;
    int level = (int)call->attr->integer;
    for (int i = 0; i < 2; i++)
        results[i] =
            call->symbolic
                ? um_declared_rows(x, (int64_t)um_lod_levels(x) - level)
                : um_take_items(x, level, places_of(i ? um_logical_not(mask) : mask), NULL);
    return results[0] && results[1];
}

/* (x, mask): gives the items where the mask holds, and the others. */
UM_OP(split_lod_tensor, .inputs = 2, .attrs = {{"level", UM_ATTR_INTEGER}}, .extra_outputs = 1,
      .compose = compose_split, .constants = UM_IN(1));

/* The place of each item once the true part and the false part are joined. */
static um_tensor *merging_order(um_tensor *const *parts, um_tensor *mask)
{
    int64_t counts[2] = {um_item_count(parts[0], 0), um_item_count(parts[1], 0)};
    int64_t used[2] = {0, 0}, *pick;
    um_tensor *picks =
        (mask = um_readable(mask, UM_BOOL)) ? um_new_integers(mask->numel, &pick) : NULL;
    for (int64_t i = 0; picks && i < picks->numel; i++)
        pick[i] = ((const uint8_t *)um_data(mask))[i] ? used[0]++ : counts[0] + used[1]++;
    for (int side = 0; picks && side < 2; side++)
        if (used[side] > counts[side] &&
            !um_invalid("the mask is %s %" PRId64 " times, but that part has %" PRId64 " %s",
                        side ? "false" : "true", used[side], counts[side],
                        parts[side]->is.lod ? "sequences" : "rows"))
            return NULL;
    return picks;
}

static bool compose_merge(const um_call *call, um_tensor **result)
{
    um_tensor *x = call->in[2], *mask = call->in[3];
    int64_t level = call->attr->integer;
    if (!um_check_rank(call->in[0], 1, UM_MAX_RANK, "the true part") ||
        !um_check_rank(call->in[1], 1, UM_MAX_RANK, "the false part") ||
        (level != 0 && !check_mask(call, x, mask)) || !check_bool(call, mask))
        return false;
    if (call->symbolic)
        return (*result = um_declared_rows(call->in[0], um_lod_levels(call->in[0]) +
                                                            um_least(level, INT32_MAX)));
    um_tensor *picks = merging_order(call->in, mask);
    return picks && (*result = um_take_items(um_join_items((um_items){call->in, 2}), 0, picks,
                                             um_levels_above(x, (int)level)));
}

/* (true part, false part, x, mask): undoes split_lod_tensor. x lends its outer levels. A part may
 * have more items than the mask picks. */
UM_OP(merge_lod_tensor, .inputs = 4, .attrs = {{"level", UM_ATTR_INTEGER}},
      .compose = compose_merge, .constants = UM_INS_FROM(2));
