/* Turns the rows of elementwise.h into op records and functions. */
#include <math.h>

#include "ops/channels_last.h"
#include "ops/donation.h"
#include "umiak/activation.h"
#include "umiak/math.h"

static int standing(const um_tensor *tensor)
{
    return tensor->is.weak ? 0 : tensor->shape.rank == 0 ? 1 : 2;
}

static um_dtype promote_pair(um_dtype a, int a_standing, um_dtype b, int b_standing)
{
    if (a_standing == b_standing)
        return um_promote(a, b);
    um_dtype strong = a_standing > b_standing ? a : b, weak = a_standing > b_standing ? b : a;
    bool is_number = um_least(a_standing, b_standing) == 0;
    if (is_number ? um_kind_of(weak) <= um_kind_of(strong) : um_kind_of(weak) == um_kind_of(strong))
        return strong;
    if (is_number && weak != UM_INT64)
        weak = weak == UM_FLOAT64 ? UM_FLOAT32 : UM_COMPLEX64;
    return um_promote(strong, weak);
}

um_dtype um_promote_operands(um_tensor *const *operands, int count)
{
    um_dtype dtype = operands[0]->dtype;
    int best = standing(operands[0]);
    for (int i = 1; i < count; i++) {
        if (operands[i]->dtype != dtype)
            dtype = promote_pair(dtype, best, operands[i]->dtype, standing(operands[i]));
        best = (int)um_most(best, standing(operands[i]));
    }
    return dtype;
}

um_dtype um_operand_dtype(const um_call *call)
{
    um_dtype_rule rule = call->op->elementwise->rule;
    if (rule == UM_RULE_LOGICAL)
        return UM_BOOL;
    int first = rule == UM_RULE_SELECTS;
    um_dtype dtype = um_promote_operands(call->in + first, call->n_in - first);
    return rule == UM_RULE_FLOATING && um_kind_of(dtype) < UM_KIND_REAL ? UM_FLOAT32 : dtype;
}

bool um_inherits_order(const um_call *call)
{
    const um_shape *shape = &call->out[0]->shape;
    bool inherits = false;
    for (int i = 0; shape->rank > 2 && i < call->n_in; i++) {
        if (call->in[i] == call->out[0])
            return false;
        inherits |= um_shapes_equal(&call->in[i]->shape, shape) && um_is_channels_last(call->in[i]);
    }
    return inherits;
}

static bool infer_elementwise(um_call *call)
{
    const um_elementwise *row = call->op->elementwise;
    um_meta *meta = call->meta;
    um_dtype dtype = um_operand_dtype(call);
    bool widening_spoils = row->row == UM_ROW_nextafter && um_is_half(dtype);
    if (!(row->takes >> um_kind_of(dtype) & 1) || widening_spoils)
        return um_fail(UM_INVALID_TYPE, "it is not defined for %s", um_dtype_name(dtype));
    meta->dtype = row->rule == UM_RULE_COMPARES    ? UM_BOOL
                  : row->rule == UM_RULE_MAGNITUDE ? um_part_dtype(dtype)
                                                   : dtype;
    meta->shape = call->in[0]->shape;
    for (int i = 1; i < call->n_in; i++)
        if (!um_broadcast(&meta->shape, &call->in[i]->shape))
            return false;
    meta->lod = um_first_lod(call->in, call->n_in, &meta->shape);
    return true;
}

#define OPERANDS_1 x
#define OPERANDS_2 x, y
#define OPERANDS_3 x, y, z
#define PARAMETERS_1 um_tensor *x
#define PARAMETERS_2 um_tensor *x, um_tensor *y
#define PARAMETERS_3 um_tensor *x, um_tensor *y, um_tensor *z
#define LIST(...) __VA_ARGS__
#define FIRST(first, ...) (first)
#define READS_OF_FIRST(...) FIRST(__VA_ARGS__, )

#define DECLARE(name, arity, ...) static um_tensor *um_##name(PARAMETERS_##arity);
UM_GRADIENT_ROWS(DECLARE)

/* The vocabulary of the gradient column. In a row with one input, `only` and the gradient rows may
 * overwrite g, so they must be the last to read it. */
#define mul um_multiply
#define sub um_subtract
#define n um_number
enum { X = UM_IN(0), Y = UM_IN(1), Z = UM_IN(2), OUT = UM_OUT(0), CONSTANT = 1 << 7 };

static um_tensor *times(um_tensor *g, um_tensor *derivative)
{
    return mul(g, um_conj_if_complex(derivative));
}

static um_tensor *over(um_tensor *g, um_tensor *inverse_derivative)
{
    return um_divide(g, um_conj_if_complex(inverse_derivative));
}

static um_tensor *only(um_tensor *condition, um_tensor *g)
{
    return um_apply_last(&um_op_where, UM_TENSORS(condition, g, um_integer(0)), NULL);
}

static um_tensor *flat(const um_vjp *v, int input)
{
    return um_broadcast_zeros(um_input_meta(v, input));
}

/* A real sign is flat, but a complex one turns with the part of a step that is across it. */
static um_tensor *turned(const um_vjp *v, um_tensor *g, um_tensor *x)
{
    if (um_kind_of(x->dtype) != UM_KIND_COMPLEX)
        return flat(v, 0);
    um_tensor *across = sub(g, mul(um_square(um_sign(x)), um_conj(g)));
    return only(x, um_divide(across, mul(um_abs(x), n(2))));
}

/* All of g where `larger` is, and half of it in a tie. */
static um_tensor *share(um_tensor *g, um_tensor *larger, um_tensor *smaller)
{
    return um_where(um_equal(larger, smaller), mul(g, n(0.5)),
                    only(um_greater_than(larger, smaller), g));
}

