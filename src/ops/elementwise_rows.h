/* The elementwise ops, one row each: name, inputs, dtype rule, the dtypes it takes, expression,
 * and for the differentiable ones what each input's gradient reads, and that gradient.
 *
 * The expression is type-generic C in the elements a, b and c, of type T. scalars.h has
 * BY_KIND(integer, real, complex) and the helpers that the rows name. The GPU compiles it too.
 * The gradient is a formula in g, the tensors x, y, z and out, and i, the input that is asked for;
 * ops/elementwise.c has its vocabulary. A first input that is CONSTANT gets no gradient. */
#ifndef UM_OPS_ELEMENTWISE_ROWS_H
#define UM_OPS_ELEMENTWISE_ROWS_H

// clang-format off
#define UM_ARITHMETIC_ROWS(ROW) \
    ROW(neg,        1, SAME,      ANY,     -a,                 (0),   um_neg(g)) \
    ROW(abs,        1, MAGNITUDE, ANY,     BY_KIND(a < 0 ? -a : a, fabs(a), cabs(a)), \
                                                               (X),   mul(g, um_sign(x))) \
    ROW(sign,       1, SAME,      ANY,     BY_KIND((a > 0) - (a < 0), a > 0 ? 1 : a < 0 ? -1 : a + 0, \
                                                   a == 0 ? 0 : a / cabs(a)), \
                                                               (X),   turned(v, g, x)) \
    ROW(square,     1, SAME,      ANY,     a * a,              (X),   times(g, mul(x, n(2)))) \
    ROW(conj,       1, SAME,      ANY,     BY_KIND(a, a, conj(a)), \
                                                               (0),   um_conj(g)) \
    ROW(relu,       1, SAME,      ORDERED, a < 0 ? 0 : a,      (OUT), only(out, g)) \
    ROW(floor,      1, SAME,      ORDERED, BY_KIND(a, floor(a), ), (0), flat(v, i)) \
    ROW(ceil,       1, SAME,      ORDERED, BY_KIND(a, ceil(a), ),  (0), flat(v, i)) \
    ROW(round,      1, SAME,      ORDERED, BY_KIND(a, rint(a), ),  (0), flat(v, i)) \
    ROW(trunc,      1, SAME,      ORDERED, BY_KIND(a, trunc(a), ), (0), flat(v, i)) \
    ROW(exp,        1, FLOATING,  INEXACT, exp(a),             (OUT), times(g, out)) \
    ROW(log,        1, FLOATING,  INEXACT, log(a),             (X),   over(g, x)) \
    ROW(sqrt,       1, FLOATING,  INEXACT, sqrt(a),            (OUT), over(g, mul(out, n(2)))) \
    ROW(rsqrt,      1, FLOATING,  INEXACT, 1 / sqrt(a),        (OUT), times(g, mul(mul(out, um_square(out)), n(-0.5)))) \
    ROW(reciprocal, 1, FLOATING,  INEXACT, 1 / a,              (OUT), times(g, um_neg(um_square(out)))) \
    ROW(sin,        1, FLOATING,  INEXACT, sin(a),             (X),   times(g, um_cos(x))) \
    ROW(cos,        1, FLOATING,  INEXACT, cos(a),             (X),   times(g, um_neg(um_sin(x)))) \
    ROW(tanh,       1, FLOATING,  INEXACT, tanh(a),            (OUT), um_tanh_grad(g, out)) \
    ROW(erf,        1, FLOATING,  REAL,    erf(a),             (X),   mul(g, mul(um_exp(um_neg(um_square(x))), n(M_2_SQRTPI)))) \
    ROW(sigmoid,    1, FLOATING,  INEXACT, 1 / (1 + exp(-a)),  (OUT), um_sigmoid_grad(g, out)) \
    ROW(add,        2, SAME,      ANY,     a + b,              (0),   g) \
    ROW(subtract,   2, SAME,      ANY,     a - b,              (0),   i ? um_neg(g) : g) \
    ROW(multiply,   2, SAME,      ANY,     a * b,              (Y, X), times(g, i ? x : y)) \
    ROW(divide,     2, FLOATING,  INEXACT, a / b,              (Y, X | Y), i ? over(times(um_neg(g), um_divide(x, y)), y) : over(g, y)) \
    ROW(remainder,  2, DIVIDES,   ORDERED, floor_remainder(a, b), \
                                                               (0, X | Y), i ? mul(um_neg(g), um_floor_divide(x, y)) : g) \
    ROW(pow,        2, SAME,      ANY,     BY_KIND(integer_power(a, b), b == 1 ? a : b == 2 ? a * a : pow(a, b), \
                                                   b == 0 ? 1 : b == 2 ? a * a : pow(a, b)), \
                                                               (X | Y, X | OUT), times(g, i ? power_by_exponent(x, out) : power_by_base(x, y))) \
    ROW(maximum,    2, SAME,      ORDERED, larger(a, b),       (X | Y, X | Y), share(g, i ? y : x, i ? x : y)) \
    ROW(minimum,    2, SAME,      ORDERED, smaller(a, b),      (X | Y, X | Y), share(g, i ? x : y, i ? y : x)) \
    ROW(clip,       3, SAME,      ORDERED, smaller(larger(a, b), c), \
                                                               (X | Y | Z, X | Y | Z, X | Y | Z), only(clipped_to(x, y, z, i), g)) \
    ROW(where,      3, SELECTS,   ANY,     a != 0 ? b : c,     (CONSTANT, X, X), i == 1 ? only(x, g) : um_where(x, n(0), g)) \
    ROW(copysign,   2, SAME,      ORDERED, BY_KIND((a < 0) != (b < 0) ? -a : a, copysign(a, b), ), \
                                                               (X | OUT, 0), i ? flat(v, i) : mul(g, mul(um_sign(x), um_sign(out)))) \
    ROW(nextafter,  2, FLOATING,  REAL,    nextafter(a, b),    (0),   i ? flat(v, i) : g)

