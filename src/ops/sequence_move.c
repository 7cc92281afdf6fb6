/* New sequences from the rows of others. */
#include <stdio.h>

#include "ops/sequence.h"
#include "umiak/order.h"

static um_tensor *unknown_rows_like(const um_tensor *x)
{
    return um_unknown_rows(x->dtype, x->shape, um_declared_levels(x));
}

static bool infer_sequence_reverse(um_call *call)
{
    return um_check_sequences(call->in[0], "the input") && um_infer_same(call);
}

static bool compose_sequence_reverse(const um_call *call, um_tensor **result)
{
    const um_lod *lod = call->in[0]->is.lod;
    um_tensor *places = um_new_places(UM_INTS(um_lod_rows(lod)), lod);
    int64_t *next = places ? um_data(places) : NULL;
    for (int64_t i = 0; places && i < lod->count; i++)
        next = um_lay_run(next, lod->offsets[i + 1] - 1, um_lod_length(lod, i), -1);
    return (*result = um_take_rows(call->in[0], places, NULL));
}

UM_OP(sequence_reverse, .inputs = 1, .infer = infer_sequence_reverse,
      .compose = compose_sequence_reverse);

um_tensor *um_sequence_reverse(um_tensor *x)
{
    return um_apply_one(&um_op_sequence_reverse, &x, 1, NULL);
}

static bool check_parts(const um_call *call)
{
    const um_lod *first = call->in[0]->is.lod;
    for (int k = 0; k < call->n_in; k++) {
        char role[24];
        (void)snprintf(role, sizeof role, "part %d", k);
        if (!um_check_sequences(call->in[k], role))
            return false;
        if (!call->symbolic && call->in[k]->is.lod->count != first->count)
            return um_invalid("the innermost level of part %d has %" PRId64 " sequences, but that "
                              "of part 0 has %" PRId64 ". Attach LoDs with as many sequences "
                              "with " UM_LOD_MAKERS,
                              k, call->in[k]->is.lod->count, first->count);
    }
    return true;
}

/* Where the rows of each sequence are, once the parts lie end to end. */
static um_tensor *interleaving(um_tensor *const *parts, int count)
{
    const um_lod *first = parts[0]->is.lod;
    um_tensor *lengths = um_lengths_of(first);
    for (int k = 1; k < count; k++)
        lengths = um_add(lengths, um_lengths_of(parts[k]->is.lod));
    um_tensor *places = um_places_for(first->outer, um_read_integers(lengths));
    int64_t *next = places ? um_data(places) : NULL;
    for (int64_t i = 0; places && i < first->count; i++) {
        for (int64_t k = 0, base = 0; k < count; base += parts[k++]->shape.dims[0]) {
            const um_lod *lod = parts[k]->is.lod;
            next = um_lay_run(next, base + lod->offsets[i], um_lod_length(lod, i), 1);
        }
    }
    return places;
}

static bool compose_sequence_concat(const um_call *call, um_tensor **result)
{
    um_tensor *all = check_parts(call) ? um_concat(call->in, call->n_in, 0) : NULL;
    if (!all)
        return false;
    return (*result = call->symbolic
                          ? um_unknown_rows(all->dtype, all->shape, um_declared_levels(call->in[0]))
                          : um_take_rows(all, interleaving(call->in, call->n_in), NULL));
}

UM_OP(sequence_concat, .inputs = 1, .most_inputs = UM_MANY, .compose = compose_sequence_concat);

um_tensor *um_sequence_concat(um_tensor *const *parts, int count)
{
    return um_apply_one(&um_op_sequence_concat, parts, count, NULL);
}

static bool check_slices(const um_lod *lod, um_ints starts, um_ints lengths)
{
    for (int64_t i = 0; i < lod->count; i++)
        if (starts.at[i] < 0 || lengths.at[i] < 0 ||
            lengths.at[i] > um_lod_length(lod, i) - starts.at[i])
            return um_invalid("sequence %" PRId64 " has %" PRId64 " rows, so %" PRId64
                              " cannot be taken from its row %" PRId64 " on",
                              i, um_lod_length(lod, i), lengths.at[i], starts.at[i]);
    return true;
}

static bool compose_sequence_slice(const um_call *call, um_tensor **result)
{
    um_tensor *x = call->in[0];
    if (!um_check_sequences(x, "the input") ||
        !um_check_one_each(call->in[1], um_sequence_count(x), "the offsets") ||
        !um_check_one_each(call->in[2], um_sequence_count(x), "the lengths"))
        return false;
    if (call->symbolic)
        return (*result = unknown_rows_like(x));
    const um_lod *lod = x->is.lod;
    um_ints starts = um_read_integers(call->in[1]), lengths = um_read_integers(call->in[2]);
    if (!starts.at || !lengths.at || !check_slices(lod, starts, lengths))
        return false;
    um_tensor *places = um_places_for(lod->outer, lengths);
    int64_t *next = places ? um_data(places) : NULL;
    for (int64_t i = 0; places && i < lod->count; i++)
        next = um_lay_run(next, lod->offsets[i] + starts.at[i], lengths.at[i], 1);
    return (*result = um_take_rows(x, places, NULL));
}

UM_OP(sequence_slice, .inputs = 3, .compose = compose_sequence_slice, .constants = UM_INS_FROM(1));

um_tensor *um_sequence_slice(um_tensor *x, um_tensor *starts, um_tensor *lengths)
{
    return um_apply_one(&um_op_sequence_slice, UM_TENSORS(x, starts, lengths), NULL);
}

static bool check_repeats(int64_t count, const char *items, const um_tensor *y, int64_t level)
{
    int64_t repeats = um_lod_offsets(y, (int)level).count - 1;
    return count == repeats ||
           um_invalid("x has %" PRId64 " %s, but level %" PRId64 " of the LoD of y has %" PRId64
                      " sequences. Attach a LoD to y that has one for each, with " UM_LOD_MAKERS,
                      count, items, level, repeats);
}

