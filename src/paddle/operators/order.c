/* Scans, sorts, and what they find. */
#include "umiak/order.h"

#include <math.h>

#include "ops/arrange.h"
#include "paddle/operation.h"
#include "umiak/spatial.h"

/* x moved on by one place along the axis, with `first` in the gap. */
static um_tensor *led_by(um_tensor *first, um_tensor *x, int axis)
{
    int64_t widths[2 * UM_MAX_RANK] = {0};
    if (!x || !um_axis(axis, x->shape.rank, &axis))
        return NULL;
    widths[2L * axis] = 1;
    widths[2L * axis + 1] = -1;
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
        x = x && x->shape.rank == 0 ? um_full_like(x, identity, dtype) : led_by(identity, x, axis);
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

/* x with the axes merged into a new last one, and left in their places with size 1. */
static um_tensor *merged_last(um_tensor *x, um_ints axes)
{
    unsigned mask;
    if (!x || !um_axis_mask(axes, x->shape.rank, &mask))
        return NULL;
    int rank = x->shape.rank;
    x = um_unsqueeze(x, UM_INTS(-1));
    for (int axis = 0; axis < rank; axis++)
        if (mask >> axis & 1)
            x = um_flatten(um_swap_axes(um_unsqueeze(x, UM_INTS(-1)), axis, -1), -2, -1);
    return x;
}

/* NaNs are sorted last, so the others are a prefix. The mode "min" takes the lower middle one. */
static bool give_median(um_operation *o, bool skips_nan)
{
    static const char *const modes[] = {"avg", "min", NULL};
    um_ints axes = um_attr_ints(o, "axis", UM_NO_INTS);
    bool keepdim = um_attr_int(o, "keepdim", true), averages = !um_attr_word(o, "mode", modes, 0);
    um_tensor *sorted = um_sort(merged_last(um_in(o, "X"), axes), -1, false, NULL);
    um_tensor *count = um_sum(um_equal(sorted, sorted), UM_INTS(-1), true), *two = um_integer(2);
    um_tensor *below = um_trunc_divide(um_subtract(count, um_integer(1)), two);
    um_tensor *middle = um_take_along_axis(sorted, below, -1);
    if (averages)
        middle = um_divide(
            um_add(middle, um_take_along_axis(sorted, um_floor_divide(count, two), -1)), two);
    um_tensor *last = last_along(sorted, -1, true);
    middle = um_select(skips_nan ? middle : um_where(um_isnan(last), last, middle), -1, 0);
    return um_give(o, "Out", keepdim ? middle : um_squeeze(middle, axes));
}

static bool median(um_operation *o)
{
    return give_median(o, false);
}

static bool nanmedian(um_operation *o)
{
    return give_median(o, true);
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
    {"median", median, NULL},
    {"nanmedian", nanmedian, NULL},
    {"histogram", histogram, NULL},
    {"searchsorted", searchsorted, NULL},
    {"bincount", bincount, NULL},
    {0},
};