/* Where clip gives its input number `input`. */
static um_tensor *clipped_to(um_tensor *x, um_tensor *low, um_tensor *high, int input)
{
    um_tensor *capped = um_greater_than(um_maximum(x, low), high);
    if (input == 2)
        return capped;
    return um_logical_and(input ? um_less_than(x, low) : um_greater_equal(x, low),
                          um_logical_not(capped));
}

/* Both stay finite at a base of 0, where the formulas have 0 times infinity. */
static um_tensor *power_by_base(um_tensor *base, um_tensor *exponent)
{
    um_tensor *is_regular = exponent->is.requires_grad ? um_logical_or(base, exponent) : exponent;
    return mul(exponent, um_pow(base, only(is_regular, sub(exponent, um_integer(1)))));
}

static um_tensor *power_by_exponent(um_tensor *base, um_tensor *power)
{
    return mul(power, um_log(um_where(base, um_as(base, power->dtype), um_integer(1))));
}

static um_tensor *or_one(um_tensor *x)
{
    return um_where(x, x, um_integer(1));
}

/* Factored, so that it is exact near 1 and -1. */
static um_tensor *one_less_square(um_tensor *x)
{
    return mul(sub(n(1), x), um_add(x, n(1)));
}

/* How fast a point's angle changes, which is taken as 0 at the origin. */
static um_tensor *turn_rate(um_tensor *lever, um_tensor *radius)
{
    radius = or_one(radius);
    return um_divide(um_divide(lever, radius), radius);
}

static um_tensor *gamma_density(um_tensor *shape, um_tensor *x)
{
    um_tensor *exponent = sub(shape, n(1));
    um_tensor *log_power = mul(exponent, um_log(um_where(exponent, x, n(1))));
    return um_exp(sub(sub(log_power, x), um_lgamma(shape)));
}

/* The derivative of I1. */
static um_tensor *bessel_slope(um_tensor *x, um_tensor *i0, um_tensor *i1)
{
    return sub(i0, um_where(x, um_divide(i1, or_one(x)), n(0.5)));
}

/* The second derivative of x sigmoid(gate), from the gate's first two. */
static um_tensor *gated_curvature(um_tensor *x, um_tensor *gate, um_tensor *slope,
                                  um_tensor *curvature)
{
    um_tensor *open = um_sigmoid(gate);
    um_tensor *bend = um_add(mul(sub(n(1), mul(open, n(2))), um_square(slope)), curvature);
    return um_sigmoid_grad(um_add(mul(x, bend), mul(slope, n(2))), open);
}

static um_tensor *gelu_curvature(um_tensor *x)
{
    um_tensor *square = um_square(x);
    return mul(mul(um_exp(mul(square, n(-0.5))), n(UM_NORMAL_PEAK)), sub(n(2), square));
}

static um_tensor *gelu_tanh_curvature(um_tensor *x)
{
    um_tensor *cubic = mul(um_square(x), n(UM_GELU_CUBIC)), *linear = n(UM_GELU_LINEAR);
    return gated_curvature(x, mul(x, um_add(cubic, linear)), um_add(mul(cubic, n(3)), linear),
                           mul(x, n(6 * UM_GELU_CUBIC)));
}

#define DEFINE(apply, name, arity, dtype_rule, dtypes, ...) \
    static const um_elementwise row_##name = {UM_ROW_##name, UM_RULE_##dtype_rule, \
                                              UM_TAKES_##dtypes}; \
    UM_OP(name, .inputs = (arity), .infer = infer_elementwise, .elementwise = &row_##name, \
          __VA_ARGS__); \
    um_tensor *um_##name(PARAMETERS_##arity) \
    { \
        return apply(&um_op_##name, UM_TENSORS(OPERANDS_##arity), NULL); \
    }

#define DEFINE_WITH_VJP(apply, name, arity, dtype_rule, dtypes, expression, reads, gradient) \
    static um_tensor *vjp_##name(const um_vjp *v, int i) \
    { \
        um_tensor *g = v->grad, *out = v->out[0]; \
        um_tensor *x = v->in[0], *y = v->in[(arity) > 1], *z = v->in[(arity) - 1]; \
        (void)i, (void)g, (void)x, (void)y, (void)z, (void)out; \
        return gradient; \
    } \
    DEFINE(apply, name, arity, dtype_rule, dtypes, .vjp = vjp_##name, .keeps = {LIST reads}, \
           .constants = READS_OF_FIRST reads == CONSTANT ? X : 0)

#define DEFINE_DISCRETE(name, arity, dtype_rule, dtypes, ...) \
    DEFINE(um_apply_one, name, arity, dtype_rule, dtypes, .vjp = NULL)

#define DEFINE_DIFFERENTIABLE(...) DEFINE_WITH_VJP(um_apply_one, __VA_ARGS__)
#define DEFINE_GRADIENT(...) DEFINE_WITH_VJP(um_apply_last, __VA_ARGS__)

UM_DIFFERENTIABLE_ROWS(DEFINE_DIFFERENTIABLE)
UM_GRADIENT_ROWS(DEFINE_GRADIENT)
UM_DISCRETE_ROWS(DEFINE_DISCRETE)

#define ADDRESS(name, ...) &um_op_##name,
const um_op *const um_elementwise_ops[] = {UM_DIFFERENTIABLE_ROWS(ADDRESS) UM_DISCRETE_ROWS(ADDRESS)
                                               NULL};

const um_op *um_elementwise_op(int64_t row)
{
    static const um_op *const by_row[] = {UM_ELEMENTWISE_ROWS(ADDRESS)};
    return by_row[row];
}
