/* Reductions, and the norms of vectors. */
#include "paddle/operation.h"
#include "umiak/linalg.h"

static um_tensor *reduced(const um_operation *o, um_tensor *x, um_ints axes, bool keepdim)
{
    return um_apply_one(um_op_find(o->kind->op), &x, 1,
                        UM_ATTRS({.ints = axes}, {.integer = keepdim}));
}

/* Axis 0, unless the operator says otherwise. */
static um_ints axes_of(um_operation *o, const char *name)
{
    static const int64_t first[] = {0};
    um_ints axes = um_attr_ints(o, name, (um_ints){first, 1});
    if (um_in_or_null(o, "AxisTensor") || um_in_list(o, "AxisTensorList").count)
        axes = um_ints_from(o, "AxisTensorList", "AxisTensor", NULL);
    return um_attr_int(o, "reduce_all", false) ? UM_NO_INTS : axes;
}

static bool reduce(um_operation *o)
{
    um_tensor *x = um_in(o, "X");
    um_ints axes = axes_of(o, "dim");
    bool keepdim = um_attr_int(o, "keep_dim", false);
    um_dtype dtype = um_attr_dtype(o, "out_dtype", UM_DTYPE_COUNT);
    if (dtype == UM_DTYPE_COUNT)
        return um_give(o, "Out", reduced(o, x, axes, keepdim));
    return um_give(o, "Out", um_as(reduced(o, um_as(x, dtype), axes, keepdim), dtype));
}

static bool logsumexp(um_operation *o)
{
    um_ints axes = axes_of(o, "axis");
    return um_give(o, "Out", um_logsumexp(um_in(o, "X"), axes, um_attr_int(o, "keepdim", false)));
}

static bool mean(um_operation *o)
{
    return um_give(o, "Out", um_mean(um_in(o, "X"), UM_NO_INTS, false));
}

static bool place_of_extreme(um_operation *o)
{
    um_tensor *x = um_in(o, "X");
    int64_t axis = um_attr_int(o, "axis", 0);
    um_ints axes = um_attr_int(o, "flatten", false) ? UM_NO_INTS : (um_ints){&axis, 1};
    um_tensor *places = reduced(o, x, axes, um_attr_int(o, "keepdims", false));
    return um_give(o, "Out", um_as(places, um_attr_dtype(o, "dtype", UM_INT64)));
}

/* fluid's tests give one answer for the whole tensor. */
static bool any_is(um_operation *o)
{
    um_tensor *x = um_in(o, "X"), *flags = um_apply_one(um_op_find(o->kind->op), &x, 1, NULL);
    return um_give(o, "Out", um_any(um_flatten(flags, 0, -1), UM_NO_INTS, true));
}

static bool all_finite(um_operation *o)
{
    um_tensor *flags = um_flatten(um_isfinite(um_in(o, "X")), 0, -1);
    return um_give(o, "Out", um_all(flags, UM_NO_INTS, true));
}

/* ---- Norms ---- */

static bool p_norm(um_operation *o)
{
    um_tensor *x = um_in(o, "X");
    int64_t axis = um_attr_int(o, "axis", -1);
    um_ints axes = um_attr_int(o, "asvector", false) ? UM_NO_INTS : (um_ints){&axis, 1};
    um_attr_real(o, "epsilon", 0); /* it only guards Paddle's gradient at 0 */
    return um_give(
        o, "Out",
        um_p_norm(x, um_attr_real(o, "porder", 2), axes, um_attr_int(o, "keepdim", false)));
}

static bool frobenius_norm(um_operation *o)
{
    um_ints axes = axes_of(o, "dim");
    um_attr_fixed(o, "out_dtype", -1);
    return um_give(o, "Out", um_p_norm(um_in(o, "X"), 2, axes, um_attr_int(o, "keep_dim", false)));
}

static bool l1_norm(um_operation *o)
{
    return um_give(o, "Out", um_p_norm(um_in(o, "X"), 1, UM_NO_INTS, false));
}

static bool squared_l2_norm(um_operation *o)
{
    um_tensor *total = um_sum(um_square(um_in(o, "X")), UM_NO_INTS, false);
    return um_give(o, "Out", um_reshape(total, UM_INTS(1)));
}

static bool distance(um_operation *o)
{
    um_tensor *gap = um_subtract(um_in(o, "X"), um_in(o, "Y"));
    return um_give(o, "Out", um_p_norm(gap, um_attr_real(o, "p", 2), UM_NO_INTS, false));
}

static bool normalize(um_operation *o)
{
    um_tensor *x = um_in(o, "X");
    um_tensor *squares = um_sum(um_square(x), UM_INTS(um_attr_int(o, "axis", 1)), true);
    um_tensor *norm = um_sqrt(um_add(squares, um_number(um_attr_real(o, "epsilon", 1e-10))));
    return um_give(o, "Out", um_divide(x, norm)) && um_give(o, "Norm", norm);
}

static bool clip_by_norm(um_operation *o)
{
    um_tensor *x = um_in(o, "X"), *most = um_number(um_attr_real(o, "max_norm", 1));
    um_tensor *norm = um_maximum(um_p_norm(x, 2, UM_NO_INTS, false), most);
    return um_give(o, "Out", um_multiply(x, um_divide(most, norm)));
}

/* clip_by_norm for each slice along the axis. */
static bool renorm(um_operation *o)
{
    um_tensor *x = um_in(o, "X"), *most = um_number(um_attr_real(o, "max_norm", 1));
    int axis = um_axis_from(o, NULL, "axis", 0);
    um_tensor *slices = um_unsqueeze(um_swap_axes(x, 0, axis), UM_INTS(-1));
    um_tensor *norms =
        um_p_norm(um_flatten(slices, 1, -1), um_attr_real(o, "p", 2), UM_INTS(1), false);
    um_tensor *factors = um_divide(most, um_maximum(norms, most));
    return um_give(o, "Out",
                   um_swap_axes(um_multiply(um_swap_axes(x, axis, -1), factors), axis, -1));
}

const um_operator um_reduce_operators[] = {
    {"reduce_sum", reduce, "sum"},
    {"reduce_mean", reduce, "mean"},
    {"reduce_prod", reduce, "prod"},
    {"reduce_max", reduce, "unshared_max"},
    {"reduce_min", reduce, "unshared_min"},
    {"reduce_amax", reduce, "max"},
    {"reduce_amin", reduce, "min"},
    {"reduce_all", reduce, "all"},
    {"reduce_any", reduce, "any"},
    {"logsumexp", logsumexp, NULL},
    {"mean", mean, NULL},
    {"arg_max", place_of_extreme, "argmax"},
    {"arg_min", place_of_extreme, "argmin"},
    {"isnan", any_is, "isnan"},
    {"isinf", any_is, "isinf"},
    {"isfinite", all_finite, NULL},
    {"p_norm", p_norm, NULL},
    {"frobenius_norm", frobenius_norm, NULL},
    {"l1_norm", l1_norm, NULL},
    {"squared_l2_norm", squared_l2_norm, NULL},
    {"dist", distance, NULL},
    {"norm", normalize, NULL},
    {"clip_by_norm", clip_by_norm, NULL},
    {"renorm", renorm, NULL},
    {0},
};