static bool infer_sequence_expand_as(um_call *call)
{
    const um_tensor *x = call->in[0], *y = call->in[1];
    if (!um_check_rank(x, 1, UM_MAX_RANK, "x") || !um_check_sequences(y, "y"))
        return false;
    *call->meta = (um_meta){x->dtype, x->shape, y->is.lod};
    call->meta->shape.dims[0] = y->shape.dims[0];
    return call->symbolic || check_repeats(x->shape.dims[0], "rows", y, um_lod_levels(y) - 1);
}

static bool compose_sequence_expand_as(const um_call *call, um_tensor **result)
{
    return (*result = um_take_rows(call->in[0], um_sequence_ids(call->in[1]->is.lod), NULL));
}

UM_OP(sequence_expand_as, .inputs = 2, .infer = infer_sequence_expand_as,
      .compose = compose_sequence_expand_as, .constants = UM_IN(1));

um_tensor *um_sequence_expand_as(um_tensor *x, um_tensor *y)
{
    return um_apply_one(&um_op_sequence_expand_as, UM_TENSORS(x, y), NULL);
}

/* The level that held some sequences now holds all their copies. */
static bool regroup(const um_lod **groups, const um_lod *outer, const um_lod *repeats)
{
    *groups = NULL;
    if (!outer)
        return true;
    um_tensor *ends = um_gather(um_offsets_of(repeats), um_offsets_of(outer), 0);
    return um_lod_within(groups, outer->outer, um_read_integers(ends), false, UM_UNKNOWN);
}

static um_tensor *repeating(const um_lod *lod, const um_lod *repeats)
{
    const um_lod *groups;
    if (!regroup(&groups, lod->outer, repeats))
        return NULL;
    um_tensor *lengths = um_gather(um_lengths_of(lod), um_sequence_ids(repeats), 0);
    um_tensor *places = um_places_for(groups, um_read_integers(lengths));
    um_drop(groups);
    int64_t *next = places ? um_data(places) : NULL;
    for (int64_t i = 0; places && i < lod->count; i++)
        for (int64_t copy = 0; copy < um_lod_length(repeats, i); copy++)
            next = um_lay_run(next, lod->offsets[i], um_lod_length(lod, i), 1);
    return places;
}

static bool compose_sequence_expand(const um_call *call, um_tensor **result)
{
    um_tensor *x = call->in[0], *y = call->in[1];
    if (!um_check_rank(x, 1, UM_MAX_RANK, "x") || !um_check_sequences(y, "y"))
        return false;
    if (call->symbolic)
        return (*result = um_unknown_rows(x->dtype, x->shape, um_lod_levels(x)));
    int64_t levels = um_lod_levels(y), level = call->attr->integer;
    if (level < -1 || level >= levels)
        return um_invalid("y has no level %" PRId64 ": its LoD has %" PRId64, level, levels);
    level = level < 0 ? levels - 1 : level;
    const um_lod *lod = x->is.lod, *repeats = y->is.lod;
    for (int64_t inner = levels - 1; inner > level; inner--)
        repeats = repeats->outer;
    if (!check_repeats(lod ? lod->count : x->shape.dims[0], lod ? "sequences" : "rows", y, level))
        return false;
    um_tensor *places = lod ? repeating(lod, repeats) : um_sequence_ids(repeats);
    return (*result = um_take_rows(x, places, NULL));
}

UM_OP(sequence_expand, .inputs = 2, .attrs = {{"level", UM_ATTR_INTEGER}},
      .compose = compose_sequence_expand, .constants = UM_IN(1));

um_tensor *um_sequence_expand(um_tensor *x, um_tensor *y, int64_t level)
{
    return um_apply_one(&um_op_sequence_expand, UM_TENSORS(x, y), UM_ATTRS({.integer = level}));
}

/* An id that is no token would go to the same place among them from either side. */
static bool compose_sequence_erase(const um_call *call, um_tensor **result)
{
    um_tensor *x = call->in[0];
    if (!um_check_ragged_ids(x, "the input"))
        return false;
    if (call->symbolic)
        return (*result = unknown_rows_like(x));
    um_ints given = call->attr->ints;
    um_tensor *tokens =
        um_sort(um_from_data(UM_INT64, UM_INTS(given.count), given.at), 0, false, NULL);
    um_tensor *ids = um_with_lod(um_as(um_flatten(um_detach(x), 0, -1), UM_INT64), x->is.lod);
    um_tensor *stays =
        um_equal(um_searchsorted(tokens, ids, false), um_searchsorted(tokens, ids, true));
    um_ints lengths = um_read_integers(um_sequence_pool(um_as(stays, UM_INT64), UM_POOL_SUM, 0));
    um_tensor *places = um_cut_rows(um_select(um_nonzero(stays), 1, 0), x->is.lod->outer, lengths);
    return (*result = um_take_rows(um_detach(x), places, NULL));
}

UM_OP(sequence_erase, .inputs = 1, .attrs = {{"tokens", UM_ATTR_INTS}},
      .compose = compose_sequence_erase, .constants = UM_IN(0));

um_tensor *um_sequence_erase(um_tensor *ids, um_ints tokens)
{
    return um_apply_one(&um_op_sequence_erase, &ids, 1, UM_ATTRS({.ints = tokens}));
}

const um_op *const um_sequence_move_ops[] = {
    &um_op_sequence_reverse,
    &um_op_sequence_concat,
    &um_op_sequence_slice,
    &um_op_sequence_expand_as,
    &um_op_sequence_expand,
    &um_op_sequence_erase,
    NULL,
};
