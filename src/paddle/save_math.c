/* Savers of elementwise ops, reductions and products. */
#include <math.h>
#include <string.h>

#include "graph/array.h"
#include "paddle/saving.h"

/* Paddle promotes no dtypes. A plain number that is to broadcast has a dim, as Paddle 1 needs. */
static um_tensor *operand(const um_saved_call *c, int index, um_dtype dtype)
{
    um_tensor *x = c->call.in[index];
    if (x->is.weak)
        return um_full(c->call.out[0]->shape.rank ? UM_INTS(1) : UM_NO_INTS, x, dtype);
    return um_as(x, dtype);
}

static um_tensor *promoted(const um_saved_call *c, int index)
{
    return operand(c, index, um_operand_dtype(&c->call));
}

/* Whether an operand is a plain number that a float32 attribute can stand for. */
static bool is_factor(const um_saved_call *c, int index, double *value)
{
    const um_tensor *x = c->call.in[index];
    um_scalar scalar = {0};
    bool is = x->is.weak && um_operand_dtype(&c->call) == UM_FLOAT32 && um_scalar_of(x, &scalar);
    *value = scalar.real;
    return is && isfinite((float)scalar.real);
}

/* ---- Elementwise ---- */

static bool save_unary(um_saving *s, const um_saved_call *c)
{
    return um_emit(s, c->type, IN("X", promoted(c, 0)), OUT("Out", *c->call.out));
}

/* For what Paddle has only on floating-point numbers. */
static bool save_real_unary(um_saving *s, const um_saved_call *c)
{
    return um_kind_of(c->call.in[0]->dtype) == UM_KIND_REAL ? save_unary(s, c) : um_save_own(s, c);
}

static bool save_binary(um_saving *s, const um_saved_call *c)
{
    return um_emit(s, c->type, IN("X", promoted(c, 0)), IN("Y", promoted(c, 1)),
                   OUT("Out", *c->call.out), INTEGER("axis", -1));
}

static bool save_logical(um_saving *s, const um_saved_call *c)
{
    return um_emit(s, c->type, IN("X", promoted(c, 0)), IN("Y", promoted(c, 1)),
                   OUT("Out", *c->call.out));
}

static bool emit_scale(um_saving *s, const um_saved_call *c, int index, double scale, double bias)
{
    return um_emit(s, "scale", IN("X", promoted(c, index)), OUT("Out", *c->call.out),
                   REAL("scale", scale), REAL("bias", bias), INTEGER("bias_after_scale", true));
}

static bool save_arithmetic(um_saving *s, const um_saved_call *c)
{
    const um_op *op = c->call.op;
    double number;
    int other = is_factor(c, 1, &number) ? 0 : is_factor(c, 0, &number) ? 1 : -1;
    if (other < 0)
        return save_binary(s, c);
    if (op == &um_op_multiply)
        return emit_scale(s, c, other, number, 0);
    if (op == &um_op_add)
        return emit_scale(s, c, other, 1, number);
    return other ? emit_scale(s, c, other, -1, number) : emit_scale(s, c, other, 1, -number);
}

static bool save_neg(um_saving *s, const um_saved_call *c)
{
    return um_save_as(s, c, 0, um_multiply(c->call.in[0], um_integer(-1)));
}

static bool save_pow(um_saving *s, const um_saved_call *c)
{
    double factor;
    if (!is_factor(c, 1, &factor))
        return save_binary(s, c);
    return um_emit(s, "pow", IN("X", promoted(c, 0)), OUT("Out", *c->call.out),
                   REAL("factor", factor));
}

/* Paddle 2's own floor division truncates. */
static bool save_floor_divide(um_saving *s, const um_saved_call *c)
{
    um_tensor *x = promoted(c, 0), *y = promoted(c, 1);
    if (um_kind_of(c->call.out[0]->dtype) == UM_KIND_REAL)
        return um_save_as(s, c, 0, um_round(um_divide(um_subtract(x, um_remainder(x, y)), y)));
    return um_emit(s, c->type, IN("X", um_subtract(x, um_remainder(x, y))), IN("Y", y),
                   OUT("Out", *c->call.out), INTEGER("axis", -1));
}

static bool save_trunc_divide(um_saving *s, const um_saved_call *c)
{
    return um_kind_of(c->call.out[0]->dtype) == UM_KIND_INTEGER ? save_binary(s, c)
                                                                : um_save_own(s, c);
}

