/* Stepping through all the sequences of a batch at once, as DynamicRNN does. With the longest
 * first, those that reach a step are a prefix, so nothing is padded and a memory only shrinks.
 *
 * A rank table has a row (index, length) for each sequence of one level, in that order. Its own
 * LoD is the levels outside that one. */
#include "graph/items.h"
#include "ops/ops.h"
#include "umiak/order.h"

typedef struct {
    struct {
        int64_t index, length;
    } const *at;
    int64_t count;
    int depth;
} ranks;

static bool read_table(um_tensor *table, ranks *r)
{
    if (table->dtype != UM_INT64 || table->shape.rank != 2 || table->shape.dims[1] != 2)
        return um_fail(UM_INVALID_TYPE, "a rank table is needed, not %s %s",
                       um_dtype_name(table->dtype), UM_SHAPE_TEXT(table->shape));
    um_tensor *dense = um_readable(table, UM_INT64);
    if (dense)
        *r = (ranks){um_data(dense), table->shape.dims[0], um_lod_levels(table)};
    return dense != NULL;
}

/* A table is a tensor that anybody can feed, so whatever indexes by it checks it first. */
static bool read_checked_table(um_tensor *table, ranks *r)
{
    if (!read_table(table, r))
        return false;
    bool *seen = um_room(r->count, sizeof *seen);
    if (seen)
        memset(seen, 0, (size_t)r->count * sizeof *seen);
    for (int64_t i = 0; seen && i < r->count; i++) {
        int64_t index = r->at[i].index, length = r->at[i].length;
        if (index < 0 || index >= r->count || seen[index] || length < 0 ||
            length > (i ? r->at[i - 1].length : INT32_MAX))
            return um_invalid("row %" PRId64 " of the rank table is out of range or order", i);
        seen[index] = true;
    }
    return seen != NULL;
}

static int64_t longest(const ranks *r)
{
    return r->count > 0 ? r->at[0].length : 0;
}

