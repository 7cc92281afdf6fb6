/* The activations that are compositions. The hot ones are rows of elementwise.h. A branch that
 * `where` drops is given a harmless argument, since its gradient is still worked out. */
#include "umiak/activation.h"

#include "ops/ops.h"
#include "umiak/math.h"

#define mul um_multiply
#define n um_number

static um_tensor *as_floating(um_tensor *x)
{
    if (!um_check_ordered(x))
        return NULL;
    return um_kind_of(x->dtype) == UM_KIND_REAL ? x : um_cast(x, UM_FLOAT32);
}

// NOLINTBEGIN(bugprone-macro-parentheses): a and b are names that are declared
/* Each defines an op and its function from a formula in x and none, one or two real attributes. */
#define ACTIVATION_0(name, formula) \
    static bool compose_##name(const um_call *call, um_tensor **result) \
    { \
        um_tensor *x = as_floating(call->in[0]); \
        return x && (*result = (formula)); \
    } \
    UM_OP(name, .inputs = 1, .compose = compose_##name); \
    um_tensor *um_##name(um_tensor *x) \
    { \
        return um_apply_one(&um_op_##name, &x, 1, NULL); \
    }

#define ACTIVATION_1(name, a, formula) \
    static bool compose_##name(const um_call *call, um_tensor **result) \
    { \
        um_tensor *x = as_floating(call->in[0]); \
        double a = call->attr[0].real; \
        return x && (*result = (formula)); \
    } \
    UM_OP(name, .inputs = 1, .attrs = {{#a, UM_ATTR_REAL}}, .compose = compose_##name); \
    um_tensor *um_##name(um_tensor *x, double a) \
    { \
        return um_apply_one(&um_op_##name, &x, 1, UM_ATTRS({.real = (a)})); \
    }

#define ACTIVATION_2(name, a, b, formula) \
    static bool compose_##name(const um_call *call, um_tensor **result) \
    { \
        um_tensor *x = as_floating(call->in[0]); \
        double a = call->attr[0].real, b = call->attr[1].real; \
        return x && (*result = (formula)); \
    } \
    UM_OP(name, .inputs = 1, .attrs = {{#a, UM_ATTR_REAL}, {#b, UM_ATTR_REAL}}, \
          .compose = compose_##name); \
    um_tensor *um_##name(um_tensor *x, double a, double b) \
    { \
        return um_apply_one(&um_op_##name, &x, 1, UM_ATTRS({.real = (a)}, {.real = (b)})); \
    }
// NOLINTEND(bugprone-macro-parentheses)

static um_tensor *scaled(um_tensor *x, double factor)
{
    return factor == 1 ? x : mul(x, n(factor));
}

static um_tensor *exponential_unit(um_tensor *x, double alpha, double rate)
{
    um_tensor *is_linear = um_greater_than(x, n(0));
    um_tensor *curve = um_expm1(scaled(um_where(is_linear, n(0), x), rate));
    return um_where(is_linear, x, scaled(curve, alpha));
}

static um_tensor *soft_ramp(um_tensor *x, double beta, double threshold)
{
    um_tensor *z = scaled(x, beta), *is_linear = um_greater_than(z, n(threshold));
    um_tensor *curve = um_log1p(um_exp(um_where(is_linear, n(0), z)));
    return um_where(is_linear, x, scaled(curve, 1 / beta));
}

/* Both terms take the same side at 0, which keeps the second derivative right there. */
static um_tensor *log_sigmoid(um_tensor *x)
{
    um_tensor *is_negative = um_less_than(x, n(0));
    return um_subtract(um_where(is_negative, x, n(0)),
                       um_log1p(um_exp(um_where(is_negative, x, um_neg(x)))));
}

static um_tensor *log_odds(um_tensor *p)
{
    return um_log(um_divide(p, um_subtract(n(1), p)));
}

static um_tensor *held_within(um_tensor *x, double low, double high)
{
    x = um_where(um_less_equal(x, n(low)), n(low), x);
    return um_where(um_greater_equal(x, n(high)), n(high), x);
}

ACTIVATION_1(elu, alpha, exponential_unit(x, alpha, 1))
ACTIVATION_1(celu, alpha, exponential_unit(x, alpha, 1 / alpha))
ACTIVATION_2(selu, scale, alpha, scaled(exponential_unit(x, alpha, 1), scale))
ACTIVATION_2(softplus, beta, threshold, soft_ramp(x, beta, threshold))
ACTIVATION_0(mish, mul(x, um_tanh(um_neg(log_sigmoid(um_neg(x))))))
ACTIVATION_0(log_sigmoid, log_sigmoid(x))
ACTIVATION_1(logit, epsilon, log_odds(epsilon > 0 ? um_clip(x, n(epsilon), n(1 - epsilon)) : x))
ACTIVATION_0(softsign, um_divide(x, um_add(um_abs(x), n(1))))
ACTIVATION_2(stanh, inner, outer, scaled(um_tanh(scaled(x, inner)), outer))
ACTIVATION_2(hardtanh, low, high, held_within(x, low, high))
ACTIVATION_1(hardshrink, threshold, um_where(um_less_than(um_abs(x), n(threshold)), n(0), x))
ACTIVATION_1(softshrink, threshold, um_subtract(x, um_clip(x, n(-threshold), n(threshold))))
ACTIVATION_0(tanhshrink, um_subtract(x, um_tanh(x)))
ACTIVATION_2(thresholded_relu, threshold, value,
             um_where(um_less_equal(x, n(threshold)), n(value), x))

/* An axis that shapes the result must be known to find the result's shape. */
static bool known_axis(const um_call *call, int64_t axis, int *index)
{
    return axis == UM_LATE && call->symbolic
               ? um_invalid("the axis must be known when the program is built")
               : um_axis(axis, call->in[0]->shape.rank, index);
}

static bool compose_prelu(const um_call *call, um_tensor **result)
{
    um_tensor *x = as_floating(call->in[0]), *slopes = call->in[1];
    int64_t dims[UM_MAX_RANK] = {slopes->numel};
    int axis, rank = 0;
    if (!x || !um_check_rank(slopes, 0, 1, "the slopes"))
        return false;
    if (slopes->numel != 1) {
        if (!um_check_rank(x, 1, UM_MAX_RANK, "the input") ||
            !known_axis(call, call->attr->integer, &axis))
            return false;
        if (!um_dims_agree(slopes->numel, x->shape.dims[axis]))
            return um_invalid("%" PRId64 " slopes do not fit axis %d of the shape %s",
                              slopes->numel, axis, UM_SHAPE_TEXT(x->shape));
        for (rank = 1; axis + rank < x->shape.rank; rank++)
            dims[rank] = 1;
    }
    slopes = um_as(um_reshape(slopes, (um_ints){dims, rank}), x->dtype);
    return (*result = um_where(um_greater_than(x, n(0)), x, mul(x, slopes)));
}

UM_OP(prelu, .inputs = 2, .attrs = {{"axis", UM_ATTR_INTEGER}}, .compose = compose_prelu);

um_tensor *um_prelu(um_tensor *x, um_tensor *slopes, int axis)
{
    return um_apply_one(&um_op_prelu, UM_TENSORS(x, slopes), UM_ATTRS({.integer = axis}));
}

static bool compose_rrelu(const um_call *call, um_tensor **result)
{
    um_tensor *x = as_floating(call->in[0]);
    double lower = call->attr[0].real, upper = call->attr[1].real;
    return x &&
           (*result = um_leaky_relu(x, call->attr[2].integer
                                           ? um_uniform(um_dims(&x->shape), lower, upper, x->dtype)
                                           : n((lower + upper) / 2)));
}

UM_OP(rrelu, .inputs = 1, .compose = compose_rrelu,
      .attrs = {{"lower", UM_ATTR_REAL}, {"upper", UM_ATTR_REAL}, {"training", UM_ATTR_BOOL}});

um_tensor *um_rrelu(um_tensor *x, double lower, double upper, bool training)
{
    return um_apply_one(&um_op_rrelu, &x, 1,
                        UM_ATTRS({.real = lower}, {.real = upper}, {.integer = training}));
}

static bool infer_maxout(um_call *call)
{
    int64_t groups = call->attr[0].integer;
    int axis;
    if (!um_check_ordered(call->in[0]) ||
        !um_check_rank(call->in[0], 1, UM_MAX_RANK, "the input") ||
        !known_axis(call, call->attr[1].integer, &axis))
        return false;
    um_infer_same(call);
    int64_t *dim = &call->meta->shape.dims[axis];
    bool is_late = call->symbolic && groups == UM_LATE;
    if (!is_late && (groups < 1 || (*dim >= 0 && *dim % groups != 0)))
        return um_invalid("%" PRId64 " groups do not divide axis %d of the shape %s", groups, axis,
                          UM_SHAPE_TEXT(call->in[0]->shape));
    *dim = is_late || *dim < 0 ? UM_UNKNOWN : *dim / groups;
    return true;
}

/* The first of a tie gets the gradient, and a NaN wins. */
static bool compose_maxout(const um_call *call, um_tensor **result)
{
    um_tensor *x = call->in[0];
    int64_t groups = call->attr[0].integer;
    int axis = (int)call->attr[1].integer;
    *result = um_clone(um_slice(x, axis, 0, INT64_MAX, groups));
    for (int64_t k = 1; *result && x->numel > 0 && k < groups; k++) {
        um_tensor *next = um_slice(x, axis, k, INT64_MAX, groups);
        um_tensor *wins = um_logical_or(um_greater_than(next, *result), um_isnan(next));
        *result = um_where(wins, next, *result);
    }
    return *result;
}

UM_OP(maxout, .inputs = 1, .attrs = {{"groups", UM_ATTR_INTEGER}, {"axis", UM_ATTR_INTEGER}},
      .infer = infer_maxout, .compose = compose_maxout);

um_tensor *um_maxout(um_tensor *x, int64_t groups, int axis)
{
    return um_apply_one(&um_op_maxout, &x, 1, UM_ATTRS({.integer = groups}, {.integer = axis}));
}

static bool compose_swiglu(const um_call *call, um_tensor **result)
{
    return (*result = mul(um_silu(call->in[0]), call->in[1]));
}

UM_OP(swiglu, .inputs = 2, .compose = compose_swiglu);

um_tensor *um_swiglu(um_tensor *x, um_tensor *y)
{
    return um_apply_one(&um_op_swiglu, UM_TENSORS(x, y), NULL);
}

const um_op *const um_activation_ops[] = {
    &um_op_elu,
    &um_op_celu,
    &um_op_selu,
    &um_op_softplus,
    &um_op_mish,
    &um_op_log_sigmoid,
    &um_op_logit,
    &um_op_softsign,
    &um_op_stanh,
    &um_op_hardtanh,
    &um_op_hardshrink,
    &um_op_softshrink,
    &um_op_tanhshrink,
    &um_op_prelu,
    &um_op_rrelu,
    &um_op_thresholded_relu,
    &um_op_maxout,
    &um_op_swiglu,
    NULL,
};
