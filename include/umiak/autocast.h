/* Mixed precision. Under a policy, um_apply casts an op's float32, float16 and bfloat16 operands
 * by the op's class. In a program the casts are recorded. A composition counts as one op, and
 * gradients are computed in the dtypes of the forward pass. */
#ifndef UMIAK_AUTOCAST_H
#define UMIAK_AUTOCAST_H

#include "umiak/op.h"

typedef struct um_autocast um_autocast;

typedef enum {
    UM_CAST_TO_HALF,
    UM_CAST_TO_FLOAT32,
    UM_CAST_TO_WIDEST, /* float32 if any operand is, and otherwise half */
} um_cast_rule;

/* Products and convolutions run in `half`, which is float16 or bfloat16. Embeddings and scatters,
 * whose gradients add up many terms, run in float32. Ops that lose range or precision in a half
 * type, such as exp, sums and softmax, follow `delicate`, and the rest follow `others`. */
UM_API um_autocast *um_autocast_new(um_dtype half, um_cast_rule delicate, um_cast_rule others);

/* Gives one op a rule of its own. The policy must not be in use. */
UM_API bool um_autocast_override(um_autocast *policy, const um_op *op, um_cast_rule rule);

UM_API void um_autocast_release(um_autocast *policy);

/* Makes this thread's ops follow the policy, or none if it is NULL, and returns the one before.
 * The caller keeps the policy alive. */
UM_API um_autocast *um_autocast_use(um_autocast *policy);

#endif
