/* Several elementwise ops in one pass over memory. The result is theirs, bit for bit. */
#ifndef UM_OPS_FUSED_H
#define UM_OPS_FUSED_H

#include "ops/ops.h"
#include "tensor/iterator.h"

enum { UM_FUSED_INPUTS = UM_MAX_OPERANDS - 1, UM_FUSED_STEPS = 12 };

/* Value k is input k, and value UM_FUSED_INPUTS + k is what step k gives. An op with fewer than
 * three operands has 0 for the rest. */
typedef struct {
    int64_t row, in[3];
} um_fused_step;

/* The last step gives the result. */
typedef struct {
    int n_inputs, n_steps;
    um_fused_step steps[UM_FUSED_STEPS];
} um_fusion;

/* Whether the op gives reals for reals, and so may be a step. */
bool um_is_fusable(const um_op *op);

/* False, with no error, unless each step works on as many reals as the last, in the same dtype,
 * and no gradient is wanted. */
bool um_fusion_suits(const um_fusion *fusion, um_tensor *const *inputs);

/* In one pass if that suits, and else step by step. */
um_tensor *um_apply_fusion(const um_fusion *fusion, um_tensor *const *inputs);

/* For the kernel of the op "fused", whose one attribute holds the steps. */
static inline const um_fused_step *um_fused_steps(const um_call *call, int *count)
{
    *count = (int)(call->attr->ints.count * sizeof(int64_t) / sizeof(um_fused_step));
    return (const um_fused_step *)call->attr->ints.at;
}

#endif