/* Paddle rounds a tie away from zero, and umiak to the even side. */
static bool save_round(um_saving *s, const um_saved_call *c)
{
    um_tensor *x = c->call.in[0], *below = um_floor(x), *rest = um_subtract(x, below);
    if (um_kind_of(x->dtype) != UM_KIND_REAL)
        return um_save_as(s, c, 0, um_clone(x));
    um_tensor *half = um_number(0.5), *pairs = um_multiply(below, half);
    um_tensor *is_odd = um_not_equal(um_floor(pairs), pairs);
    um_tensor *rises =
        um_logical_or(um_greater_than(rest, half), um_logical_and(um_equal(rest, half), is_odd));
    return um_save_as(s, c, 0, um_add(below, rises));
}

static bool save_clip(um_saving *s, const um_saved_call *c)
{
    um_tensor *const *in = c->call.in;
    double low, high;
    if (!is_factor(c, 1, &low) || !is_factor(c, 2, &high) || low > high)
        return um_save_as(s, c, 0, um_minimum(um_maximum(promoted(c, 0), in[1]), in[2]));
    return um_emit(s, "clip", IN("X", promoted(c, 0)), OUT("Out", *c->call.out), REAL("min", low),
                   REAL("max", high));
}

/* Paddle's does not broadcast, so zeros of the result's shape are added to each operand. */
static bool save_where(um_saving *s, const um_saved_call *c)
{
    um_tensor *const *in = c->call.in, *out = *c->call.out;
    um_dtype dtype = out->dtype == UM_BOOL ? UM_INT32 : out->dtype;
    um_tensor *zeros = um_full_like(in[0], um_integer(0), dtype);
    for (int i = 1; i < 3; i++)
        if (!in[i]->is.weak)
            zeros = um_add(zeros, um_full_like(in[i], um_integer(0), dtype));
    um_tensor *chosen = um_value_like(s, zeros);
    um_tensor *condition = um_cast(um_add(zeros, um_as(in[0], UM_BOOL)), UM_BOOL);
    return um_emit(s, "where", IN("Condition", condition),
                   IN("X", um_add(zeros, operand(c, 1, dtype))),
                   IN("Y", um_add(zeros, operand(c, 2, dtype))), OUT("Out", chosen)) &&
           um_save_as(s, c, 0, um_as(chosen, out->dtype));
}

static bool save_gelu(um_saving *s, const um_saved_call *c)
{
    return um_emit(s, "gelu", IN("X", promoted(c, 0)), OUT("Out", *c->call.out),
                   INTEGER("approximate", c->call.op == &um_op_gelu_tanh));
}

static bool save_leaky_relu(um_saving *s, const um_saved_call *c)
{
    um_tensor *x = promoted(c, 0);
    double slope;
    if (is_factor(c, 1, &slope))
        return um_emit(s, "leaky_relu", IN("X", x), OUT("Out", *c->call.out), REAL("alpha", slope));
    um_tensor *below = um_multiply(um_minimum(x, um_integer(0)), c->call.in[1]);
    return um_save_as(s, c, 0, um_add(um_relu(x), below));
}

static bool save_hardsigmoid(um_saving *s, const um_saved_call *c)
{
    um_tensor *const *in = c->call.in;
    double slope, offset;
    if (is_factor(c, 1, &slope) && is_factor(c, 2, &offset))
        return um_emit(s, "hard_sigmoid", IN("X", promoted(c, 0)), OUT("Out", *c->call.out),
                       REAL("slope", slope), REAL("offset", offset));
    um_tensor *line = um_add(um_multiply(promoted(c, 0), in[1]), in[2]);
    return um_save_as(s, c, 0, um_clip(line, um_number(0), um_number(1)));
}

/* For a composition that asks nothing of its operands' shapes. */
static bool save_composed(um_saving *s, const um_saved_call *c)
{
    um_tensor *result = NULL;
    return c->call.op->compose(&c->call, &result) && um_save_as(s, c, 0, result);
}

/* ---- Reductions ---- */

static bool save_reduction(um_saving *s, const um_saved_call *c)
{
    um_tensor *out = *c->call.out, *x = um_as(c->call.in[0], out->dtype);
    um_ints axes = c->call.attr[0].ints;
    bool is_whole = axes.count == 0 || axes.count == c->call.in[0]->shape.rank;
    return um_emit(s, c->type, IN("X", x), OUT("Out", out),
                   INTS("dim", axes.count ? axes : UM_INTS(0)),
                   INTEGER("keep_dim", c->call.attr[1].integer), INTEGER("reduce_all", is_whole));
}

static bool save_logsumexp(um_saving *s, const um_saved_call *c)
{
    um_ints axes = c->call.attr[0].ints;
    um_tensor *out = *c->call.out;
    return um_emit(s, "logsumexp", IN("X", um_as(c->call.in[0], out->dtype)), OUT("Out", out),
                   INTS("axis", axes.count ? axes : UM_INTS(0)),
                   INTEGER("keepdim", c->call.attr[1].integer), INTEGER("reduce_all", !axes.count));
}