/* How many sequences reach the step. */
static int64_t live_at(const ranks *r, int64_t step)
{
    int64_t low = 0, high = r->count;
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        if (r->at[middle].length > step)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool check_level(const um_tensor *x, int64_t level)
{
    return um_check_ragged(x, "the input") &&
           ((level >= 0 && level < um_lod_levels(x)) ||
            um_invalid("the input has no level %" PRId64 ", since its LoD has %d", level,
                       um_lod_levels(x)));
}

static bool compose_table(const um_call *call, um_tensor **result)
{
    const um_tensor *x = call->in[0];
    int64_t level = call->attr->integer, *length;
    if (call->symbolic)
        return (*result = um_declared(UM_INT64, UM_INTS(-1, 2), level));
    if (!check_level(x, level))
        return false;
    um_ints offsets = um_lod_offsets(x, (int)level);
    um_tensor *lengths = um_new_integers(offsets.count - 1, &length);
    for (int64_t i = 0; lengths && i < lengths->numel; i++)
        length[i] = offsets.at[i + 1] - offsets.at[i];
    um_tensor *order = um_argsort(lengths, 0, true);
    um_tensor *table = um_stack(UM_TENSORS(order, um_gather(lengths, order, 0)), 1);
    return (*result = um_with_lod(table, um_levels_above(x, (int)level)));
}

UM_OP(lod_rank_table, .inputs = 1, .attrs = {{"level", UM_ATTR_INTEGER}}, .compose = compose_table,
      .constants = UM_IN(0));

static bool compose_longest(const um_call *call, um_tensor **result)
{
    ranks r;
    if (call->symbolic)
        return (*result = um_declared(UM_INT64, UM_INTS(1), 0));
    return read_table(call->in[0], &r) &&
           (*result = um_full(UM_INTS(1), um_integer(longest(&r)), UM_INT64));
}

/* (table) */
UM_OP(max_sequence_len, .inputs = 1, .compose = compose_longest, .constants = UM_IN(0));

static bool compose_reorder(const um_call *call, um_tensor **result)
{
    um_tensor *x = call->in[0], *table = call->in[1];
    ranks r;
    if (!um_check_rank(x, 1, UM_MAX_RANK, "the input"))
        return false;
    if (call->symbolic)
        return (*result = um_declared(x->dtype, um_dims(&x->shape), um_lod_levels(x)));
    if (!read_checked_table(table, &r))
        return false;
    if (um_item_count(x, 0) != r.count)
        return um_invalid("the input has %" PRId64 " %s, but %" PRId64
                          " sequences were ranked. Give it a row for each, or attach a LoD with as "
                          "many sequences with " UM_LOD_MAKERS,
                          um_item_count(x, 0), x->is.lod ? "sequences" : "rows", r.count);
    return (*result = um_take_items(x, 0, um_contiguous(um_select(table, 1, 0)), NULL));
}

/* (x, table): the outermost items of x, one for each sequence, in the table's order. */
UM_OP(reorder_by_rank, .inputs = 2, .compose = compose_reorder, .constants = UM_IN(1));

static bool compose_shrink(const um_call *call, um_tensor **result)
{
    um_tensor *x = call->in[0];
    ranks r;
    if (!um_check_rank(x, 1, UM_MAX_RANK, "a memory"))
        return false;
    if (call->symbolic)
        return (*result = um_declared_rows(x, um_lod_levels(x)));
    if (!read_table(call->in[1], &r))
        return false;
    int64_t step = call->attr->integer, live = live_at(&r, step);
    if (um_item_count(x, 0) < live)
        return um_invalid("%" PRId64 " sequences reach step %" PRId64 ", but a memory has %" PRId64
                          " %s",
                          live, step, um_item_count(x, 0), x->is.lod ? "sequences" : "rows");
    return (*result = um_first_items(x, live));
}

/* (x, table): of items in the table's order, those whose sequences reach the step. */
UM_OP(shrink_memory, .inputs = 2, .attrs = {{"step", UM_ATTR_INTEGER}}, .compose = compose_shrink,
      .constants = UM_IN(1));

static bool check_ranked_alike(const um_tensor *x, const ranks *r)
{
    if (!check_level(x, r->depth))
        return false;
    um_ints offsets = um_lod_offsets(x, r->depth);
    bool alike = offsets.count - 1 == r->count;
    for (int64_t i = 0; alike && i < r->count; i++)
        alike = offsets.at[r->at[i].index + 1] - offsets.at[r->at[i].index] == r->at[i].length;
    return alike || um_invalid("the sequences with the offsets %s are not as long as those that "
                               "were ranked; an RNN's step inputs must share their LoD. Attach the "
                               "same one to each with " UM_LOD_MAKERS,
                               UM_INTS_TEXT(offsets));
}

/* One gather and one split, so the gradient is one join and one scatter, whatever the length. */
static bool compose_to_array(const um_call *call, um_tensor **result)
{
    um_tensor *x = call->in[0];
    ranks r;
    if (call->symbolic)
        return (*result = um_declared_array());
    if (!read_checked_table(call->in[1], &r) || !check_ranked_alike(x, &r))
        return false;
    const int64_t *starts = um_lod_offsets(x, r.depth).at;
    int64_t steps = um_most(longest(&r), call->attr->integer != 0), *pick, *live;
    um_tensor *picks = um_new_integers(starts[r.count], &pick), **parts = um_tensor_room(steps);
    if (!picks || !parts || !um_new_integers(steps, &live))
        return false;
    for (int64_t step = 0; step < steps; step++) {
        live[step] = live_at(&r, step);
        for (int64_t i = 0; i < live[step]; i++)
            *pick++ = starts[r.at[i].index] + step;
    }
    return (steps == 0 || um_part_items(um_take_items(x, r.depth + 1, picks, NULL),
                                        (um_ints){live, steps}, parts)) &&
           (*result = um_array_of((um_items){parts, (int)steps}));
}

/* (x, table): an array whose item t has item t of each sequence that is long enough. With
 * `never_empty` there is one even if it has no rows, so that a step can tell its results' shapes.
 */
UM_OP(lod_tensor_to_array, .places = true, .inputs = 2, .attrs = {{"never_empty", UM_ATTR_BOOL}},
      .compose = compose_to_array, .constants = UM_IN(1));

/* Where each step's items begin once all are joined. A step may have more than it needs. */
static bool find_starts(um_items steps, const ranks *r, int64_t **starts)
{
    if (steps.count < um_most(longest(r), 1))
        return um_invalid("the array has %d items, but needs %" PRId64, steps.count,
                          um_most(longest(r), 1));
    if (!um_new_integers(steps.count + 1, starts))
        return false;
    (*starts)[0] = 0;
    for (int step = 0; step < steps.count; step++) {
        if (!um_check_rank(steps.at[step], 1, UM_MAX_RANK, "a step's output"))
            return false;
        int64_t count = um_item_count(steps.at[step], 0), live = live_at(r, step);
        if (count < live)
            return um_invalid("%" PRId64 " sequences reach step %d, but its output has %" PRId64
                              " %s",
                              live, step, count, steps.at[step]->is.lod ? "sequences" : "rows");
        (*starts)[step + 1] = (*starts)[step] + count;
    }
    return true;
}

/* An owned LoD: the table's levels, and within them the sequences that it ranks. */
static const um_lod *ranked_levels(const um_tensor *table, const ranks *r)
{
    int64_t *offsets;
    UM_SCRATCH(um_ints, levels, r->depth + 1);
    const um_lod *lod = NULL;
    if (levels && um_new_integers(r->count + 1, &offsets)) {
        offsets[0] = 0;
        for (int64_t i = 0; i < r->count; i++)
            offsets[r->at[i].index + 1] = r->at[i].length;
        for (int64_t i = 0; i < r->count; i++)
            offsets[i + 1] += offsets[i];
        for (int depth = 0; depth < r->depth; depth++)
            levels[depth] = um_lod_offsets(table, depth);
        levels[r->depth] = (um_ints){offsets, r->count + 1};
        um_lod_new(&lod, levels, r->depth + 1, false, UM_UNKNOWN);
    }
    um_free(levels_heap);
    return lod;
}

static bool compose_from_array(const um_call *call, um_tensor **result)
{
    if (call->symbolic)
        return (*result = um_declared_by(call->attr));
    um_items steps;
    ranks r;
    int64_t *starts, *pick;
    if (!um_array_items(call->in[0], false, &steps) || !read_checked_table(call->in[1], &r) ||
        !find_starts(steps, &r, &starts))
        return false;
    const um_lod *lod = ranked_levels(call->in[1], &r);
    um_tensor *picks = lod ? um_new_integers(lod->offsets[r.count], &pick) : NULL;
    for (int64_t i = 0; picks && i < r.count; i++)
        for (int64_t step = 0; step < r.at[i].length; step++)
            pick[lod->offsets[r.at[i].index] + step] = starts[step] + i;
    *result = picks ? um_take_items(um_join_items(steps), 0, picks, lod) : NULL;
    um_drop(lod);
    return *result;
}

/* (array, table): undoes lod_tensor_to_array. */
UM_OP(array_to_lod_tensor, .places = true, .inputs = 2, .attrs = {UM_DECLARATION},
      .compose = compose_from_array, .constants = UM_IN(1));
