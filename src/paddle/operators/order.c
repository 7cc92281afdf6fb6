/* Scans, sorts, and the distinct elements of a tensor. */
#include "umiak/order.h"

#include <math.h>

#include "ops/arrange.h"
#include "paddle/operation.h"
#include "umiak/spatial.h"

/* x with `first` before its elements along the axis, and without the last `dropped` of them. */
static um_tensor *led_by(um_tensor *first, um_tensor *x, int axis, int64_t dropped)
{
    int64_t widths[2 * UM_MAX_RANK] = {0};
    if (!x || !um_axis(axis, x->shape.rank, &axis))
        return NULL;
    widths[2L * axis] = 1;
    widths[2L * axis + 1] = -dropped;
    return um_pad(x, first, (um_ints){widths, 2L * x->shape.rank}, UM_PAD_CONSTANT);
}

static bool scan(um_operation *o, um_tensor *(*function)(um_tensor *, int), const char *axis_name,
                 um_tensor *identity)
{
    um_tensor *x = um_in(o, "X");
    int axis = um_axis_from(o, NULL, axis_name, -1);
    bool reverse = um_attr_int(o, "reverse", false);
    if (o->failed)
        return false;
    um_dtype dtype = x->dtype;
    if (um_attr_int(o, "flatten", false)) {
        x = um_flatten(x, 0, -1);
        axis = 0;
    }
    x = reverse ? um_reversed(x, axis) : x;
    if (um_attr_int(o, "exclusive", false))
        x = x && x->shape.rank == 0 ? um_full_like(x, identity, dtype)
                                    : led_by(identity, x, axis, 1);
    x = um_as(function(x, axis), dtype == UM_BOOL ? UM_INT64 : dtype);
    return um_give(o, "Out", reverse ? um_reversed(x, axis) : x);
}

static bool cumsum(um_operation *o)
{
    return scan(o, um_cumsum, "axis", um_integer(0));
}

static bool cumprod(um_operation *o)
{
    return scan(o, um_cumprod, "dim", um_integer(1));
}

static bool logcumsumexp(um_operation *o)
{
    return scan(o, um_logcumsumexp, "axis", um_number(-INFINITY));
}

static bool running_extreme(um_operation *o)
{
    um_tensor *x = um_in(o, "x");
    int axis = um_axis_from(o, NULL, "axis", -1);
    um_tensor *places = um_apply_one(um_op_find(o->kind->op), &x, 1, UM_ATTRS({.integer = axis}));
    return um_give(o, "out", um_take_along_axis(x, places, axis)) &&
           um_give(o, "indices", um_as(places, um_attr_dtype(o, "dtype", UM_INT64)));
}

/* ---- Sorts ---- */

static bool argsort(um_operation *o)
{
    um_tensor *x = um_in(o, "X"), *places = NULL;
    int axis = um_axis_from(o, NULL, "axis", -1);
    um_attr_int(o, "stable", true); /* umiak's sorts always are */
    return um_give(o, "Out", um_sort(x, axis, um_attr_int(o, "descending", false), &places)) &&
           um_give(o, "Indices", places);
}

static bool top_k(um_operation *o)
{
    um_tensor *x = um_in(o, "X"), *places = NULL;
    int64_t k = um_int_from(o, "K", "k", 1);
    int axis = um_axis_from(o, NULL, "axis", -1);
    um_attr_int(o, "sorted", true); /* if not, any order will do */
    return um_give(o, "Out", um_topk(x, k, axis, um_attr_int(o, "largest", true), &places)) &&
           um_give(o, "Indices", places);
}

static um_tensor *last_along(um_tensor *x, int axis, bool keepdim)
{
    if (!x || x->shape.rank == 0)
        return x;
    return keepdim ? um_slice(x, axis, -1, INT64_MAX, 1) : um_select(x, axis, -1);
}

static bool kth_value(um_operation *o)
{
    um_tensor *x = um_in(o, "X"), *places = NULL;
    int axis = um_axis_from(o, NULL, "axis", -1);
    bool keepdim = um_attr_int(o, "keepdim", false);
    um_tensor *least = um_topk(x, um_attr_int(o, "k", 1), axis, false, &places);
    return um_give(o, "Out", last_along(least, axis, keepdim)) &&
           um_give(o, "Indices", last_along(places, axis, keepdim));
}

