/* Operators that work on each element. The activations are in activation.c. */
#include <math.h>

#include "ops/donation.h"
#include "paddle/operators/layers.h"

static bool give_op(um_operation *o, const char *slot, um_tensor *const *inputs, int count)
{
    return !o->failed &&
           um_give(o, slot, um_apply_last(um_op_find(o->kind->op), inputs, count, NULL));
}

static bool unary(um_operation *o)
{
    um_tensor *x = um_in(o, "X");
    return give_op(o, "Out", &x, 1);
}

/* Since 2.5, new operators have their slots in lower case. */
static bool lower_case_unary(um_operation *o)
{
    um_tensor *x = um_in(o, "x");
    return give_op(o, "out", &x, 1);
}

static bool is_integral(const um_tensor *x)
{
    return um_kind_of(x->dtype) <= UM_KIND_INTEGER;
}

bool um_line_up(um_operation *o, um_tensor *pair[2])
{
    um_tensor *x = pair[0] = um_in(o, "X"), *y = pair[1] = um_in(o, "Y");
    int64_t axis = um_attr_int(o, "axis", -1);
    if (o->failed || axis == -1 || um_shapes_equal(&x->shape, &y->shape))
        return !o->failed;
    um_tensor **shorter = &pair[y->shape.rank <= x->shape.rank];
    const um_shape *shape = &(*shorter)->shape;
    int rank = (int)um_most(x->shape.rank, y->shape.rank), kept = shape->rank;
    while (kept > 0 && axis > rank - kept && shape->dims[kept - 1] == 1)
        kept--;
    if (axis < 0 || axis > rank - kept)
        return um_invalid("axis %" PRId64 " does not line up the shapes %s and %s", axis,
                          UM_SHAPE_TEXT(x->shape), UM_SHAPE_TEXT(y->shape));
    static const int64_t at_end[UM_MAX_RANK] = {-1, -1, -1, -1, -1, -1, -1, -1, -1};
    for (int dim = shape->rank; dim > kept; dim--)
        *shorter = um_squeeze(*shorter, UM_INTS(-1));
    if (axis < rank - kept)
        *shorter = um_unsqueeze(*shorter, (um_ints){at_end, rank - kept - axis});
    return *shorter != NULL;
}

static bool binary(um_operation *o)
{
    um_tensor *pair[2];
    return um_line_up(o, pair) && give_op(o, "Out", pair, 2);
}

/* Integers stay integers, as old shape arithmetic needs. */
static bool divide(um_operation *o)
{
    um_tensor *pair[2];
    if (!um_line_up(o, pair))
        return false;
    bool integral = um_kind_of(um_promote_operands(pair, 2)) <= UM_KIND_INTEGER;
    return um_give(o, "Out", (integral ? um_trunc_divide : um_divide)(pair[0], pair[1]));
}

/* The larger or the smaller, where a NaN loses. */
static bool extreme_number(um_operation *o)
{
    um_tensor *pair[2];
    if (!um_line_up(o, pair))
        return false;
    um_tensor *x = pair[0], *y = pair[1];
    um_tensor *x_wins = um_apply_one(um_op_find(o->kind->op), pair, 2, NULL);
    return um_give(o, "Out", um_where(um_logical_or(x_wins, um_isnan(y)), x, y));
}

static bool heaviside(um_operation *o)
{
    um_tensor *pair[2];
    return um_line_up(o, pair) &&
           um_give(o, "Out", um_where(pair[0], um_relu(um_sign(pair[0])), pair[1]));
}

static bool angle_between(um_operation *o)
{
    return give_op(o, "Out", UM_TENSORS(um_in(o, "X1"), um_in(o, "X2")));
}

static bool next_after(um_operation *o)
{
    return give_op(o, "out", UM_TENSORS(um_in(o, "x"), um_in(o, "y")));
}

static bool digamma(um_operation *o)
{
    return give_op(o, "Out", UM_TENSORS(um_integer(0), um_in(o, "X")));
}

static bool polygamma(um_operation *o)
{
    return give_op(o, "out", UM_TENSORS(um_integer(um_attr_int(o, "n", 0)), um_in(o, "x")));
}

static bool where(um_operation *o)
{
    return give_op(o, "Out", UM_TENSORS(um_in(o, "Condition"), um_in(o, "X"), um_in(o, "Y")));
}

static bool lerp(um_operation *o)
{
    um_tensor *x = um_in(o, "X"), *span = um_subtract(um_in(o, "Y"), x);
    return um_give(o, "Out", um_add(x, um_multiply(um_in(o, "Weight"), span)));
}