/* The rest of the C library's functions, and those of base/special.h. */
#define UM_FUNCTION_ROWS(ROW) \
    ROW(expm1,      1, FLOATING,  INEXACT, BY_KIND(, expm1(a), 2 * exp(a / 2) * sinh(a / 2)), \
                                                               (X),   times(g, um_exp(x))) \
    ROW(log1p,      1, FLOATING,  INEXACT, BY_KIND(, log1p(a), cabs(a) < 0.5 ? 2 * atanh(a / (2 + a)) : log(1 + a)), \
                                                               (X),   over(g, um_add(x, n(1)))) \
    ROW(log2,       1, FLOATING,  INEXACT, BY_KIND(, log2(a), log(a) / M_LN2), \
                                                               (X),   over(g, mul(x, n(M_LN2)))) \
    ROW(log10,      1, FLOATING,  INEXACT, BY_KIND(, log10(a), log(a) / M_LN10), \
                                                               (X),   over(g, mul(x, n(M_LN10)))) \
    ROW(tan,        1, FLOATING,  INEXACT, tan(a),             (OUT), times(g, um_add(um_square(out), n(1)))) \
    ROW(asin,       1, FLOATING,  INEXACT, asin(a),            (X),   over(g, um_sqrt(one_less_square(x)))) \
    ROW(acos,       1, FLOATING,  INEXACT, acos(a),            (X),   over(um_neg(g), um_sqrt(one_less_square(x)))) \
    ROW(atan,       1, FLOATING,  INEXACT, atan(a),            (X),   over(g, um_add(um_square(x), n(1)))) \
    ROW(sinh,       1, FLOATING,  INEXACT, sinh(a),            (X),   times(g, um_cosh(x))) \
    ROW(cosh,       1, FLOATING,  INEXACT, cosh(a),            (X),   times(g, um_sinh(x))) \
    ROW(asinh,      1, FLOATING,  INEXACT, asinh(a),           (X),   over(g, um_sqrt(um_add(um_square(x), n(1))))) \
    ROW(acosh,      1, FLOATING,  INEXACT, acosh(a),           (OUT), over(g, um_sinh(out))) \
    ROW(atanh,      1, FLOATING,  INEXACT, atanh(a),           (X),   over(g, one_less_square(x))) \
    ROW(atan2,      2, FLOATING,  REAL,    atan2(a, b),        (X | Y, X | Y), mul(g, turn_rate(i ? um_neg(x) : y, um_hypot(x, y)))) \
    ROW(hypot,      2, FLOATING,  REAL,    hypot(a, b),        (X | OUT, Y | OUT), mul(g, um_divide(i ? y : x, or_one(out)))) \
    ROW(erfinv,     1, FLOATING,  REAL,    um_erfinv_of(a),    (OUT), mul(g, um_divide(um_exp(um_square(out)), n(M_2_SQRTPI)))) \
    ROW(lgamma,     1, FLOATING,  REAL,    um_lgamma_of(a),    (X),   mul(g, um_polygamma(n(0), x))) \
    ROW(polygamma,  2, FLOATING,  REAL,    um_polygamma_of(a, b), \
                                                               (CONSTANT, X | Y), mul(g, um_polygamma(um_add(x, n(1)), y))) \
    ROW(gammainc,   2, FLOATING,  REAL,    um_gamma_tail(a, b, false), \
                                                               (CONSTANT, X | Y), mul(g, gamma_density(x, y))) \
    ROW(gammaincc,  2, FLOATING,  REAL,    um_gamma_tail(a, b, true), \
                                                               (CONSTANT, X | Y), mul(um_neg(g), gamma_density(x, y))) \
    ROW(i0,         1, FLOATING,  REAL,    um_bessel_i(0, a, false), (X), mul(g, um_i1(x))) \
    ROW(i1,         1, FLOATING,  REAL,    um_bessel_i(1, a, false), (X | OUT), mul(g, bessel_slope(x, um_i0(x), out))) \
    ROW(i0e,        1, FLOATING,  REAL,    um_bessel_i(0, a, true), (X | OUT), mul(g, sub(um_i1e(x), mul(um_sign(x), out)))) \
    ROW(i1e,        1, FLOATING,  REAL,    um_bessel_i(1, a, true), (X | OUT), mul(g, sub(bessel_slope(x, um_i0e(x), out), mul(um_sign(x), out))))