/* The least of the commonest values, and the last place where it is. */
static bool mode(um_operation *o)
{
    int axis = um_axis_from(o, NULL, "axis", -1);
    bool keepdim = um_attr_int(o, "keepdim", false);
    um_tensor *order = NULL;
    um_tensor *sorted = um_sort(um_swap_axes(um_in(o, "X"), axis, -1), -1, false, &order);
    um_tensor *ends = um_searchsorted(sorted, sorted, true);
    um_tensor *counts = um_subtract(ends, um_searchsorted(sorted, sorted, false));
    um_tensor *end = um_take_along_axis(ends, um_argmax(counts, UM_INTS(-1), true), -1);
    um_tensor *last = um_subtract(end, um_integer(1));
    um_tensor *value = um_swap_axes(um_take_along_axis(sorted, last, -1), axis, -1);
    um_tensor *place = um_swap_axes(um_take_along_axis(order, last, -1), axis, -1);
    return um_give(o, "Out", last_along(value, axis, keepdim)) &&
           um_give(o, "Indices", last_along(place, axis, keepdim));
}

static bool searchsorted(um_operation *o)
{
    um_tensor *sorted = um_in(o, "SortedSequence"), *values = um_in(o, "Values");
    um_tensor *places = um_searchsorted(sorted, values, um_attr_int(o, "right", false));
    return um_give(o, "Out",
                   um_as(places, um_attr_int(o, "out_int32", false) ? UM_INT32 : UM_INT64));
}

static bool bincount(um_operation *o)
{
    um_tensor *ids = um_in(o, "X"), *weights = um_in_or_null(o, "Weights");
    int64_t least = um_attr_int(o, "minlength", 0);
    if (weights && weights->dtype != UM_FLOAT32)
        weights = um_as(weights, UM_FLOAT64);
    else if (!weights)
        weights = um_integer(1);
    return um_give(o, "Out", um_bincount(ids, weights, least));
}

/* Equal bounds stand for those of the data, which are widened by 1 if they are equal too. */
static bool histogram(um_operation *o)
{
    um_tensor *x = um_flatten(um_as(um_in(o, "X"), UM_FLOAT64), 0, -1);
    int64_t bins = um_attr_int(o, "bins", 100);
    double least = um_attr_real(o, "min", 0), most = um_attr_real(o, "max", 0);
    um_attr_fixed(o, "density", false);
    if (bins < 1 || !(least <= most))
        return um_invalid("there cannot be %" PRId64 " bins from %g to %g", bins, least, most);
    um_tensor *low = least < most ? um_number(least) : um_min(x, UM_NO_INTS, false);
    um_tensor *high = least < most ? um_number(most) : um_max(x, UM_NO_INTS, false);
    if (least == most) {
        um_tensor *margin = um_cast(um_equal(low, high), UM_FLOAT64);
        low = um_subtract(low, margin);
        high = um_add(high, margin);
    }
    um_tensor *inside = um_logical_and(um_greater_equal(x, low), um_less_equal(x, high));
    um_tensor *places =
        um_divide(um_multiply(um_subtract(x, low), um_integer(bins)), um_subtract(high, low));
    places = um_clip(um_cast(places, UM_INT64), um_integer(0), um_integer(bins - 1));
    return um_give(o, "Out", um_bincount(places, um_cast(inside, UM_INT64), bins));
}

/* ---- Distinct elements, or distinct slices along an axis ---- */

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
    um_tensor *begins = led_by(um_boolean(true), um_any(changes, UM_INTS(1), false), 0, count == 0);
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

const um_operator um_order_operators[] = {
    {"cumsum", cumsum, NULL},
    {"cumprod", cumprod, NULL},
    {"logcumsumexp", logcumsumexp, NULL},
    {"cummax", running_extreme, "cumargmax"},
    {"cummin", running_extreme, "cumargmin"},
    {"argsort", argsort, NULL},
    {"top_k", top_k, NULL},
    {"top_k_v2", top_k, NULL},
    {"kthvalue", kth_value, NULL},
    {"mode", mode, NULL},
    {"histogram", histogram, NULL},
    {"searchsorted", searchsorted, NULL},
    {"bincount", bincount, NULL},
    {"unique", unique, NULL},
    {"unique_with_counts", unique_with_counts, NULL},
    {"unique_consecutive", unique_consecutive, NULL},
    {0},
};
