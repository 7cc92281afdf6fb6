/* Ops of Paddle 3 that ProgramDesc lacks, or that behave otherwise there. They keep the names that
 * Paddle prints. */
#include <math.h>

#include "paddle/operation.h"

/* The bounds need not have the dtype of the result. */
static bool arange(um_operation *o)
{
    um_tensor *start = um_in(o, "Start"), *end = um_in(o, "End"), *step = um_in(o, "Step");
    um_dtype dtype = um_attr_dtype(o, "dtype", start ? start->dtype : UM_INT64);
    return um_give(o, "Out", um_arange(start, end, step, dtype));
}

static bool round_to_even(um_operation *o)
{
    return um_give(o, "Out", um_round(um_in(o, "X")));
}

static bool trunc_divide(um_operation *o)
{
    return um_give(o, "Out", um_trunc_divide(um_in(o, "X"), um_in(o, "Y")));
}

/* What Tensor.detach is saved as. */
static bool share_data(um_operation *o)
{
    return um_give(o, "Out", um_detach(um_in(o, "X")));
}

static bool masked_fill(um_operation *o)
{
    um_tensor *x = um_in(o, "X"), *mask = um_in(o, "Mask"), *value = um_in(o, "Value");
    return x && um_give(o, "Out", um_where(mask, um_as(value, x->dtype), x));
}

static bool swiglu(um_operation *o)
{
    um_tensor *halves[2] = {um_in(o, "X"), um_in_or_null(o, "Y")};
    if (o->failed || (!halves[1] && !um_split(halves[0], UM_INTS(-1, -1), -1, halves)))
        return false;
    return um_give(o, "Out", um_multiply(um_multiply(halves[0], um_sigmoid(halves[0])), halves[1]));
}

/* `op` is applied to the variance, if there is one. */
static bool spread(um_operation *o)
{
    um_tensor *x = um_in(o, "X");
    um_ints axes = um_attr_ints(o, "axis", UM_NO_INTS);
    bool keepdim = um_attr_int(o, "keepdim", 0);
    double correction = um_attr_real(o, "correction", (double)um_attr_int(o, "unbiased", 1));
    um_tensor *squares = um_sum(um_square(um_subtract(x, um_mean(x, axes, true))), axes, keepdim);
    if (!squares)
        return false;
    if (x->numel < 0)
        return um_fail(UM_UNIMPLEMENTED, "umiak lacks it for dims that are not known yet");
    double count = (double)x->numel / (double)um_most(squares->numel, 1);
    um_tensor *variance = um_divide(squares, um_number(fmax(count - correction, 0)));
    return um_give(o, "Out",
                   o->kind->op ? um_apply_one(um_op_find(o->kind->op), &variance, 1, NULL)
                               : variance);
}

static bool nansum(um_operation *o)
{
    um_tensor *x = um_in(o, "X");
    um_tensor *numbers = um_where(um_isnan(x), um_boolean(false), x);
    um_ints axes = um_attr_ints(o, "axis", UM_NO_INTS);
    um_tensor *sum = um_sum(numbers, axes, um_attr_int(o, "keepdim", 0));
    return sum && um_give(o, "Out", um_as(sum, um_attr_dtype(o, "dtype", sum->dtype)));
}

static bool rms_norm(um_operation *o)
{
    um_tensor *x = um_in(o, "X"), *scale = um_in_or_null(o, "Scale");
    int64_t count = um_most(um_attr_ints(o, "normalized_shape", UM_NO_INTS).count, 1);
    um_tensor *epsilon = um_number(um_attr_real(o, "epsilon", 1e-5));
    if (!x || !um_check_rank(x, (int)um_least(count, UM_MAX_RANK + 1), UM_MAX_RANK, "X"))
        return false;
    int64_t axes[UM_MAX_RANK];
    for (int64_t i = 0; i < count; i++)
        axes[i] = -1 - i;
    um_tensor *mean = um_mean(um_square(x), (um_ints){axes, count}, true);
    um_tensor *y = um_multiply(x, um_rsqrt(um_add(mean, epsilon)));
    return um_give(o, "Y", scale ? um_multiply(y, scale) : y);
}

static bool baddbmm(um_operation *o)
{
    um_tensor *product = um_matmul(um_in(o, "X"), um_in(o, "Y"), false, false);
    um_tensor *addend = um_multiply(um_in(o, "Input"), um_number(um_attr_real(o, "beta", 1)));
    return um_give(o, "Out",
                   um_add(um_multiply(product, um_number(um_attr_real(o, "alpha", 1))), addend));
}

static bool linear(um_operation *o)
{
    um_tensor *x = um_in(o, "X"), *weight = um_in(o, "Weight"), *bias = um_in(o, "Bias");
    bool transposed = um_attr_int(o, "transpose_weight", 0);
    return um_give(o, "Out", um_add(um_matmul(x, weight, false, transposed), bias));
}

static bool elementwise(um_operation *o)
{
    um_tensor *operands[] = {um_in(o, "X"), um_in(o, "Y")};
    return um_give(o, "Out", um_apply_one(um_op_find(o->kind->op), operands, 2, NULL));
}

static bool reduce_as(um_operation *o)
{
    um_tensor *x = um_in_sized(o, "X"), *target = um_in_sized(o, "Target");
    return !o->failed && um_expand(target, um_dims(&x->shape)) &&
           um_give(o, "Out", um_sum_to(x, &target->shape));
}

// clang-format off
const um_operator um_newer_operators[] = {
    {"pd_op.arange", arange, NULL},
    {"pd_op.baddbmm", baddbmm, NULL},
    {"pd_op.bitwise_left_shift", elementwise, "left_shift"},
    {"pd_op.bitwise_right_shift", elementwise, "right_shift"},
    {"pd_op.copysign", elementwise, "copysign"},
    {"pd_op.linear_v2", linear, NULL},
    {"pd_op.masked_fill", masked_fill, NULL},
    {"pd_op.nansum", nansum, NULL},
    {"pd_op.reduce_as", reduce_as, NULL},
    {"pd_op.rint", round_to_even, NULL},
    {"pd_op.rms_norm", rms_norm, NULL},
    {"pd_op.share_data_", share_data, NULL},
    {"pd_op.std", spread, "sqrt"},
    {"pd_op.swiglu", swiglu, NULL},
    {"pd_op.trunc_divide", trunc_divide, NULL},
    {"pd_op.var", spread, NULL},
    {0},
};
// clang-format on