static bool save_arg_extreme(um_saving *s, const um_saved_call *c)
{
    um_tensor *x = c->call.in[0], *out = *c->call.out;
    um_ints axes = c->call.attr[0].ints;
    if (axes.count > 1)
        return um_save_own(s, c);
    bool keeps = c->call.attr[1].integer && axes.count;
    um_tensor *found = axes.count ? out : um_value_like(s, um_declared(UM_INT64, UM_NO_INTS, 0));
    return um_emit(s, c->type, IN("X", axes.count ? x : um_reshape(x, UM_INTS(-1))),
                   OUT("Out", found), INTEGER("axis", axes.count ? *axes.at : 0),
                   INTEGER("keepdims", keeps), INTEGER("flatten", false),
                   DTYPE("dtype", UM_INT64)) &&
           (axes.count || um_save_as(s, c, 0, um_reshape(found, um_dims(&out->shape))));
}

/* For ops of one input and an axis. */
static bool save_along_axis(um_saving *s, const um_saved_call *c)
{
    um_tensor *out = *c->call.out;
    return um_emit(s, c->type, IN("X", um_as(c->call.in[0], out->dtype)), OUT("Out", out),
                   INTEGER("axis", c->call.attr->integer));
}

static bool save_log_softmax(um_saving *s, const um_saved_call *c)
{
    if (!s->request->for_fluid)
        return save_along_axis(s, c);
    um_tensor *x = c->call.in[0];
    um_ints axis = UM_INTS(c->call.attr->integer);
    x = um_subtract(x, um_max(x, axis, true));
    return um_save_as(s, c, 0, um_subtract(x, um_log(um_sum(um_exp(x), axis, true))));
}

static bool save_p_norm(um_saving *s, const um_saved_call *c)
{
    double p = c->call.attr[0].real;
    um_tensor *x = c->call.in[0];
    if (!(p > 0 && isfinite(p)) || um_kind_of(x->dtype) != UM_KIND_REAL)
        return um_save_own(s, c);
    x = p == 2 ? um_square(x) : um_pow(um_abs(x), um_number(p));
    x = um_sum(x, c->call.attr[1].ints, c->call.attr[2].integer);
    return um_save_as(s, c, 0, p == 2 ? um_sqrt(x) : um_pow(x, um_number(1 / p)));
}

/* ---- Products ---- */

static bool save_matmul(um_saving *s, const um_saved_call *c)
{
    um_tensor *out = *c->call.out;
    bool is_old = s->request->for_fluid;
    return um_emit(s, is_old ? "matmul" : "matmul_v2", IN("X", um_as(c->call.in[0], out->dtype)),
                   IN("Y", um_as(c->call.in[1], out->dtype)), OUT("Out", out),
                   INTEGER(is_old ? "transpose_X" : "trans_x", c->call.attr[0].integer),
                   INTEGER(is_old ? "transpose_Y" : "trans_y", c->call.attr[1].integer));
}

static bool save_flat_matmul(um_saving *s, const um_saved_call *c)
{
    um_tensor *out = *c->call.out;
    return um_emit(s, "mul", IN("X", um_as(c->call.in[0], out->dtype)),
                   IN("Y", um_as(c->call.in[1], out->dtype)), OUT("Out", out),
                   INTEGER("x_num_col_dims", c->call.attr[0].integer),
                   INTEGER("y_num_col_dims", c->call.attr[1].integer));
}

static bool save_einsum(um_saving *s, const um_saved_call *c)
{
    um_ints letters = c->call.attr->ints;
    um_tensor *const *in = c->call.in, *out = *c->call.out;
    char *equation = um_description_room(s->saved->description, (size_t)letters.count + 1, 1);
    if (!equation)
        return false;
    for (int64_t i = 0, length = 0; i < letters.count; i++)
        if (letters.at[i] != ' ')
            equation[length++] = (char)letters.at[i];
    if (c->call.n_in != 2 || !strstr(equation, "->"))
        return um_save_own(s, c);
    return um_emit(s, "einsum", IN("Operands", um_as(in[0], out->dtype)),
                   IN("Operands", um_as(in[1], out->dtype)), OUT("Out", out), SPARE("InnerCache"),
                   SPARE("InnerCache"), SPARE("XShape"), SPARE("XShape"),
                   TEXT("equation", equation));
}

static bool save_linear(um_saving *s, const um_saved_call *c)
{
    um_tensor *const *in = c->call.in;
    bool is_old = s->request->for_fluid && in[0]->shape.rank > 1 && in[1]->shape.rank == 2;
    um_tensor *product = is_old ? um_flat_matmul(in[0], in[1], in[0]->shape.rank - 1, 1)
                                : um_matmul(in[0], in[1], false, false);
    return um_save_as(s, c, 0, um_add(product, in[2]));
}

