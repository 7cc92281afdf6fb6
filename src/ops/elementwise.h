/* The elementwise ops' records. Their table is in elementwise_rows.h. */
#ifndef UM_OPS_ELEMENTWISE_H
#define UM_OPS_ELEMENTWISE_H

#include "core/op.h"
#include "ops/elementwise_rows.h"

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

const um_op *um_elementwise_op(int64_t row);

/* The dtype that operands are promoted to. A plain number yields to a tensor of its kind or above,
 * and a 0-d tensor to one of its own kind that has dims. */
um_dtype um_promote_operands(um_tensor *const *operands, int count);

/* The dtype in which an elementwise call evaluates its expression. */
um_dtype um_operand_dtype(const um_call *call);

/* An image that has its channels adjacent passes that order on, so no layer has to restore it. A
 * kernel asks before it writes. */
bool um_inherits_order(const um_call *call);

#endif
