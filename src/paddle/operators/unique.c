/* The distinct elements of a tensor, or its distinct slices along an axis. */
#include "paddle/operation.h"
#include "umiak/arrange.h"
#include "umiak/order.h"
#include "umiak/spatial.h"

typedef enum { ASCENDING, AS_FIRST_MET, NEIGHBOURS_ONLY } grouping;

/* Gives them, where each first is, which of them each slice is, and their counts. */
static bool give_distinct(um_operation *o, grouping how, const char *counts_slot, um_dtype usual)
{
    um_tensor *x = um_in_sized(o, "X");
    um_ints axes = um_attr_ints(o, "axis", UM_NO_INTS);
    um_dtype dtype = um_attr_dtype(o, "dtype", usual);
    static const char *const wishes[] = {"return_index", "return_inverse", "return_counts"};
    for (int i = 0; i < UM_COUNT(wishes); i++)
        um_attr_int(o, wishes[i], false); /* all are given */
    int axis = 0;
    if (axes.count > 1)
        return um_invalid("it takes one axis, not %s", UM_INTS_TEXT(axes));
    if (o->failed || (axes.count && !um_axis(*axes.at, x->shape.rank, &axis)))
        return false;
    x = axes.count ? x : um_flatten(x, 0, -1);
    um_tensor *rows = um_flatten(um_unsqueeze(um_swap_axes(x, 0, axis), UM_INTS(-1)), 1, -1);
    if (!rows)
        return false;
    int64_t count = rows->shape.dims[0];
    um_tensor *order = how == NEIGHBOURS_ONLY ? um_counting(count) : um_argsort_rows(rows);
    rows = um_gather(rows, order, 0);
    um_tensor *changes = um_not_equal(um_slice(rows, 0, 1, count, 1), um_slice(rows, 0, 0, -1, 1));
    um_tensor *begins = um_pad(um_any(changes, UM_INTS(1), false), um_boolean(true),
                               UM_INTS(count > 0, 0), UM_PAD_CONSTANT);
    um_tensor *firsts = um_gather(order, um_flatten(um_nonzero(begins), 0, -1), 0);
    um_tensor *numbers = um_subtract(um_cumsum(begins, 0), um_integer(1));
    um_tensor *which = um_scatter(order, numbers, order, 0, false);
    if (how == AS_FIRST_MET) {
        um_tensor *ranking = NULL;
        firsts = um_sort(firsts, 0, false, &ranking);
        which = um_gather(um_argsort(ranking, 0, false), which, 0);
    }
    return um_give(o, "Out", um_gather(x, firsts, axis)) &&
           um_give(o, "Indices", um_as(firsts, dtype)) &&
           um_give(o, "Index", um_as(which, dtype)) &&
           um_give(o, counts_slot, um_as(um_bincount(which, um_integer(1), 0), dtype));
}

static bool unique(um_operation *o)
{
    grouping how = um_attr_int(o, "is_sorted", false) ? ASCENDING : AS_FIRST_MET;
    return give_distinct(o, how, "Counts", UM_INT64);
}

static bool unique_with_counts(um_operation *o)
{
    return give_distinct(o, AS_FIRST_MET, "Count", UM_INT32);
}

static bool unique_consecutive(um_operation *o)
{
    return give_distinct(o, NEIGHBOURS_ONLY, "Counts", UM_INT64);
}

const um_operator um_unique_operators[] = {
    {"unique", unique, NULL},
    {"unique_with_counts", unique_with_counts, NULL},
    {"unique_consecutive", unique_consecutive, NULL},
    {0},
};