/* The activations that are hot enough for one pass each way. The others are in activation.c. */
#define UM_ACTIVATION_ROWS(ROW) \
    ROW(relu6,       1, FLOATING, REAL, within(a, 0, 6),             (OUT), um_relu6_grad(g, out)) \
    ROW(leaky_relu,  2, FLOATING, REAL, a < 0 ? a * b : a,           (X | Y, X), i ? mul(g, um_minimum(x, n(0))) : um_leaky_relu_grad(g, x, y)) \
    ROW(hardsigmoid, 3, FLOATING, REAL, within(a * b + c, 0, 1),     (Y | OUT, X | OUT, OUT), um_hardsigmoid_grad(g, out, i == 0 ? y : i == 1 ? x : n(1))) \
    ROW(hardswish,   1, FLOATING, REAL, a * (within(a + 3, 0, 6) * (T)(1.0 / 6)), \
                                                                     (X),   um_hardswish_grad(g, x)) \
    ROW(silu,        1, FLOATING, REAL, a * logistic(a),             (X),   um_silu_grad(g, x)) \
    ROW(gelu,        1, FLOATING, REAL, a * normal_below(a),         (X),   um_gelu_grad(g, x)) \
    ROW(gelu_tanh,   1, FLOATING, REAL, a * logistic(UM_GELU_GATE(a)), (X), um_gelu_tanh_grad(g, x))

/* Each is a gradient a times a derivative at b, which is the op's input or output. They are not
 * registered: only the rows above call them. Their own gradients are the second derivatives. */
#define UM_GRADIENT_ROWS(ROW) \
    ROW(tanh_grad,        2, FLOATING, INEXACT, a * CONJUGATE(1 - b * b), \
        (Y, X | Y), i ? times(mul(um_conj_if_complex(g), x), mul(y, n(-2))) : um_tanh_grad(g, um_conj_if_complex(y))) \
    ROW(sigmoid_grad,     2, FLOATING, INEXACT, a * CONJUGATE(b * (1 - b)), \
        (Y, X | Y), i ? times(mul(um_conj_if_complex(g), x), sub(n(1), mul(y, n(2)))) : um_sigmoid_grad(g, um_conj_if_complex(y))) \
    ROW(relu6_grad,       2, FLOATING, REAL, ((b > 0) & (b < 6)) ? a : 0, \
        (Y, 0), i ? flat(v, i) : um_relu6_grad(g, y)) \
    ROW(leaky_relu_grad,  3, FLOATING, REAL, b < 0 ? a * c : a, \
        (Y | Z, 0, X | Y), i == 0 ? um_leaky_relu_grad(g, y, z) : i == 1 ? flat(v, i) : only(um_less_than(y, n(0)), mul(g, x))) \
    ROW(hardsigmoid_grad, 3, FLOATING, REAL, ((b > 0) & (b < 1)) ? a * c : 0, \
        (Y | Z, 0, X | Y), i == 1 ? flat(v, i) : um_hardsigmoid_grad(g, y, i ? x : z)) \
    ROW(hardswish_grad,   2, FLOATING, REAL, a * (b <= -3 ? 0 : b >= 3 ? 1 : b * (T)(1.0 / 3) + (T)0.5), \
        (Y, X | Y), i ? only(um_less_than(um_abs(y), n(3)), um_divide(mul(g, x), n(3))) : um_hardswish_grad(g, y)) \
    ROW(silu_grad,        2, FLOATING, REAL, a * gated_slope(b, b, 1), \
        (Y, X | Y), i ? mul(mul(g, x), gated_curvature(y, y, n(1), n(0))) : um_silu_grad(g, y)) \
    ROW(gelu_grad,        2, FLOATING, REAL, a * (normal_below(b) + b * exp(-b * b / 2) * (T)UM_NORMAL_PEAK), \
        (Y, X | Y), i ? mul(mul(g, x), gelu_curvature(y)) : um_gelu_grad(g, y)) \
    ROW(gelu_tanh_grad,   2, FLOATING, REAL, a * gated_slope(b, UM_GELU_GATE(b), UM_GELU_GATE_SLOPE(b)), \
        (Y, X | Y), i ? mul(mul(g, x), gelu_tanh_curvature(y)) : um_gelu_tanh_grad(g, y))