// clang-format off
#define UNARY(op) {#op, save_unary, .type = #op}
#define REAL_UNARY(op) {#op, save_real_unary, .type = #op}
#define COMPOSED(op) {#op, .save = save_composed}
#define COMPARISON(op) {#op, save_binary, .type = #op}
#define LOGICAL(op) {#op, save_logical, .type = #op}

const um_saver um_math_savers[] = {
    UNARY(abs), UNARY(square), UNARY(exp), UNARY(log), UNARY(sqrt), UNARY(rsqrt), UNARY(reciprocal),
    UNARY(sin), UNARY(cos), UNARY(tan), UNARY(asin), UNARY(acos), UNARY(atan), UNARY(sinh),
    UNARY(cosh), UNARY(tanh), UNARY(asinh), UNARY(acosh), UNARY(atanh), UNARY(erf), UNARY(erfinv),
    UNARY(expm1), UNARY(log1p), UNARY(log2), UNARY(log10), UNARY(lgamma), UNARY(sigmoid),
    UNARY(relu6), UNARY(logical_not), UNARY(bitwise_not),
    REAL_UNARY(relu), REAL_UNARY(floor), REAL_UNARY(ceil), REAL_UNARY(trunc), REAL_UNARY(sign),
    {"silu", save_unary, .type = "swish"}, {"hardswish", save_unary, .type = "hard_swish"},
    {"isnan", save_unary, .type = "isnan_v2"}, {"isinf", save_unary, .type = "isinf_v2"},
    {"isfinite", save_unary, .type = "isfinite_v2"},
    {"neg", .save = save_neg}, {"round", .save = save_round}, {"clip", .save = save_clip},
    {"gelu", .save = save_gelu}, {"gelu_tanh", .save = save_gelu}, {"where", .save = save_where},
    {"leaky_relu", .save = save_leaky_relu}, {"hardsigmoid", .save = save_hardsigmoid},
    COMPOSED(elu), COMPOSED(celu), COMPOSED(selu), COMPOSED(softplus), COMPOSED(mish),
    COMPOSED(log_sigmoid), COMPOSED(logit), COMPOSED(softsign), COMPOSED(stanh), COMPOSED(hardtanh),
    COMPOSED(hardshrink), COMPOSED(softshrink), COMPOSED(tanhshrink), COMPOSED(thresholded_relu),
    COMPOSED(swiglu),

    {"add", save_arithmetic, .type = "elementwise_add"}, {"subtract", save_arithmetic, .type = "elementwise_sub"},
    {"multiply", save_arithmetic, .type = "elementwise_mul"}, {"divide", save_binary, .type = "elementwise_div"},
    {"maximum", save_binary, .type = "elementwise_max"}, {"minimum", save_binary, .type = "elementwise_min"},
    {"remainder", save_binary, .type = "elementwise_mod"}, {"pow", save_pow, .type = "elementwise_pow"},
    {"floor_divide", save_floor_divide, .type = "elementwise_floordiv"},
    {"trunc_divide", save_trunc_divide, .type = "elementwise_div"},
    COMPARISON(equal), COMPARISON(not_equal), COMPARISON(less_than), COMPARISON(less_equal),
    COMPARISON(greater_than), COMPARISON(greater_equal),
    LOGICAL(logical_and), LOGICAL(logical_or), LOGICAL(logical_xor),
    LOGICAL(bitwise_and), LOGICAL(bitwise_or), LOGICAL(bitwise_xor),

    {"sum", save_reduction, .type = "reduce_sum"}, {"mean", save_reduction, .type = "reduce_mean"},
    {"prod", save_reduction, .type = "reduce_prod"}, {"all", save_reduction, .type = "reduce_all"},
    {"any", save_reduction, .type = "reduce_any"}, {"logsumexp", .save = save_logsumexp},
    {"max", save_reduction, .type = "reduce_max"}, {"unshared_max", save_reduction, .type = "reduce_max"},
    {"min", save_reduction, .type = "reduce_min"}, {"unshared_min", save_reduction, .type = "reduce_min"},
    {"argmax", save_arg_extreme, .type = "arg_max"}, {"argmin", save_arg_extreme, .type = "arg_min"},
    {"cumsum", save_along_axis, .type = "cumsum"}, {"softmax", save_along_axis, .type = "softmax"},
    {"log_softmax", save_log_softmax, .type = "log_softmax"}, {"p_norm", .save = save_p_norm},

    {"matmul", .save = save_matmul}, {"flat_matmul", .save = save_flat_matmul},
    {"linear", .save = save_linear}, {"einsum", .save = save_einsum},
    {0},
};
// clang-format on