static bool add_all(um_operation *o)
{
    um_tensors terms = um_in_some(o, "X");
    um_tensor *total = o->failed ? NULL : *terms.at;
    for (int i = 1; total && i < terms.count; i++) {
        if (!um_shapes_agree(&terms.at[0]->shape, &terms.at[i]->shape))
            return um_invalid("the shapes %s and %s differ", UM_SHAPE_TEXT(terms.at[0]->shape),
                              UM_SHAPE_TEXT(terms.at[i]->shape));
        total = um_add(total, terms.at[i]);
    }
    return um_give(o, "Out", total);
}

static bool cast(um_operation *o)
{
    um_tensor *x = um_in(o, "X");
    um_dtype dtype = um_attr_dtype(o, "out_dtype", UM_FLOAT32);
    return x && um_give(o, "Out", um_is_symbolic(x) ? um_cast(x, dtype) : um_as(x, dtype));
}

/* Ties go away from 0, until Paddle 3 brings `decimals` and sends them to the even neighbour. */
static bool round_off(um_operation *o)
{
    um_tensor *x = um_in(o, "X");
    double decimals = um_attr_real(o, "decimals", 0);
    if (o->failed)
        return false;
    if (decimals != 0) {
        um_tensor *unit = um_number(pow(10, decimals));
        return um_give(o, "Out", um_as(um_divide(um_round(um_multiply(x, unit)), unit), x->dtype));
    }
    um_tensor *even = um_round(x);
    if (um_has_attr(o, "decimals") || is_integral(x))
        return um_give(o, "Out", even);
    um_tensor *rest = um_subtract(x, um_trunc(x));
    return um_give(o, "Out",
                   um_where(um_equal(um_abs(rest), um_number(0.5)), um_add(x, rest), even));
}

/* ---- With numbers for attributes. The result keeps the dtype. ---- */

static bool is_whole(double value)
{
    return fabs(value) < 0x1p63 && value == trunc(value);
}

/* Integers are scaled exactly by whole numbers, and in float64 by others. */
static um_tensor *scaled(um_tensor *x, double factor, double bias, bool bias_after)
{
    if (!x)
        return NULL;
    bool exact = is_integral(x) && is_whole(factor) && is_whole(bias);
    um_tensor *y = is_integral(x) && !exact ? um_cast(x, UM_FLOAT64) : x;
    um_tensor *shift = bias == 0 ? NULL : exact ? um_integer((int64_t)bias) : um_number(bias);
    if (bias != 0 && !bias_after)
        y = um_add(y, shift);
    if (factor != 1)
        y = um_multiply(y, exact ? um_integer((int64_t)factor) : um_number(factor));
    return um_as(bias != 0 && bias_after ? um_add(y, shift) : y, x->dtype);
}

static bool scale(um_operation *o)
{
    double factor = um_real_from(o, "ScaleTensor", "scale", 1), bias = um_attr_real(o, "bias", 0);
    bool bias_after = um_attr_int(o, "bias_after_scale", true);
    return um_give(o, "Out", scaled(um_in(o, "X"), factor, bias, bias_after));
}

static bool increment(um_operation *o)
{
    return um_give(o, "Out", scaled(um_in(o, "X"), 1, um_attr_real(o, "step", 1), true));
}

static bool power(um_operation *o)
{
    um_tensor *x = um_in(o, "X");
    double factor = um_real_from(o, "FactorTensor", "factor", 1);
    if (o->failed)
        return false;
    bool exact = is_integral(x) && is_whole(factor);
    um_tensor *exponent = exact ? um_integer((int64_t)factor) : um_number(factor);
    return um_give(o, "Out", um_as(um_pow(x, exponent), x->dtype));
}

/* A missing bound is saved as the largest float32, which no integer dtype holds. */
static um_tensor *bound_for(const um_tensor *x, double bound)
{
    if (!is_integral(x))
        return um_number(bound);
    int64_t most = x->dtype == UM_UINT8 ? UINT8_MAX : INT64_MAX >> (64 - 8 * um_itemsize(x->dtype));
    int64_t least = x->dtype == UM_UINT8 ? 0 : -most - 1;
    return um_integer(bound >= (double)most   ? most
                      : bound > (double)least ? (int64_t)bound
                                              : least);
}

static bool clip(um_operation *o)
{
    um_tensor *x = um_in(o, "X");
    double low = um_real_from(o, "Min", "min", -INFINITY);
    double high = um_real_from(o, "Max", "max", INFINITY);
    return !o->failed && um_give(o, "Out", um_clip(x, bound_for(x, low), bound_for(x, high)));
}

/* ---- Tests of nearness ---- */

