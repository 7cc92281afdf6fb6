/* What every kernel's source has after its prelude. Kernels are written in the C that both dialects
 * take: no compound literals or designators, a cast for each void pointer, and GLOBAL or SHARED on
 * each pointer that is not to a thread's own variable. */
#include "gpu/kernels/shared.h"

#define PASTED(a, b) a##b
#define PASTE(a, b) PASTED(a, b)
#define UNROLL _Pragma("unroll")

#define FOR_EACH(i, count) \
    for (int64_t i = GROUP(0) * THREADS + THREAD; i < (count); i += GROUPS(0) * THREADS)

/* A whole group takes each item, so the body may have barriers. */
#define FOR_EACH_GROUP(i, count) for (int64_t i = GROUP(0); i < (count); i += GROUPS(0))

/* The threads of a group share the items. */
#define FOR_EACH_IN_GROUP(i, count) for (int64_t i = THREAD; i < (count); i += THREADS)

#define LEAST(a, b) ((a) < (b) ? (a) : (b))
#define MOST(a, b) ((a) > (b) ? (a) : (b))

/* The first report counts. The kernel goes on, and must still keep within its tensors. */
FUNCTION void report_fault(GLOBAL um_fault *fault, int kind, int64_t value, int64_t bound)
{
    if (swap_if_32(&fault->kind, 0U, (uint32_t)kind) == 0) {
        fault->value = value;
        fault->bound = bound;
    }
}

/* The byte offsets of element i in the first `operands` tensors. Dividing in 32 bits is quicker. */
FUNCTION void locate(const um_strided *s, int64_t i, int operands, int64_t *offsets)
{
    for (int k = 0; k < operands; k++)
        offsets[k] = 0;
    UNROLL
    for (int axis = 0; axis < UM_STRIDED_AXES; axis++) {
        if (axis < s->rank) {
            int64_t rest = axis == s->rank - 1      ? 0
                           : s->count <= 0xffffffff ? (uint32_t)i / (uint32_t)s->dims[axis]
                                                    : i / s->dims[axis];
            for (int k = 0; k < operands; k++)
                offsets[k] += (i - rest * s->dims[axis]) * s->steps[k][axis];
            i = rest;
        }
    }
}

#include "gpu/kernels/elements.h"