#define UM_DISCRETE_ROWS(ROW) \
    ROW(floor_divide,  2, DIVIDES,  ORDERED, floor_quotient(a, b), ) \
    ROW(trunc_divide,  2, DIVIDES,  ORDERED, BY_KIND(b == -1 ? -a : a / b, trunc(a / b), ), ) \
    ROW(equal,         2, COMPARES, ANY,     a == b, ) \
    ROW(not_equal,     2, COMPARES, ANY,     a != b, ) \
    ROW(less_than,     2, COMPARES, ORDERED, a < b, ) \
    ROW(less_equal,    2, COMPARES, ORDERED, a <= b, ) \
    ROW(greater_than,  2, COMPARES, ORDERED, a > b, ) \
    ROW(greater_equal, 2, COMPARES, ORDERED, a >= b, ) \
    ROW(isnan,         1, COMPARES, ANY,     a != a, ) \
    ROW(isinf,         1, COMPARES, ANY,     BY_KIND(false, fabs(a) == INFINITY, isinf(creal(a)) || isinf(cimag(a))), ) \
    ROW(isfinite,      1, COMPARES, ANY,     a - a == 0, ) \
    ROW(logical_not,   1, LOGICAL,  BITS,    !a, ) \
    ROW(logical_and,   2, LOGICAL,  BITS,    a & b, ) \
    ROW(logical_or,    2, LOGICAL,  BITS,    a | b, ) \
    ROW(logical_xor,   2, LOGICAL,  BITS,    a ^ b, ) \
    ROW(bitwise_not,   1, SAME,     BITS,    a ^ (T)-1, ) \
    ROW(bitwise_and,   2, SAME,     BITS,    a & b, ) \
    ROW(bitwise_or,    2, SAME,     BITS,    a | b, ) \
    ROW(bitwise_xor,   2, SAME,     BITS,    a ^ b, ) \
    ROW(left_shift,    2, SAME,     BITS,    shift_left(a, b), ) \
    ROW(right_shift,   2, SAME,     BITS,    shift_right(a, b), ) \
    ROW(gcd,           2, SAME,     BITS,    um_common_divisor(a, b), ) \
    ROW(logb,          1, FLOATING, REAL,    logb(a), )
// clang-format on

#define UM_DIFFERENTIABLE_ROWS(ROW) \
    UM_ARITHMETIC_ROWS(ROW) UM_FUNCTION_ROWS(ROW) UM_ACTIVATION_ROWS(ROW)
#define UM_ELEMENTWISE_ROWS(ROW) \
    UM_DIFFERENTIABLE_ROWS(ROW) UM_GRADIENT_ROWS(ROW) UM_DISCRETE_ROWS(ROW)

#define UM_NORMAL_PEAK (M_2_SQRTPI * M_SQRT1_2 / 2)

/* GELU's tanh form is x sigmoid(gate), since (1 + tanh(u)) / 2 = sigmoid(2 u). */
#define UM_GELU_LINEAR (4 * UM_NORMAL_PEAK)
#define UM_GELU_CUBIC (UM_GELU_LINEAR * 0.044715)
#define UM_GELU_GATE(x) ((x) * ((x) * (x) * (T)UM_GELU_CUBIC + (T)UM_GELU_LINEAR))
#define UM_GELU_GATE_SLOPE(x) ((x) * (x) * (T)(3 * UM_GELU_CUBIC) + (T)UM_GELU_LINEAR)

#endif