static um_tensor *tolerance(um_operation *o, const char *slot, const char *name, double usual)
{
    um_tensor *saved = um_attr_tensor(o, name), *fed = um_in_or_null(o, slot);
    return fed ? um_reshape(fed, UM_NO_INTS) : saved ? saved : um_number(usual);
}

static um_tensor *are_close(um_operation *o)
{
    um_tensor *x = um_in(o, "Input"), *y = um_in(o, "Other");
    um_tensor *relative = um_multiply(tolerance(o, "Rtol", "rtol", 1e-5), um_abs(y));
    um_tensor *gap = um_abs(um_subtract(x, y));
    um_tensor *near = um_less_equal(gap, um_add(tolerance(o, "Atol", "atol", 1e-8), relative));
    near = um_logical_or(um_equal(x, y), um_logical_and(near, um_isfinite(gap)));
    if (um_attr_int(o, "equal_nan", false))
        near = um_logical_or(near, um_logical_and(um_isnan(x), um_isnan(y)));
    return near;
}

static bool each_close(um_operation *o)
{
    return um_give(o, "Out", are_close(o));
}

static bool all_close(um_operation *o)
{
    return um_give(o, "Out", um_all(are_close(o), UM_NO_INTS, false));
}

static bool all_equal(um_operation *o)
{
    um_tensor *x = um_in(o, "X"), *y = um_in(o, "Y");
    if (!o->failed && !um_shapes_agree(&x->shape, &y->shape))
        return um_give(o, "Out", um_zeros(UM_NO_INTS, UM_BOOL));
    return um_give(o, "Out", um_all(um_equal(x, y), UM_NO_INTS, false));
}

#define UNARY(name) {#name, unary, #name}
#define BINARY(name) {#name, binary, #name}

// clang-format off
const um_operator um_elementwise_operators[] = {
    UNARY(abs), UNARY(sign), UNARY(square), UNARY(sqrt), UNARY(rsqrt), UNARY(reciprocal),
    UNARY(floor), UNARY(ceil), UNARY(trunc), UNARY(conj),
    UNARY(exp), UNARY(expm1), UNARY(log), UNARY(log2), UNARY(log10), UNARY(log1p),
    UNARY(sin), UNARY(cos), UNARY(tan), UNARY(asin), UNARY(acos), UNARY(atan),
    UNARY(sinh), UNARY(cosh), UNARY(tanh), UNARY(asinh), UNARY(acosh), UNARY(atanh),
    UNARY(erf), UNARY(erfinv), UNARY(lgamma), UNARY(logical_not), UNARY(bitwise_not),
    UNARY(relu), UNARY(sigmoid), UNARY(silu), UNARY(softsign),
    {"logsigmoid", unary, "log_sigmoid"}, {"tanh_shrink", unary, "tanhshrink"},
    {"isnan_v2", unary, "isnan"}, {"isinf_v2", unary, "isinf"}, {"isfinite_v2", unary, "isfinite"},
    {"i0", lower_case_unary, "i0"}, {"i0e", lower_case_unary, "i0e"},
    {"i1", lower_case_unary, "i1"}, {"i1e", lower_case_unary, "i1e"},
    {"digamma", digamma, "polygamma"}, {"polygamma", polygamma, "polygamma"},

    {"elementwise_add", binary, "add"}, {"elementwise_sub", binary, "subtract"},
    {"elementwise_mul", binary, "multiply"}, {"elementwise_div", divide, NULL},
    {"elementwise_mod", binary, "remainder"}, {"elementwise_floordiv", binary, "floor_divide"},
    {"elementwise_max", binary, "maximum"}, {"elementwise_min", binary, "minimum"},
    {"elementwise_fmax", extreme_number, "greater_equal"},
    {"elementwise_fmin", extreme_number, "less_equal"},
    {"elementwise_pow", binary, "pow"}, {"elementwise_heaviside", heaviside, NULL},
    {"minus", binary, "subtract"}, {"atan2", angle_between, "atan2"},
    {"nextafter", next_after, "nextafter"},
    BINARY(equal), BINARY(not_equal), BINARY(less_than), BINARY(less_equal),
    BINARY(greater_than), BINARY(greater_equal),
    BINARY(logical_and), BINARY(logical_or), BINARY(logical_xor),
    BINARY(bitwise_and), BINARY(bitwise_or), BINARY(bitwise_xor),

    {"where", where, "where"}, {"lerp", lerp, NULL}, {"sum", add_all, NULL}, {"cast", cast, NULL},
    {"round", round_off, NULL}, {"scale", scale, NULL}, {"increment", increment, NULL},
    {"pow", power, NULL}, {"clip", clip, NULL},
    {"isclose", each_close, NULL}, {"allclose", all_close, NULL}, {"equal_all", all_equal, NULL},
    {0},
};
// clang-format on
