/* The elementwise ops, one row each: name, inputs, dtype rule, the dtypes it takes, expression,
 * and for the differentiable ones what each input's gradient reads, and that gradient.
 *
 * The expression is type-generic C in the elements a, b and c, of type T. Whoever makes loops of
 * it defines BY_KIND(integer, real, complex), and the helpers that the rows name.
 * The gradient is a formula in g, the tensors x, y, z and out, and i, the input that is asked for;
 * ops/elementwise.c has its vocabulary. */
#ifndef UM_OPS_ELEMENTWISE_H
#define UM_OPS_ELEMENTWISE_H

#include "core/op.h"

// clang-format off
#define UM_DIFFERENTIABLE_ROWS(ROW) \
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
    ROW(tanh,       1, FLOATING,  INEXACT, tanh(a),            (OUT), times(g, sub(n(1), um_square(out)))) \
    ROW(erf,        1, FLOATING,  REAL,    erf(a),             (X),   mul(g, mul(um_exp(um_neg(um_square(x))), n(M_2_SQRTPI)))) \
    ROW(sigmoid,    1, FLOATING,  INEXACT, 1 / (1 + exp(-a)),  (OUT), times(g, mul(out, sub(n(1), out)))) \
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
    ROW(where,      3, SELECTS,   ANY,     a != 0 ? b : c,     (0, X, X), i == 1 ? only(x, g) : um_where(x, n(0), g))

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
    ROW(right_shift,   2, SAME,     BITS,    shift_right(a, b), )
// clang-format on

#define UM_ELEMENTWISE_ROWS(ROW) UM_DIFFERENTIABLE_ROWS(ROW) UM_DISCRETE_ROWS(ROW)

typedef enum {
    UM_RULE_SAME,      /* the promoted dtype */
    UM_RULE_FLOATING,  /* the same, but float32 for integers */
    UM_RULE_MAGNITUDE, /* the same, but real for complex */
    UM_RULE_DIVIDES,   /* the same, and an integer divisor may not be 0 */
    UM_RULE_SELECTS,   /* the same, leaving out the first input, a condition */
    UM_RULE_COMPARES,  /* works in the promoted dtype, and gives bool */
    UM_RULE_LOGICAL,   /* works in bool */
} um_dtype_rule;

/* Sets of um_kind. */
enum {
    UM_TAKES_BITS = 1 << UM_KIND_BOOL | 1 << UM_KIND_INTEGER,
    UM_TAKES_REAL = 1 << UM_KIND_REAL,
    UM_TAKES_ORDERED = UM_TAKES_BITS | UM_TAKES_REAL,
    UM_TAKES_INEXACT = UM_TAKES_REAL | 1 << UM_KIND_COMPLEX,
    UM_TAKES_ANY = UM_TAKES_ORDERED | UM_TAKES_INEXACT,
};

#define UM_ROW_NUMBER(name, ...) UM_ROW_##name,
enum { UM_ELEMENTWISE_ROWS(UM_ROW_NUMBER) UM_ROW_COUNT };

typedef struct um_elementwise {
    int row;
    um_dtype_rule rule;
    unsigned takes;
} um_elementwise;

#define UM_DECLARE_OP(name, ...) extern const um_op um_op_##name;
UM_ELEMENTWISE_ROWS(UM_DECLARE_OP)

/* The dtype that operands are promoted to. A plain number yields to a tensor of its kind or above,
 * and a 0-d tensor to one of its own kind that has dims. */
um_dtype um_promote_operands(um_tensor *const *operands, int count);

/* The dtype in which an elementwise call evaluates its expression. */
um_dtype um_operand_dtype(const um_call *call);

#endif
